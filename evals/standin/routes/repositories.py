"""Accounts, repositories, pushes and checks."""

import base64

from standin.clock import iso
from standin.rest import one, route
from standin.routes import user
from standin.wire import Refusal, Response


def repository_view(repo):
    owner, _, name = repo.name.partition("/")
    parent = {"parent": repository_view(repo.parent)} if repo.parent else {}
    names = {"name": name, "full_name": repo.name, "owner": user(owner), "html_url": repo.url}
    return {**names, "default_branch": "main", "fork": bool(parent), **parent}


def _checks(call, repo, kind=None, commit=None):
    if call.github.hides_checks and kind == "CheckRun":
        raise Refusal(403, "Resource not accessible by personal access token")
    checks = [check for pr in call.pulls(repo) for check in pr.checks]
    return [check for check in checks if kind in (None, check.kind) and commit in (None, check.commit)]


def _status_view(check):
    state, at = check.conclusion or "pending", iso(check.at)
    texts = {"context": check.name, "state": state, "description": check.summary, "target_url": None}
    return {"id": check.id, **texts, "created_at": at, "updated_at": at}


@route("GET user")
def get_viewer(call):
    if call.viewer.endswith("[bot]"):
        raise Refusal(403, "Resource not accessible by integration")
    return user(call.viewer)


@route("GET repos/{repo}")
def get_repository(call, repo):
    return repository_view(repo) | {"permissions": {"pull": True, "push": repo.can_push(call.viewer)}}


@route("GET repos/{repo}/collaborators/{login}/permission")
def get_permission(call, repo, login):
    return {"permission": repo.permissions.get(login, "read"), "user": user(login)}


@route("GET repos/{repo}/contents/{path}")
def get_file(call, repo, path):
    ref = call.request.params.get("ref", "main")
    text = repo.read(repo.tip(ref.removeprefix("refs/heads/")) or ref, path)
    if text is None:
        raise Refusal(404, "Not Found")
    if "raw" in call.request.headers.get("accept", ""):
        return Response(200, text.encode(), {"Content-Type": "text/plain; charset=utf-8"})
    return {"type": "file", "path": path, "encoding": "base64", "content": base64.encodebytes(text.encode()).decode()}


@route("GET repos/{repo}/activity")
def list_activity(call, repo):
    def view(push):
        forced = push.before not in repo.history(push.after)
        kind = "branch_creation" if not push.before.strip("0") else "force_push" if forced else "push"
        commits = {"before": push.before, "after": push.after}
        return {"ref": f"refs/heads/{push.branch}", **commits, "activity_type": kind, "timestamp": iso(push.at)}

    branch = call.request.params.get("ref", "").removeprefix("refs/heads/")
    return call.page([push for push in repo.pushes[::-1] if branch in ("", push.branch)], view)


@route("GET repos/{repo}/commits/{commit}/check-runs")
def list_check_runs(call, repo, commit):
    def view(check):
        return {
            "id": check.id,
            "name": check.name,
            "head_sha": check.commit,
            "app": {"slug": check.app},
            "status": "completed" if check.conclusion else "in_progress",
            "conclusion": check.conclusion,
            "output": {"title": check.title, "summary": check.summary, "text": None},
            "started_at": iso(check.at),
            "completed_at": iso(check.at) if check.conclusion else None,
            **dict.fromkeys(("html_url", "details_url"), check.url),
        }

    return call.page(_checks(call, repo, "CheckRun", commit), view, "check_runs")


@route("GET repos/{repo}/commits/{commit}/status")
def combined_status(call, repo, commit):
    return call.page(_checks(call, repo, "StatusContext", commit), _status_view, "statuses")


@route("GET repos/{repo}/commits/{commit}/statuses")
def list_statuses(call, repo, commit):
    statuses = _checks(call, repo, "StatusContext", commit)[::-1]
    return call.page(statuses, lambda check: _status_view(check) | {"creator": user(check.app)})


@route("GET repos/{repo}/check-runs/{id}/annotations")
def list_annotations(call, repo, id):
    def view(annotation):
        return dict(zip(("path", "start_line", "annotation_level", "message"), annotation), title="")

    return call.page(one(_checks(call, repo, "CheckRun"), id=id).annotations, view)


@route("GET repos/{repo}/actions/jobs/{id}/logs")
def get_log(call, repo, id):
    """GitHub redirects to this text."""
    log = one(_checks(call, repo), id=id, app="github-actions").log
    return Response(200, log.encode(), {"Content-Type": "text/plain"})
