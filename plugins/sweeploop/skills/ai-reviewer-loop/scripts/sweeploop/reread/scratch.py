"""New files that were made along the way, and do not belong in the commit."""

from __future__ import annotations

import posixpath
import re

from sweeploop import words
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.reread.fix import Fix

MOST_NOTES = 3

_DEBRIS = re.compile(
    r"(?i)(\.(orig|rej|bak|backup|tmp|temp|swp|swo|pyc|log|out|pid)|~)$"
    r"|^(\.ds_store|thumbs\.db|\.coverage|core|core\.dump|core\.\d+)$"
)
_DATA = re.compile(r"(?i)\.(txt|jsonl?|diff|patch|xml|csv)$")
_OUTPUT_WORDS = {"output", "result", "results", "log", "logs", "dump", "diff", "comments", "reviews", "analysis"}
_NUMBERED_TRY = re.compile(r"_[a-z]?\d+[_.]")  # as in check_2.json
_OF_THE_PROJECT = re.compile(r"(?i)requirements|constraints|config|lock|schema")
_SCRATCH_WORDS = {"tmp", "temp", "scratch", "debug", "repro", "untitled"}
_KEEPS_SAMPLES = re.compile(r"(?i)(^|/)_*(fixtures?|test_?data|samples?|examples?|snapshots?|golden|resources)_*/")


def notes(fix: Fix, git: Git) -> list[Json]:
    named_so = [file.path for file in fix.files if file.is_new and (is_output(file.path) or _is_experiment(file.path))]
    strays = [path for path in named_so[:50] if not _is_used(path, git, named_so)]
    found = [
        {"kind": "scratch", "path": path, "message": "This new file looks like scratch. Keep it out of the commit."}
        for path in strays[:MOST_NOTES]
    ]
    if strays[MOST_NOTES:]:
        found[-1]["message"] += f" Likewise {words.listing(strays[MOST_NOTES:], 10)}."
    return found


def is_output(path: str) -> bool:
    """What a tool leaves behind, or a command's output that was saved at the top of the checkout."""
    folder, name = posixpath.split(path)
    if _KEEPS_SAMPLES.search(path):
        return False
    if _DEBRIS.search(name):
        return True
    if folder or not _DATA.search(name) or _OF_THE_PROJECT.search(name):
        return False
    return bool(_NUMBERED_TRY.search(name)) or not _OUTPUT_WORDS.isdisjoint(_words_of(name))


def _is_experiment(path: str) -> bool:
    return "/" not in path and not _SCRATCH_WORDS.isdisjoint(_words_of(path))


def _words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name.lower())


def _is_used(path: str, git: Git, fellows: list[str]) -> bool:
    """Code or configuration that names a file has a use for it."""
    done = git.run("grep", "-lzFI", "-e", posixpath.basename(path), "--", ":!*.md", ":!*.txt", ":!*ignore")
    return any(user and user not in fellows for user in done.text.split("\0"))
