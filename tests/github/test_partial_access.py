"""Tokens that may not read everything, and servers that lack a field."""

import re

import pytest

from standin.reviewers import Codex
from standin.wire import Response
from sweeploop.errors import ServiceError
from sweeploop.github import queries, snapshot
from sweeploop.model import PullRef

REF = PullRef("github.com", "acme/widgets", 7)


def forbid_reactions(request, serve):
    if request.path.endswith("/reactions"):
        return Response.of({"message": "Resource not accessible by integration"}, 403)
    variables = request.json["variables"] if request.path == "graphql" else {}
    if variables.get("reactions") or variables.get("signs"):
        return Response.of({"data": None, "errors": [{"type": "FORBIDDEN", "message": "Not accessible"}]})
    return serve()


def lacking(*fields):
    def fault(request, serve):
        asked = [field for field in fields if re.search(rf"\b{field}\b(?!:)", request.query)]
        errors = [{"message": "No such field", "extensions": {"code": "undefinedField", "fieldName": f}} for f in asked]
        return Response.of({"errors": errors}) if errors else serve()

    return fault


def test_a_token_that_cannot_read_checks_sees_statuses_and_workflows_and_says_what_it_cannot(github, pr, user):
    Codex(pr).review()
    github.hides_checks = True
    status = user.call("loop_status").json
    assert [blocker["code"] for blocker in status["merge"]["blockers"]] == ["ci_unreadable"]
    assert "may not read" in status["next"]["reason"]
    pr.status("jenkins", "failure")
    pr.check("tests", "failure")
    assert [check["name"] for check in user.call("loop_status").json["next"]["checks"]] == ["jenkins", "CI"]
    (listed,) = user.call("loop_status", "--mine").json["pull_requests"]
    assert [blocker["code"] for blocker in listed["merge"]["blockers"]] == ["ci_failed", "ci_unreadable"]


def test_a_bot_whose_check_cannot_be_read_is_not_said_to_ignore_us(github, pr, user):
    github.hides_checks = True
    user.call("request_rereview", "--reviewer", "bugbot")
    pr.check("Cursor Bugbot", "success", app="cursor", summary="No issues found")
    github.clock.sleep(1500)
    assert "checks, which this token may not read" in user.call("loop_status").json["next"]["reason"]


@pytest.mark.parametrize("api", ["graphql", "rest"])
def test_a_token_that_cannot_read_reactions_is_warned_and_still_waits_and_sees_ci(github, pr, user, api):
    if api == "rest":
        github.fail(403, "graphql")
    github.fail(forbid_reactions)
    pr.check("tests", "failure")
    Codex(pr)
    pr.comment("teammate", "@codex review")
    waited = user.call("wait_review", "--timeout", 200, "--reviewer", "codex")
    assert (waited.outcome, waited.json["next"]["action"]) == ((0, "ready"), "fix_ci")
    said = " ".join(warning["message"] for warning in waited.json["warnings"])
    assert "may not read reactions" in said and "checks" not in said


def test_an_older_server_gives_the_same_conversation(github, pr, codex, user):
    pr.check("tests", "failure")
    expected = snapshot.read(user.client(), REF)
    github.fail(lacking(*queries.NEWER_FIELDS), "graphql")
    read = snapshot.read(user.client(), REF)
    assert (read.threads, read.reviews) == (expected.threads, expected.reviews)
    assert [check.conclusion for check in read.checks] == ["failure"] and read.pull.merge_state == "unknown"


def test_a_field_that_nothing_can_replace_is_named(github, pr, user):
    github.fail(lacking("isResolved"), "graphql")
    with pytest.raises(ServiceError) as raised:
        snapshot.read(user.client(), REF)
    assert raised.value.code == "github_unsupported" and len(github.log) == 1
