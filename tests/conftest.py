"""Fixtures that run sweeploop against the stand-in GitHub. evals/README.md shows how to use them."""

import os
import shutil

import pytest

from standin import shop
from standin.github import AUTHOR, GitHub
from standin.reviewers import Codex
from standin.user import User

THROUGH_GH = os.environ.get("SWEEPLOOP_TEST_TRANSPORT") == "gh"
PRIVATE = ("GH_", "GITHUB_", "GIT_", "XDG_", "SWEEPLOOP_", "OPENAI_", "ANTHROPIC_", "CLAUDE", "CODEX_", "NO_COLOR")


@pytest.fixture(scope="session", autouse=True)
def _away_from_this_machine(tmp_path_factory):
    """Code that strays from a User's environment to the process's finds no account and no settings there."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(PRIVATE)]:
            patch.delenv(name)
        browsers = os.environ.get("PLAYWRIGHT_BROWSERS_PATH", os.path.expanduser("~/.cache/ms-playwright"))
        patch.setenv("PLAYWRIGHT_BROWSERS_PATH", browsers)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_ALLOW_PROTOCOL", "file")
        yield


@pytest.fixture
def github(request, tmp_path):
    """An empty GitHub. Parametrize it indirectly with a host's name for Enterprise."""
    with GitHub(tmp_path.resolve(), getattr(request, "param", "github.com")) as standin:
        yield standin


@pytest.fixture
def pr(github):
    """acme/widgets#7, which nobody has reviewed. It makes one mistake five times: see standin/shop.py."""
    return shop.open_pr(github)


@pytest.fixture
def codex(pr):
    """Codex has flagged two of the five, and reviews again when asked."""
    reviewer = Codex(pr, shop.first_two_bugs)
    reviewer.review()
    return reviewer


@pytest.fixture
def new_user(github):
    """Makes someone at a new machine: `new_user(pr)` in a fresh clone, `new_user()` outside any checkout."""

    def make(pr=None, login=AUTHOR, *, checkout=None, gh=THROUGH_GH):
        if gh and not THROUGH_GH and not shutil.which("gh"):
            pytest.skip("gh is not installed")
        if pr:
            checkout = github.clone(pr, github.root / "work" / f"clone-{len(os.listdir(github.root / 'homes'))}")
        person = User(github, checkout, login, gh=gh)
        person.configure(check=shop.CHECK)
        return person

    return make


@pytest.fixture
def user(pr, new_user):
    """The pull request's author, in `pr.checkout`, with the project's tests saved as the profile."""
    return new_user(checkout=pr.checkout)
