"""The shell commands of a SKILL.md, read from the file so that no trial retypes them."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from standin.wire import Json

PLACEHOLDER = "${CLAUDE_SKILL_DIR}"


class Skill(NamedTuple):
    folder: Path

    def command(self, *holding: str) -> str:
        """The first `sh` block that holds all of these words, with the folder filled in."""
        page = (self.folder / "SKILL.md").read_text(encoding="utf-8")
        for block in re.findall(r"(?ms)^```sh\n(.*?)\n```$", page):
            if all(word in block for word in holding):
                return block.replace(PLACEHOLDER, str(self.folder))
        raise LookupError(f"SKILL.md has no command with {' and '.join(holding)}")

    def script(self, name: str, *args: str) -> str:
        """What SKILL.md means by `NAME ...`."""
        return " ".join([f'python3 "{self.folder}/scripts/{name}.py"', *map(shlex.quote, args)])

    def commit_and_push(self, files: Sequence[str]) -> str:
        return self.command("push_verified").replace("FILES", shlex.join(files))

    def find_siblings(self, findings: Sequence[Json]) -> str:
        """The example's pattern happens to be the right one, so only its ids give way."""
        ids = ",".join(finding["id"] for finding in findings)
        return re.sub(r"--findings \S+", f"--findings {ids}", self.command("find_siblings"))

    def answer(self, findings: Sequence[Json], reply: str) -> str:
        """The example's reply gives way to real ones."""
        replies = " ".join(f"--reply '{finding['id']} fixed|{reply}'" for finding in findings)
        return re.sub(r"--reply '.*'", lambda _: replies, self.command("answer_findings"))


def results(output: str) -> list[Json]:
    """What the scripts of one shell call printed, less progress and git's chatter."""
    return [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
