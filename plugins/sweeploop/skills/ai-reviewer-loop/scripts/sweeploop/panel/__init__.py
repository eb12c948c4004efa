"""The review panel: local agents review the pull requests that request the user. docs/panel.md is its manual.

`checking` looks at GitHub and applies `rules`, which queue rounds. `rounds` takes one through a `sitting` of agents,
each in a `workspace`, to a saved review, and `posting` submits that. `board` and `recap` are what every view shows.
"""
