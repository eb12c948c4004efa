import pytest

from past_runs import handed_over, two_rounds
from standin import shop
from standin.github import GitHub
from standin.user import User


@pytest.fixture(scope="session")
def veteran(tmp_path_factory):
    """The author, after a run of two rounds that ended clean. Shared, so its tests only read."""
    with GitHub(tmp_path_factory.mktemp("story").resolve()) as github:
        pr = shop.open_pr(github)
        user = User(github, pr.checkout)
        user.configure(check="true")
        two_rounds(github, pr, user)
        yield user


@pytest.fixture(scope="session")
def stopped(tmp_path_factory):
    """The author, after a run that left three findings, one of them for a person. Its tests only read."""
    with GitHub(tmp_path_factory.mktemp("stopped").resolve()) as github:
        pr = shop.open_pr(github)
        user = User(github, pr.checkout)
        user.configure(check="true")
        handed_over(github, pr, user)
        yield user
