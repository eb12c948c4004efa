"""The judge, against a scripted endpoint."""

import json
import shutil
import sys

import pytest

from standin.model import KEY, Refuse, Say, ScriptedModel
from sweeploop.config import Settings
from sweeploop.judge import asking, opinions
from sweeploop.ledger import judgements

WRONG = {"verdict": "false_positive", "confidence": 0.9, "reason": "The file is ASCII."}


@pytest.fixture
def model(user):
    with ScriptedModel([Say(WRONG)] * 10) as scripted:
        user.env |= {"OPENAI_BASE_URL": f"{scripted.url}/v1", "OPENAI_API_KEY": KEY}
        yield scripted


@pytest.fixture
def fetch(pr):
    findings = [
        {"id": "a1", "path": "shop/storage.py", "line": 7, "title": "Pass an encoding", "body": "It is garbled."},
        {"id": "b2", "path": "shop/billing.py", "line": 7, "title": "Here too", "body": "So is this."},
    ]
    where = {"repo": "acme/widgets", "url": "https://github.com/acme/widgets/pull/7", "head": pr.head}
    return {"status": "ok", "verdict": "findings", "pr": where, "findings": findings, "next": {"action": "fix"}}


def verdicts(result):
    return [finding.get("judge", {}).get("verdict") for finding in opinions.findings_of(result.json)]


def test_the_judge_sees_the_code_and_changes_nothing_but_its_own_key(github, user, model, fetch):
    judged = user.call("judge_findings", stdin=fetch).json
    assert judged["findings"] == [{**finding, "judge": WRONG} for finding in fetch["findings"]]
    assert all(judged[key] == fetch[key] for key in ("pr", "verdict", "next")) and not github.writes
    assert "7|     with open(path) as file:" in model.requests[0]["messages"][0]["content"]
    assert {saved.id for saved in judgements.of(user.context().ledger, fetch["pr"]["url"])} == {"a1", "b2"}


def test_it_sits_anywhere_in_the_pipe(user, model, fetch):
    def sweep(given):
        return user.call("sweep_siblings", stdin=user.call("cluster_findings", stdin=given))

    assert verdicts(user.call("judge_findings", stdin=sweep(fetch))) == ["false_positive"] * 2
    assert verdicts(sweep(user.call("judge_findings", stdin=fetch))) == ["false_positive"] * 2
    outage = {"status": "error", "error": {"code": "github_unavailable", "exit_code": 3}}
    assert user.call("judge_findings", stdin=outage).outcome == (3, "github_unavailable")


def test_a_finding_is_judged_again_only_when_its_code_changes(user, model, fetch):
    user.call("judge_findings", stdin=fetch)
    user.checkout.replace("shop/storage.py", "json.load(file)", "list(json.load(file))")
    user.checkout.git("commit", "-qam", "Return a list")
    fetch["pr"]["head"] = user.checkout.git("rev-parse", "HEAD")
    assert user.call("judge_findings", stdin=fetch).json["judge"]["cached"] == 1
    assert len(model.requests) == 3


def test_a_finding_cannot_have_a_private_file_sent(user, model, fetch):
    user.checkout.write(".env", "PRIVATE=1\n")
    (user.cwd.parent / "outside").write_text("PRIVATE=2\n")
    fetch["findings"][0]["path"], fetch["findings"][1]["path"] = ".env", "../outside"
    user.call("judge_findings", stdin=fetch)
    assert len(model.requests) == 2 and "PRIVATE" not in json.dumps(model.requests)


def test_a_judge_that_is_down_is_asked_once_and_skipped_without_showing_the_key(user, model, fetch):
    model.steps.appendleft(Refuse(401, f"Incorrect API key: {KEY}"))
    result = user.call("judge_findings", stdin=fetch)
    assert result.outcome == (0, "skipped") and result.json["findings"] == fetch["findings"]
    assert "401" in result.json["warnings"][0]["message"] and KEY not in result.stdout + result.stderr
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (Refuse(429), "false_positive"),
        (Refuse(400, "Unknown field response_format"), "false_positive"),
        (Say(WRONG | {"verdict": "fine"}), None),
        (Say(WRONG | {"confidence": 90}), None),
    ],
)
def test_a_passing_refusal_is_retried_and_a_bad_answer_costs_one_finding(user, model, fetch, first, expected):
    model.steps.appendleft(first)
    assert verdicts(user.call("judge_findings", stdin=fetch)) == [expected, "false_positive"]


@pytest.mark.parametrize(
    "refusal",
    [Refuse(404, "No such thing."), Refuse(400, "gpt-old is retired."), Refuse(403, "No access to gpt-old.")],
)
def test_a_refused_model_is_an_error_that_says_what_to_set(user, model, fetch, refusal):
    model.steps.extendleft([refusal] * 2)
    result = user.call("judge_findings", "--model", "gpt-old", stdin=fetch)
    assert result.outcome == (2, "model_refused") and "judge.model" in result.json["error"]["fix"]
    assert refusal.message in result.json["message"]


def test_a_limit_that_names_the_model_is_only_an_outage(user, model, fetch):
    model.steps.extendleft([Refuse(429, "Rate limit reached for gpt-old.")] * 3)
    assert user.call("judge_findings", "--model", "gpt-old", stdin=fetch).outcome == (0, "skipped")


@pytest.mark.parametrize(("status", "told"), [(404, "judge.model"), (401, "Check the key")])
def test_an_unattended_loop_is_told_why_there_is_no_opinion_and_goes_on(user, model, fetch, status, told):
    model.steps.appendleft(Refuse(status))
    assert told in opinions.advise(user.context(), Settings({}, {}), fetch)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_model_that_the_users_own_agent_refuses_is_an_error_too(user, model, agent):
    if not shutil.which(agent):
        pytest.skip(f"{agent} is not installed")
    user.env |= model.environment(user.home, user.env["PATH"])
    model.steps.clear()
    model.steps.extend([Refuse(404, "The model `retired-1` does not exist.")] * 10)
    args = {"codex": model.codex_args, "claude": []}[agent]
    given = {"agent": agent, "command": [shutil.which(agent)], "model": "retired-1", "extra_args": args}
    with pytest.raises(asking.ModelRefused):
        opinions.probe(user.context(), asking.options(given))


def test_the_key_can_come_from_a_command(user, model, fetch):
    user.configure(judge={"key_command": [sys.executable, "-c", "print('from-the-keychain'); print('a note')"]})
    user.call("judge_findings", stdin=fetch)
    assert model.headers[0]["Authorization"] == "Bearer from-the-keychain"


def test_without_a_key_it_says_what_to_set(user, fetch):
    assert "OPENAI_API_KEY" in user.call("judge_findings", "--format", "text", stdin=fetch).stdout


def test_a_dry_run_shows_the_briefs_and_sends_nothing(user, model, fetch):
    assert "def load_orders" in user.call("judge_findings", "--dry-run", stdin=fetch).json["briefs"]["a1"]
    assert not model.requests


@pytest.mark.parametrize("given", [{}, {"findings": 3}, {"findings": [{}]}, {"findings": [], "pr": 7}])
def test_other_input_is_refused(new_user, given):
    assert new_user().call("judge_findings", stdin=given).outcome == (2, "bad_input")


@pytest.mark.parametrize(
    ("mode", "moments"),
    [("off", []), ("once", [(0, False)]), ("every_round", [(0, False), (1, False)]), ("at_completion", [(1, True)])],
)
def test_the_mode_decides_when_it_is_due(mode, moments):
    settings = Settings({"judge": {"mode": mode}}, {})
    assert [moment for moment in [(0, False), (1, False), (1, True)] if opinions.due(settings, *moment)] == moments


@pytest.mark.skipif(not shutil.which("claude"), reason="claude is not installed")
def test_the_users_own_claude_can_judge(user, model):
    user.env |= model.environment(user.home, user.env["PATH"])
    chosen = asking.options({"agent": "claude", "command": [shutil.which("claude")]})
    assert "claude called a sample finding false_positive" in opinions.probe(user.context(), chosen)


@pytest.mark.parametrize(("verdict", "cached"), [("false_positive", 1), ("duplicate", 0)])
def test_answering_one_finding_costs_no_new_verdict_on_the_next_unless_it_repeated_it(
    user, model, fetch, verdict, cached
):
    model.steps.extendleft([Say({**WRONG, "verdict": verdict})] * 2)
    fetch["findings"][1]["path"] = "shop/storage.py"
    user.call("judge_findings", stdin=fetch)
    del fetch["findings"][0]
    assert user.call("judge_findings", stdin=fetch).json["judge"]["cached"] == cached
