"""What the ledger remembers of findings: for the stats, and to recognise a declined one when it returns."""

from __future__ import annotations

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.lazy import lazy
from sweeploop.ledger import findings, rounds, runs, unposted
from sweeploop.ledger.findings import Record
from sweeploop.loop.state import brake, last_look, likeness, origins
from sweeploop.loop.state.items import TURNED_DOWN, Item
from sweeploop.loop.state.lines import Span
from sweeploop.loop.state.session import Session
from sweeploop.model import Finding, Json

MOST_LINES = 30
ALIKE = 0.2  # of their words; little, since the code is the same and a match hides nothing


def keep_up(session: Session) -> None:
    """During a run, copy what the pull request shows into the ledger. Outside one, leave no trace."""
    run, ledger = session.run, session.ctx.ledger
    if run is None:
        return
    if run.team_settings != session.pr.team_settings:
        runs.configure(ledger, run, run.options, session.pr.team_settings)
    known_rounds = {entry.head for entry in rounds.of(ledger, session.url)}
    for entry in session.tally.rounds:
        if entry.head not in known_rounds:  # so that the hook, which has no network, counts it too
            rounds.record(ledger, session.url, entry)
    _keep_findings(session, run)
    _keep_resolved(session)
    last_look.record(session)


def _keep_findings(session: Session, run: runs.Run) -> None:
    ledger = session.ctx.ledger
    known = {record.id: record for record in findings.history(ledger, pr=session.url)}
    seen_in_run = {name for name, record in known.items() if record.run == run.id}
    note(session, [item for item in session.open_items if item.finding.id not in seen_in_run])
    for item in session.in_view:
        answer, record = item.answer, known.get(item.finding.id)
        if answer is None or (record and record.decision == answer.decision):
            continue
        if record is None:
            note(session, [item], in_run=answer.at >= run.started_at)
        findings.decide(ledger, session.url, item.finding.id, answer.decision, answer.text, answer.at)


def _keep_resolved(session: Session) -> None:
    """Whoever resolved an answered thread: if it is open later, a person has opened it."""
    ledger, new = session.ctx.ledger, []
    known = unposted.of(ledger, session.url)
    for item in session.in_view:
        last = unposted.latest(known.get(item.finding.id, []), *unposted.ABOUT_THE_THREAD)
        if item.state == "resolved" and item.answer and not (last and last.kind == "resolved"):
            new.append(unposted.Fact(item.finding.id, "resolved", session.pr.read_at))
    unposted.record(ledger, session.url, new)


def note(session: Session, seen: list[Item], *, in_run: bool = True) -> None:
    records = [_record(session, item, in_run) for item in seen if not item.finding.unread]
    if records:
        findings.see(session.ctx.ledger, records)
    if records and in_run:
        origins.remember(session, [item.finding for item in seen])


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
        turned_down = [record for record in records if record.decision in TURNED_DOWN]
        return [record for record in reversed(turned_down) if record.code.strip()]

    def earlier(self, finding: Finding, in_head: Span | None) -> Json | None:
        """The decision on the same complaint about the same code. It lapses when that code changes."""
        if in_head is None:
            return None
        for record in self._declined:
            if self._is_the_same(record, finding, in_head):
                return {
                    "decision": record.decision,
                    "reason": words.one_line(record.reason or "", 600),
                    "date": iso(record.decided_at or record.seen_at)[:10],
                    "url": record.url,
                }
        return None

    def _is_the_same(self, record: Record, finding: Finding, in_head: Span) -> bool:
        is_itself = (record.pr, record.id) == (self.session.url, finding.id)
        if is_itself or record.path != in_head.path:
            return False
        shared = likeness.overlap(f"{record.title} {record.body}", f"{finding.title} {finding.body}")
        return shared >= ALIKE and self._stands_at(record.code, in_head)

    def _stands_at(self, code: str, span: Span) -> bool:
        wanted = [line.strip() for line in code.split("\n")]
        reach = len(wanted) - 1 + likeness.MARGIN
        lines = self.session.sources.lines(self.session.pull.head, span.path)
        around = [line.strip() for line in lines[max(0, span.start - 1 - reach) : span.end + reach]]
        return any(around[i : i + len(wanted)] == wanted for i in range(len(around)))
