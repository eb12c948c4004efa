"""What the client does with GitHub's odd answers, and with tokens that are told less."""

import pytest

from standin import faults, shop
from standin.server import Server
from standin.wire import Response
from sweeploop.github import snapshot, transport
from sweeploop.github.client import Unavailable
from sweeploop.model import PullRef

ACTIONS = "github-actions[bot]"
REF = PullRef("github.com", "acme/widgets", 7)
COMMENTS = "repos/acme/widgets/issues/7/comments"


def test_an_app_token_reads_through_rest_and_says_what_it_cannot_know(github, pr, codex, user, new_user):
    expected = user.findings()
    github.fail(403, "graphql")
    fetched = new_user(pr, login=ACTIONS).call("fetch_threads").json
    assert fetched["findings"] == expected
    assert any("account is unknown" in warning["message"] for warning in fetched["warnings"])


def test_a_token_that_cannot_recognise_its_own_markers_writes_nothing(github, pr, codex, new_user):
    app = new_user(pr, login=ACTIONS)
    app.configure(check="true")
    pr.push({"notes.txt": "A teammate's change.\n"})
    head = pr.remote_head
    app.checkout.git("pull", "-q")
    github.fail(403, "graphql")
    results = [app.call("request_rereview"), app.call("post_receipt"), app.answer(app.findings(), "declined", "ASCII.")]
    shop.fix(app.checkout)
    app.checkout.commit()
    assert app.call("run_profile").exit_code == 0
    results.append(app.call("push_verified"))
    assert [result.outcome for result in results] == [(3, "unknown_account")] * 4
    assert (github.writes, pr.remote_head) == ([], head)


def test_an_unnamed_token_owns_nobodys_comments(github, pr, new_user):
    for author in (None, ACTIONS):
        pr.comment(author, "Hello.")
    github.fail(403, "graphql")
    assert [comment.mine for comment in snapshot.read(new_user(login=ACTIONS).client(), REF).comments] == [False] * 2


@pytest.mark.parametrize("refused", ["nothing", "graphql"])
def test_a_range_that_starts_on_deleted_lines_has_no_start_in_the_new_file(github, pr, user, refused):
    pr.thread("teammate", "shop/storage.py", 8, "Both new.", start_line=6)
    pr.thread("teammate", "shop/storage.py", 8, "From old to new.", start_line=6).start_side = "LEFT"
    github.fail(403, refused)
    assert [(t.start_line, t.line) for t in snapshot.read(user.client(), REF).threads] == [(6, 8), (None, 8)]


def test_a_write_that_met_a_server_error_is_not_sent_again_even_if_told_to_retry(github, pr, user):
    def applied_but_unavailable(request, serve):
        serve()
        return Response(503, b"", {"Retry-After": "1"})

    github.fail(applied_but_unavailable, "write", times=1)
    with pytest.raises(Unavailable):
        user.client().write("POST", COMMENTS, {"body": "Once."})
    assert len(pr.comments) == 1


def test_a_throttled_write_is_sent_again_since_it_was_not_applied(github, pr, user):
    github.fail(faults.throttle(30), "write", times=1)
    user.client().write("POST", COMMENTS, {"body": "Once."})
    assert len(pr.comments) == 1


@pytest.mark.parametrize(("same_host", "status"), [(True, 200), (False, 401)])
def test_the_token_follows_a_redirect_only_on_the_same_host(github, pr, user, request, same_host, status):
    other = Server(github)
    request.addfinalizer(other.stop)
    moved = {"Location": f"{(github.server if same_host else other).url}/repos/acme/widgets"}
    github.fail(lambda request, serve: Response(301, b"", moved), "acme/old-name")
    wire = transport.Http(github.host, {"GITHUB_API_URL": github.server.url, "GH_TOKEN": user.env["GH_TOKEN"]})
    assert wire.send(transport.Request("GET", "repos/acme/old-name")).status == status
