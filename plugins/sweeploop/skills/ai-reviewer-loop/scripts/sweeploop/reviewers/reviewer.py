"""Who a reviewer is, and how to talk to it."""

from __future__ import annotations

import re
from importlib import import_module
from typing import NamedTuple

from sweeploop import markdown
from sweeploop.model import Author
from sweeploop.reviewers import prose, replies
from sweeploop.reviewers.adapter import Adapter


class Reviewer(NamedTuple):
    name: str
    logins: tuple[str, ...]  # of Bot accounts, in lower case and without "[bot]"
    trigger: str | None = None  # the exact comment that asks for a review
    spellings: str = ""  # a pattern for the other ways to ask
    handles: tuple[str, ...] = ()  # mentions and commands that wake it, or its vendor's coding agent
    request_login: str | None = None  # asked through the review-request API instead of a comment
    resume_trigger: str | None = None
    chat: str | None = None  # the prefix of a question; only where that cannot start a coding agent
    ignores_bots: bool = False  # it ignores a trigger posted with an Actions or App token
    user_logins: tuple[str, ...] = ()  # ordinary accounts that the vendor posted from
    shares_login: bool = False  # with its vendor's coding agent
    known: bool = True  # ours, or described in the settings
    module: str = ""  # in bots/, if it is not `name`
    severity_patterns: tuple[tuple[str, str], ...] = ()  # from the settings, most severe first
    clean_pattern: str | None = None  # from the settings

    @property
    def adapter(self) -> Adapter:
        found: Adapter = import_module(f"sweeploop.reviewers.bots.{self.module or self.name}").ADAPTER
        return found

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
        """A mention works anywhere in a sentence, and a command at the start of a line. Neither does in quotes."""
        pattern = self.trigger_pattern
        if not self.trigger or not re.search(pattern, body):
            return False
        text = "\n" + markdown.mask(markdown.without_quotes(markdown.normal(body)))
        text = re.sub(r"\n[ \t]+", "\n", text)
        return any(
            text[match.start() - 1] == "\n" or (match[0][0] == "@" and text[match.start() - 1] in " \t(")
            for match in re.finditer(pattern, text)
        )

    def accepts(self, reply_body: str) -> bool:
        """Whether its reply to our answer lets the matter rest."""
        text, marker = markdown.without_quotes(markdown.normal(reply_body)), self.adapter.acceptance
        if marker and re.search(marker, markdown.comments(text) + "\n" + markdown.mask(text)):
            return True
        return replies.agrees(prose.readable(text, self.adapter.noise))

    def tidy(self, body: str) -> str:
        """A reply or an answer, without boilerplate and without instructions to agents."""
        return prose.readable(markdown.normal(body), self.adapter.noise)


def plain_login(login: str) -> str:
    """The one spelling of a login, whichever API or person wrote it."""
    return login.strip().lower().removeprefix("@").removesuffix("[bot]")
