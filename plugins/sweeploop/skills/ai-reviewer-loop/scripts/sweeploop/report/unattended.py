"""How an unattended run ended, as text."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import answers, judged, text
from sweeploop.report.text import Style


def page(result: Json, style: Style) -> str:
    if "runs" in result:
        each = (f"{style.paint(_name(one), 'cyan')}  {page(one, style)}" for one in result["runs"])
        return "\n\n".join([*each, style.paint(result["message"], "bold")])
    if result["status"] == "error":
        return text.failure(result, style)
    agent = result.get("agent")
    facts = [["receipt", result.get("url", "")], ["clone", result.get("worktree", "")]]
    if agent:
        facts += [["agent", _effort(agent)], ["log", agent["log"]]]
    table = text.table([[style.paint(name, "dim"), value] for name, value in facts if value])
    blocks = [table, judged.opinions(result.get("judged", []), style), result.get("brief", "").rstrip()]
    # The receipt's page has the lists of what is left, and shows `receipt` above them.
    return answers.receipt({**result, "url": "", "receipt": "\n\n".join(filter(None, blocks))}, style)


def _name(result: Json) -> str:
    return f"#{result['pr']['number']}" if "pr" in result else str(result["name"])


def _effort(agent: Json) -> str:
    tokens = agent["tokens"]
    used = f", {sum(tokens.values()):,} tokens ({tokens['cached']:,} cached)" if any(tokens.values()) else ""
    return f"{agent['name']}, {words.count(agent['calls'], 'call')}{used}"
