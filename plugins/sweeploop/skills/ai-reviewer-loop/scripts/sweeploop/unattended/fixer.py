"""The agent's turns: fixing what the reviewers found, and repairing what the checks refuse."""

from __future__ import annotations

import os
from pathlib import Path

from sweeploop import agents, sweep, words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.judge import opinions
from sweeploop.ledger import notes
from sweeploop.loop import answering, batches, ci, listing
from sweeploop.loop.batches import Reply
from sweeploop.loop.session import Session
from sweeploop.model import Json
from sweeploop.sweep import checkout, recurrence
from sweeploop.sweep.siblings import Result
from sweeploop.unattended import briefs
from sweeploop.unattended.desk import Desk


def work_list(session: Session, *, dry_run: bool = False) -> Json:
    """What the pipe of fetch, judge, cluster and sweep gives, less the findings that wait for a person."""
    ctx, git = session.ctx, session.ctx.checkout
    fetched = listing.fetch(session)
    fetched["findings"] = [finding for finding in fetched["findings"] if not finding.get("needs_person")]
    for finding in fetched["findings"]:
        if finding["state"] == "outdated" and "head_line" in finding:  # only by edits that are not pushed
            finding["state"] = "open"
    if fetched["findings"] and not dry_run and opinions.due(session.settings, session.tally.used, False):
        ctx.say(opinions.judge(ctx, opinions.options(session.settings.get("judge")), fetched)["message"])
    result = _sweep(session, sweep.cluster(fetched["findings"], git.root))
    if session.run and not dry_run:
        recurrence.note(ctx.ledger, session.run, session.pull.head, result.sweeps, result.profiles)
    unread = [item.finding for item in session.open_items if item.finding.unread and not item.needs_person]
    return {
        "sweeps": result.sweeps,
        "unread": [{"id": part.id, "reviewer": part.reviewer, "text": part.body} for part in unread],
        "failing_ci": ci.failures(session),
    }


def ids_of(work: Json) -> list[str]:
    return [finding["id"] for finding in (*opinions.findings_of(work), *work["unread"])]


def _sweep(session: Session, clusters: list[Json]) -> Result:
    """Once there are edits, it learns from them, and lists what they left unfixed."""
    git, pull = session.ctx.checkout, session.pull
    edits, added = checkout.edits_since(git, pull.head), checkout.added_lines(git, pull.base)
    paths = list(dict.fromkeys([*session.pr.files, *(patch.path for patch in edits)]))
    return sweep.sweep(clusters, git.root, paths, fix=edits, after_fix=bool(edits), added_lines=added)


def _siblings(sweeps: list[Json]) -> list[Json]:
    return [sibling for entry in sweeps for sibling in entry.get("siblings", ()) if not sibling.get("preexisting")]


class Fixer:
    def __init__(self, agent: agents.Agent, desk: Desk, log: Path) -> None:
        self.agent, self.desk, self.log = agent, desk, log
        self.spent: list[agents.Usage] = []
        self._conversation: str | None = None

    def fix(self, session: Session, work: Json) -> None:
        """Each round gets a fresh conversation: the work list holds all that matters of the earlier ones."""
        ids, siblings = ids_of(work), _siblings(work["sweeps"])
        counts = {"finding": len(ids), "sibling": len(siblings), "failing CI check": len(work["failing_ci"])}
        subject = words.listing([words.count(number, noun) for noun, number in counts.items() if number])
        session.ctx.say(f"{self.agent.name} is working on {subject or 'its unfinished edits'}.")
        cut_off = self.desk.unfinished and session.uncommitted
        self._conversation, self.desk.decisions = None, {}
        self._turn(session, f"{briefs.FIX}\n\n{briefs.CUT_OFF}" if cut_off else briefs.FIX, work, ids)
        if self.desk.edits and (missed := self._missed(session, work["sweeps"], siblings)):
            session.ctx.say(f"The fix points to {words.count(len(missed), 'more sibling')}.")
            self._turn(session, briefs.SIBLINGS, {"siblings": missed, "answers_so_far": self.desk.decisions}, [])

    def repair(self, session: Session, obstacle: Json) -> bool:
        """Returns whether the agent changed anything."""
        git = session.ctx.checkout
        before = git.working_tree()
        self._turn(session, briefs.REPAIR, {**obstacle, "answers_so_far": self.desk.decisions}, [])
        return git.working_tree() != before

    def _missed(self, session: Session, sweeps: list[Json], shown: list[Json]) -> list[Json]:
        """A fix shows what the defect is better than a comment does, so the sweep runs again."""
        fixed = {name for name, said in self.desk.decisions.items() if said["decision"] == "fixed"}
        clusters = [{**s, "id": s["cluster"]} for s in sweeps if any(f["id"] in fixed for f in s["findings"])]
        left = _sweep(session, clusters).sweeps
        seen = {(sibling["path"], sibling["code"]) for sibling in shown}
        return [s for s in _siblings(left) if s["confidence"] == "high" and (s["path"], s["code"]) not in seen]

    def _turn(self, session: Session, task: str, work: Json, due: list[str]) -> None:
        """An answer that cannot be used is asked for once more."""
        brief = briefs.write(session, task, work)
        claimed = [] if due else list(self.desk.edits)
        self.desk.unfinished = True
        self.desk.save()
        try:
            self._hear(session, brief, due, claimed, last_try=False)
        except agents.BadOutput as bad:
            session.ctx.say(f"{bad.message} Asking once more.")
            self._hear(session, briefs.again(brief, bad.problem), due, claimed, last_try=True)

    def _hear(self, session: Session, brief: str, due: list[str], claimed: list[str], *, last_try: bool) -> None:
        try:
            answer = self._ask(session, brief)
        finally:
            self.desk.adopt(session)  # even when cut off, so that a rerun knows these edits for the agent's
        if "changed_files" in answer:
            named = [_relative(path, session.ctx.checkout.root) for path in answer["changed_files"]]
            if (others := self.desk.adopt(session, [*claimed, *named])) and not last_try:
                problem = f"{words.listing(others, 20)} changed too. List what you changed; leave the rest as it is"
                raise agents.BadOutput(self.agent.name, problem)
        replies = self._replies(answer, due)
        if not self.desk.edits and (unproven := _unproven(session, replies)):
            if not last_try:
                raise agents.BadOutput(self.agent.name, f"you changed nothing, so {unproven[0]} is not fixed")
            doubt = "The agent called this fixed, but changed nothing."
            replies = [Reply(reply.id, "needs_human", doubt) if reply.id in unproven else reply for reply in replies]
        self.desk.subject = self.desk.subject or answer.get("commit_subject", "")
        self.desk.decide(session, replies)
        if change := words.one_line(answer.get("behaviour_change", ""), 600):
            notes.record(session.ctx.ledger, session.url, session.run, notes.Note("behaviour", change, change))

    def _replies(self, answer: Json, due: list[str]) -> list[Reply]:
        """The agent speaks only about the findings that it was given."""
        try:
            replies = batches.from_json(answer)
        except UsageError as error:
            raise agents.BadOutput(self.agent.name, error.problem.removesuffix(".")) from error
        given = {reply.id for reply in replies}
        if missing := [name for name in due if name not in given]:
            raise agents.BadOutput(self.agent.name, f"it has no decision on {words.listing(missing, 50)}")
        return [reply for reply in replies if reply.id in due or reply.id in self.desk.decisions]

    def _ask(self, session: Session, brief: str) -> Json:
        ctx = session.ctx
        ctx.clock.sleep(0)  # where a lane learns of Ctrl+C
        try:
            reply = agents.ask(
                *(self.agent, brief, briefs.SCHEMA),
                cwd=ctx.checkout.root,
                env=ctx.env,
                access="edit",
                resume=self._conversation,
                log=self.log,
            )
        except agents.BadOutput as bad:
            self._conversation = bad.session
            self.spent.append(bad.usage)
            raise
        except ServiceError as error:
            if error.code != "agent_cannot_resume" or not self._conversation:
                raise
            self._conversation = None  # every brief stands on its own
            return self._ask(session, brief)
        self._conversation = reply.session
        self.spent.append(reply.usage)
        return reply.data


def _relative(path: str, root: Path) -> str:
    whole = Path(os.path.normpath(root / path))
    return whole.relative_to(root).as_posix() if whole.is_relative_to(root) else path


def _unproven(session: Session, replies: list[Reply]) -> list[str]:
    """With no edit and no commit, `fixed` can only mean that an earlier push fixed it."""
    now = session.with_snapshot(session.pr)
    if now.uncommitted or now.require_local().relation != "same":
        return []
    return [entry["id"] for entry in answering.answer(now, replies, dry_run=True).get("refused", ())]
