"""The GraphQL that reads a pull request.

One document serves every page: each list is asked for only while it has more. No connection sits
under a thread's comments, which would raise the cost of a page from about 3 points to over 100.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

# The fields that older Enterprise Servers lack, and what is asked for in their place.
NEWER_FIELDS = {
    "fullDatabaseId": "fullDatabaseId: databaseId",
    "event": "",
    "isInMergeQueue": "",
    "mergeStateStatus": "",
    "subjectType": "",
}

_MORE = "pageInfo { hasNextPage endCursor }"
_SETTINGS = "object(expression: $settings) { ... on Blob { text } }"
_REACTION = "content createdAt user { login }"
_WORKFLOW_RUN = "workflowRun { url event workflow { databaseId name } }"

_REPLY = """
fragment Post on Comment {
  author { __typename login } body createdAt lastEditedAt viewerDidAuthor
}
fragment Reply on PullRequestReviewComment {
  ...Post fullDatabaseId state originalCommit { oid } diffHunk @include(if: $hunks)
  pullRequestReview { fullDatabaseId authorCanPushToRepository }
}"""

_PULL_VARIABLES = """
    $size: Int!, $first: Boolean!, $hunks: Boolean!, $signs: Boolean!,
    $threads: Boolean!, $reviews: Boolean!, $comments: Boolean!, $files: Boolean!,
    $reactions: Boolean!, $checks: Boolean!, $threadsAfter: String, $reviewsAfter: String,
    $commentsAfter: String, $filesAfter: String, $reactionsAfter: String, $checksAfter: String"""

_PULL = f"""
fragment Pull on PullRequest {{
  headRefOid
  ... on PullRequest @include(if: $first) {{
    state title body createdAt isDraft additions deletions changedFiles author {{ __typename login }}
    headRefName headRef {{ target {{ oid }} }} headRepository {{ nameWithOwner }}
    baseRefName baseRefOid baseRef {{ target {{ oid }} }}
    mergeable mergeStateStatus reviewDecision isInMergeQueue autoMergeRequest {{ enabledAt }}
    reviewRequests(first: 100) {{
      nodes {{
        requestedReviewer {{ __typename ... on Bot {{ login }} ... on User {{ login }} }}
      }}
    }}
  }}
  threads: reviewThreads(first: $size, after: $threadsAfter) @include(if: $threads) {{
    {_MORE}
    nodes {{
      id path line startLine originalLine originalStartLine diffSide startDiffSide subjectType
      isResolved isOutdated viewerCanResolve resolvedBy {{ login }}
      comments(first: $size) {{ {_MORE} nodes {{ ...Reply }} }}
    }}
  }}
  reviews(first: $size, after: $reviewsAfter) @include(if: $reviews) {{
    {_MORE}
    nodes {{ ...Post fullDatabaseId state submittedAt authorCanPushToRepository commit {{ oid }} }}
  }}
  comments(first: $size, after: $commentsAfter) @include(if: $comments) {{
    {_MORE}
    nodes {{
      ...Post fullDatabaseId
      reactions(last: 10) @include(if: $signs) {{ nodes {{ {_REACTION} }} }}
    }}
  }}
  files(first: 100, after: $filesAfter) @include(if: $files) {{
    {_MORE} nodes {{ path changeType }}
  }}
  reactions(first: 100, after: $reactionsAfter) @include(if: $reactions) {{
    {_MORE} nodes {{ {_REACTION} }}
  }}
  commits(last: 1) @include(if: $checks) {{ nodes {{ commit {{ ...Checks }} }} }}
}}
fragment Checks on Commit {{
  oid
  checkSuites(first: 100) {{
    nodes {{ status conclusion createdAt {_WORKFLOW_RUN} }}
  }}
  statusCheckRollup {{
    contexts(first: $size, after: $checksAfter) {{
      {_MORE}
      nodes {{
        __typename
        ... on CheckRun {{
          databaseId name status conclusion title summary text startedAt completedAt detailsUrl
          checkSuite {{ app {{ slug }} {_WORKFLOW_RUN} }}
        }}
        ... on StatusContext {{ context state description createdAt targetUrl creator {{ login }} }}
      }}
    }}
  }}
}}{_REPLY}"""

SNAPSHOT = f"""
query Snapshot($owner: String!, $name: String!, $number: Int!, $settings: String!,
    {_PULL_VARIABLES}) {{
  viewer {{ login }}
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    ... on Repository @include(if: $first) {{ defaultBranchRef {{ name }} {_SETTINGS} }}
    pullRequest(number: $number) {{ ...Pull }}
  }}
}}{_PULL}"""

# Here `size`, which shrinks when GitHub is slow, counts pull requests.
SEARCH = f"""
query Search($search: String!, $items: Int!, $after: String, $teamFile: String!,
    {_PULL_VARIABLES}) {{
  viewer {{ login }}
  search(query: $search, type: ISSUE, first: $size, after: $after) {{
    {_MORE}
    nodes {{
      ... on PullRequest {{
        ...Pull number repository {{ nameWithOwner }}
        team: baseRef {{
          target {{ ... on Commit {{ file(path: $teamFile) {{ object {{ ... on Blob {{ text }} }} }} }} }}
        }}
        recent: commits(last: 10) {{
          pageInfo {{ hasPreviousPage }}
          nodes {{ commit {{ oid checkSuites(first: 1) {{ nodes {{ createdAt branch {{ name }} }} }} }} }}
        }}
        forced: timelineItems(last: 1, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {{
          nodes {{ ... on HeadRefForcePushedEvent {{ createdAt }} }}
        }}
      }}
    }}
  }}
}}{_PULL.replace("$size", "$items")}"""

REPLIES = f"""
query Replies($thread: ID!, $size: Int!, $after: String, $hunks: Boolean!) {{
  node(id: $thread) {{
    ... on PullRequestReviewThread {{
      comments(first: $size, after: $after) {{ {_MORE} nodes {{ ...Reply }} }}
    }}
  }}
}}{_REPLY}"""

TEAM_SETTINGS = f"""
query TeamSettings($owner: String!, $name: String!, $settings: String!) {{
  repository(owner: $owner, name: $name) {{ {_SETTINGS} }}
}}"""

PULLS_OF_BRANCH = """
query PullsOfBranch($owner: String!, $name: String!, $local: String!, $tracked: String!) {
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name }
    local: ref(qualifiedName: $local) { ...Pulls }
    tracked: ref(qualifiedName: $tracked) { ...Pulls }
  }
}
fragment Pulls on Ref {
  associatedPullRequests(first: 30, orderBy: {field: CREATED_AT, direction: DESC}) {
    nodes { number state repository { nameWithOwner } }
  }
}"""

PULL_OF_NUMBER = """
query PullOfNumber($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    nameWithOwner pullRequest(number: $number) { state }
    parent { nameWithOwner pullRequest(number: $number) { state } }
  }
}"""


def repository(repo: str) -> dict[str, str]:
    """The variables that name one."""
    owner, _, name = repo.partition("/")
    return {"owner": owner, "name": name}


def without(document: str, fields: Iterable[str]) -> str:
    """For a server that lacks these of the `NEWER_FIELDS`."""
    for field in fields:
        document = re.sub(rf"\b{field}\b", NEWER_FIELDS[field], document)
    return document
