"""GraphQL's writes. To add one, add a method that takes the fields of its input, and name it in `root`."""

from __future__ import annotations

from collections.abc import Callable

from standin.conversation import Review
from standin.graphql import FieldError
from standin.routes import reviews
from standin.schema import Schema, node
from standin.wire import Json, Refusal


class Mutations(Schema):
    def root(self) -> Json:
        return node(
            "Mutation",
            resolveReviewThread=_mutation(self.resolve),
            unresolveReviewThread=_mutation(self.unresolve),
            updatePullRequestReviewComment=_mutation(self.edit_comment),
            deletePullRequestReviewComment=_mutation(self.delete_comment),
            updatePullRequestReview=_mutation(self.edit_review),
            submitPullRequestReview=_mutation(self.submit_review),
        )

    def resolve(self, threadId: str, resolutionReason: str = "") -> Json:
        return self._set_resolver(threadId, self.viewer)

    def unresolve(self, threadId: str) -> Json:
        return self._set_resolver(threadId, None)

    def edit_comment(self, pullRequestReviewCommentId: str, body: str) -> Json:
        comment = self._own(pullRequestReviewCommentId)
        comment.edit(body)
        return {"pullRequestReviewComment": self.thread_comment(comment)}

    def delete_comment(self, id: str) -> Json:
        comment = self._own(id)
        if comment not in comment.thread.comments:
            raise FieldError("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'.")
        comment.delete()
        return {"pullRequestReview": self.review(comment.review)}

    def edit_review(self, pullRequestReviewId: str, body: str) -> Json:
        review: Review = self._own(pullRequestReviewId)
        review.edit(body)
        return {"pullRequestReview": self.review(review)}

    def submit_review(self, pullRequestReviewId: str, event: str, body: str | None = None) -> Json:
        review: Review = self._own(pullRequestReviewId)
        try:
            reviews.submit(review, event, body)
        except Refusal as refusal:
            raise FieldError("UNPROCESSABLE", str(refusal)) from refusal
        return {"pullRequestReview": self.review(review)}

    def _set_resolver(self, id: str, login: str | None) -> Json:
        thread = self.find(id)
        if not self.may_resolve(thread):
            raise FieldError("FORBIDDEN", "Resource not accessible by integration")
        thread.resolved_by = login
        return {"thread": self.thread(thread)}

    def _own(self, id: str):
        post = self.find(id)
        if post.author != self.viewer:
            raise FieldError("FORBIDDEN", f"{self.viewer} does not have permission to change this.")
        return post


def _mutation(change: Callable[..., Json]) -> Callable[[Json], Json]:
    return lambda input: node("Payload", clientMutationId=None, **change(**input))
