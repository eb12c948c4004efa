"""The whole loop with no chat: code takes every step, and an agent is called only to fix and decide.

`lanes` runs pull requests side by side, `place` gives each a checkout, and `driver` follows `next` there.
`fixer` talks to the agent with the texts of `briefs`, and `desk` holds its work until that is pushed and answered.
"""
