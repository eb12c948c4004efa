"""YAML, TOML, INI and JSON, as flat lists of values with their keys and line numbers.

The standard library of Python 3.9 reads neither YAML nor TOML. These readers go by layout, which is
enough to find commands and names. Any text can be read: what makes no sense gives no entries.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_YAML_LINE = r"""( *)(- +)?(?:("[^"]*"|'[^']*'|[\w./:-]+):(?: +|$))?(.*)"""
_TOML_KEY = r"""((?:[\w.:-]|"[^"]*"|'[^']*')+) *=(?!=) *(.*)"""
_TOML_STRING = r'''"""([\s\S]*?)"""|\'\'\'([\s\S]*?)\'\'\'|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|#.*'''
_DEEPEST = 20


class Entry(NamedTuple):
    line: int
    keys: tuple[str, ...]  # in YAML, an item of a list has a key such as `-12`
    text: str


def yaml(text: str) -> list[Entry]:
    entries = []
    parents: list[tuple[int, str]] = []  # with their indentation
    lines = text.splitlines()
    number = 0
    while number < len(lines):
        parts = re.match(_YAML_LINE, lines[number].rstrip())
        number += 1
        assert parts  # every part is optional
        margin, dash, key, value = parts.groups("")
        value = re.sub(r"(?:^| )#.*", "", value).strip()
        if not (dash or key):
            continue
        if dash:  # a list may be indented as far as its own key
            _descend(parents, len(margin) + 1, f"-{number}")
        if key:
            _descend(parents, len(margin + dash), key.strip("\"'"))
        first = number
        if value and not value.startswith("&"):
            more = _continuation(lines, number, parents[-1][0])
            number += len(more)
            first += value.startswith("|")
            value = _scalar(value, more)
        entries.append(Entry(first, tuple(name for _, name in parents[:_DEEPEST]), value))
    return entries


def toml(text: str) -> list[Entry]:
    """INI too. A value is left as it was written, with all its lines."""
    entries: list[Entry] = []
    table: tuple[str, ...] = ()
    for number, line in enumerate(text.splitlines(), 1):
        header = re.fullmatch(r"\[+([^\],]+)\]+ *(?:#.*)?", line.rstrip())
        pair = re.match(_TOML_KEY, line)
        if header:
            table = _dotted(header[1])
            entries.append(Entry(number, table, ""))
        elif pair:
            entries.append(Entry(number, (*table, *_dotted(pair[1])), pair[2]))
        elif entries and not line.lstrip().startswith(("#", ";")):
            entries[-1] = entries[-1]._replace(text=f"{entries[-1].text}\n{line}")
    return entries


def strings(toml_value: str) -> list[str]:
    found = ("".join(groups) for groups in re.findall(_TOML_STRING, toml_value))
    return [text.replace('\\"', '"') for text in found if text]


def json_object(text: str) -> list[Entry]:
    """An item of a list has its list's keys. A broken file declares nothing."""
    try:
        values = list(_leaves(json.loads(text), ()))
    except (ValueError, RecursionError):
        return []
    entries = []
    for keys, value in values:
        at = 0
        for key in keys:
            at = max(at, text.find(f'"{key}":', at))
        entries.append(Entry(text.count("\n", 0, at) + 1, keys, value))
    return entries


def _descend(parents: list[tuple[int, str]], indent: int, key: str) -> None:
    while parents and parents[-1][0] >= indent:
        parents.pop()
    parents.append((indent, key))


def _continuation(lines: list[str], start: int, indent: int) -> list[str]:
    end = start
    while end < len(lines) and not lines[end][: indent + 1].strip():
        end += 1
    return [line.strip() for line in lines[start:end]]


def _scalar(first: str, more: list[str]) -> str:
    if first.startswith("|"):
        return "\n".join(more)
    folded = " ".join(line for line in (first, *more) if not re.match(r"#|>[+-]?$", line)).strip()
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", folded)


def _dotted(name: str) -> tuple[str, ...]:
    return tuple(part.strip("\"'") for part in re.findall(r""""[^"]*"|'[^']*'|[^. ]+""", name))


def _leaves(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys)
    else:
        yield keys, str(value)
