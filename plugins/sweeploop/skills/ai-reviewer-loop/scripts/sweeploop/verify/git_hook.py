"""Installing the gate as git's pre-push hook, beside whatever hook is there.

The gate is a script in git's own folder, which all worktrees share. The hook gets a few lines that call that
script if it exists, so they do nothing in a clone, or for a teammate, without it.
"""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import sys
from pathlib import Path

from sweeploop import __version__, files
from sweeploop.errors import UsageError
from sweeploop.git import Git

_SCRIPTS = Path(__file__).resolve().parents[2]
_GATE = "sweeploop-pre-push"
_CALL = f"""\
# sweeploop: begin
sweeploop_gate="$(git rev-parse --git-common-dir)/{_GATE}"
if [ -f "$sweeploop_gate" ]; then
  sweeploop_refs=$(cat)
  printf '%s\\n' "$sweeploop_refs" | sh "$sweeploop_gate" || exit 1
  # Hand the same input to the rest of this hook.
  [ -z "$sweeploop_refs" ] || exec <<SWEEPLOOP
$sweeploop_refs
SWEEPLOOP
fi
# sweeploop: end
"""
_OWN_HOOK = f"""\
#!/bin/sh
{_CALL}earlier="$(dirname "$0").before-sweeploop/pre-push"
[ ! -x "$earlier" ] || exec "$earlier" "$@"
"""
_SCRIPT = """\
#!/bin/sh
# sweeploop's gate. `configure.py --install-git-hook` wrote this file; deleting it turns the gate off.
python={python}
[ -x "$python" ] || python=python3
# A plugin update puts the new version beside the old one, and may delete the old one.
newest=
for folder in {folders}; do
  [ -f "$folder/sweeploop/loop/hook.py" ] || continue
  if [ -z "$newest" ] || [ "$folder" -nt "$newest" ]; then newest=$folder; fi
done
if [ -n "$newest" ]; then
  exec "$python" -I -S -c 'import sys; sys.path.append(sys.argv[1])
from sweeploop.loop import hook; sys.exit(hook.pre_push())' "$newest"
fi
echo "sweeploop: cannot check this push, because sweeploop is no longer in" {folder} >&2
echo "Run configure.py --install-git-hook again, or delete $0." >&2
# A run lasts a day at most, so one can be open only if the ledger is newer than that.
[ -z "$(find "${{XDG_STATE_HOME:-$HOME/.local/state}}/sweeploop/ledger.sqlite3" -mtime -1 2>/dev/null)" ]
"""


def install(git: Git, *, dry_run: bool = False) -> Path:
    """Returns the hook's path. Installing again points the gate at this copy of sweeploop."""
    hook = _hook(git)
    if not _calls_gate(hook) and _belongs_to_repository(git, hook):
        raise UsageError(
            "hook_is_shared",
            f"{hook} is among the repository's own files (core.hooksPath), so it was left as it is.",
            f"Put these lines after its first line, make it executable, and install again. "
            f"They do nothing for people without sweeploop.\n{_CALL}",
        )
    if not dry_run:
        files.write_text(_gate(git), _script())
        if not _calls_gate(hook):
            _add_call(hook)
    return hook


def uninstall(git: Git) -> bool:
    """Returns whether there was anything to remove. A hook that others may use keeps its harmless lines."""
    hook, gate = _hook(git), _gate(git)
    found = gate.exists()
    gate.unlink(missing_ok=True)
    ours_alone = hook.is_relative_to(gate.parent) or hook.is_relative_to(git.root)
    if ours_alone and _calls_gate(hook) and not _belongs_to_repository(git, hook):
        _remove_call(hook)
    return found


def installed(git: Git) -> bool:
    """False again once a hook manager has written the hook anew, or core.hooksPath has moved."""
    return _gate(git).exists() and _calls_gate(_hook(git))


def _hook(git: Git) -> Path:
    return (git.root / git.text("rev-parse", "--git-path", "hooks")).resolve() / "pre-push"


def _gate(git: Git) -> Path:
    return (git.root / git.text("rev-parse", "--git-common-dir")).resolve() / _GATE


def _set_aside(hook: Path) -> Path:
    """The same name at the same depth, which keeps relative links and dispatch by name working."""
    return hook.parent.with_name(f"{hook.parent.name}.before-sweeploop") / hook.name


def _calls_gate(hook: Path) -> bool:
    return os.access(hook, os.X_OK) and _GATE.encode() in hook.read_bytes()


def _belongs_to_repository(git: Git, hook: Path) -> bool:
    in_tree = hook.is_relative_to(git.root) and not hook.is_relative_to(_gate(git).parent)
    return in_tree and git.run("check-ignore", "-q", str(hook)).code != 0


def _add_call(hook: Path) -> None:
    """A shell script gets the call at its top, and stays where it is. Any other hook is called after ours."""
    if not hook.is_symlink() and os.access(hook, os.X_OK):
        first, _, rest = hook.read_bytes().partition(b"\n")
        if re.match(rb"#!.*\b(?:ba|da|k|z)?sh\b", first):
            hook.write_bytes(first + b"\n" + _CALL.encode() + rest)
            return
    if os.path.lexists(hook):
        aside = _set_aside(hook)
        if os.path.lexists(aside):
            raise UsageError(
                "hook_in_the_way",
                f"{hook} cannot be set aside, because an earlier hook is at {aside}. Both were left as they are.",
                "Delete the one that you no longer need, then install again.",
            )
        aside.parent.mkdir(exist_ok=True)
        hook.rename(aside)
    files.write_text(hook, _OWN_HOOK)
    hook.chmod(0o755)


def _remove_call(hook: Path) -> None:
    if hook.read_bytes() != _OWN_HOOK.encode():
        hook.write_bytes(hook.read_bytes().replace(_CALL.encode(), b""))
        return
    hook.unlink()
    with contextlib.suppress(OSError):  # there was no earlier hook
        _set_aside(hook).rename(hook)
        _set_aside(hook).parent.rmdir()


def _script() -> str:
    folder = folders = shlex.quote(_SCRIPTS.as_posix())
    before, versioned, after = _SCRIPTS.as_posix().rpartition(f"/{__version__}/")
    if versioned:
        folders = f"{shlex.quote(before)}/*/{shlex.quote(after)}"
    python = shlex.quote(Path(sys.executable).as_posix())
    return _SCRIPT.format(python=python, folder=folder, folders=folders)
