#!/usr/bin/env python3
"""Run a whole loop, the hook and a time limit on Windows Python, under Wine.

On Debian, first:

  apt-get install -y --no-install-recommends wine wine64
  CONDA_OVERRIDE_WIN=10 micromamba create -y -p /tmp/win --platform win-64 -c conda-forge python=3.11
  python3 evals/windows/run.py /tmp/win

Python 3.12 needs a newer Wine than 8. Wine keeps its own files beside that folder.
docs/hosts.md says what a pass does and does not prove.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from hosts.machine import Failed, require
from standin import SCRIPTS, shop
from windows.desktop import Desktop, new_desktop, wine_running
from windows.git_bridge import windows_path

PLUGIN = SCRIPTS.parents[2]
REPLY = "Read as UTF-8 now, so “café” survives."
AGENT = """\
import json, pathlib, re, sys
work = json.loads(sys.stdin.buffer.read().splitlines()[-1])
for file in pathlib.Path("shop").glob("*.py"):
    file.write_bytes(re.sub(rb'(open\\([^()]*?(?<!b")(?<!8"))\\) as', rb'\\1, encoding="utf-8") as', file.read_bytes()))
ids = [finding["id"] for sweep in work.get("sweeps", []) for finding in sweep["findings"]]
print(json.dumps({"answers": [{"id": id, "decision": "fixed", "reply": "Done."} for id in ids]}))
"""


def whole_loop(desktop: Desktop) -> str:
    """The user has an unfinished edit, so the pass is confirmed on the commit alone."""
    checkout, pr = desktop.checkout, desktop.pr
    checkout.write("README.md", "Half done.\n")
    checkout.write("git.cmd", "@echo planted > planted.txt\n")
    desktop.script("loop_status", "--start")
    ids = [finding["id"] for sweep in desktop.script("work_list")["sweeps"] for finding in sweep["findings"]]
    found = desktop.script("find_siblings", "--findings", ",".join(ids), "--like", r"\bopen\(", "--unless", "encoding=")
    require(found["sweeps"][0]["siblings"], f"no sibling was found: {found}")
    shop.fix(checkout)
    desktop.script("check_fix")
    desktop.script("run_profile", status="passed")
    checkout.git("commit", "-qm", "Read text as UTF-8", *shop.SOURCES)
    desktop.script("push_verified", status="pushed")
    desktop.script("answer_findings", *(f"--reply={id} fixed|{REPLY}" for id in ids))
    desktop.script("request_rereview", status="requested")
    desktop.script("wait_review", status="ready")
    receipt = desktop.script("post_receipt", "--finish")
    require(receipt["state"] == "DONE", f"the run did not end clean: {receipt}")
    require(all(REPLY in thread.comments[-1].body for thread in pr.threads), "a reply was garbled")
    require(not (checkout.root / "planted.txt").exists(), "a git.cmd in the checkout was run")
    desktop.script("write_report", "--output", "report.html")
    desktop.script("show_stats")
    return "from --start to DONE, with a report"


def unattended_loop(desktop: Desktop) -> str:
    agent = desktop.github.root / "agent.py"
    agent.write_text(AGENT, encoding="utf-8")
    done = desktop.start(
        *("python", windows_path(SCRIPTS / "run_loop.py"), "--worktree"),
        *("--agent", "command", "--command", f'python "{windows_path(agent)}"'),
    )
    require(not shop.bugs(desktop.pr, desktop.pr.remote_head), f"a bug is left:\n{done.stdout}{done.stderr}")
    require(done.returncode == 0, f"it exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return "a scripted agent's fix is checked, pushed and confirmed"


def detection(desktop: Desktop) -> str:
    desktop.script("detect_profile", "--save", "all")
    desktop.script("run_profile", status="passed")
    return "the detected checks run and pass"


def time_limit(desktop: Desktop) -> str:
    beat = desktop.github.root / "beat"
    beating = f"while True: open({windows_path(beat)!r}, 'a').write('.'); time.sleep(0.1)"
    desktop.checkout.write("child.py", f"import time\n{beating}")
    desktop.checkout.write("parent.py", "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])")
    desktop.script("detect_profile", "--check", "tests=python parent.py", "--timeout", "10")
    (check,) = desktop.script("run_profile", status="failed")["checks"]
    require(check["status"] == "timed_out", f"the check should time out: {check}")
    beats = beat.read_text()
    time.sleep(1)
    require(beat.read_text() == beats, "the check's grandchild is still running")
    return "a check is ended with its children's children"


def hook(desktop: Desktop) -> str:
    """Through `commandWindows`, as Codex starts it when its shell is cmd."""
    root = desktop.checkout.root
    plugin = shutil.copytree(PLUGIN, desktop.github.root / "plugin")
    (group,) = json.loads((plugin / "hooks" / "hooks.json").read_text())["hooks"]["PreToolUse"]
    launcher = desktop.github.root / "host.cmd"
    launcher.write_text("@" + group["hooks"][0]["commandWindows"].replace("${CLAUDE_PLUGIN_ROOT}", "%~dp0plugin"))

    def denial(command: str, **event: str) -> str:
        event = {"cwd": "C:\\", "tool_name": "Bash", **event}
        stdin = json.dumps({**event, "tool_input": {"command": command}})
        return desktop.start("cmd", "/c", windows_path(launcher), stdin=stdin).stdout

    desktop.script("loop_status", "--start")
    shop.fix(desktop.checkout)
    desktop.checkout.commit()
    desktop.checkout.write("python.cmd", "@exit /b 0\n")
    for command, event in (
        (f'Set-Location "{windows_path(root)}\\"; git push', {"tool_name": "PowerShell"}),
        (f'git -C "z{windows_path(root)[1:]}" push', {"turn_id": "1"}),
        (f"cd '/z{root}' && git push", {}),
    ):
        said = denial(command, **event)
        require("have not run" in said, f"{command} was not refused: {said}")
    require(not denial("git status", cwd=windows_path(root)), "another command was refused")
    desktop.env["WINEPATH"] = windows_path(desktop.programs)
    require("no Python" in denial("git push", cwd=windows_path(root)), "without Python, the gate was open")
    return "an unverified push is refused in PowerShell's and Git Bash's spelling, and without Python"


TRIALS = (whole_loop, unattended_loop, detection, time_limit, hook)


def attempt(trial: Callable[[Desktop], str], python: Path, prefix: Path) -> bool:
    try:
        with new_desktop(python, prefix) as desktop:
            print(f"ok      {trial.__name__:17}{trial(desktop)}", flush=True)
    except Failed as problem:
        print(f"FAILED  {trial.__name__:17}{problem}", flush=True)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=Path, metavar="DIR", help="the folder that holds python.exe")
    parser.add_argument("names", nargs="*", metavar="TRIAL", help=", ".join(trial.__name__ for trial in TRIALS))
    args = parser.parse_args()
    python = args.python.resolve()
    if not shutil.which("wine") or not (python / "python.exe").is_file():
        parser.error("it needs wine on PATH, and python.exe in DIR. See --help.")
    if set(args.names) - {trial.__name__ for trial in TRIALS}:
        parser.error("no trial has that name. See --help.")
    prefix = python.with_name(f"{python.name}-wine")
    chosen = [trial for trial in TRIALS if trial.__name__ in args.names] or TRIALS
    with wine_running(prefix):
        passed = [attempt(trial, python, prefix) for trial in chosen]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
