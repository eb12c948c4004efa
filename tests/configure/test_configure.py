"""`configure`: showing, editing and importing settings."""

import json

import pytest

from standin import shop

REPO = ("--repo", shop.REPO)


@pytest.fixture
def me(new_user):
    """Outside any checkout, with nothing saved."""
    user = new_user()
    user.preferences.unlink()
    return user


def saved(user):
    return json.loads(user.preferences.read_text(encoding="utf-8"))


def value(user, key, *args):
    got = user.call("configure", "get", key, *args).json
    return got["value"], got["source"]


def test_each_layer_wins_over_the_next_as_it_does_in_the_loop(github, new_user):
    pr = shop.open_pr(github, base={".sweeploop.json": '{"max_rereview_requests": 4, "judge": {"mode": "once"}}'})
    user = new_user(checkout=pr.checkout)

    def cap():
        requests, found = len(github.log), value(user, "cap")
        assert len(github.log) == requests
        assert user.call("fetch_threads").json["rounds"]["cap"] == found[0]
        return found

    assert cap() == (4, "team")
    assert "judge cannot be set in .sweeploop.json" in user.call("configure").json["warnings"][0]["message"]
    user.call("configure", "set", "cap", 5)
    user.call("configure", "set", "--here", "cap", 0)
    assert cap() == (0, "repository")
    assert "overridden" in user.call("configure", "set", "cap", 6).json["warnings"][0]["message"]
    user.call("configure", "unset", "cap", "--here")
    assert cap() == (6, "user") and "repos" not in saved(user)
    user.call("loop_status", "--start", "--max-rereview-requests", 9)
    assert cap() == (9, "run")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["--set", "Max-Rereview-Requests", " 5"], {"max_rereview_requests": 5}),
        (["set", "growth", "50%"], {"max_growth_percent": 50}),
        (["set", "reviewers", "Codex,", "coderabbitai[bot]", "codex"], {"reviewers": ["codex", "coderabbit"]}),
        (["set", "judge_mode", "Every round"], {"judge": {"mode": "every_round"}}),
        (
            ["set", "judge.agent=command", "judge.command=my-agent --say 'a b'"],
            {"judge": {"agent": "command", "command": ["my-agent", "--say", "a b"]}},
        ),
        (["set", "bots.Lint-Bot.severity.High", "^Error"], {"bots": {"Lint-Bot": {"severity": {"high": "^Error"}}}}),
    ],
)
def test_a_value_is_saved_as_the_loop_reads_it_and_unset_leaves_nothing(me, typed, expected):
    assert me.call("configure", *typed, "--dry-run").outcome == (0, "dry_run") and not me.preferences.exists()
    assert me.call("configure", *typed).json["changed"] and saved(me) == expected
    assert not me.call("configure", *typed).json["changed"]
    me.call("configure", "--unset", *([word.partition("=")[0] for word in typed if "=" in word] or typed[1:2]))
    assert saved(me) == {}


def test_what_the_loop_would_refuse_is_never_saved(me):
    me.configure(check="true", kept="as it is")
    before = me.preferences.read_bytes()
    for typed, said in [
        (["cap", "-1"], "whole number"),
        (["cap", "2.5"], "whole number"),
        (["cap"], "needs a value"),
        (["cap=4", "judge.mode=always"], "every_round"),
        (["judge.mod", "once"], "Did you mean judge.mode?"),
        (["judge.agent", "command"], "judge.command"),
        (["judge.base_url", "https://me:secret@example.invalid"], "without a user or password"),
        (["judge.api_key=secret"], "key_command"),
        (["reviewers", "not/a/login"], "not a reviewer"),
        (["bots.mine.clean", "("], "regular expression"),
        (["checks.tests", "true"], "--repo"),
        (["checks.tests.directory", "../other", *REPO], "inside the checkout"),
        (["checks.tests.required", "maybe", *REPO], "true or false"),
        (["checks.tests.requird", "no", *REPO], "Did you mean checks.tests.required?"),
        (["checks.lint.required", "no", *REPO], "No check is named"),
    ]:
        refused = me.call("configure", "set", *typed)
        assert (refused.exit_code, said in refused.stdout, ":secret" in refused.stdout) == (2, True, False), typed
    assert me.call("configure", "unset", "checks.tests", *REPO).exit_code == 2  # it would leave no gate, unsaid
    assert me.preferences.read_bytes() == before


def test_a_damaged_file_is_named_and_left_alone(me):
    me.preferences.write_text('{"max_rereview_requests": 3,,}')
    refused = me.call("configure", "set", "cap", 4)
    assert refused.outcome == (2, "bad_config") and str(me.preferences) in refused.json["message"]
    assert me.preferences.read_text() == '{"max_rereview_requests": 3,,}'


def test_checks_that_are_set_are_the_ones_that_run(user):
    user.call("configure", "set", "checks.tests", "true")
    user.call("configure", "set", "checks.py3.12", "--", "test", "-f", "no such file")
    assert user.call("run_profile").outcome == (1, "failed")
    user.call("configure", "set", "checks.py3.12.required", "no")
    assert user.call("run_profile").outcome == (0, "passed")
    assert value(user, "checks.tests.timeout") == (60, "repository")
    assert value(user, "checks.py3.12.command")[0] == "test -f 'no such file'"
    user.call("configure", "set", "checks", "skip")
    assert user.call("run_profile").outcome == (0, "skipped")
    user.call("configure", "unset", "checks")
    assert user.call("run_profile").outcome == (1, "no_profile")


def test_a_repositorys_judge_keeps_the_server_that_the_user_chose_and_its_key_is_never_shown(me):
    me.call("configure", "set", "judge.base_url=http://localhost:1/v1", "judge.key_command=echo made-up-key")
    me.call("configure", "set", "judge.mode", "once", *REPO)
    assert value(me, "judge.base_url", *REPO) == ("http://localhost:1/v1", "repository")
    assert value(me, "judge.mode") == ("off", "default")
    assert "made-up-key" not in me.call("configure").stdout + me.call("configure", "get", "judge").stdout


def test_the_teams_file_is_written_in_the_checkout_and_cannot_name_a_judge(pr, user):
    user.call("configure", "set", "cap=2", "checks.tests=pytest", "--team")
    team = json.loads(pr.checkout.read(".sweeploop.json"))
    assert (team["max_rereview_requests"], team["profiles"][shop.REPO]["checks"][0]["command"]) == (2, "pytest")
    assert pr.checkout.git("status", "--porcelain").split() == ["??", ".sweeploop.json"]
    assert user.call("configure", "set", "judge.mode", "once", "--team").exit_code == 2


def test_the_git_hook_comes_and_goes_beside_an_existing_one(pr, user):
    hook = pr.checkout.root / ".git" / "hooks" / "pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho mine\n")
    hook.chmod(0o755)
    states = []
    for flags in (["--install-git-hook", "--dry-run"], ["--install-git-hook"], ["--remove-git-hook", "--dry-run"]):
        assert user.call("configure", *flags).exit_code == 0
        states.append(user.call("configure").json["git_hook"])
    user.call("configure", "--uninstall-git-hook")
    assert states == [False, True, True] and hook.read_text() == "#!/bin/sh\necho mine\n"


THEIRS = {
    "schema_version": 2,
    "judge_mode": "on_cycle",
    "judge_model": "gpt-4o-mini",
    "max_rereview_requests": "4",
    "colour": "blue",
    "profiles": {
        "Acme/Widgets": {"source": "confirmed", "checks": [{"name": "tests", "command": "theirs"}]},
        "acme/web": {
            "source": "customized",
            "detected_stack": "node",
            "checks": [{"name": "t", "command": ["npm", "run", "a b"]}, {"name": "t", "command": "npm test"}],
        },
        "acme/empty": {"source": "confirmed", "checks": []},
        "acme/unasked": {"source": "skipped", "detected_stack": "unknown"},
    },
}


def test_an_import_adds_what_is_new_keeps_what_is_ours_and_says_which(me):
    me.configure(check="ours")
    source = me.home / ".config" / "gh-review-loop" / "preferences.json"
    source.parent.mkdir()
    source.write_bytes(written := b"\xef\xbb\xbf" + json.dumps(THEIRS, indent=2).replace("\n", "\r\n").encode())
    before = saved(me)
    assert me.call("configure", "--import", source, "--dry-run").outcome == (0, "dry_run") and saved(me) == before
    outcomes = {entry["key"]: entry["outcome"] for entry in me.call("configure", "--import").json["entries"]}
    assert {key for key, outcome in outcomes.items() if outcome != "imported"} == {
        *("schema_version", "profiles.acme/empty", "profiles.acme/unasked", "profiles.Acme/Widgets")
    }
    now = saved(me)
    assert (now["max_rereview_requests"], now["colour"]) == (4, "blue")
    assert now["judge"] == {"mode": "every_round", "model": "gpt-4o-mini"}
    assert now["profiles"][shop.REPO] == before["profiles"][shop.REPO] and len(now["profiles"]) == 2
    assert value(me, "checks.t", "--repo", "acme/web")[0] == "npm run 'a b'"
    assert not me.call("configure", "import", source).json["changed"] and source.read_bytes() == written


def test_an_import_does_not_turn_on_a_judge_that_is_set_up_elsewhere(me):
    me.call("configure", "set", "judge.agent", "claude")
    me.call("configure", "--import", "-", stdin=THEIRS)
    assert saved(me)["judge"] == {"agent": "claude"}


def test_a_bad_import_changes_nothing(me):
    for theirs in ("", "[]", '{"judge_mode": "often"}', '{"max_rereview_requests": "many"}', '{"profiles": []}'):
        assert me.call("configure", "--import", "-", stdin=theirs).exit_code == 2
    assert me.call("configure", "--import", "missing.json").exit_code == 2
    assert not me.preferences.exists()
