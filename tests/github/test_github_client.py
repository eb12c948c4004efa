"""What the client does with GitHub's odd answers, and with tokens that are told less."""

import shutil
import socket
import ssl
import subprocess
import threading

import pytest

from standin import faults, shop
from standin.server import Server
from standin.wire import Response
from sweeploop.errors import ServiceError
from sweeploop.github import snapshot, transport
from sweeploop.github.client import PAGE, Refused, Throttled, TooSlow, Unavailable, UnknownField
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
    assert wire.send(transport.HttpRequest("GET", "repos/acme/old-name")).status == status


def test_the_abuse_reply_is_throttling_and_no_bad_request(github, pr, user):
    abuse = {"resource": "PullRequestReview", "code": "abuse", "field": "base"}
    github.fail(faults.answer({"message": "Validation Failed", "errors": [abuse]}, 422), "write")
    with pytest.raises(Throttled) as raised:
        user.client().write("POST", COMMENTS, {"body": "The fortieth."})
    assert "again in 1m" in raised.value.fix


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"message": "Unprocessable", "failure_reason": "no_quota"}, "no_quota"),
        ({"message": "Validation Failed", "errors": [{"field": "line", "code": "invalid"}]}, "line invalid"),
    ],
)
def test_a_refusal_gives_its_cause_wherever_github_puts_it(github, pr, user, body, said):
    github.fail(faults.answer(body, 422), "write")
    with pytest.raises(Refused, match=said):
        user.client().write("POST", COMMENTS, {"body": "Hello."})


def slow_above(github, size, response):
    def fault(request, serve):
        is_large = request.json["variables"].get("size", 0) > size
        github.clock.sleep(10 if is_large else 6)
        return response if is_large else serve()

    return fault


@pytest.mark.parametrize(
    "gave_up",
    [Response(502, b"<html>"), Response.of({"errors": [{"message": "This may be the result of a timeout"}]})],
)
def test_a_slow_query_gets_smaller_pages_and_its_full_time_again(github, pr, user, gave_up):
    for number in range(12):
        pr.comment("teammate", f"Note {number}.")
    github.fail(slow_above(github, 10, gave_up), "graphql")
    client, sent = user.client(), []
    send = client.transport.send
    client.transport.send = lambda request: sent.append(request) or send(request)
    assert len(snapshot.read(client, REF).comments) == 12
    assert [request.body["variables"]["size"] for request in sent] == [PAGE, 25, 10, 10]
    assert all(request.timeout > 10 for request in sent)


def test_a_query_that_is_slow_at_any_size_is_not_blamed_on_the_network(github, pr, user):
    github.fail(slow_above(github, 0, Response(504)), "graphql")
    with pytest.raises(TooSlow) as raised:
        snapshot.read(user.client(), REF)
    assert "not at fault" in raised.value.fix and len(github.log) == 3


@pytest.mark.parametrize("github", ["git.example.com"], indirect=True)
def test_a_field_that_an_older_server_lacks_is_named_and_not_asked_for_again(github, new_user):
    error = {
        "path": ["query", "checkSuite", "workflowRun", "event"],
        "extensions": {"code": "undefinedField", "typeName": "WorkflowRun", "fieldName": "event"},
        "message": "Field 'event' doesn't exist on type 'WorkflowRun'",
    }
    github.fail(faults.answer({"errors": [error]}), "graphql")
    with pytest.raises(UnknownField) as raised:
        new_user().client().query("query { viewer { login } }", {})
    assert (raised.value.names, len(github.log)) == ({"event"}, 1) and "Enterprise Server" in raised.value.fix


@pytest.fixture
def self_signed(tmp_path):
    """A server on loopback whose certificate nobody trusts."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    pem = tmp_path / "server.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def greet():
        with pytest.raises(OSError):
            context.wrap_socket(listener.accept()[0], server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=greet, daemon=True)
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        thread.join(10)


def test_an_untrusted_certificate_is_named_as_the_cause(self_signed, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    wire = transport.Http("github.com", {"GITHUB_API_URL": f"https://{self_signed}", "GH_TOKEN": "made-up"})
    with pytest.raises(ServiceError) as raised:
        wire.send(transport.HttpRequest("GET", "user"))
    assert raised.value.code == "untrusted_certificate" and "SSL_CERT_FILE" in raised.value.fix


def test_a_certificate_that_gh_does_not_trust_is_named_too(tmp_path):
    said = "tls: failed to verify certificate: x509: certificate signed by unknown authority"
    (tmp_path / "gh").write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 1\n")
    (tmp_path / "gh").chmod(0o755)
    with pytest.raises(ServiceError, match="unknown authority") as raised:
        transport.Gh("github.com", {"PATH": str(tmp_path)}, tmp_path).send(transport.HttpRequest("GET", "user"))
    assert raised.value.code == "untrusted_certificate"


def test_gh_fills_nothing_into_a_branchs_name(github, pr, new_user):
    new_user(checkout=pr.checkout, gh=True).client().get("repos/acme/widgets/pulls?head=acme:repo-{branch}")
    assert github.log[-1].params["head"] == "acme:repo-{branch}"
