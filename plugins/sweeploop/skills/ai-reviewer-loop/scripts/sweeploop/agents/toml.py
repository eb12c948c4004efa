"""Enough TOML to pass parts of Codex's configuration on. Python reads TOML only from 3.11."""

from __future__ import annotations

import json
import re
from collections import deque

Values = dict[tuple[str, ...], str]  # by the whole path of each key, its value as TOML

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\''''
_TOKEN = rf"""(?s){_STRING}|#[^\n]*|[][{{}}=,.\n]|[^][{{}}=,.\s#"']+"""


def values(document: str) -> Values:
    """Tables are flattened, however they are written. What is not TOML is left for Codex to report."""
    tokens = deque(token for token in re.findall(_TOKEN, document) if token[0] != "#")
    found: Values = {}
    table: tuple[str, ...] = ()
    while tokens:
        if tokens[0] == "\n":
            tokens.popleft()
        elif tokens[0] == "[":
            table = _key(tokens, "\n")
        else:
            _read_pair(tokens, table, found)
    return found


def _key(tokens: deque[str], end: str) -> tuple[str, ...]:
    parts = []
    while tokens:
        token = tokens.popleft()
        if token == end:
            break
        if token not in "[].\n":
            parts.append(text(token))
    return tuple(parts)


def _read_pair(tokens: deque[str], table: tuple[str, ...], found: Values) -> None:
    path = (*table, *_key(tokens, "="))
    if not (tokens and tokens[0] == "{"):
        found[path] = _value(tokens)
        return
    tokens.popleft()
    while tokens and tokens[0] != "}":
        if tokens[0] in ",\n":
            tokens.popleft()
        else:
            _read_pair(tokens, path, found)
    if tokens:
        tokens.popleft()


def _value(tokens: deque[str]) -> str:
    parts, depth = [], 0
    while tokens and (depth or tokens[0] not in "\n,}"):
        token = tokens.popleft()
        depth += {"[": 1, "]": -1}.get(token, 0)
        if token != "\n":
            parts.append(token)
    return "".join(parts)


def text(value: str) -> str:
    """What a string, or a bare key, says."""
    if value.startswith('"'):
        try:
            return str(json.loads(value))
        except ValueError:
            return value.strip('"').strip()
    return value.strip("'")


def string(said: str) -> str:
    return json.dumps(said, ensure_ascii=False)


def inline(table: Values) -> str:
    pairs = (f"{'.'.join(map(string, path))}={value}" for path, value in table.items())
    return f"{{{','.join(pairs)}}}"
