"""The gate as git's own hook, with real pushes, beside hooks that were there first."""

import sys
from pathlib import Path

import pytest

import sweeploop
from standin import SCRIPTS, shop
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.verify import git_hook

SHELL_HOOK = '#!/bin/sh\necho "$(basename "$0") $1 $(cut -d" " -f3)" > ~/ran\ntest ! -e ~/veto\n'
PYTHON_HOOK = """#!/usr/bin/env -S python3 -S
import os, sys
os.chdir(os.environ["HOME"])
print(os.path.basename(sys.argv[0]), sys.argv[1], input().split()[2], file=open("ran", "w"))
sys.exit(os.path.exists("veto"))
"""


@pytest.fixture
def git(pr, user):
    user.configure(check="true")
    shop.fix(pr.checkout)
    pr.checkout.commit()
    return Git(pr.checkout.root, user.env)


def start(user):
    user.call("loop_status", "--start", "--reviewer", "codex")


def write_hook(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def test_only_a_verified_commit_reaches_the_runs_branch(pr, user, git):
    git_hook.install(git)
    start(user)
    before = pr.head
    assert "have not run" in git.run("push").err
    assert "never forces" in git.run("push", "origin", f":{shop.BRANCH}").err
    assert git.run("push", "origin", "HEAD:backup").code == 0 and pr.repo.tip(shop.BRANCH) == before
    pr.checkout.git("rm", "-q", "tests/test_prices.py")
    pr.checkout.commit()
    user.configure(max_rereview_requests=1)
    user.call("run_profile")
    assert "weakened" in git.run("push").err
    assert user.call("push_verified", "--accept-test-changes", "Obsolete.").outcome == (0, "pushed")


@pytest.mark.parametrize("earlier", [SHELL_HOOK, PYTHON_HOOK], ids=["shell", "python"])
def test_an_earlier_hook_keeps_its_name_input_and_veto_and_is_restored(user, git, earlier):
    hook = git.root / ".git" / "hooks" / "pre-push"
    write_hook(hook, earlier)
    assert git_hook.install(git) == git_hook.install(git) == hook and git_hook.installed(git)
    (user.home / "veto").touch()
    assert git.run("push").code == 1
    assert (user.home / "ran").read_text() == f"pre-push origin refs/heads/{shop.BRANCH}\n"
    assert git_hook.uninstall(git) and not git_hook.installed(git)
    assert hook.read_text() == earlier


def test_a_worktree_is_guarded_through_a_hook_managers_folder(user, git, tmp_path):
    write_hook(git.root / ".husky" / "_" / "pre-push", SHELL_HOOK)
    (git.root / ".husky" / "_" / ".gitignore").write_text("*")
    git.text("config", "core.hooksPath", str(git.root / ".husky" / "_"))
    git_hook.install(git)
    git.text("checkout", "-q", "--detach")
    user.cwd = tmp_path.resolve() / "second"
    git.text("worktree", "add", "-q", str(user.cwd), shop.BRANCH)
    start(user)
    assert "have not run" in Git(user.cwd, user.env).run("push").err


def test_a_hook_that_the_repository_tracks_is_not_edited(git):
    write_hook(git.root / ".githooks" / "pre-push", SHELL_HOOK)
    git.text("config", "core.hooksPath", ".githooks")
    with pytest.raises(UsageError) as refused:
        git_hook.install(git)
    assert "sweeploop: begin" in refused.value.fix
    assert (git.root / ".githooks" / "pre-push").read_text() == SHELL_HOOK


def test_a_push_from_a_linked_worktree_obeys_the_run_in_the_first(pr, user, git, tmp_path):
    git_hook.install(git)
    start(user)
    linked = Git(tmp_path / "linked", user.env)
    git.text("worktree", "add", "-q", "--detach", str(linked.root))
    assert "have not run" in linked.run("push", "origin", f"HEAD:{shop.BRANCH}").err
    user.call("run_profile")
    assert linked.run("push", "origin", f"HEAD:{shop.BRANCH}").code == 0
    assert pr.repo.tip(shop.BRANCH) == git.head()


def test_the_hook_that_0_1_0_installed_follows_an_update_and_says_when_the_plugin_is_gone(user, git, tmp_path):
    """The files in installed_by_0_1_0 are what users have in their repositories. Never update them."""
    cache = tmp_path / "plugin cache"
    for name, folder in (("pre-push", ".git/hooks"), ("sweeploop-pre-push", ".git")):
        text = (Path(__file__).parent / "installed_by_0_1_0" / name).read_text()
        write_hook(git.root / folder / name, text.replace("@PYTHON@", sys.executable).replace("@CACHE@", str(cache)))
    (cache / "99.0.0").mkdir(parents=True)
    (cache / "99.0.0" / "scripts").symlink_to(SCRIPTS)
    start(user)
    assert git_hook.installed(git)
    assert "have not run" in git.run("push").err
    user.call("run_profile")
    assert git.run("push", "--dry-run").code == 0
    (cache / "99.0.0" / "scripts").unlink()
    refused = git.run("push")
    assert refused.code == 1 and "is no longer in" in refused.err
    assert git_hook.uninstall(git) and not (git.root / ".git/hooks/pre-push").exists()


def test_a_hook_installed_today_follows_the_next_update(user, git, tmp_path, monkeypatch):
    cache = tmp_path / "plugin cache"
    monkeypatch.setattr(git_hook, "_SCRIPTS", cache / sweeploop.__version__ / "scripts")
    git_hook.install(git)
    (cache / "99.0.0").mkdir(parents=True)
    (cache / "99.0.0" / "scripts").symlink_to(SCRIPTS)
    start(user)
    assert "have not run" in git.run("push").err
