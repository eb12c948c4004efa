"""Splits a POSIX shell line into statements and words. Any text can be read, and nothing is run."""

from __future__ import annotations

import re

MAX_NESTING = 10
_BETWEEN = r"(?:[ \t\r]|\\\n)+|#.*"
_REDIRECT = r"\d{0,9}(<<<|<<-?|&>>?|>>|[<>]&|>\||[<>](?!\())[ \t]*"
# The pieces of a word. In each, the first group that matches is its text.
_BARE = r"""\\\n|\\([\s\S]?)|'([^']*)'?|\$'((?:[^'\\]|\\[\s\S])*)'?|([^ \t\r\n'"\\`$;&|()<>]+|[$`])"""
_QUOTED = r'\\\n|\\(["$`\\])|([^"\\`$]+|[\\`$])'
_CLOSERS = {"$(": ")", "`": "`"}


class ShellStatement:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.inputs: list[str] = []  # here-documents and here-strings
        self.input_files: list[str] = []
        self.subshells: list[list[ShellStatement]] = []


def read(line: str) -> list[ShellStatement]:
    return _Reader(line).statements(0)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.documents: list[tuple[ShellStatement, str]] = []  # which start on the next line

    def statements(self, depth: int, closer: str = "") -> list[ShellStatement]:
        found = [ShellStatement()]
        while self.at < len(self.text):
            if self._take(_BETWEEN):
                continue
            if closer and self._take(re.escape(closer)):
                break
            redirect = self._take(_REDIRECT)
            if redirect:
                self._redirect(found[-1], redirect[1], self._word(found[-1], depth, closer))
            elif depth < MAX_NESTING and self._take(r"[<>]?\("):
                found[-1].subshells.append(self.statements(depth + 1, ")"))
            elif self._take(r"\n"):
                self._read_documents()
                found.append(ShellStatement())
            elif self._take(r"[;&|()<>]"):
                found.append(ShellStatement())
            else:
                found[-1].words.append(self._word(found[-1], depth, closer))
        return found

    def _take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def _word(self, statement: ShellStatement, depth: int, closer: str) -> str:
        parts: list[str] = []
        is_quoted = False
        while not (closer == "`" and self.text.startswith("`", self.at)):
            start = self.at
            opener = depth < MAX_NESTING and self._take(r"\$\(|`")
            if opener:
                statement.subshells.append(self.statements(depth + 1, _CLOSERS[opener[0]]))
                parts.append(self.text[start : self.at])
            elif self._take('"'):
                is_quoted = not is_quoted
            else:
                piece = self._take(_QUOTED if is_quoted else _BARE)
                if piece is None:
                    break
                parts.append(_text_of(piece))
        return "".join(parts)

    def _redirect(self, statement: ShellStatement, operator: str, word: str) -> None:
        if operator == "<<<":
            statement.inputs.append(word)
        elif operator.startswith("<<"):
            self.documents.append((statement, word))
        elif operator == "<":
            statement.input_files.append(word)

    def _read_documents(self) -> None:
        for statement, end in self.documents:
            lines = []
            line = self._take(r".+\n?|\n")
            while line and line[0].strip() != end:
                lines.append(line[0])
                line = self._take(r".+\n?|\n")
            statement.inputs.append("".join(lines))
        self.documents = []


def _text_of(piece: re.Match[str]) -> str:
    text = "".join(piece.groups(""))
    if piece[0].startswith("$'"):
        return text.replace("\\n", "\n")
    return text
