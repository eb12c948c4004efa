"""The stand-in behaves as GitHub does where the other tests depend on it."""

import pytest

from standin import faults, shop
from standin.github import GitHub
from standin.reviewers import CodeRabbit
from standin.user import User
from sweeploop.github import snapshot, transport
from sweeploop.github.client import Client, Refused, Unavailable
from sweeploop.model import PullRef

PULL = f"repos/{shop.REPO}/pulls/7"
COMMENTS = f"repos/{shop.REPO}/issues/7/comments"


@pytest.mark.parametrize("github", ["github.com", "git.example.com"], indirect=True)
@pytest.mark.parametrize("gh", [False, True], ids=["http", "gh"])
def test_every_way_in_shows_the_same_pull_request(github, pr, codex, new_user, gh):
    user, ref = new_user(gh=gh), PullRef(github.host, shop.REPO, 7)
    wired = Client(github.host, transport.choose(github.host, user.env, user.cwd), github.clock, print)
    assert isinstance(wired.transport, transport.Gh) == gh
    wired.write("POST", COMMENTS, {"body": "Ça va"})
    seen = snapshot.read(wired, ref)
    assert seen == snapshot.read(new_user(gh=False).client(), ref)
    assert [comment.body for comment in seen.comments] == ["Ça va"]
    assert [thread.line for thread in seen.threads] == [7, 12]


def test_threads_move_with_their_lines_and_go_outdated_when_those_change(pr, codex):
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    pr.checkout.replace("shop/storage.py", "import json\n", "import json\nimport os\n")
    head = pr.checkout.commit()
    pr.checkout.push()
    assert pr.head == head == pr.repo.git("rev-parse", "refs/pull/7/head")
    assert [(thread.line, thread.outdated) for thread in codex.threads] == [(None, True), (13, False)]


def test_a_lagging_head_catches_up(github, pr):
    before, pr.lag = pr.head, 20
    pushed = pr.push({"notes.txt": "More.\n"})
    assert pr.head == before
    github.clock.sleep(20)
    assert pr.head == pushed


def test_a_fork_is_followed_too(github):
    pr = shop.open_pr(github, fork=True)
    head = pr.checkout.commit()
    pr.checkout.push()
    assert pr.head == head == pr.repo.git("rev-parse", "refs/pull/7/head")
    assert pr.repo.tip(pr.branch) == ""


def test_reviewers_answer_when_the_clock_moves(github, pr, codex):
    rabbit = CodeRabbit(pr)
    head = pr.push({"notes.txt": "More.\n"})
    pr.comment("author", codex.trigger)
    assert head not in codex.reviewed + rabbit.reviewed
    github.clock.sleep(120)
    assert codex.reviewed[-1] == rabbit.reviewed[-1] == head


def test_lists_are_paged_and_an_unchanged_page_is_not_sent_again(github, pr, user):
    for number in range(101):
        pr.comment("teammate", f"Comment {number}")
    client = user.client()
    assert len(client.get_all(COMMENTS)) == 101
    client.get_if_changed(COMMENTS, client.get_if_changed(COMMENTS, None).etag)
    assert [request.status for request in github.log] == [200, 200, 200, 304]


def test_a_write_whose_reply_is_lost_still_happens(github, pr, user):
    github.fail(faults.lose_reply(), "write")
    with pytest.raises(Unavailable):
        user.client().write("POST", COMMENTS, {"body": "Hello"})
    assert pr.said_by("author") == ["Hello"]


def test_one_comment_outside_the_diff_spoils_a_review(pr, user):
    comments = [{"path": path, "line": 4, "body": "Why?"} for path in ("shop/storage.py", "shop/prices.py")]
    with pytest.raises(Refused, match="422"):
        user.client().write("POST", f"{PULL}/reviews", {"event": "COMMENT", "body": "Two.", "comments": comments})
    assert pr.reviews == []


@pytest.mark.parametrize("field", ["colour", "comments(first: 101) { nodes { body } }", "title(short: true)"])
def test_a_query_that_github_would_reject_fails_the_test(tmp_path, field):
    query = f'{{ repository(owner: "acme", name: "widgets") {{ pullRequest(number: 7) {{ {field} }} }} }}'
    with pytest.raises(AssertionError, match="did not expect"), GitHub(tmp_path) as github:
        shop.open_pr(github)
        with pytest.raises(Refused):
            User(github).client().query(query, {})
