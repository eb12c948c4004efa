"""What the agent is asked to do: fix the findings and their siblings, mend what a reread finds, repair and merge."""

from __future__ import annotations

from sweeploop import words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.judge import opinions
from sweeploop.loop.state import ci
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import fix_check, listing, siblings, work_list
from sweeploop.loop.views.workplace import Workplace
from sweeploop.model import Json
from sweeploop.reread import reader
from sweeploop.step import Step
from sweeploop.sweep import stated
from sweeploop.unattended import briefs
from sweeploop.unattended.conversation import Conversation


def work(session: Session, *, dry_run: bool = False) -> Json:
    """The work list, less the findings that wait for a person, and with the CI that fails."""
    fetched = listing.fetch(session)
    fetched["findings"] = [finding for finding in fetched["findings"] if not finding.get("needs_person")]
    listed = work_list.whole(session, fetched, dry_run=dry_run)
    unread = [item.finding for item in session.actionable if item.finding.unread]
    return {
        "pr": work_list.purpose(session),
        "people": listed.get("people", []),
        "sweeps": listed["sweeps"],
        "unread": [{"id": part.id, "reviewer": part.reviewer, "text": part.body} for part in unread],
        "failing_ci": ci.failures(session),
    }


def ids_of(listed: Json) -> list[str]:
    return [finding["id"] for finding in (*opinions.findings_of(listed), *listed["unread"])]


class Fixer:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation, self.desk = conversation, conversation.desk
        self.name = conversation.agent.name
        self._shown: set[tuple[str, str]] = set()  # the sites that the agent has judged in this round

    def fix(self, session: Session, step: Step, listed: Json) -> None:
        """Each round gets a fresh conversation: the work list holds all that matters of the earlier ones."""
        ids, evident = ids_of(listed), _sites(listed["sweeps"])
        counts = {"finding": len(ids), "sibling": len(evident), "failing CI check": len(listed["failing_ci"])}
        subject = words.listing([words.count(number, noun) for noun, number in counts.items() if number])
        session.ctx.say(f"{self.name} is working on {subject or 'its unfinished edits'}.")
        tasks = [briefs.FIX]
        if self.desk.unfinished and session.uncommitted:
            tasks.append(briefs.CUT_OFF)
        if session.tally.used >= session.cap:
            tasks.append(briefs.NO_ROUND_LEFT)
        elif step.details.get("optional"):
            tasks.append(briefs.OPTIONAL)
        self.conversation.begin_again()
        self.desk.decisions = {}
        self._shown = set(map(_identity, evident))
        answer = self.conversation.turn(session, "\n\n".join(tasks), listed, ids)
        if self.desk.edits:
            self._follow_up(session.with_snapshot(session.pr), listed, answer.get("patterns", []))

    def reread(self, session: Session, *, with_reader: bool) -> None:
        """Once a round. What code notes costs nothing, so it is handed over even without a reader."""
        ctx = session.ctx
        self.desk.reread_on = session.pull.head
        self.desk.save()
        place = Workplace(session.pull.ref.repo, session.settings, [], session.run, session)
        checked = fix_check.look(ctx, place)
        fix_check.save(ctx, session, checked)
        found = {"notes": [note for note in checked.notes if _identity(note) not in self._shown]}
        if with_reader:
            found["reread"] = self._read(session, checked.brief.text)
        points = sum(map(len, found.values()))
        if not points:
            return
        ctx.say(f"The reread raised {words.count(points, 'point')}. Back to {self.name}.")
        answer = self._go_on(session, briefs.REREAD, found)
        if answer.get("caught"):
            fix_check.record_catches(session, fix_check.look(ctx, place).fix, answer["caught"][:points])

    def repair(self, session: Session, obstacle: Json) -> bool:
        """Returns whether the agent changed anything."""
        before = self.desk.look(session)
        self._go_on(session, briefs.REPAIR, obstacle)
        return self.desk.look(session) != before

    def resolve(self, session: Session, files: list[str]) -> None:
        session.ctx.say(f"{self.name} is resolving the conflicts in {words.listing(files)}.")
        self.conversation.begin_again()
        merge = {"pr": work_list.purpose(session), "merged": session.pull.base_branch, "conflicts": files}
        self._go_on(session, briefs.CONFLICTS, merge)

    def _go_on(self, session: Session, task: str, listed: Json) -> Json:
        return self.conversation.turn(session, task, {**listed, "answers_so_far": self.desk.decisions})

    def _follow_up(self, session: Session, listed: Json, patterns: list[Json]) -> None:
        """Shows it, once, the sites that its patterns and its fix point to, and the fixes that it only claimed."""
        findings = opinions.findings_of(listed)
        fixed = [finding for finding in findings if self._decision(finding).get("decision") == "fixed"]
        evident = _sites(siblings.evident(session, fixed, remember=False).sweeps)
        sites = [*(site for site in evident if site["confidence"] == "high"), *_stated(session, patterns)]
        unseen = {(site["path"], site["line"]): site for site in sites if _identity(site) not in self._shown}
        untouched = [finding["id"] for finding in fixed if self._looks_untouched(finding)]
        if not (unseen or untouched):
            return
        self._shown.update(map(_identity, unseen.values()))
        session.ctx.say(f"{words.count(len(unseen) + len(untouched), 'site')} may be unfixed. Back to {self.name}.")
        self._go_on(session, briefs.SIBLINGS, {"siblings": list(unseen.values()), "untouched": untouched})

    def _decision(self, finding: Json) -> Json:
        return self.desk.decisions.get(finding["id"], {})

    def _looks_untouched(self, finding: Json) -> bool:
        is_explained = finding["state"] != "open" or self._decision(finding).get("where")
        return "path" in finding and finding["path"] not in self.desk.edits and not is_explained

    def _read(self, session: Session, brief: str) -> list[Json]:
        ctx, talk = session.ctx, self.conversation
        ctx.say(f"A fresh {self.name} is rereading the fix.")
        try:
            reading = reader.read(talk.agent, brief, ctx.checkout.root, ctx.env, talk.log)
        except ServiceError as error:
            ctx.say(f"Warning: the fix was not reread. {error.message}")
            return []
        talk.spent.append(reading.usage)
        return [dict(finding) for finding in reading.findings]


def _stated(session: Session, patterns: list[Json]) -> list[Json]:
    """A bad pattern costs only its own sites."""
    sites = []
    for number, given in enumerate(patterns[: briefs.MOST_PATTERNS], 1):
        try:
            (found,) = siblings.state(session, [stated.parse(given, f"pattern {number}")])
        except UsageError as error:
            session.ctx.say(f"Warning: {error.message}")
        else:
            sites += _sites([found.as_json()])
    return sites


def _sites(sweeps: list[Json]) -> list[Json]:
    return [site for sweep in sweeps for site in sweep.get("siblings", ()) if not site.get("preexisting")]


def _identity(site: Json) -> tuple[str, str]:
    """By its code, since lines move as the agent edits."""
    return site["path"], words.one_line(site.get("code", ""))
