"""Opening and closing pull requests, and setting commit statuses."""

from standin.rest import route
from standin.routes.pulls import summary_view
from standin.wire import Refusal, Response


def _require_push(call, repo):
    if not repo.can_push(call.viewer):
        raise Refusal(403, "Resource not accessible by personal access token")


@route("POST repos/{repo}/pulls")
def open_pull(call, repo):
    given = call.request.json
    for side in ("head", "base"):
        if not repo.tip(given[side]):
            raise Refusal(422, "Validation Failed", {"resource": "PullRequest", "field": side, "code": "invalid"})
    details = {"body": given.get("body", ""), "base_branch": given["base"]}
    pr = call.github.open_pr(repo, given["head"], given["title"], call.viewer, **details)
    return Response.of(summary_view(pr), 201)


@route("PATCH repos/{repo}/pulls/{pr}")
def change_pull(call, pr):
    _require_push(call, pr.repo)
    if call.request.json.get("state") == "closed" and pr.state == "OPEN":
        pr.close()
    return summary_view(pr)


@route("POST repos/{repo}/statuses/{sha}")
def set_status(call, repo, sha):
    given = call.request.json
    description = given.get("description", "")
    if len(description) > 140 or any(ord(letter) > 0xFFFF for letter in description):
        raise Refusal(422, "Validation Failed")
    for pr in call.pulls(repo):
        if pr.shown_head == sha:
            pr.status(given["context"], given["state"], description, by=call.viewer)
    return Response.of(given, 201)
