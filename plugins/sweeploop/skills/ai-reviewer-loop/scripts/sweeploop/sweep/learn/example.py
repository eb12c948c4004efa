"""A flagged site, and the words in and around any site."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from sweeploop.sweep.learn.anchors import anchor_at
from sweeploop.sweep.learn.fixes import Fix
from sweeploop.sweep.learn.remark import Remark
from sweeploop.sweep.syntax import expressions
from sweeploop.sweep.syntax.lexer import STRING, WORD
from sweeploop.sweep.syntax.source import Source, Statement

_LONGEST = 80


class Example:
    """The tokens that one finding points at, what it says, and how they were or could be fixed."""

    def __init__(self, source: Source, tokens: range, first_line: int, remark: Remark, fix: Fix | None) -> None:
        self.source, self.tokens, self.remark, self.fix = source, tokens, remark, fix
        self.first_line = first_line  # of the finding; `tokens` may start earlier, with the statement

    @property
    def statements(self) -> int:
        return len(set(self.source.statement[self.tokens.start : self.tokens.stop]))

    @cached_property
    def values(self) -> set[str]:
        """Its variables and their fields: names that the same defect would not have elsewhere."""
        source, found = self.source, set()
        for index in self.tokens[:_LONGEST]:
            anchor, root = anchor_at(source, index), expressions.chain_start(source, index)
            body = source.statement[index].body
            in_a_call = source.bracket[index] >= 0 and not (body and body.kind == "function")
            is_option = in_a_call and source.text(index + 1) in ("=", ":")
            if anchor and anchor.role in ("variable", "field") and not is_option and _is_local(source, root):
                found.add(anchor.name)
        return found

    @cached_property
    def words(self) -> set[str]:
        return words_of(self.source, self.tokens)


def _is_local(source: Source, index: int) -> bool:
    text = source.texts[index]
    return text in expressions.SELVES or (text not in source.imported and not text[0].isupper())


def words_of(source: Source, tokens: Iterable[int]) -> set[str]:
    """Token texts, and with them the format verbs in strings and `name=` for each option."""
    words = set()
    for index in tokens:
        words.add(source.texts[index])
        if source.bracket[index] >= 0 and source.kinds[index] == WORD and source.text(index + 1) in ("=", ":"):
            words.add(f"{source.texts[index]}=")
        elif source.kinds[index] == STRING:
            words.update(re.findall(r"%[a-z]", source.texts[index][:300]))
    return words


def words_at(source: Source, index: int) -> set[str]:
    """Those of the token's statement, less the other entries of the list that it is in."""
    statement, bracket = source.statement[index], source.bracket[index]
    tokens = statement.tokens[:_LONGEST]
    if bracket >= 0:
        entries = expressions.elements_after(source, bracket)
        own = next((entry for entry in entries if index in entry), range(index, index + 1))
        end = source.partner.get(bracket, index)
        tokens = [*own[:_LONGEST], *(i for i in tokens if not bracket < i < end)]
    return words_of(source, tokens)


def words_near(source: Source, index: int) -> set[str]:
    """Those of the statements where a guard or a clean-up for this token would go."""
    statement = source.statement[index]
    block, at = statement.block, statement.position
    near: list[Statement] = [*block.statements[max(at - 1, 0) : at], *block.statements[at + 1 : at + 3]]
    if statement.body:
        near += statement.body.statements[:4]
    near += [outer.header for outer in statement.enclosing() if outer.header][:3]
    return words_of(source, (i for other in near for i in other.tokens[: _LONGEST // 2]))
