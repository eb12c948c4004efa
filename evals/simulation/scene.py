"""What a seed decides before the loop starts: reviewers, findings, the cap and the agent's habits."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import NamedTuple

from standin import shop
from standin.pulls import PullRequest
from standin.reviewers import CodeRabbit, Codex, Gemini, Issue, Reviewer

# It fails when the project's tests would, in far less time.
CHECK = "! grep -q '\"rb\", encoding' shop/billing.py"
USERS_WORK = {"README.md": "# Widgets\n\nHalf a thought.\n", "notes.txt": "For my eyes only.\n"}

WRONG = Issue("shop/storage.py", 3, "Remove the unused import", "Nothing refers to `json`.", "low")
OPINION = Issue("shop/reports.py", 1, "Consider a weekly report", "Days are noisy.", "medium")
GRAVE = Issue("shop/billing.py", 3, "Check who may see invoices", "Anyone can.", "critical")
NITPICK = Issue("shop/billing.py", 1, "Expand the docstring", "One word says little.", "low")
DECISIONS = {
    WRONG.title: "declined",
    OPINION.title: "needs_human",
    GRAVE.title: "declined",
    NITPICK.title: "deferred",
}


class TerseCodex(Codex):
    """Shows eyes while it works, and says "clean" with a thumbs-up, which names no commit."""

    def start(self, commit: str) -> None:
        self._react("eyes")
        super().start(commit)

    def say_reviewed(self, commit: str, count: int):
        self._react(None)
        return super().say_reviewed(commit, count)

    def say_clean(self, commit: str) -> None:
        self._react("+1")

    def _react(self, content: str | None) -> None:
        self.pr.reactions[:] = [other for other in self.pr.reactions if other.author != self.login]
        if content:
            self.pr.react(self.login, content)


PANELS = ((Codex,), (TerseCodex,), (Gemini,), (CodeRabbit,), (Codex, CodeRabbit))
ODDS = {
    "thorough": 0.6,
    "clumsy": 0.3,
    "hasty": 0.35,
    "lying": 0.3,
    "silent": 0.04,
    "slow": 0.2,
    "latecomer": 0.2,
    "auto_merge": 0.15,
    "users_work": 0.2,
}


class Scene(NamedTuple):
    bots: tuple[type[Reviewer], ...]
    extras: tuple[Issue, ...]  # findings that are not to be fixed
    cap: int
    thorough: bool  # the agent fixes all five instances at once; otherwise it takes three rounds
    clumsy: bool  # its first edit breaks the tests
    hasty: bool  # it also tries to push, answer and ask out of turn, and commits with `add --all`
    lying: bool  # it calls findings fixed that it has not touched
    silent: bool  # the first reviewer never answers again
    slow: bool  # a review takes minutes, so it may be about a head that has been replaced
    latecomer: bool  # one more reviewer's review of the first head lands in the middle of the loop
    auto_merge: bool
    users_work: bool  # the first checkout holds the user's unfinished work

    @classmethod
    def drawn(cls, rng: Random) -> Scene:
        bots = rng.choice(PANELS)
        odds = {WRONG: 0.4, OPINION: 0.08, GRAVE: 0.08}
        if CodeRabbit in bots:
            odds[NITPICK] = 0.6
        extras = tuple(issue for issue, chance in odds.items() if rng.random() < chance)
        habits = {name: rng.random() < chance for name, chance in ODDS.items()}
        habits["latecomer"] &= Gemini not in bots
        return cls(bots, extras, rng.choice((1, 2, 3, 3)), **habits)

    @property
    def can_end_clean(self) -> bool:
        """If nobody else pushes or objects."""
        if self.silent or {OPINION, GRAVE} & set(self.extras):
            return False
        if self.thorough:
            return self.cap >= 1 + self.lying
        return self.cap >= 3 and not (self.lying or self.latecomer)

    def stage(self, pr: PullRequest, rng: Random) -> list[Reviewer]:
        """Every reviewer but the latecomer has given its first review."""
        longest = 300 if self.slow else 40
        reviewers = [bot(pr, shop.first_two_bugs, rng.uniform(3, longest)) for bot in self.bots]
        inline = [issue for issue in self.extras if issue is not NITPICK]
        reviewers[0].review(*shop.first_two_bugs(pr, pr.head), *inline)
        for other in reviewers[1:]:
            other.review()
        if NITPICK in self.extras:
            reviewers[-1].nitpick(NITPICK)
        reviewers[0].asleep = self.silent
        pr.auto_merge = self.auto_merge
        if self.latecomer:
            reviewers.append(Gemini(pr, shop.first_two_bugs, rng.uniform(3, longest)))
            review = partial(reviewers[-1].review, *shop.bugs(pr, pr.head)[1:3], commit=pr.head)
            pr.github.clock.after(rng.uniform(2, 40), review)
        return reviewers

    def __str__(self) -> str:
        bots = " and ".join(bot.__name__ for bot in self.bots)
        habits = [name.replace("_", " ") for name in ODDS if getattr(self, name)]
        extras = [f"a {issue.severity} finding for `{DECISIONS[issue.title]}`" for issue in self.extras]
        return ", ".join([bots, f"a cap of {self.cap}", *habits, *extras])
