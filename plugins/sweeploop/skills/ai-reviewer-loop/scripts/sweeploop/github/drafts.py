"""The viewer's own draft review. Only GraphQL can edit its comments."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.github import queries
from sweeploop.github.client import Client
from sweeploop.model import Json, PullRef

_FIND = """
query Draft($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(first: 1, states: [PENDING]) {
        nodes {
          id body viewerDidAuthor
          comments(first: 100, after: $after) {
            pageInfo { hasNextPage endCursor }
            nodes { id path line originalLine body diffHunk }
          }
        }
      }
    }
  }
}"""
_EDIT_COMMENT = """
mutation EditDraftComment($id: ID!, $body: String!) {
  updatePullRequestReviewComment(input: {pullRequestReviewCommentId: $id, body: $body}) { clientMutationId }
}"""
_DELETE_COMMENT = """
mutation DeleteDraftComment($id: ID!) { deletePullRequestReviewComment(input: {id: $id}) { clientMutationId } }"""
_EDIT_BODY = """
mutation EditDraft($id: ID!, $body: String!) {
  updatePullRequestReview(input: {pullRequestReviewId: $id, body: $body}) { clientMutationId }
}"""
_SUBMIT = """
mutation SubmitDraft($id: ID!, $event: PullRequestReviewEvent!, $body: String) {
  submitPullRequestReview(input: {pullRequestReviewId: $id, event: $event, body: $body}) { clientMutationId }
}"""


class DraftComment(NamedTuple):
    id: str
    path: str
    line: int | None
    body: str
    hunk: str


class Draft(NamedTuple):
    id: str
    body: str
    comments: list[DraftComment]


def read(client: Client, ref: PullRef) -> Draft | None:
    variables: Json = {**queries.repository(ref.repo), "number": ref.number, "after": None}
    comments: list[DraftComment] = []
    while True:
        found = client.query(_FIND, variables)["repository"]["pullRequest"]["reviews"]["nodes"]
        if not found or not found[0]["viewerDidAuthor"]:
            return None
        page = found[0]["comments"]
        comments += [
            DraftComment(node["id"], node["path"], node["line"] or node["originalLine"], node["body"], node["diffHunk"])
            for node in page["nodes"]
        ]
        if not page["pageInfo"]["hasNextPage"]:
            return Draft(found[0]["id"], found[0]["body"], comments)
        variables["after"] = page["pageInfo"]["endCursor"]


def edit_comment(client: Client, comment_id: str, body: str) -> None:
    client.mutate(_EDIT_COMMENT, {"id": comment_id, "body": body}, repeatable=True)


def delete_comment(client: Client, comment_id: str) -> None:
    client.mutate(_DELETE_COMMENT, {"id": comment_id})


def edit_body(client: Client, draft: Draft, body: str) -> None:
    client.mutate(_EDIT_BODY, {"id": draft.id, "body": body}, repeatable=True)


def submit(client: Client, draft: Draft, event: str, body: str) -> None:
    client.mutate(_SUBMIT, {"id": draft.id, "event": event, "body": body})
