"""Who a reviewer is, and how to talk to it."""

from __future__ import annotations

import re
from importlib import import_module
from typing import NamedTuple

from sweeploop import markdown
from sweeploop.model import Author, Comment, Severity
from sweeploop.reviewers import prose, replies
from sweeploop.reviewers.adapter import Adapter

WORKFLOWS = "github-actions"  # the one login of all that a repository's workflows post


class Reviewer(NamedTuple):
    name: str
    logins: tuple[str, ...]  # of Bot accounts, in lower case and without "[bot]"
    trigger: str | None = None  # the exact comment that asks for a review
    spellings: str = ""  # a pattern for the other ways to ask
    handles: tuple[str, ...] = ()  # what wakes it, or its vendor's coding agent
    request_login: str | None = None  # asked through the review-request API instead of a comment
    resume_trigger: str | None = None
    full_trigger: str | None = None  # for when it wrongly thinks that it has seen the head
    chat: str | None = None  # the prefix of a question; only where that cannot start a coding agent
    ignores_bots: bool = False  # it ignores a trigger posted with an Actions or App token
    unasked: bool = False  # it cannot be asked, and reviews each push by itself
    slow: bool = False  # a review can take over half an hour, and each is paid for
    user_logins: tuple[str, ...] = ()  # ordinary accounts that the vendor posted from
    shares_login: bool = False  # with its vendor's coding agent, or with other products
    known: bool = True  # ours, or described in the settings
    module: str = ""  # in bots/, if it is not `name`
    severity_patterns: tuple[tuple[Severity, str], ...] = ()  # from the settings, gravest first
    clean_pattern: str | None = None  # from the settings

    @property
    def adapter(self) -> Adapter:
        found: Adapter = import_module(f"sweeploop.reviewers.bots.{self.module or self.name}").ADAPTER
        return found

    @property
    def can_be_asked(self) -> bool:
        return bool(self.trigger or self.request_login)

    @property
    def trigger_pattern(self) -> str:
        """Matches each way to ask for a review; nothing, if there is none."""
        exact = r"[ \t]+".join(map(re.escape, (self.trigger or "").split()))
        either = "|".join(filter(None, [exact, self.spellings])) or "(?!)"
        return rf"(?i)(?:(?=@)|(?<![\w/.-])|(?<=\\n))(?:{either})(?![\w/-])"

    def wrote(self, author: Author) -> bool:
        """Anyone can register a bot's name as a user, so the account's type counts."""
        login = plain_login(author.login)
        return login in self.user_logins or (author.is_bot and login in self.logins)

    def is_trigger(self, body: str) -> bool:
        """A mention works anywhere in a sentence, a command at the start of a line, neither in quotes."""
        pattern = self.trigger_pattern
        if not self.trigger or not re.search(pattern, body):
            return False
        text = "\n" + markdown.mask(markdown.without_quotes(markdown.normal(body)))
        text = re.sub(r"\n[ \t]+", "\n", text)
        for match in re.finditer(pattern, text):
            before = text[match.start() - 1]
            if before == "\n" or (match[0].startswith("@") and before in " \t("):
                return True
        return False

    def is_asked_by(self, comment: Comment) -> bool:
        """Other bots' comments only ever quote a trigger."""
        if comment.author.is_bot and not comment.mine:
            return False
        is_exact = comment.body.strip() in (self.trigger, self.resume_trigger)
        return is_exact or self.is_trigger(comment.body)

    def is_mentioned_in(self, body: str) -> bool:
        handles = "|".join(map(re.escape, self.handles)) or "(?!)"
        return re.search(rf"(?i)(?<![\w/.])(?:{handles})", body) is not None

    def accepts(self, reply_body: str) -> bool:
        """Whether its reply to our answer lets the matter rest."""
        text = markdown.without_quotes(markdown.normal(reply_body))
        marker = self.adapter.acceptance
        if marker and re.search(marker, markdown.comments(text) + "\n" + markdown.mask(text)):
            return True
        return replies.agrees(prose.readable(text, self.adapter.noise))

    def tidy(self, body: str) -> str:
        """A reply or an answer, without boilerplate and without instructions to agents."""
        return prose.readable(markdown.normal(body), self.adapter.noise)


def plain_login(login: str) -> str:
    """The one spelling of a login, whichever API or person wrote it."""
    return login.strip().lower().removeprefix("@").removesuffix("[bot]")
