"""Pull requests, their files, and requests for review."""

from standin import search
from standin.clock import iso
from standin.rest import route
from standin.routes import short_user, user
from standin.routes.repositories import repository_view
from standin.wire import Refusal, Response


def summary_view(pr):
    def side(repo, branch, commit):
        return {"ref": branch, "sha": commit, "label": _label(repo, branch), "repo": repository_view(repo)}

    return {
        "number": pr.number,
        "node_id": pr.node_id,
        "html_url": pr.url,
        "state": "open" if pr.state == "OPEN" else "closed",
        "merged_at": iso(pr.created_at) if pr.state == "MERGED" else None,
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


@route("GET repos/{repo}/issues/{pr}/(?:timeline|events)")
def list_events(call, pr):
    def view(event):
        people = {"actor": user(event.actor), "requested_reviewer": short_user(event.reviewer)}
        return {"id": event.id, "event": event.kind, "created_at": iso(event.at), **people}

    return call.page(pr.events, view)


@route("GET search/issues")
def search_pulls(call):
    def view(pr):
        links = {"repository_url": f"{call.request.root}/repos/{pr.repo.name}", "pull_request": {"html_url": pr.url}}
        return {"number": pr.number, "title": pr.title, "html_url": pr.url, "user": user(pr.author), **links}

    return call.page(search.pull_requests(call.github, call.viewer, call.request.params["q"]), view, "items")
