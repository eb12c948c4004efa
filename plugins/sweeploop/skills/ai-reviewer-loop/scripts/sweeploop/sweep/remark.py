"""What a comment holds that needs no reading of English: its words, the code that it quotes, and its patch."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.lazy import lazy
from sweeploop.model import Json

_LONGEST = 6000  # characters that are read
_PLAINLY_CODE = re.compile(r"(?<!\S)(?:--[a-z][\w-]+|%[a-z]\b|[\w.]+(?:\(\)|=))")


class Remark:
    def __init__(self, finding: Json) -> None:
        self.finding = finding
        self.title = (finding.get("title") or "")[:_LONGEST]
        self.text = markdown.normal(f"{self.title}\n\n{finding.get('body') or ''}"[:_LONGEST])

    @lazy
    def prose(self) -> str:
        """With its code spans, but without blocks of code or addresses."""
        return re.sub(r"https?://\S+", " ", markdown.without(self.text, "fence", "comment"))

    @lazy
    def quotes(self) -> list[str]:
        """Its code spans, and what is code even without backticks."""
        spans = [piece.text.strip("` ") for piece in markdown.pieces(self.text) if piece.kind == "span"]
        return spans + _PLAINLY_CODE.findall(self.prose)

    @lazy
    def proposed(self) -> list[str]:
        """The lines that its suggestion or its diff would put in."""
        if self.finding.get("suggestion") is not None:
            return str(self.finding["suggestion"])[:_LONGEST].split("\n")
        for language, code in markdown.blocks(self.text):
            if language == "suggestion":
                return code.split("\n")
            if language == "diff":
                return [line[1:] for line in code.split("\n") if line.startswith("+")]
        return []
