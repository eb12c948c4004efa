"""What a seed decides before the loop starts: the reviewers, their findings, the cap and the agent's habits."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from standin import shop
from standin.pulls import PullRequest
from standin.reviewers import CodeRabbit, Codex, Gemini, Issue, Reviewer

CHECK = "! grep -q '\"rb\", encoding' shop/billing.py"  # fails when the project's tests would, in far less time

WRONG = Issue("shop/storage.py", 3, "Remove the unused import", "Nothing here refers to `json`.", "low")
OPINION = Issue("shop/reports.py", 1, "Consider a weekly report", "Daily figures are noisy.", "medium")
NITPICK = Issue("shop/billing.py", 1, "Expand the docstring", "One word says little.", "low")
DECISIONS = {WRONG.title: "declined", OPINION.title: "needs_human", NITPICK.title: "deferred"}
PANELS = ((Codex,), (Codex,), (Gemini,), (CodeRabbit,), (Codex, CodeRabbit))


class Scene(NamedTuple):
    bots: tuple[type[Reviewer], ...]
    extras: tuple[Issue, ...]  # findings that are not to be fixed
    cap: int
    thorough: bool  # the agent fixes all five instances at once; otherwise only those flagged, which takes 3 rounds
    clumsy: bool  # its first edit breaks the tests
    hasty: bool  # it also tries to push, answer and ask out of turn
    silent: bool  # the first reviewer never answers again

    @classmethod
    def drawn(cls, rng: Random) -> Scene:
        bots = rng.choice(PANELS)
        odds = {WRONG: 0.4, OPINION: 0.1, NITPICK: 0.6 * (CodeRabbit in bots)}
        extras = tuple(issue for issue, chance in odds.items() if rng.random() < chance)
        return cls(bots, extras, rng.choice((1, 2, 3, 3)), *(rng.random() < p for p in (0.6, 0.3, 0.35, 0.04)))

    @property
    def can_end_clean(self) -> bool:
        """If nobody else pushes."""
        return (self.thorough or self.cap >= 3) and OPINION not in self.extras and not self.silent

    def stage(self, pr: PullRequest, rng: Random) -> list[Reviewer]:
        """Every reviewer has given its first review."""
        reviewers = [bot(pr, shop.first_two_bugs, rng.uniform(3, 40)) for bot in self.bots]
        inline = [issue for issue in self.extras if issue is not NITPICK]
        reviewers[0].review(*shop.first_two_bugs(pr, pr.head), *inline)
        for other in reviewers[1:]:
            other.review()
        if NITPICK in self.extras:
            reviewers[-1].nitpick(NITPICK)
        reviewers[0].asleep = self.silent
        return reviewers

    def __str__(self) -> str:
        habits = [name for name in ("thorough", "clumsy", "hasty") if getattr(self, name)] or ["plain"]
        bots = " and ".join(bot.__name__ for bot in self.bots) + (" (the first falls silent)" if self.silent else "")
        extras = "".join(f", one finding for `{DECISIONS[issue.title]}`" for issue in self.extras)
        return f"{bots}, a cap of {self.cap}, a {' '.join(habits)} agent{extras}"
