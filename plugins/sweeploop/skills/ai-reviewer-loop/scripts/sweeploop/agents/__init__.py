"""Local agents: Claude Code, Codex or any program, asked one question and answering in JSON.

`ask` is the only way in. It keeps the checkout's agent settings and the user's GitHub credentials from the agent.
"""

from sweeploop.agents.agent import Access, Agent, BadOutput, Reply, Usage, from_settings
from sweeploop.agents.asking import Availability, ask, available

__all__ = [
    "Access",
    "Agent",
    "Availability",
    "BadOutput",
    "Reply",
    "Usage",
    "ask",
    "available",
    "from_settings",
]
