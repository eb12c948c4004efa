"""The review panel: local agents review the pull requests that request the user. docs/panel.md is its manual.

`checking` looks at GitHub and applies `rules`, which queue rounds; `pickup` queues one on the user's word.
`rounds` takes one through a `sitting` of agents, each in a `workspace`, to a saved review.
`posting` keeps the user's `edits` with that review, and submits it.
`board`, `preview` and `recap` are what every view shows.
"""
