"""What a fix did to flagged code, token by token. A bot's suggestion and the agent's own edit are read alike."""

from __future__ import annotations

from sweeploop.sweep.learn.anchors import Anchor, anchor_at
from sweeploop.sweep.learn.traits import Trait, traits_at
from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD, STRING, WORD
from sweeploop.sweep.syntax.source import Source

_LARGEST = 600  # tokens; a bigger edit is a rewrite, and says little about the defect
_TELLING_SYMBOLS = ("?", "?.", "??", "===", "!==")


class Fix:
    """The same lines before and after, parsed apart from their file so that only the edit differs."""

    def __init__(self, source: Source, first_line: int, before: list[str], after: list[str]) -> None:
        import difflib

        self._old, self._new = (
            Source(source.path, "\n".join(lines), source.language, first_line) for lines in (before, after)
        )
        self._old.imported = self._new.imported = source.imported
        self._source = source
        self._moved: dict[int, int] = {}
        self._edges: set[int] = set()
        old, new = (_comparable(side) for side in (self._old, self._new))
        for verb, start, stop, new_start, _ in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if verb == "equal":
                self._moved.update((i, new_start + i - start) for i in range(start, stop))
            else:
                self._edges.update(range(start - 1, stop + 1))
        self.removed = {text for text in old if old.count(text) > new.count(text)}
        gone = [i for i, text in enumerate(old) if i not in self._moved and text in self.removed]
        self.taken_out = frozenset(old[i] for i in gone if _is_structure(self._old, i))
        fresh = [i for i, text in enumerate(new) if text not in old]
        self.added = frozenset(
            new[i] for i in fresh if self._new.kinds[i] in (WORD, KEYWORD) or new[i] in _TELLING_SYMBOLS
        )
        self.adds_statement = len(set(self._new.statement)) > len(set(self._old.statement))
        self.informative = old != new and len(old) < _LARGEST

    def removes(self, index: int) -> bool:
        """Whether the file's token at `index` is gone, rather than moved."""
        own = self._own(index)
        return own is not None and own not in self._moved and self._source.texts[index] in self.removed

    def touches(self, index: int) -> bool:
        """Whether the edit is at that token or right beside it."""
        return self._own(index) in self._edges

    def changes(self, index: int, anchor: Anchor) -> tuple[frozenset[Trait], frozenset[Trait]]:
        """The traits that the anchor at `index` lost, and those that it gained."""
        own = self._own(index)
        if own is None or own not in self._moved or anchor_at(self._new, self._moved[own]) is None:
            return frozenset(), frozenset()
        before, after = traits_at(self._old, own, anchor), traits_at(self._new, self._moved[own], anchor)
        return before - after, after - before

    def _own(self, index: int) -> int | None:
        line = self._source.lines[index]
        whole, own = self._source.on_lines(line, line), self._old.on_lines(line, line)
        return own[index - whole[0]] if len(whole) == len(own) else None


def _is_structure(source: Source, index: int) -> bool:
    """False of variables, strings and punctuation, which differ between instances of one defect."""
    if source.kinds[index] == WORD:
        return source.text(index - 1) in DOTS or source.text(index + 1) in ("(", *DOTS)
    return source.kinds[index] != STRING and source.texts[index] not in (";", ",", "(", ")", ".", "var", "let")


def _comparable(source: Source) -> list[str]:
    """A formatter's change of quotes is no part of a fix."""
    pairs = zip(source.texts[:_LARGEST], source.kinds)
    return [text.replace('"', "'") if kind == STRING else text for text, kind in pairs]
