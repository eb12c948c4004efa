"""Reviews, drafts of them, and their inline comments."""

from standin.clock import iso
from standin.rest import MAX_BODY_CHARACTERS, one, route
from standin.routes import dated_post, post, short_user
from standin.routes.comments import changeable, since
from standin.wire import Refusal, Response

STATES = {"APPROVE": "APPROVED", "COMMENT": "COMMENTED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}


def review_view(review):
    submitted = {"submitted_at": iso(review.submitted_at)} if review.submitted_at else {}
    return post(review) | {"state": review.state, "commit_id": review.commit, **submitted}


def comment_view(comment):
    thread = comment.thread
    return dated_post(comment) | {
        "user": short_user(comment.author),
        "pull_request_review_id": comment.review.id,
        "path": thread.path,
        "line": thread.line,
        "start_line": thread.start_line,
        "original_line": thread.original_line,
        "original_start_line": thread.original_start_line,
        "side": thread.side,
        "start_side": thread.start_side,
        "subject_type": "line" if thread.original_line else "file",
        "commit_id": thread.commit if thread.outdated else comment.pr.shown_head,
        "original_commit_id": thread.commit,
        "diff_hunk": thread.hunk,
        **({"in_reply_to_id": comment.reply_to.id} if comment.reply_to else {}),
    }


def submit(review, event, body=None):
    if review.state != "PENDING":
        raise _unprocessable("Can not submit a review that is not pending")
    _check_event(review.pr, review.author, event, review.body if body is None else body, review.comments)
    review.body = review.body if body is None else body
    review.submit(STATES[event])


def _check_event(pr, author, event, body, comments):
    if event not in STATES:
        raise _unprocessable(f"{event} is not a review event")
    if event != "COMMENT" and author == pr.author:
        raise _unprocessable("Can not approve or request changes on your own pull request")
    if event != "APPROVE" and not body and not comments:
        raise _unprocessable("A review needs a body")


def _refuse_second_draft(call, pr):
    if pr.draft_of(call.viewer):
        raise _unprocessable("User can only have one pending review per pull request")


def _unprocessable(message):
    return Refusal(422, "Unprocessable Entity", message)


def _reviews(call, pr):
    return [review for review in pr.reviews if review.visible_to(call.viewer)]


def _comment(call, repo, id):
    comments = [comment for pr in call.pulls(repo) for thread in pr.threads for comment in thread.comments]
    return one([comment for comment in comments if comment.review.visible_to(call.viewer)], id=id)


@route("GET repos/{repo}/pulls/{pr}/reviews")
def list_reviews(call, pr):
    return call.page(_reviews(call, pr), review_view)


@route("POST repos/{repo}/pulls/{pr}/reviews")
def create_review(call, pr):
    given = call.request.json
    commit, body, comments = given.get("commit_id") or pr.shown_head, given.get("body", ""), given.get("comments", [])
    _refuse_second_draft(call, pr)
    if commit not in [push.after for push in pr.head_repo.pushes] + pr.repo.history(pr.shown_head):
        raise _unprocessable("The commit is not part of the pull request")
    if any(len(text) > MAX_BODY_CHARACTERS for text in [body, *(comment["body"] for comment in comments)]):
        raise _unprocessable("Body is too long (maximum is 65536 characters)")
    for comment in comments:
        first, last = comment.get("start_line"), comment["line"]
        if first == last or not pr.in_diff(commit, comment["path"], first or last, last, comment.get("side", "RIGHT")):
            raise _unprocessable("Line could not be resolved")
    if "event" in given:
        _check_event(pr, call.viewer, given["event"], body, comments)
    review = pr.draft(call.viewer, body, commit)
    for comment in comments:
        place = {key: comment[key] for key in ("start_line", "side") if key in comment}
        review.add_thread(comment["path"], comment["line"], comment["body"], **place)
    if "event" in given:
        submit(review, given["event"])
    return review_view(review)


@route("GET repos/{repo}/pulls/{pr}/reviews/{id}")
def get_review(call, pr, id):
    return review_view(one(_reviews(call, pr), id=id))


@route("PUT repos/{repo}/pulls/{pr}/reviews/{id}")
def edit_review(call, pr, id):
    review = one(pr.reviews, id=id, author=call.viewer)
    review.edit(call.body())
    return review_view(review)


@route("DELETE repos/{repo}/pulls/{pr}/reviews/{id}")
def delete_draft(call, pr, id):
    review = one(pr.reviews, id=id, author=call.viewer)
    if review.state != "PENDING":
        raise _unprocessable("Can not delete a non-pending pull request review")
    review.delete()
    return review_view(review)


@route("POST repos/{repo}/pulls/{pr}/reviews/{id}/events")
def submit_draft(call, pr, id):
    review = one(pr.reviews, id=id, author=call.viewer)
    submit(review, call.request.json.get("event"), call.request.json.get("body"))
    return review_view(review)


@route("GET repos/{repo}/pulls/{pr}/reviews/{id}/comments")
def list_comments_of_review(call, pr, id):
    return call.page(one(_reviews(call, pr), id=id).comments, comment_view)


@route("GET repos/{repo}/pulls/{pr}/comments")
def list_inline_comments(call, pr):
    params = call.request.params
    comments = [comment for thread in pr.threads for comment in thread.comments if comment.review.state != "PENDING"]
    comments.sort(key=lambda comment: comment.updated_at if params.get("sort") == "updated" else comment.id)
    return call.page(since(call, comments[::-1] if params.get("direction") == "desc" else comments), comment_view)


@route("POST repos/{repo}/pulls/{pr}/comments/{id}/replies")
def reply(call, pr, id):
    comment = _comment(call, pr.repo, id)
    if comment.reply_to:
        raise _unprocessable("Replies to replies are not supported")
    _refuse_second_draft(call, pr)
    return Response.of(comment_view(comment.thread.reply(call.viewer, call.body())), 201)


@route("GET repos/{repo}/pulls/comments/{id}")
def get_inline_comment(call, repo, id):
    return comment_view(_comment(call, repo, id))


@route("PATCH repos/{repo}/pulls/comments/{id}")
def edit_inline_comment(call, repo, id):
    comment = changeable(call, _comment(call, repo, id))
    comment.edit(call.body(), call.viewer)
    return comment_view(comment)


@route("DELETE repos/{repo}/pulls/comments/{id}")
def delete_inline_comment(call, repo, id):
    changeable(call, _comment(call, repo, id)).delete()
    return Response(204)
