"""Copilot's own route for requesting its review."""

from standin.rest import route
from standin.routes import COPILOT
from standin.wire import Refusal, Response


@route("POST repos/{repo}/pulls/{pr}/copilot-code-review")
def request_copilots_review(call, pr):
    if COPILOT in pr.requested:
        raise Refusal(409, "A Copilot code review request is already pending.")
    pr.request_review(COPILOT, call.viewer)
    return Response.of({"node_id": "CCR_1", "state": "PENDING"}, 201)
