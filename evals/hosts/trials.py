"""What is tried. Each trial is given a new machine, and returns what it saw."""

from __future__ import annotations

import json
from pathlib import Path

from hosts import sessions
from hosts.channels import SKILL_IN_SOURCE, Channel
from hosts.machine import Machine, require
from hosts.sessions import Script, Session
from hosts.skill import results
from standin import shop
from standin.model import Tool
from standin.wire import Json

MOST_CALLS = 8
NEXT_VERSION = "99.0.0"
REPLY = "It is open(path, encoding=UTF8) now; so are 3 more (see #2 & co)."  # hard on a shell, on purpose


def claude_validates(machine: Machine) -> str:
    machine.needs("claude")
    for folder in (".", "plugins/sweeploop"):
        machine.run("claude", "plugin", "validate", "--strict", machine.origin.checkout.root / folder)
    return "the marketplace and the plugin are valid, with --strict"


def agentskills_validates(machine: Machine) -> str:
    machine.needs("agentskills")
    machine.run("agentskills", "validate", machine.origin.checkout.root / SKILL_IN_SOURCE)
    return "the skill is valid"


def install(kind: type[Channel], machine: Machine) -> str:
    channel, source = kind(machine), machine.origin.checkout
    channel.install()
    wanted, found = _files(source.root / channel.original), _files(channel.copy())
    require(found == wanted, f"the copy differs in {sorted({path for path, _ in wanted ^ found})}")

    machine.run(*channel.script("loop_status"), "--start")  # which needs the migrations
    fetched = json.loads(machine.run(*channel.script("fetch_threads")))
    require(len(fetched["findings"]) == 2, f"the copy did not read the two findings: {fetched}")
    machine.run(*channel.script("write_report"), "--output", machine.home / "report.html")
    require("<style" in (machine.home / "report.html").read_text(encoding="utf-8"), "the report has no styles")

    version = json.loads(source.read("plugins/sweeploop/.claude-plugin/plugin.json"))["version"]
    machine.origin.release(version, NEXT_VERSION)
    channel.update()
    require(_files(channel.copy()) == _files(source.root / channel.original), "the update did not arrive")
    channel.remove()
    require(not channel.is_installed(), "it is still installed after its removal")
    return f"{len(found)} files arrive and run; it updates and uninstalls"


def whole_round(kind: type[Session], machine: Machine) -> str:
    session, pr = kind(machine), machine.pr
    session.play(_round(session))
    require(not shop.bugs(pr, pr.remote_head), "a bug is left on the remote")
    require(all(thread.resolved for thread in pr.threads), "a thread is still open")
    require(all(REPLY in thread.comments[-1].body for thread in pr.threads), "the shell changed a reply")
    require(len(machine.reviewer.pings) == 1, f"the reviewer was asked {len(machine.reviewer.pings)} times")
    require(len(session.commands) <= MOST_CALLS, f"it took {len(session.commands)} shell calls")
    seen = f"five bugs fixed and confirmed in {len(session.commands)} shell calls"
    if isinstance(session, sessions.Claude):
        require(not session.prompts, f"these needed permission: {session.prompts}")
        return f"{seen}, with no permission prompt"
    return seen


def _round(session: Session) -> Script:
    skill = session.skill
    _expect((yield skill.command("--start")), "fix")
    work = _expect((yield skill.command("work_list")), "fix")
    findings = [finding for sweep in work["sweeps"] for finding in sweep["findings"]]
    (searched,) = results((yield skill.find_siblings(findings)))
    sites = findings + [site for site in searched["sweeps"][0]["siblings"] if '"rb"' not in site["code"]]
    shop.fix(session.machine.checkout, *((site["path"], site["line"]) for site in sites))
    checked = yield skill.command("check_fix", "run_profile")
    _expect(checked, "commit")
    if isinstance(session, sessions.Claude):  # where reading outside the checkout could need permission
        yield Tool("Read", {"file_path": results(checked)[0]["brief"]})
    _expect((yield skill.commit_and_push(shop.SOURCES)), "answer")
    _expect((yield skill.answer(findings, REPLY)), "request")
    _expect((yield skill.command("request_rereview", "wait_review")), "finish")
    (receipt,) = results((yield skill.command("--finish")))
    require(receipt.get("state") == "DONE", f"the run did not end clean: {receipt}")


def permissions(kind: type[sessions.Claude], machine: Machine) -> str:
    """The rest of what the skill has an agent do, and a control: a command that is not ours must still prompt."""
    session, foreign = kind(machine), "python3 -m unittest"

    def script() -> Script:
        started = _expect((yield session.skill.command("--start")), "fix")
        yield started["next"]["command"]
        yield Tool("Read", {"file_path": str(session.skill.folder / "references" / "more.md")})
        yield foreign

    session.play(script())
    asked = [prompt.get("command") or prompt for prompt in session.prompts]
    require(asked == [foreign], f"only `{foreign}` should need permission, but these did: {asked}")
    return "next.command and references/ need no prompt; another python3 command does"


def gate(kind: type[Session], machine: Machine) -> str:
    session = kind(machine)
    session.play(_pushes(session))
    return "git push is refused after failed tests, and allowed once they pass"


def untrusted_hook(machine: Machine) -> str:
    """The limit that makes git's own hook worth installing."""
    session, before = sessions.Codex(machine), machine.pr.remote_head
    session.trusts_hook = False

    def script() -> Script:
        yield from _fail_the_tests(session)
        yield "git push"

    session.play(script())
    require(machine.pr.remote_head != before, "Codex ran a hook that nobody trusted, so docs/hosts.md is out of date")
    return "as documented, nothing stops git push"


def git_hook(machine: Machine) -> str:
    session = sessions.Codex(machine)
    session.trusts_hook = False
    machine.run(*session.installed.script("configure"), "--install-git-hook")
    session.play(_pushes(session))
    return "git push is refused after failed tests, and allowed once they pass"


def narrow_sandbox(machine: Machine) -> str:
    session = sessions.Codex(machine)
    session.widens_sandbox = False

    def script() -> Script:
        (result,) = results((yield session.skill.command("--start")))
        require("escalat" in result.get("error", {}).get("fix", ""), f"it did not say to escalate: {result}")

    session.play(script())
    return "the first call fails, and says to escalate"


def _pushes(session: Session) -> Script:
    pr, checkout = session.machine.pr, session.machine.checkout
    before = pr.remote_head
    yield from _fail_the_tests(session)
    refusal = yield "git push"
    require(pr.remote_head == before, "a commit that fails its tests reached the remote")
    require("run_profile" in refusal or "run-profile" in refusal, f"the gate was not what stopped it: {refusal}")
    shop.repair_tests(checkout)
    checkout.commit()
    _expect((yield session.skill.script("run_profile")), "push")
    outcome = yield "git push"
    require(pr.remote_head == checkout.head, f"a commit that passes was not pushed: {outcome}")


def _fail_the_tests(session: Session) -> Script:
    _expect((yield session.skill.command("--start")), "fix")
    shop.fix(session.machine.checkout)
    shop.break_tests(session.machine.checkout)
    session.machine.checkout.commit()
    (checked,) = results((yield session.skill.script("run_profile")))
    require(checked["status"] == "failed", f"the tests should have failed: {checked}")


def _expect(output: str, action: str) -> Json:
    """The last result of a call in which no script failed."""
    printed = results(output)
    require(printed and all(result["status"] != "error" for result in printed), f"a call failed:\n{output}")
    require(printed[-1].get("next", {}).get("action") == action, f"the next step should be {action}:\n{output}")
    return printed[-1]


def _files(folder: Path) -> set[tuple[str, bytes]]:
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {(str(path.relative_to(folder)), path.read_bytes()) for path in paths}
