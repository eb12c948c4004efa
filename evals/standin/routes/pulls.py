"""Pull requests, their files, and requests for review."""

from standin import search
from standin.clock import iso
from standin.rest import route
from standin.routes import dated_post, short_user, user
from standin.routes.repositories import repository_view
from standin.routes.reviews import review_view
from standin.wire import Refusal, Response


def summary_view(pr):
    def side(repo, branch, commit):
        return {"ref": branch, "sha": commit, "label": _label(repo, branch), "repo": repository_view(repo)}

    return {
        "number": pr.number,
        "node_id": pr.node_id,
        "html_url": pr.url,
        "state": "open" if pr.state == "OPEN" else "closed",
        "merged_at": iso(pr.closed_at) if pr.state == "MERGED" else None,
        "closed_at": iso(pr.closed_at),
        "created_at": iso(pr.created_at),
        "title": pr.title,
        "body": pr.body or None,
        "draft": pr.is_draft,
        "user": user(pr.author),
        "author_association": pr.association(pr.author),
        "head": side(pr.head_repo, pr.branch, pr.shown_head),
        "base": side(pr.repo, pr.base_branch, pr.base),
        "requested_reviewers": [short_user(login) for login in pr.requested],
        "requested_teams": [],
    }


def _label(repo, branch):
    return f"{repo.name.partition('/')[0]}:{branch}"


@route("GET repos/{repo}/pulls")
def list_pulls(call, repo):
    state, head = call.request.params.get("state", "open"), call.request.params.get("head")
    pulls = [pr for pr in call.pulls(repo) if state == "all" or (pr.state == "OPEN") == (state == "open")]
    return call.page([pr for pr in pulls[::-1] if head in (None, _label(pr.head_repo, pr.branch))], summary_view)


@route("GET repos/{repo}/pulls/{pr}")
def get_pull(call, pr):
    files = pr.files()
    return summary_view(pr) | {
        "merged": pr.state == "MERGED",
        "mergeable": {"MERGEABLE": True, "CONFLICTING": False}.get(pr.mergeable),
        "mergeable_state": pr.merge_state.lower(),
        "auto_merge": {"merge_method": "squash"} if pr.auto_merge else None,
        "additions": sum(file.additions for file in files),
        "deletions": sum(file.deletions for file in files),
        "changed_files": len(files),
        "comments": len(pr.comments),
        "review_comments": sum(len(thread.comments) for thread in pr.threads),
    }


@route("GET repos/{repo}/pulls/{pr}/files")
def list_files(call, pr):
    def view(file):
        sizes = {"additions": file.additions, "deletions": file.deletions}
        return {"filename": file.path, "status": file.status, "patch": file.patch, **sizes}

    return call.page(pr.files()[:3000], view)


@route("GET repos/{repo}/pulls/{pr}/requested_reviewers")
def list_requests(call, pr):
    return {"users": [short_user(login) for login in pr.requested], "teams": []}


@route("POST repos/{repo}/pulls/{pr}/requested_reviewers")
def request_review(call, pr):
    if pr.author in call.request.json["reviewers"]:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    for login in call.request.json["reviewers"]:
        pr.request_review(login, call.viewer)
    return Response.of(summary_view(pr), 201)


@route("DELETE repos/{repo}/pulls/{pr}/requested_reviewers")
def withdraw_request(call, pr):
    for login in call.request.json["reviewers"]:
        pr.withdraw_request(login, call.viewer)
    return summary_view(pr)


def _event_view(event):
    asked = {"requested_reviewer": short_user(event.reviewer)} if event.reviewer else {}
    return {"id": event.id, "event": event.kind, "created_at": iso(event.at), "actor": user(event.actor), **asked}


@route("GET repos/{repo}/issues/{pr}/events")
def list_events(call, pr):
    return call.page(pr.events, _event_view)


@route("GET repos/{repo}/issues/{pr}/timeline")
def list_timeline(call, pr):
    """A commit is dated by the push that brought it, as if it had been made just before."""
    entries = []
    for oid in pr.commits():
        at = next(push.at for push in pr.head_repo.pushes if oid in pr.head_repo.history(push.after))
        entries.append((at, {"event": "committed", "sha": oid, "committer": {"date": iso(at)}}))
    entries += [(event.at, _event_view(event)) for event in pr.events]
    entries += [(comment.created_at, dated_post(comment) | {"event": "commented"}) for comment in pr.comments]
    for review in pr.reviews:
        if review.submitted_at:
            entries.append((review.submitted_at, review_view(review) | {"event": "reviewed"}))
    return call.page(sorted(entries, key=lambda entry: entry[0]), lambda entry: entry[1])


@route("GET search/issues")
def search_pulls(call):
    def view(pr):
        links = {"repository_url": f"{call.request.root}/repos/{pr.repo.name}", "pull_request": {"html_url": pr.url}}
        return {"number": pr.number, "title": pr.title, "html_url": pr.url, "user": user(pr.author), **links}

    return call.page(search.pull_requests(call.github, call.viewer, call.request.params["q"]), view, "items")
