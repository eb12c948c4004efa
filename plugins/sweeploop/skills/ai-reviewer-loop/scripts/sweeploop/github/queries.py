"""The GraphQL that reads a pull request.

One document serves every page: each list is asked for only while it has more. No connection sits under a
thread's comments, which would raise the cost of a page from about 3 points to over 100.
"""

_POST = """
fragment Post on Comment {
  author { __typename login } authorAssociation body createdAt lastEditedAt viewerDidAuthor
}"""

_MORE = "pageInfo { hasNextPage endCursor }"

_REPLY = """
fragment Reply on PullRequestReviewComment {
  ...Post fullDatabaseId state originalCommit { oid } diffHunk @include(if: $hunks)
  pullRequestReview { fullDatabaseId authorCanPushToRepository }
}"""

_SETTINGS = "object(expression: $settings) { ... on Blob { text } }"

SNAPSHOT = f"""
query Snapshot($owner: String!, $name: String!, $number: Int!, $size: Int!, $first: Boolean!, $hunks: Boolean!,
    $settings: String!, $threads: Boolean!, $reviews: Boolean!, $comments: Boolean!, $files: Boolean!,
    $reactions: Boolean!, $checks: Boolean!, $threadsAfter: String, $reviewsAfter: String, $commentsAfter: String,
    $filesAfter: String, $reactionsAfter: String, $checksAfter: String) {{
  viewer {{ login }}
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    ... on Repository @include(if: $first) {{ defaultBranchRef {{ name }} {_SETTINGS} }}
    pullRequest(number: $number) {{
      headRefOid
      ... on PullRequest @include(if: $first) {{
        state mergeable title body isDraft additions deletions changedFiles author {{ __typename login }}
        headRefName headRef {{ target {{ oid }} }} headRepository {{ nameWithOwner }} baseRefName baseRefOid
        reviewRequests(first: 100) {{
          nodes {{ requestedReviewer {{ __typename ... on Bot {{ login }} ... on User {{ login }} }} }}
        }}
      }}
      threads: reviewThreads(first: $size, after: $threadsAfter) @include(if: $threads) {{
        {_MORE}
        nodes {{
          id path line startLine originalLine originalStartLine diffSide startDiffSide subjectType
          isResolved isOutdated viewerCanResolve
          comments(first: $size) {{ {_MORE} nodes {{ ...Reply }} }}
        }}
      }}
      reviews(first: $size, after: $reviewsAfter) @include(if: $reviews) {{
        {_MORE} nodes {{ ...Post fullDatabaseId state submittedAt commit {{ oid }} }}
      }}
      comments(first: $size, after: $commentsAfter) @include(if: $comments) {{
        {_MORE}
        nodes {{
          ...Post fullDatabaseId
          reactions(last: 10) {{ nodes {{ content createdAt user {{ login }} }} }}
        }}
      }}
      files(first: 100, after: $filesAfter) @include(if: $files) {{ {_MORE} nodes {{ path changeType }} }}
      reactions(first: 100, after: $reactionsAfter) @include(if: $reactions) {{
        {_MORE} nodes {{ content createdAt user {{ login }} }}
      }}
      commits(last: 1) @include(if: $checks) {{
        nodes {{ commit {{ oid statusCheckRollup {{ contexts(first: 100, after: $checksAfter) {{
          {_MORE}
          nodes {{
            __typename
            ... on CheckRun {{
              name status conclusion title summary text startedAt completedAt detailsUrl
              checkSuite {{ app {{ slug }} workflowRun {{ event workflow {{ name }} }} }}
            }}
            ... on StatusContext {{ context state description createdAt targetUrl creator {{ login }} }}
          }}
        }} }} }} }}
      }}
    }}
  }}
}}{_POST}{_REPLY}"""

REPLIES = f"""
query Replies($thread: ID!, $size: Int!, $after: String, $hunks: Boolean!) {{
  node(id: $thread) {{
    ... on PullRequestReviewThread {{ comments(first: $size, after: $after) {{ {_MORE} nodes {{ ...Reply }} }} }}
  }}
}}{_POST}{_REPLY}"""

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
