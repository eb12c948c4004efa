"""One look at a pull request, the checkout and the ledger. Every rule of the loop is a function of it."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator

from sweeploop import config, locate, reviewers
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.github import snapshot
from sweeploop.lazy import lazy
from sweeploop.ledger import refusals, rounds, runs
from sweeploop.loop.state import assembly, tally
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.local import Local
from sweeploop.loop.state.roster import Roster
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.sources import Sources
from sweeploop.model import Check, Pull, PullRef, Severity, Snapshot, Verdict
from sweeploop.verify import profiles
from sweeploop.verify.worktree import Worktree

FILTERS = ("below_min_severity", "unknown_severity", "other_reviewers")


class Session:
    def __init__(
        self,
        ctx: Context,
        given: Scope,
        pr: Snapshot,
        *,
        counted: tally.Tally | None = None,
        use_checkout: bool = True,
    ) -> None:
        self._use_checkout = use_checkout
        self.ctx, self.given, self.pr, self.pull = ctx, given, pr, pr.pull
        self.url = pr.pull.ref.url
        self.client = ctx.github(pr.pull.ref.host)
        team = config.parse_team(pr.team_settings)
        self.settings = config.Settings(ctx.preferences(), team, pr.pull.ref.repo)
        self.run = runs.open_for(ctx.ledger, self.url, ctx.clock.now())
        self.scope = given
        if self.run:
            self.scope = given.over(self.run.options)
        self.cap = rounds.cap(self.scope.options(), self.settings.get)
        self.tally = counted or tally.count(pr, ctx.ledger)
        self.sources = Sources(ctx.git, self.client, pr.pull.ref.repo)

    def with_snapshot(self, pr: Snapshot) -> Session:
        """Also the way to see changes of the checkout or the ledger without a request."""
        return Session(self.ctx, self.given, pr, use_checkout=self._use_checkout)

    def with_tally(self, counted: tally.Tally) -> Session:
        """With a count of rounds that is not recorded yet."""
        return Session(self.ctx, self.given, self.pr, counted=counted, use_checkout=self._use_checkout)

    def with_branch_tip(self, tip: str) -> Session:
        """When git knows of a push that the API does not show yet."""
        return self.with_snapshot(self.pr._replace(pull=self.pull._replace(branch_tip=tip)))

    def without_checkout(self) -> Session:
        """As the pull request looks from another folder."""
        return Session(self.ctx, self.given, self.pr, use_checkout=False)

    def reread(self, *, closed_too: bool = False) -> Session:
        return load(self.ctx, self.given, self.pull.ref, closed_too=closed_too)

    @lazy
    def roster(self) -> Roster:
        pings = rounds.pings(self.ctx.ledger, self.url)
        refused = refusals.of(self.ctx.ledger, self.url, self.pull.head)
        return Roster(self.pr, self.client, self.settings, self.scope, self.tally, pings, refused, self._unread)

    def _unread(self) -> set[str]:
        """The reviewers that have a warning which nobody has answered."""
        return {item.finding.reviewer for item in self.items if item.is_open and item.finding.unread}

    @lazy
    def local(self) -> Local | None:
        """The checkout, if it is this pull request's."""
        if not self._use_checkout or self.ctx.git is None:
            return None
        found = Local(self.ctx.git, self.pr)
        if not found.is_the_place(self.run, is_named=bool(self.given.pr)):
            return None
        return found

    def require_local(self) -> Local:
        root = self.ctx.checkout.root
        if self.local is None:
            raise UsageError(
                "wrong_branch",
                f"{root} is not on the branch of {self.url}.",
                f"Check it out first: gh pr checkout {self.pull.ref.number}",
            )
        return self.local

    @lazy
    def profile(self) -> profiles.Profile | None:
        if self.local is None:
            return profiles.load(self.settings)
        return profiles.load(self.settings, *(remote.repo for remote in self.local.git.remotes()))

    @lazy
    def work(self) -> Worktree | None:
        """What is uncommitted in the checkout, and whose it is."""
        if self.local is None:
            return None
        return Worktree(self.local.git, self.ctx.ledger, self.run)

    @property
    def uncommitted(self) -> list[str]:
        """The run's own, without the user's from before it."""
        if self.work is None:
            return []
        return self.work.uncommitted

    @lazy
    def lagging(self) -> str | None:
        """A commit that was pushed, but that the pull request does not show yet."""
        head, tip, local = self.pull.head, self.pull.branch_tip, self.local
        if local and local.relation == "ahead":
            may_be_pushed = self.tally.has(local.head) or local.last_seen_tip() != head
            if may_be_pushed:
                with contextlib.suppress(ServiceError):
                    tip = local.remote_tip()
        if tip == head:
            return None
        return tip

    @lazy
    def items(self) -> list[Item]:
        """Every finding of every bot and person, open or not, most severe first."""
        return assembly.assemble(self.pr, self.roster, self.sources, self.ctx.ledger, self.scope)

    def hidden_because(self, item: Item) -> str | None:
        """The filter that keeps a finding out of this command's view."""
        finding = item.finding
        if finding.from_person and not self.scope.humans:
            return "people"
        if finding.from_person:
            return None
        if all(finding.reviewer != reviewer.name for reviewer in self.roster.chosen):
            return "other_reviewers"
        if finding.unread:  # it may hold anything, however severe
            return None
        return self.scope.hides(finding.severity)

    @lazy
    def in_view(self) -> list[Item]:
        return [item for item in self.items if not self.hidden_because(item)]

    @lazy
    def open_items(self) -> list[Item]:
        """Including the parts of reviews that could not be read."""
        return [item for item in self.in_view if item.is_open]

    @lazy
    def actionable(self) -> list[Item]:
        """The open items that do not wait for a person."""
        return [item for item in self.open_items if not item.needs_person]

    @property
    def open_by_severity(self) -> dict[Severity, int]:
        """Most severe first, and without the parts of reviews that could not be read."""
        return dict(Counter(item.finding.severity for item in self.open_items if not item.finding.unread))

    @lazy
    def left_out(self) -> Counter[str]:
        closed = [item.state for item in self.items if not item.is_open]
        hidden = [self.hidden_because(item) for item in self.items if item.is_open]
        return Counter(filter(None, [*closed, *hidden]))

    @lazy
    def verdict(self) -> Verdict:
        if any(not item.finding.unread for item in self.open_items):
            return "findings"
        if not self.roster.chosen:
            return "no_reviewer"
        if self.open_items or not self.roster.all_done or self.lagging:
            return "unconfirmed"
        if any(self.left_out[reason] for reason in FILTERS):
            return "filtered"
        return "clean"

    @property
    def is_clean(self) -> bool:
        """Of all that is in scope."""
        return self.verdict in ("clean", "filtered")

    def is_reviewers_check(self, check: Check) -> bool:
        """REST can give a status without its author, so its name counts too."""
        names = [reviewer.name for reviewer in self.roster.everyone if reviewer.known]
        return check.name.lower() in names or reviewers.owns_check(check, self.settings.bots())


def find(ctx: Context, scope: Scope) -> PullRef:
    ctx.preferences()  # damaged settings stop a command before its first request
    wanted = scope.pr
    if not (scope.pr or scope.repo):
        run = run_here(ctx)
        if run:
            wanted = run.pr
    return locate.find(ctx.github, ctx.git, ctx.env, wanted, scope.repo)


def run_here(ctx: Context) -> runs.Run | None:
    if ctx.git is None:
        return None
    return runs.open_in(ctx.ledger, ctx.git.root, ctx.git.branch(), ctx.clock.now())


def load(
    ctx: Context, scope: Scope, ref: PullRef | None = None, *, hunks: bool = False, closed_too: bool = False
) -> Session:
    ref = ref or find(ctx, scope)
    pr = snapshot.read(ctx.github(ref.host), ref, hunks=hunks)
    if pr.pull.state != "OPEN" and not closed_too:
        raise _closed(ctx, pr.pull)
    return Session(ctx, scope, pr)


def _closed(ctx: Context, pull: Pull) -> locate.Closed:
    """The error, having ended the pull request's run."""
    state, now = pull.state.lower(), ctx.clock.now()
    closed = locate.Closed(pull.ref, state)
    run = runs.open_for(ctx.ledger, pull.ref.url, now)
    if run:
        runs.finish(ctx.ledger, run, state, now)
        command = ctx.command("post_receipt", "--finish", "--pr", run.pr)
        closed.fix = f"The run is over. Close its receipt: {command}"
    return closed


@contextlib.contextmanager
def locked(ctx: Context, scope: Scope, *, dry_run: bool = False, closed_too: bool = False) -> Iterator[Session]:
    """For commands that write: the pull request is read only once no other process here is writing to it."""
    try:
        ref = find(ctx, scope)
    except locate.Closed as closed:
        if not (closed_too and runs.history(ctx.ledger, pr=closed.ref.url)):
            raise
        ref = closed.ref
    with contextlib.ExitStack() as held:
        if not dry_run:
            held.enter_context(ctx.ledger.lock(ref.url))
        yield load(ctx, scope, ref, closed_too=closed_too)
