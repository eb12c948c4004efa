"""What a person sees at a terminal."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from standin import SCRIPTS
from sweeploop import cli, completion


def on_a_terminal(user, *command):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    env = {**user.env, "PYTHONPATH": str(SCRIPTS)}
    subprocess.run([sys.executable, *command], cwd=user.cwd, env=env, stdout=theirs, check=True)
    shown = os.read(ours, 65536).decode()
    for end in (ours, theirs):
        os.close(end)
    return shown


def test_a_terminal_gets_coloured_text_unless_told_otherwise(user):
    listing = ("-m", "sweeploop", "loop-status", "--all")
    assert on_a_terminal(user, *listing).startswith("\x1b[1m0 open runs")
    assert on_a_terminal(user, *listing, "--json").startswith('{\r\n  "status"')
    assert on_a_terminal(user, SCRIPTS / "loop_status.py", "--all").startswith("{")
    user.env["NO_COLOR"] = "1"
    assert on_a_terminal(user, *listing).startswith("0 open runs")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sweeploop fe", ["fetch-threads"]),
        ("sweeploop fetch-threads --min", ["--min-severity"]),
        ("sweeploop fetch-threads --min-severity ", ["critical", "high", "medium", "low"]),
        ("sweeploop pending-review u", ["update"]),
        ("sweeploop pending-review update --su", ["--submit"]),
        ("sweeploop nonsense ", []),
    ],
)
def test_completion_knows_commands_verbs_flags_and_choices(line, expected):
    assert completion.suggest(line, cli.NAMES, cli.parser) == expected


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("{run} >&-", 0, ""),
        ("{run} >/dev/full", 3, "cannot be printed"),
        ("{run} 2>&-", 0, '"status":"passed"'),
        ("{run} 2>/dev/full", 0, '"status":"passed"'),
        ("mkdir gone && cd gone && rmdir ../gone && {run}", 2, "no longer exists"),
    ],
)
def test_failing_surroundings_cost_no_traceback_and_no_work(user, line, code, said):
    user.configure(check="true")
    run = shlex.join([sys.executable, str(SCRIPTS / "run_profile.py")])
    done = subprocess.run(line.format(run=run), shell=True, cwd=user.cwd, env=user.env, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False)
    assert said in done.stdout + done.stderr
