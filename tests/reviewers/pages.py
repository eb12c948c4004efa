"""Builds the snapshots that the reviewers' tests read, one event at a time."""

from itertools import count

from sweeploop import reviewers
from sweeploop.model import Author, Check, Comment, Pull, PullRef, Reaction, Review, Snapshot, Thread

HEAD, OLD, OLDER = "c0ffee12" * 5, "0ddba115" * 5, "decade00" * 5
PUSHED = 1000.0  # when HEAD arrived
PERSON = Author("maria")


class Page:
    """A pull request on which one bot is at work. Each event comes ten seconds after the last, unless given a time."""

    def __init__(self, name, bots=None):
        self.reviewer = reviewers.named(name, bots or {})
        self.bot = Author(self.reviewer.logins[0], is_bot=True)
        self.pr = Snapshot(Pull(PullRef("github.com", "acme/widgets", 7), HEAD))
        self.now, self._ids = PUSHED, count(1)

    def _tick(self, at):
        self.now = self.now + 10 if at is None else at
        return self.now

    def _add(self, field, value):
        self.pr = self.pr._replace(**{field: (*getattr(self.pr, field), value)})
        return value

    def review(self, body, commit=HEAD, *, at=None, by=None, state="COMMENTED", mine=False):
        number, at = next(self._ids), self._tick(at)
        return self._add(
            "reviews", Review(number, by or self.bot, body, state, commit, at, at, f"r{number}", mine=mine)
        )

    def comment(self, body, *, at=None, edited=None, by=None, eyes=None):
        at = self._tick(at)
        seen = () if eyes is None else (Reaction(self.bot, "EYES", eyes),)
        comment = Comment(next(self._ids), by or self.bot, body, at, self._tick(edited or at), "c", reactions=seen)
        return self._add("comments", comment)

    def thread(self, body, review=None, *, path="shop/cart.py", line=8, by=None, resolved=False, answered=None):
        review = review or self.review("", by=by)
        comments = [Comment(next(self._ids), by or self.bot, body, review.created_at, url="t")]
        comments += [Comment(next(self._ids), PERSON, "Fixed.", answered, mine=True)] if answered else []
        thread = Thread("T", path, tuple(comments), line, None, line, None, review.commit, review.id, resolved)
        return self._add("threads", thread)

    def react(self, content, *, at=None, by=None):
        self._add("reactions", Reaction(by or self.bot, content, self._tick(at)))

    def check(self, name, conclusion, summary="", *, at=None, app=None):
        return self._add("checks", Check(name, app or self.bot.login, conclusion, summary, self._tick(at)))

    def progress(self, after=60, since=lambda: PUSHED, earlier=None):
        return reviewers.progress(self.reviewer, self.pr._replace(read_at=self.now + after), since, lambda: earlier)

    @property
    def state(self):
        return self.progress().state

    @property
    def findings(self):
        return [finding for finding in reviewers.findings(self.reviewer, self.pr) if not finding.unread]

    @property
    def warnings(self):
        return [finding for finding in reviewers.findings(self.reviewer, self.pr) if finding.unread]
