"""A program's background jobs hold nothing up, and nothing that we start outlives us."""

import os
import signal
import subprocess
import sys

import pytest

from standin import SCRIPTS
from sweeploop import process
from sweeploop.errors import ServiceError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they use a POSIX shell")


def run(folder, command, **options):
    return process.run(command, cwd=folder, env=os.environ, **options)


@pytest.fixture
def pipe(tmp_path):
    """Reading it ends only when every process that holds it has ended."""
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


def test_a_background_job_of_a_git_hook_is_not_waited_for_and_goes_on(tmp_path, pipe):
    done = run(tmp_path, "echo out; echo err >&2; (echo later > pipe) &")
    assert (done.code, done.text, done.err) == (0, "out\n", "err\n")
    assert pipe.read_text() == "later\n"


@pytest.mark.parametrize(("ending", "limit", "timed_out"), [("", 600, False), ("wait", 0.2, True)])
def test_what_a_limited_program_started_ends_with_it(tmp_path, pipe, ending, limit, timed_out):
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as held:
        done = run(tmp_path, f"exec 3> pipe; sleep 600 & {ending}", timeout=limit)
        os.set_blocking(held.fileno(), True)
        assert (done.timed_out, held.read()) == (timed_out, b"")


@pytest.mark.parametrize("limit", [600, None])
def test_no_child_outlives_us_even_if_we_are_killed(tmp_path, pipe, limit):
    line = "cat; exec > pipe; sleep 600 & wait"  # its input ends once it is watched
    code = f"import os; from sweeploop import process; process.run({line!r}, cwd='.', env=os.environ, timeout={limit})"
    env = {**os.environ, "PYTHONPATH": str(SCRIPTS)}
    ours = subprocess.Popen([sys.executable, "-S", "-c", code], cwd=tmp_path, env=env, start_new_session=True)
    with ours, pipe.open("rb") as held:
        ours.send_signal(signal.SIGKILL)
        assert held.read() == b""


def test_large_input_and_output_pass_whole_and_unread_input_is_no_failure(tmp_path):
    data = os.urandom(1_000_000)
    assert run(tmp_path, ["cat"], stdin=data).out == data
    assert run(tmp_path, ["true"], stdin=data).code == 0


def test_a_program_is_never_taken_from_the_current_folder(tmp_path, monkeypatch):
    planted = tmp_path / "helper"
    planted.write_text("#!/bin/sh\n")
    planted.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ServiceError, match="not on PATH"):
        process.run(["helper"], cwd=tmp_path, env={"PATH": ".:"})
    assert process.which("helper", {"PATH": str(tmp_path)}) == str(planted)
