"""What the ledger remembers of findings: for the stats, and to recognise a declined one when it returns."""

from __future__ import annotations

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.lazy import lazy
from sweeploop.ledger import findings, rounds, runs
from sweeploop.ledger.findings import Record
from sweeploop.loop import brake, likeness
from sweeploop.loop.items import Item
from sweeploop.loop.lines import Span
from sweeploop.loop.session import Session
from sweeploop.model import Finding, Json

MOST_LINES = 30
ALIKE = 0.2  # of their words; little, since the code is the same and a match hides nothing


def keep_up(session: Session) -> None:
    """During a run, copy what the pull request shows into the ledger. Outside one, reading leaves no trace."""
    if session.run is None:
        return
    ledger = session.ctx.ledger
    if session.run.team_settings != session.pr.team_settings:
        runs.configure(ledger, session.run, session.run.options, session.pr.team_settings)
    known_rounds = {entry.head for entry in rounds.of(ledger, session.url)}
    for entry in session.tally.rounds:
        if entry.head not in known_rounds:  # so that the hook, which has no network, counts it too
            rounds.record(ledger, session.url, entry)
    known = {record.id: record for record in findings.history(ledger, pr=session.url)}
    unseen = [i for i in session.open_items if i.finding.id not in known or known[i.finding.id].run != session.run.id]
    note(session, unseen)
    for item in session.in_view:
        record = known.get(item.finding.id)
        if item.answer and (record is None or record.decision != item.decision):
            note(session, [] if record else [item], in_run=item.answer.at >= session.run.started_at)
            findings.decide(ledger, session.url, item.finding.id, *item.answer[:3])


def note(session: Session, seen: list[Item], *, in_run: bool = True) -> None:
    if records := [_record(session, item, in_run) for item in seen if not item.finding.unread]:
        findings.see(session.ctx.ledger, records)


def _record(session: Session, item: Item, in_run: bool) -> Record:
    finding = item.finding
    return Record(
        pr=session.url,
        id=finding.id,
        repo=session.pull.ref.repo,
        run=session.run.id if session.run and in_run else None,
        round=brake.round_of(session, item),
        reviewer="person" if finding.from_person else finding.reviewer,
        severity=finding.severity,
        title=finding.title,
        body=finding.body,
        path=finding.path,
        line=finding.line,
        code=flagged_code(session, finding),
        url=finding.url,
        seen_at=session.ctx.clock.now(),
    )


def flagged_code(session: Session, finding: Finding) -> str:
    """The lines as the reviewer saw them."""
    span = likeness.flagged_lines(finding)
    if not (finding.path and span):
        return ""
    lines = session.sources.lines(finding.commit or session.pull.head, finding.path)
    return "\n".join(lines[span[0] - 1 : span[1]][-MOST_LINES:])


class Memory:
    def __init__(self, session: Session) -> None:
        self.session = session

    @lazy
    def _declined(self) -> list[Record]:
        """Newest first."""
        records = findings.history(self.session.ctx.ledger, repo=self.session.pull.ref.repo)
        return [
            record for record in records[::-1] if record.decision in ("declined", "deferred") and record.code.strip()
        ]

    def earlier(self, finding: Finding, in_head: Span | None) -> Json | None:
        """The decision on the same complaint about the same code, which lapses when that code changes."""
        for record in self._declined if in_head else ():
            if (
                in_head
                and record.path == in_head.path
                and (record.pr, record.id) != (self.session.url, finding.id)
                and likeness.overlap(f"{record.title} {record.body}", f"{finding.title} {finding.body}") >= ALIKE
                and self._stands_at(record.code, in_head)
            ):
                return {
                    "decision": record.decision,
                    "reason": words.one_line(record.reason or "", 600),
                    "date": iso(record.decided_at or record.seen_at)[:10],
                    "url": record.url,
                }
        return None

    def _stands_at(self, code: str, span: Span) -> bool:
        wanted = [line.strip() for line in code.split("\n")]
        reach = len(wanted) - 1 + likeness.MARGIN
        lines = self.session.sources.lines(self.session.pull.head, span.path)
        around = [line.strip() for line in lines[max(0, span.start - 1 - reach) : span.end + reach]]
        return any(around[i : i + len(wanted)] == wanted for i in range(len(around)))
