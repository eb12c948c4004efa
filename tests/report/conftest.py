import pytest

from past_runs import two_rounds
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
