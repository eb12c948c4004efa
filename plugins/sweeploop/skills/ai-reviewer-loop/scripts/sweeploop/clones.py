"""Private clones: a commit in a folder of its own, which shares no stash, refs or index with
ours.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from sweeploop.git import Git

_SOURCE = "sweeploop.source"
_OF_THE_FOLDER = (
    r"core\.(?:bare|worktree|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex)"
    r"|(?:extensions|branch|submodule|index|include|includeif|maintenance|sweeploop)\..*"
)
_OF_ANY_CLONE = r"(?:user|filter)\..*|core\.(?:autocrlf|eol|excludesfile|attributesfile|longpaths)"
_QUIET = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


def make(source: Git, folder: Path, commit: str, *, pushes: bool = False) -> Git:
    """Check `commit` out in a new folder, detached, with the submodules that `source` has.

    The clone reads the objects of `source`, and starts with a copy of its branches and tags. It is
    removed by deleting the folder. Only one that `pushes` gets the remotes, settings and hooks.
    """
    folder.mkdir(parents=True, exist_ok=True)
    clone = Git(folder.resolve(), source.plain_env)
    hashing = source.text("rev-parse", "--show-object-format")
    clone.text("init", "-q", "--template=", f"--object-format={hashing}")
    _borrow_objects(source, clone)
    _copy_settings(source, clone, pushes)
    _copy_refs(source, clone, commit)
    _check_out(source, clone, commit)
    for path, wanted in submodules(source, commit).items():
        inner = source.submodule(path)
        if inner and inner.has_commit(wanted):
            make(inner, clone.root / path, wanted)
    return clone


def source_of(git: Git) -> Path | None:
    """The checkout that a private clone was made from."""
    found = git.maybe("config", "--local", _SOURCE)
    return Path(found) if found else None


def submodules(git: Git, commit: str) -> dict[str, str]:
    """The commit of each, by its path."""
    found = {}
    for entry in git.paths("ls-tree", "-r", "-d", "-z", commit):
        about, _, path = entry.partition("\t")
        _, kind, name = about.split()
        if kind == "commit":
            found[path] = name
    return found


def _borrow_objects(source: Git, clone: Git) -> None:
    """The source may be borrowing too, and Git LFS does not follow a chain of lenders."""
    own = clone.root / ".git"
    lenders = dict.fromkeys([source.file("objects"), source.common_folder / "objects"])
    (own / "objects" / "info" / "alternates").write_bytes(b"".join(bytes(path) + b"\n" for path in lenders))
    (own / "info").mkdir(exist_ok=True)
    for name in ("shallow", "info/exclude"):
        original = source.common_folder / name
        if original.is_file():
            shutil.copyfile(original, own / name)


def _copy_settings(source: Git, clone: Git, pushes: bool) -> None:
    """Those that do not hold there already, which includes what `includeIf` gives the source."""
    held = set(clone.paths("config", "-z", "--list"))
    settings = [(_SOURCE, str(source.root))]
    for entry in source.paths("config", "-z", "--list"):
        key, has_value, value = entry.partition("\n")
        is_wanted = pushes or re.fullmatch(_OF_ANY_CLONE, key)
        if is_wanted and entry not in held and not re.fullmatch(_OF_THE_FOLDER, key):
            settings.append((key, value if has_value else "true"))
    with (clone.root / ".git" / "config").open("ab") as file:
        file.writelines(os.fsencode(_as_config(key, value)) for key, value in settings)
    hooks = source.common_folder / "hooks"
    if pushes and hooks.is_dir():
        shutil.copytree(hooks, clone.root / ".git" / "hooks", ignore_dangling_symlinks=True)


def _as_config(key: str, value: str) -> str:
    section, _, rest = key.partition(".")
    subsection, has_subsection, name = rest.rpartition(".")
    if has_subsection:
        section += f" {_quoted(subsection)}"
    return f"[{section}]\n\t{name} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _copy_refs(source: Git, clone: Git, commit: str) -> None:
    kinds = ("refs/heads", "refs/remotes", "refs/tags")
    refs = source.output("for-each-ref", "--format=create %(refname) %(objectname)", *kinds)
    clone.text(*_QUIET, "update-ref", "--stdin", stdin=refs)
    clone.text(*_QUIET, "update-ref", "--no-deref", "HEAD", commit)


def _check_out(source: Git, clone: Git, commit: str) -> None:
    """The source does it, since only it can fetch what a partial clone or Git LFS still lacks."""
    index = clone.root / ".git" / "index"
    places = {"GIT_DIR": str(source.own_folder), "GIT_WORK_TREE": str(clone.root)}
    writer = Git(clone.root, {**source.env, **places, "GIT_INDEX_FILE": str(index)})
    whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
    writer.text(*_QUIET, *whole, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
