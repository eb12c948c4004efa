"""Puts together every finding of a pull request with what became of it."""

from __future__ import annotations

import functools

from sweeploop import reviewers
from sweeploop.github import history
from sweeploop.ledger import Ledger
from sweeploop.ledger import findings as ledger_findings
from sweeploop.loop import fixes, items
from sweeploop.loop.items import Answer, Item
from sweeploop.loop.roster import Roster
from sweeploop.loop.sources import Sources
from sweeploop.model import SEVERITIES, Snapshot


def assemble(pr: Snapshot, roster: Roster, sources: Sources, ledger: Ledger) -> list[Item]:
    """Every finding of every bot and person, open or not, most severe first."""
    can_push = functools.cache(functools.partial(history.can_push, sources.client, sources.repo))
    unposted = {
        record.id: Answer("needs_human", "", record.decided_at or 0.0)
        for record in ledger_findings.history(ledger, pr=pr.pull.ref.url)
        if record.decision == "needs_human" and not record.reason
    }
    collective = unposted | items.collective_answers(pr, can_push)
    found = [(f, r.accepts) for r in roster.everyone for f in reviewers.findings(r, pr)]
    found += [(finding, bool) for finding in reviewers.people(pr, roster.everyone)]
    made = []
    for finding, accepts in found:
        if finding.thread is None:
            item = items.without_thread(finding, collective.get(finding.id))
        else:
            item = items.in_thread(finding, finding.thread, pr, accepts)
            silent = collective.get(finding.id)
            if item.is_open and not item.answer and silent and silent.at >= item.raised_at:
                item = item._replace(answer=silent)
        answer, head = item.answer, pr.pull.head
        if answer and answer.proof and answer.commit != head and fixes.dropped(sources, answer.proof, head):
            item = item._replace(state="open", answer=None, raised_at=pr.read_at, reopened=items.FIX_DROPPED)
        made.append(item)
    return sorted(made, key=lambda item: SEVERITIES.index(item.finding.severity))
