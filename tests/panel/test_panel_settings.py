"""Setting the panel up, its guides and briefs, and the service."""

import json
import plistlib
import sys
from pathlib import Path

import pytest
from panel_kit import Panel

from standin import shop
from sweeploop.panel import briefing, settings


@pytest.fixture
def panel(github, pr):
    return Panel(github, pr)


def install(user, name, script=""):
    """A program that only records its arguments."""
    program = user.home / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\necho "$@" >> "$0.calls"\n{script}\n')
    program.chmod(0o755)
    user.env["PATH"] = f"{program.parent}:{user.env['PATH']}"
    return Path(f"{program}.calls")


def test_setup_finds_the_repository_and_agents_and_keeps_the_rest(user):
    assert user.call("review_panel", "pickup", 7).outcome == (2, "no_panel")
    assert user.call("review_panel", "setup").outcome == (2, "no_agent")
    install(user, "codex")
    assert user.call("review_panel", "setup", "--dry-run").exit_code == 0
    assert "panel" not in user.preferences.read_text()

    user.call("review_panel", "setup", "--notes", "Skip e2e.")
    assert json.loads(user.preferences.read_text())["panel"]["reviewers"] == [{"name": "codex", "agent": "codex"}]
    user.call("review_panel", "setup", "--reviewer", "claude:opus", "--reviewer", "Claude")

    repo = settings.for_repo(user.context(), "ACME/Widgets")
    assert (repo.checkout, repo.notes, repo.checker.agent.model) == (user.cwd, "Skip e2e.", "opus")
    assert [seat.name for seat in repo.reviewers] == ["claude", "claude-2"]
    assert "profiles" in user.preferences.read_text()


def test_guides_come_from_the_reviewer_then_the_repository_then_the_panel(panel):
    folder = panel.user.preferences.parent
    (folder / "style.md").write_bytes(b"\xef\xbb\xbfWrite like\r\na telegram.\r\n")
    own = {"review": ["bundled", {"command": 'echo "Rules of $SWEEPLOOP_REPO"'}], "merge_risk": False}
    panel.configure(
        guides={"review": {"text": "Global rules"}, "style": {"file": "style.md"}},
        repos={shop.REPO: {"checkout": str(panel.clone.root), "guides": own, "notes": "Skip the e2e suite."}},
        reviewers=[panel.agent("alpha"), panel.agent("beta") | {"guides": {"review": {"text": "Only security"}}}],
    )

    panel("pickup", 7)

    alpha, beta, checker = (panel.briefs(name)[0] for name in ("alpha", "beta", "checker"))
    for part in ("## How to review", "Rules of acme/widgets", "Write like\na telegram.", "Skip the e2e suite."):
        assert part in alpha
    assert "Only security" in beta and "## How to review" not in beta and "Global rules" not in alpha + beta
    assert [checker.count(part) for part in ("## How to review", "Rules of acme/widgets", "Only security")] == [1, 1, 1]
    assert "## How to check" in checker and "## How to rate" not in checker and "{{" not in alpha + checker


def test_a_users_brief_overrides_the_bundled_one_and_a_slip_in_it_costs_no_tokens(panel):
    panel("setup", "--copy-briefs")
    brief = briefing.own_briefs(panel.user.context()) / "review.md"
    brief.write_text("Review {{titel}}.")
    assert "{{titel}}" in panel("pickup", 7).json["message"] and not panel.briefs("alpha")
    brief.write_bytes(b"\xef\xbb\xbfReview {{ Title }}.\r\n\r\n{{earlier}}\r\n")
    panel("setup", "--copy-briefs")
    panel("pickup", 7)
    assert panel.briefs("alpha") == [f"Review {shop.TITLE}.\n"]


def test_arguments_are_set_per_agent_and_per_reviewer(panel):
    panel.configure(
        agents={"claude": {"args": ["--a"], "extra_args": ["--b"], "model": "opus"}},
        reviewers=[{"agent": "claude", "extra_args": ["--c"]}, {"agent": "claude", "name": "two", "args": []}],
    )
    one, two = (seat.agent for seat in settings.for_repo(panel.user.context(), shop.REPO).reviewers)
    assert (one.arguments(), two.arguments(), two.model) == (["--a", "--b", "--c"], ["--b"], "opus")


def test_doctor_names_each_mistake(panel):
    assert panel("doctor").outcome == (0, "ok")
    good = dict(panel.settings)
    mistakes = [
        ({"post": "often"}, "panel.post must be one of"),
        ({"Post": "auto"}, 'must be spelled "post"'),
        ({"max_rounds": "3"}, "panel.max_rounds must be a whole number"),
        ({"reviewers": [{"agent": "codex"}] * 2}, "of their own"),
        ({"reviewers": [{"agent": "codex"}] * 5}, "1 to 4"),
        ({"reviewers": [{"agent": "codex", "name": "../up"}]}, "name must be"),
        ({"reviewers": [{"agent": "codex"}]}, "codex was not found"),
        ({"guides": {"tone": False}}, "panel.guides.tone is not one of"),
        ({"guides": {"style": "style.md"}}, "The style guide must be"),
        ({"guides": {"style": {"command": ["false"]}}}, "command failed"),
        ({"repos": {shop.REPO: "~/src"}}, "must be an object"),
        ({"repos": ["acme/widgets"]}, "panel.repos must be an object"),
    ]
    for change, named in mistakes:
        panel.user.configure(panel=good | change)
        result = panel("doctor")
        assert result.outcome == (1, "failed") and named in " ".join(c["detail"] for c in result.json["checks"]), change
    panel.user.configure(panel=good | {"max_round": 1})
    assert "panel.max_round is not a setting" in panel.text("doctor")


def test_a_bare_number_is_never_guessed_among_repositories(panel):
    panel.configure(repos=panel.settings["repos"] | {"acme/gears": {"checkout": "~/gears"}})
    assert panel("pickup", 7, "--dry-run").outcome == (0, "dry_run")
    panel.user.cwd = panel.user.home
    for text in ("7", "seven", "https://elsewhere.example/acme/widgets/pull/7"):
        assert panel("pickup", text).exit_code == 2
    panel("check")
    panel.configure(repos={})
    assert panel("dismiss", 7).outcome == (0, "ok")  # the one round with that number, though its settings are gone


def test_the_systemd_unit_restarts_the_watcher_and_holds_no_token(panel, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    calls = install(panel.user, "systemctl")
    panel.user.env["GH_HOST"] = '100% "odd"'

    result = panel("service", "install").json

    unit = Path(result["file"]).read_text()
    assert '"up" "--foreground"' in unit and "Restart=on-failure" in unit and r'"GH_HOST=100%% \"odd\""' in unit
    assert panel.user.env["GH_TOKEN"] not in unit and "GH_TOKEN" in result["warnings"][0]["message"]
    assert "--user enable --now sweeploop-panel.service" in calls.read_text()
    Path(result["file"]).write_text(unit.replace("review_panel.py", "gone.py"))
    assert "another copy" in panel.text("doctor")
    assert panel("service", "uninstall").exit_code == 0 and not panel("service").json["installed"]
    install(panel.user, "systemctl", "exit 1")
    assert panel("service", "install").outcome == (3, "service_failed") and not panel("service").json["installed"]


def test_the_launchd_agent_restarts_the_watcher_only_after_a_crash(panel, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    calls = install(panel.user, "launchctl")
    job = plistlib.loads(Path(panel("service", "install").json["file"]).read_bytes())
    assert job["KeepAlive"] == {"SuccessfulExit": False} and job["ProgramArguments"][-2:] == ["up", "--foreground"]
    assert "GH_TOKEN" not in job["EnvironmentVariables"] and "bootstrap gui/" in calls.read_text()


def test_an_agents_relative_path_starts_beside_the_settings_wherever_the_panel_runs(panel):
    program = panel.user.context().preferences_path.with_name("agent.sh")
    program.write_text(f"#!/bin/sh\ncat {panel.folder}/alpha.answer\n")
    program.chmod(0o755)
    panel.configure(reviewers=[{"agent": "command", "command": ["./agent.sh"]}])
    assert panel("pickup", 7).outcome == (0, "ready")


def test_an_empty_guide_is_reported_before_any_agent_starts(panel):
    panel.user.context().preferences_path.with_name("review.md").write_text("\n")
    panel.configure(guides={"review": {"file": "review.md"}})
    assert "review.md is empty" in panel("pickup", 7).json["message"] and not panel.briefs("alpha")
