#!/usr/bin/env python3
"""Measure what sweeploop costs, against the stand-in GitHub, and print the table of docs/costs.md."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import platform
import re
import shlex
import statistics
import sys
import tempfile
import venv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cost_meter
from cost_scene import FINDINGS, Scene, patterns
from hosts.skill import Skill, results
from standin import SCRIPTS, environment, faults
from standin.clock import VirtualClock
from standin.github import GitHub
from standin.user import LAUNCHER
from standin.wire import Request
from sweeploop import cli

LATENCY = 0.1
SCALES = (1, 10)
ANSWER_DELAYS = (20, 31, 42, 100, 152, 204, 400, 503, 606)  # spread over the stages of the wait, and across its polls
SKILL = Skill(SCRIPTS.parent)
Figures = dict[str, str]


class Cost(NamedTuple):
    requests: int
    writes: int
    points: int
    printed: int
    seconds: float
    paused: float  # the part of `seconds` that a script slept
    memory: int


@contextlib.contextmanager
def scene_at(scale: int, *, gh: bool = False, flowing: bool = False) -> Iterator[Scene]:
    clock = VirtualClock(flowing=flowing)
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve(), clock=clock) as github:
        yield Scene(github, scale, gh=gh)


def call(scene: Scene, command: str) -> tuple[Cost, str]:
    """One shell call. The scripts run on the stand-in's clock, so their sleeps are counted but not sat through."""
    github, first = scene.github, len(scene.github.log)
    launch = shlex.join(["python3", str(LAUNCHER), str(SCRIPTS), str(github.server.port)])
    command = re.sub(r'python3 "[^"]*/(\w+)\.py"', lambda script: f"{launch} {script[1]}", command)
    github.latency, before = LATENCY, github.clock.now()
    usage = cost_meter.shell(command, scene.user.cwd, scene.user.env)
    seconds, log = github.clock.now() - before, github.log[first:]
    counts = len(log), sum(request.is_write for request in log), cost_meter.points(log), len(usage.output.encode())
    return Cost(*counts, seconds, seconds - usage.seconds, usage.memory), usage.output


def fetch(scene: Scene) -> list[Cost]:
    cost, output = call(scene, SKILL.script("fetch_threads"))
    _require(len(results(output)[0]["findings"]) == scene.findings, "the fetch missed a finding", output)
    return [cost]


def whole_round(scene: Scene) -> list[Cost]:
    """SKILL.md's own commands, from a reviewed pull request to a clean one."""
    calls = [call(scene, SKILL.command("--start")), call(scene, SKILL.command("work_list"))]
    for number in range(2, results(calls[1][1])[0]["pages"] + 1):
        calls.append(call(scene, SKILL.script("work_list", "--page", str(number))))
    sweeps = [sweep for _, output in calls[1:] for sweep in results(output)[0]["sweeps"]]
    findings = [finding for sweep in sweeps for finding in sweep["findings"]]
    _require(len(findings) == scene.findings, "the work list missed a finding", calls[-1][1])
    calls.append(call(scene, SKILL.script("find_siblings", *patterns(findings))))
    scene.fix()
    commands = (
        SKILL.command("check_fix", "run_profile"),
        SKILL.command("--commit", "push_verified"),
        SKILL.answer(findings, "Fixed here, and wherever else it occurred."),
        SKILL.command("request_rereview", "wait_review"),
        SKILL.command("--finish"),
    )
    calls += [call(scene, command) for command in commands]
    _require(results(calls[-1][1])[0]["state"] == "DONE", "the round did not end clean", calls[-1][1])
    return [cost for cost, _ in calls]


def best_of(turns: int, story: Callable[[Scene], list[Cost]], scale: int, gh: bool) -> list[Cost]:
    """Each call at its fastest, over several new pull requests."""
    tries = []
    for _ in range(turns):
        with scene_at(scale, gh=gh, flowing=True) as scene:
            tries.append(story(scene))
    return [min(costs, key=lambda cost: cost.seconds - cost.paused) for costs in zip(*tries)]


def fetch_figures(scale: int, turns: int, gh: bool) -> Figures:
    (cost,) = best_of(turns + 2, fetch, scale, gh)
    return {
        "**A fetch**: requests": f"{cost.requests}",
        "Quota points": f"{cost.points}",
        "Bytes to read": f"{cost.printed:,}",
        "Wall time": f"{cost.seconds:.2f} s",
        "Peak memory": f"{cost.memory / 1e6:.0f} MB",
    }


def round_figures(scale: int, turns: int, gh: bool) -> Figures:
    calls = best_of(turns, whole_round, scale, gh)
    total, work_list = Cost(*map(sum, zip(*calls))), calls[1]
    return {
        "**A whole round**: shell calls": f"{len(calls)}",
        "Requests (of which writes)": f"{total.requests} ({total.writes})",
        "Quota points": f"{total.points}",
        "Bytes to read (of which the first page of the work list)": f"{total.printed:,} ({work_list.printed:,})",
        "Wall time (of which pauses)": f"{total.seconds:.1f} s ({total.paused:.1f} s)",
        "Wall time of that page": f"{work_list.seconds:.2f} s",
        "Peak memory": f"{max(cost.memory for cost in calls) / 1e6:.0f} MB",
    }


def waiting_figures(scale: int) -> Figures:
    """All on the stand-in's clock, latency included, so these do not depend on the machine."""
    with scene_at(scale) as scene:
        clock, log = scene.github.clock, scene.github.log
        scene.github.fail(faults.preceded_by(lambda: clock.sleep(LATENCY)))
        scene.user.configure(max_rereview_requests=len(ANSWER_DELAYS) + 1)
        late = [_lateness(scene, delay) for delay in ANSWER_DELAYS]
        _ask_again(scene)
        started = clock.now()
        waited = scene.user.call("wait_review", "--timeout", 540)
        _require(waited.outcome == (4, "waiting"), "the wait should have run out", waited.stdout)
        idle = [request for request in log if request.at >= started + 15]  # past its first read
        return {
            "**Idle waiting**, a minute: requests": _per_minute(len, idle),
            "Bytes of response bodies": _per_minute(lambda requests: sum(r.size for r in requests), idle),
            "Quota points": _per_minute(cost_meter.points, idle),
            "An answer is noticed after (median, worst)": f"{statistics.median(late):.0f} s, {max(late):.0f} s",
        }


def _ask_again(scene: Scene) -> None:
    for bot in scene.bots:
        bot.asleep = True
    scene.pr.push({"notes.txt": f"{scene.pr.head}\n"})
    asked = scene.user.call("request_rereview")
    _require(asked.exit_code == 0, "the reviewers were not asked", asked.stdout)


def _lateness(scene: Scene, delay: float) -> float:
    """From the last bot's last post to the end of the wait."""
    clock, answered = scene.github.clock, []
    _ask_again(scene)
    for bot in scene.bots:
        clock.after(delay, bot.review)
    clock.after(delay, lambda: answered.append(clock.now()))
    waited = scene.user.call("wait_review", "--timeout", delay + 120)
    _require(waited.outcome == (0, "ready"), "the answer was not noticed", waited.stdout)
    return clock.now() - answered[0]


def _per_minute(measure: Callable[[Sequence[Request]], int], log: Sequence[Request]) -> str:
    return f"{measure(log) * 60 / (log[-1].at - log[0].at):,.0f}"


def start_up_figures(turns: int) -> Figures:
    """In a new virtual environment, since `.pth` files would slow the baseline and flatter us."""
    folder = environment.scratch() / "bare"
    venv.create(folder, symlinks=True)
    python, plugin = str(folder / "bin" / "python3"), SCRIPTS.parents[2]
    env = {"PATH": os.defpath, "HOME": str(folder), "CLAUDE_PLUGIN_ROOT": str(plugin)}
    scripts = {name: [python, str(SCRIPTS / f"{name}.py"), "--help"] for name in cli.NAMES}
    loaded = {f"{name} loaded": scripts[name][:-1] for name in cli.COMMANDS["The loop"]}
    (hook,) = json.loads((plugin / "hooks" / "hooks.json").read_bytes())["hooks"]["PreToolUse"][0]["hooks"]
    event = {"cwd": str(folder), "tool_name": "Bash", "tool_input": {"command": "ls -la"}, "tool_use_id": "1"}
    commands = {"bare": [python, "-c", "import json"], "hook": ["sh", "-c", hook["command"]], **scripts, **loaded}
    best = cost_meter.fastest(commands, env, turns, json.dumps(event).encode(), refusing=loaded)

    def shown(seconds: float) -> str:
        return f"{seconds * 1000:.1f} ms ({seconds / best['bare']:.1f}×)"

    def spread(names: Iterable[str]) -> str:
        times = sorted(best[name] for name in names)
        return f"{shown(times[0])}, {shown(times[-1])}"

    return {
        '**Start-up**, processor time: `python3 -c "import json"`': shown(best["bare"]),
        "The hook, on an unrelated command": shown(best["hook"]),
        "Any script's `--help` (least, most)": spread(scripts),
        "The loop's scripts, run to their first error (least, most)": spread(loaded),
    }


def _require(holds: bool, problem: str, output: str) -> None:
    if not holds:
        raise SystemExit(f"No figure, because {problem}:\n{output}")


def _machine() -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpus.read_text(encoding="utf-8")) if cpus.exists() else None
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, {platform.system()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f}"
    )


def main() -> None:
    parts: dict[str, Callable[[], list[Figures]]] = {
        "fetch": lambda: [fetch_figures(scale, args.turns, args.gh) for scale in SCALES],
        "round": lambda: [round_figures(scale, args.turns, args.gh) for scale in SCALES],
        "waiting": lambda: [waiting_figures(scale) for scale in SCALES],
        "start-up": lambda: [start_up_figures(args.turns * 10)],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="measure just this; repeatable")
    parser.add_argument("--turns", type=int, default=3, metavar="N", help="a time is the best of N (default: 3)")
    parser.add_argument("--gh", action="store_true", help="send the fetch and the round through the real gh")
    args = parser.parse_args()
    if args.turns < 1:
        parser.error("--turns must be at least 1")
    print(f"`{shlex.join(['python3', 'evals/costs.py', *sys.argv[1:]])}` on {_machine()}:\n")
    print(f"| | {' | '.join(f'{FINDINGS * scale} findings' for scale in SCALES)} |\n|---|--:|--:|", flush=True)
    for name in args.only or parts:
        columns = parts[name]()
        for label in columns[0]:
            cells = [column[label] for column in columns] + [""] * (len(SCALES) - len(columns))
            print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
