"""A lexed file with its brackets matched and its tokens grouped into statements and blocks.

The parser is a loop over a stack, so nesting cannot overflow anything, and it accepts any input:
a stray bracket costs some precision nearby and nothing else.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from sweeploop.sweep.syntax.languages import Language
from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD, LINE_BREAK, SYMBOL, TOUCHING, WORD, lex

OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = (")", "]", "}")
FUNCTION_WORDS = ("def", "function", "func", "fn", "fun", "lambda")
BLOCK_WORDS = {
    **dict.fromkeys(FUNCTION_WORDS, "function"),
    **dict.fromkeys(("for", "foreach", "while", "until", "loop", "repeat"), "loop"),
    **dict.fromkeys(("except", "catch", "rescue"), "catch"),
    **dict.fromkeys(("try", "begin"), "try"),
    **dict.fromkeys(("finally", "ensure"), "finally"),
    **dict.fromkeys(("class", "struct", "impl", "interface", "trait", "enum"), "class"),
    **dict.fromkeys(("if", "elif", "elsif", "elseif", "else", "unless", "guard"), "branch"),
    **dict.fromkeys(("switch", "match", "when", "select", "case"), "switch"),
    **dict.fromkeys(("with", "using", "lock", "synchronized"), "with"),
}
_BEFORE_LITERAL = ("(", "[", ",", "=", ":", ":=", "?", "??", "||", "&&", "...", "return", "import", "throw")
_ENDS_A_LINE = (*CLOSERS, "++", "--", "!", "!!", ">", "?", ";")
_CONTINUES_A_LINE = (*DOTS, "{", "?", ":", ",", "&&", "||", "??", "+", "=", "|")
_IMPORTS = ("import", "from", "use", "using")
_RECOVERY_DEPTH = 3
_DEEPEST = 24


class Block:
    """The statements under one header: a loop's body, a function's, or a whole file."""

    __slots__ = ("header", "kind", "statements")

    def __init__(self, kind: str, header: Statement | None) -> None:
        self.kind = kind
        self.header = header
        self.statements: list[Statement] = []


class Statement:
    """A statement's own tokens. Those of a block inside it belong to that block's statements."""

    __slots__ = ("block", "body", "position", "tokens")

    def __init__(self, block: Block) -> None:
        self.block = block
        self.position = len(block.statements)
        self.tokens: list[int] = []
        self.body: Block | None = None
        block.statements.append(self)

    def enclosing(self) -> Iterator[Block]:
        """The blocks around this statement, from the inside up to its function."""
        block = self.block
        for _ in range(_DEEPEST):
            yield block
            if block.kind == "function" or block.header is None:
                return
            block = block.header.block


class Source:
    """Tokens are known by their index; every list here is indexed by it."""

    def __init__(self, path: str, text: str, language: Language, first_line: int = 1) -> None:
        self.path = path
        self.language = language
        self.texts, self.kinds, self.lines, self.gaps, self.commented = lex(text, language, first_line)
        self.partner: dict[int, int] = {}  # of each matched bracket
        self.bracket: list[int] = []  # the innermost one open within the statement, or -1
        self.statement: list[Statement] = []
        self.block_braces: set[int] = set()
        rows = text.split("\n") if language.indented else []
        self._indents = {n: len(row) - len(row.lstrip()) for n, row in enumerate(rows, first_line)}
        _Parser(self).run()

    def text(self, index: int) -> str:
        """The token there, or nothing beyond either end."""
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def beside(self, index: int, step: int) -> str:
        """The token `step` places away, if it belongs to the same statement."""
        other = index + step
        inside = 0 <= other < len(self.texts) and self.statement[other] is self.statement[index]
        return self.texts[other] if inside else ""

    def on_lines(self, first: int, last: int) -> range:
        """The tokens that start on those lines."""
        return range(bisect_left(self.lines, first), bisect_right(self.lines, last))

    def indent(self, index: int) -> int:
        """The indentation of a token's line."""
        return self._indents.get(self.lines[index], 0)

    def spell(self, indexes: Iterable[int]) -> str:
        """Those tokens on one line, spaced as their author spaced them."""
        return "".join(" " * (self.gaps[i] != TOUCHING) + self.texts[i] for i in indexes).strip()

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each token occurs."""
        places: dict[str, list[int]] = {}
        for index, text in enumerate(self.texts):
            places.setdefault(text, []).append(index)
        return places

    @cached_property
    def imported(self) -> set[str]:
        """Names that stand for a module or its exports, rather than for a local value."""
        names: set[str] = set()
        starts = [i for word in _IMPORTS for i in self.places.get(word, ())]
        starts = [i for i in starts if not self.beside(i, -1)] + self.places.get("require", [])
        for statement in dict.fromkeys(self.statement[i] for i in starts):
            names.update(self.texts[i].strip("\"'").rpartition("/")[2] for i in statement.tokens)
        return names


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.block = Block("file", None)
        self.current: Statement | None = None
        self.inner = -1
        self.open: list[tuple[int, int, Statement, Block]] = []
        self.indents: list[tuple[int, Block]] = []

    def run(self) -> None:
        source = self.source
        for index, (text, gap) in enumerate(zip(source.texts, source.gaps)):
            if text in CLOSERS:
                self._close(index)
            elif self.inner < 0 and self.current and self._ends_before(index, gap):
                self.current = None
            statement = self.current or self._begin(index)
            statement.tokens.append(index)
            source.statement.append(statement)
            source.bracket.append(self.inner)
            if text in OPENERS:
                self._open(index, statement)

    def _ends_before(self, index: int, gap: int) -> bool:
        source = self.source
        last, text, language = source.texts[index - 1], source.texts[index], source.language
        if gap != LINE_BREAK and last not in (";", ":", "}"):
            return False
        assert self.current
        head = source.texts[self.current.tokens[0]]
        if last == ";":
            return not (language.name == "go" and head in ("if", "else", "for", "switch"))
        if last == ":" and source.kinds[self.current.tokens[0]] == KEYWORD:
            return head in ("case", "default") or (language.indented and head in BLOCK_WORDS)
        if last == "}" and source.partner.get(index - 1) in source.block_braces:
            return source.kinds[index] != SYMBOL or (gap == LINE_BREAK and text not in DOTS)
        if gap != LINE_BREAK:
            return False
        if language.indented:
            return last not in (",", "|", "&&", "||", ".") and text != "."
        if language.semicolons:
            return head in ("#", "@") or (last == "," and self.block.kind in ("switch", "class"))
        unfinished = source.kinds[index - 1] == SYMBOL and last not in _ENDS_A_LINE
        braceless = head in BLOCK_WORDS and source.partner.get(index - 1, 0) == (self.current.tokens[0] + 1)
        return not (unfinished or braceless or text in _CONTINUES_A_LINE)

    def _begin(self, index: int) -> Statement:
        if self.source.language.indented and index:
            self._follow_indentation(index)
        self.current = Statement(self.block)
        return self.current

    def _follow_indentation(self, index: int) -> None:
        source = self.source
        previous = source.statement[-1]
        inline = source.gaps[index] != LINE_BREAK
        if inline and source.texts[index - 1] != ":":
            return
        indent, outer = source.indent(index) + inline, source.indent(previous.tokens[0])
        while self.indents and indent <= self.indents[-1][0]:
            self.block = self.indents.pop()[1]
        if indent > outer and previous.block is self.block:
            self.indents.append((outer, self.block))
            self.block = previous.body = Block(self._block_kind(previous, -1), previous)

    def _open(self, index: int, statement: Statement) -> None:
        self.open.append((index, self.inner, statement, self.block))
        if self.source.texts[index] == "{" and self._starts_block(index):
            self.source.block_braces.add(index)
            self.block = Block(self._block_kind(statement, self.inner), statement)
            statement.body = statement.body or self.block
            self.current, self.inner = None, -1
        else:
            self.inner = index

    def _close(self, index: int) -> None:
        source = self.source
        for depth in range(1, min(len(self.open), _RECOVERY_DEPTH) + 1):
            if OPENERS[source.texts[self.open[-depth][0]]] == source.texts[index]:
                opener, self.inner, self.current, self.block = self.open[-depth]
                source.partner[opener], source.partner[index] = index, opener
                del self.open[-depth:]
                return

    def _starts_block(self, index: int) -> bool:
        source = self.source
        last = source.beside(index, -1)
        if source.language.indented or last in _BEFORE_LITERAL or last in ("const", "let", "{"):
            return False
        return not (source.language.name == "go" and source.gaps[index] == TOUCHING and last != ")")

    def _block_kind(self, header: Statement, inner: int) -> str:
        source = self.source
        own = [i for i in header.tokens[-80:] if source.bracket[i] == inner]
        texts = [source.texts[i] for i in own]
        for index, text in zip(own, texts):
            if source.kinds[index] == KEYWORD and text in BLOCK_WORDS:
                return BLOCK_WORDS[text]
        if "do" in texts:
            return "loop" if texts[0] == "do" or "each" in texts else "other"
        if source.language.name == "rust":
            return "function" if "|" in texts or "||" in texts else "other"
        signature = ")" in texts and any(source.kinds[i] == WORD for i in own)
        return "function" if signature or "=>" in texts or "->" in texts else "other"
