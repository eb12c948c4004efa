"""The live check, against the stand-in only."""

import os
import subprocess
import sys

import pytest

import live
from livecheck import assumptions, scene
from standin import SCRIPTS, faults, shop
from standin.repository import Push
from standin.reviewers import Codex
from sweeploop.remotes import Remote


@pytest.fixture
def scratch(github):
    return github.create_repo(shop.REPO, {"README.md": "A scratch repository.\n"})


@pytest.fixture
def check(github, scratch, new_user, capsys):
    def run(*args, typed=shop.REPO + "\r\n", login="maintainer"):
        user = new_user(login=login)
        before = user.preferences.read_bytes()
        code = live.main([shop.REPO, *args], user.context(typed))
        assert user.preferences.read_bytes() == before and not user.context().ledger.folder.exists()
        return code, " ".join(capsys.readouterr().out.split())

    return run


def is_clean(github, scratch):
    branches = scratch.git("branch", "--format=%(refname:short)").split()
    return branches == ["main"] and all(pr.state == "CLOSED" for pr in github.pulls)


def only(monkeypatch, *chosen):
    monkeypatch.setattr(assumptions, "ALL", list(chosen))


def test_every_assumption_holds_of_the_stand_in_and_nothing_is_left(github, scratch, check):
    def with_codex_and_ci(request, serve):
        response = serve()
        (pr,) = github.pulls
        Codex(pr, lambda pr, commit: [])
        pr.react("chatgpt-codex-connector[bot]", "eyes")
        pr.listeners.append(lambda news: isinstance(news, Push) and pr.check("tests", "success", log="Passed."))
        return response

    github.fail(with_codex_and_ci, lambda request: request.is_write and request.path.endswith("/pulls"))
    main = scratch.tip("main")
    code, said = check("--reviewer", "codex")
    assert f"Holding: {len(assumptions.ALL)}. Not holding: 0. Not checked: 0." in said, said
    assert code == 0 and is_clean(github, scratch) and scratch.tip("main") == main


@pytest.mark.parametrize(
    ("args", "options"),
    [([], {"typed": "yes\n"}), ([], {"typed": ""}), (["--confirm", "acme/gears"], {}), ([], {"login": "stranger"})],
)
def test_nothing_is_written_until_the_repository_is_confirmed(github, scratch, check, args, options):
    assert check(*args, **options)[0] == 2 and not github.writes and is_clean(github, scratch)


def test_an_assumption_that_fails_is_named_and_the_rest_are_still_checked(github, scratch, check, monkeypatch):
    only(monkeypatch, assumptions.no_own_approval, assumptions.reactions_as_locks, assumptions.bot_answers)
    github.fail(faults.answer({}), "POST repos/acme/widgets/pulls/7/reviews")
    code, said = check("--confirm", "Acme/Widgets", typed="")
    assert "FAILS An author cannot approve their own pull request. the status: expected 422, found 'accepted'" in said
    assert code == 1 and "Holding: 1. Not holding: 1. Not checked: 1." in said and is_clean(github, scratch)


def test_it_cleans_up_when_interrupted(github, scratch, check, monkeypatch):
    def interrupt(scene):
        raise KeyboardInterrupt

    only(monkeypatch, interrupt)
    assert check()[0] == 130 and github.pulls and is_clean(github, scratch)


def test_it_cleans_up_when_no_pull_request_can_be_opened(github, scratch, check):
    github.fail(403, "write")
    assert check()[0] == 3 and is_clean(github, scratch)


def test_what_it_cannot_remove_is_named(github, scratch, check, monkeypatch):
    only(monkeypatch)
    github.fail(403, "PATCH")
    code, said = check()
    assert code == 1 and f"Close {github.pulls[0].url}" in said


def test_git_signs_in_with_the_token_to_that_host_alone_and_does_not_store_it(scratch, new_user, tmp_path):
    user = new_user(gh=False)
    ctx = user.context()
    ctx.transport = None
    made = scene.Scene(ctx, Remote("", "github.com", shop.REPO), user.login, tmp_path)
    made.clone()
    hosts = ("github.com", "example.invalid")
    ours, other = (made.git.run("credential", "fill", stdin=f"url=https://{host}\n".encode()).text for host in hosts)
    assert user.env["GH_TOKEN"] in ours and user.env["GH_TOKEN"] not in other + made.git.file("config").read_text()


def test_it_runs_as_a_script_and_asks_first(github, scratch, new_user):
    user = new_user()
    command = [sys.executable, "-S", os.fspath(SCRIPTS.parents[4] / "evals" / "live.py"), shop.REPO]
    done = subprocess.run(command, env=user.env, cwd=user.home, input="no\n", capture_output=True, text=True)
    assert (done.returncode, github.writes) == (2, []) and f"Type {shop.REPO} to go on" in done.stdout
