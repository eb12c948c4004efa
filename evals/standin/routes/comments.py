"""The conversation, and reactions."""

from standin.clock import iso
from standin.rest import one, route
from standin.routes import dated_post, user
from standin.wire import Refusal, Response


def since(call, comments):
    return [comment for comment in comments if iso(comment.updated_at) >= call.request.params.get("since", "")]


def changeable(call, post):
    if post.author != call.viewer and not post.pr.repo.can_push(call.viewer):
        raise Refusal(403, "Must have write access to the repository.")
    return post


def _comment(call, repo, id):
    return one([comment for pr in call.pulls(repo) for comment in pr.comments], id=id)


def _reaction_view(found):
    return {"id": found.id, "user": user(found.author), "content": found.content, "created_at": iso(found.at)}


def _reactions(call, reactions):
    return call.page([r for r in reactions if call.request.params.get("content") in (None, r.content)], _reaction_view)


@route("GET repos/{repo}/issues/{pr}/comments")
def list_comments(call, pr):
    return call.page(since(call, pr.comments), dated_post)


@route("POST repos/{repo}/issues/{pr}/comments")
def add_comment(call, pr):
    return Response.of(dated_post(pr.comment(call.viewer, call.body())), 201)


@route("GET repos/{repo}/issues/comments/{id}")
def get_comment(call, repo, id):
    return dated_post(_comment(call, repo, id))


@route("PATCH repos/{repo}/issues/comments/{id}")
def edit_comment(call, repo, id):
    comment = changeable(call, _comment(call, repo, id))
    comment.edit(call.body(), call.viewer)
    return dated_post(comment)


@route("DELETE repos/{repo}/issues/comments/{id}")
def delete_comment(call, repo, id):
    changeable(call, _comment(call, repo, id)).delete()
    return Response(204)


@route("GET repos/{repo}/issues/{pr}/reactions")
def description_reactions(call, pr):
    return _reactions(call, pr.reactions)


@route("GET repos/{repo}/issues/comments/{id}/reactions")
def comment_reactions(call, repo, id):
    return _reactions(call, _comment(call, repo, id).reactions)


@route("POST repos/{repo}/issues/comments/{id}/reactions")
def add_reaction(call, repo, id):
    """200 rather than 201 means that it was there already."""
    comment = _comment(call, repo, id)
    before = len(comment.reactions)
    reaction = comment.react(call.viewer, call.request.json["content"])
    return Response.of(_reaction_view(reaction), 201 if len(comment.reactions) > before else 200)


@route("DELETE repos/{repo}/issues/comments/{id}/reactions/{reaction}")
def remove_reaction(call, repo, id, reaction):
    reactions = _comment(call, repo, id).reactions
    reactions.remove(one(reactions, id=int(reaction), author=call.viewer))
    return Response(204)
