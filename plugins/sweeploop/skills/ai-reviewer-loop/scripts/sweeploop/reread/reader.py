"""Has a fresh agent, which may only read, answer the brief."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import agents
from sweeploop.agents import drafts
from sweeploop.shapes import DraftFinding

MOST_FINDINGS = 5

_FORMAT = """
## Your answer

Nobody is watching, so ask no questions. Finish with one JSON object:

{"summary": "one sentence", "verdict": "request_changes", "findings": [{"path": "a.py", "line": 8, \
"severity": "high", "title": "what is wrong", "body": "the input that goes wrong, and how"}]}

With no defect, `findings` is empty and the verdict is `approve`. A severity is `critical`, `high`, `medium` or `low`.
"""


class Reading(NamedTuple):
    findings: list[DraftFinding]
    usage: agents.Usage


def read(agent: agents.Agent, brief: str, root: Path, env: Mapping[str, str], log: Path | None = None) -> Reading:
    reply = agents.ask(agent, brief + _FORMAT, drafts.schema(), cwd=root, env=env, access="read", log=log)
    return Reading(drafts.read(reply.data, root)["findings"][:MOST_FINDINGS], reply.usage)
