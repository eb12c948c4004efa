"""Remotes as people really spell them."""

import shutil

import pytest

from standin import shop
from sweeploop import remotes

SSH_CONFIG = """
Host second git.personal.example
  HostName ssh.github.com
Host github-corp git.example.com-work
  HostName git.example.com
Host git.example.org tunnel
  HostName 10.0.0.5
"""


def read(*entries, env=None):
    listed = "".join(f"{key}\n{value}\0" for key, value in entries)
    return remotes.read(lambda *args: listed, env or {"PATH": ""})


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://x-access-token:secret@GitHub.com/acme/widgets.git/", "github.com"),
        ("https://github.com:443/acme/widgets", "github.com"),
        ("ssh://git@ssh.github.com:443/acme/widgets", "github.com"),
        ("git@work.github.com:acme/widgets.git", "github.com"),
        ("git@github.com-work:acme/widgets.git", "github.com"),
        ("github-work:acme/widgets", "github.com"),
        ("https://git.example.com:8443/acme/widgets", "git.example.com:8443"),
        ("git@github.com.example.net:acme/widgets", "github.com.example.net"),
        ("http://local_proxy@127.0.0.1:41000/git/acme/widgets", "github.com"),
        ("https://cache.example.net/https://github.com/acme/widgets.git", "github.com"),
        ("https://gitlab.example.com/group/acme/widgets", None),
        ("/srv/git/acme/widgets.git", None),
        ("C:/acme/widgets", None),
    ],
)
def test_a_url_names_the_host_of_its_api(url, host):
    expected = [("origin", host, shop.REPO)] if host else []
    assert read(("remote.origin.url", url)) == expected


def test_a_proxy_or_a_bare_alias_stands_for_the_host_that_the_user_chose():
    for url in ("http://localhost:1/git/acme/widgets", "work:acme/widgets"):
        (remote,) = read(("remote.origin.url", url), env={"GH_HOST": "git.example.com", "PATH": ""})
        assert remote.host == "git.example.com"


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("acme:widgets.git", "github.com"),
        ("corp:acme/widgets", "git.example.com"),
        ("corp:old/widgets", "old.example.com"),
        ("https://github.com/acme/widgets", "github.com"),
        ("git@old.acme.example:acme/widgets", "github.com"),
    ],
)
def test_insteadof_spells_out_a_shorthand_but_a_mirror_is_not_the_api(url, host):
    found = read(
        ("url.git@github.com:acme/.insteadof", "acme:"),
        ("url.git@github.com:acme/.insteadof", "a:"),
        ("url.https://git.example.com/.insteadof", "corp:"),
        ("url.https://old.example.com/acme/.insteadof", "corp:old/"),
        ("url.https://mirror.example.com/.insteadof", "https://github.com/"),
        ("url.git@github.com:.insteadof", "git@old.acme.example:"),
        ("remote.my.remote.url", url),
    )
    assert found == [("my.remote", host, shop.REPO)]


@pytest.mark.skipif(not shutil.which("ssh"), reason="ssh is not installed")
@pytest.mark.parametrize(
    ("alias", "host"),
    [
        ("second", "github.com"),
        ("git.personal.example", "github.com"),
        ("github-corp", "git.example.com"),
        ("git.example.com-work", "git.example.com"),
        ("git.example.org", "git.example.org"),
        ("tunnel", "github.com"),
    ],
)
def test_an_ssh_alias_is_the_host_that_ssh_says(tmp_path, alias, host):
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh" / "config").write_text(SSH_CONFIG)
    env = {"HOME": str(tmp_path), "PATH": shutil.which("ssh").removesuffix("ssh")}
    assert remotes.parse("origin", f"git@{alias}:acme/widgets.git", env).host == host


def test_the_repository_that_gh_was_told_to_prefer_comes_first():
    urls = [(f"remote.{name}.url", f"https://github.com/{name}/widgets") for name in ("other", "origin", "upstream")]
    assert [remote.name for remote in read(*urls)] == ["upstream", "origin", "other"]
    assert read(*urls, ("remote.other.gh-resolved", "base"))[0].name == "other"


def test_a_remote_on_another_forge_is_not_the_one_that_is_asked(github, pr, codex, user):
    pr.checkout.git("remote", "add", "upstream", "git@gitlab.com:acme/widgets.git")
    assert user.call("fetch_threads", "--pr", 7).json["pr"]["url"] == pr.url
    assert "on github.com" in user.call("loop_status", "--mine").json["message"]


@pytest.mark.parametrize("github", ["git.example.com"], indirect=True)
def test_gh_host_chooses_between_remotes_on_two_hosts(github, pr, codex, user):
    pr.checkout.git("remote", "add", "public", "https://github.com/acme/widgets.git")
    user.env["GH_HOST"] = github.host
    assert user.call("fetch_threads").json["pr"]["url"] == pr.url


def test_gh_repo_names_the_repository_of_a_checkout_whose_remote_does_not(pr, codex, user):
    pr.checkout.git("remote", "set-url", "origin", str(pr.repo.path))
    assert "GH_REPO" in user.call("fetch_threads").json["error"]["fix"]
    user.env["GH_REPO"] = shop.REPO
    assert user.call("fetch_threads").json["pr"]["url"] == pr.url
    assert user.call("configure", "get", "checks.tests").json["value"] == shop.CHECK
    user.cwd = user.home
    assert user.call("fetch_threads", "--pr", 7).json["pr"]["url"] == pr.url


def test_a_gh_repo_that_is_left_over_from_another_project_is_named(pr, user):
    user.env["GH_REPO"] = "acme/gears"
    assert "acme/gears, which --repo or GH_REPO names" in user.call("fetch_threads").json["message"]
    assert user.call("fetch_threads", "--repo", shop.REPO).exit_code == 0
