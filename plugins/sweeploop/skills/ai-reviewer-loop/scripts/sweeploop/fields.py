"""The one checker of settings: what a field may hold, and how a slip of the hand is told.

`sections.py` has the tables of fields. A value of null means the same as no value.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from sweeploop import words
from sweeploop.errors import UsageError
from sweeploop.model import Json

# How a value is typed for `configure set`. The last three hold tables of fields.
Form = Literal[
    "number", "percent", "switch", "choice", "text", "command", "program", "names", "json",
    "object", "objects_by_name", "list_of_objects",
]  # fmt: skip
LONGEST_WAIT = 24 * 3600
COMMENT_MARKS = ("_", "#", "//", "$")  # JSON has no comments, so people start a key with one of these
_NEVER_SECRET = ("number", "percent", "switch", "choice")
_LONG_NAME = 12  # from this length, two wrong letters are still a slip


class Field(NamedTuple):
    expects: str  # ends the sentence "It must be ..."
    accepts: Callable[[Any], bool]
    form: Form = "json"
    default: Any = None
    tidy: Callable[[Any], Any] = lambda value: value
    required: bool = False
    also: tuple[str, ...] = ()  # what else people call it
    inner: Mapping[str, Field] = {}

    def needed(self) -> Field:
        return self._replace(required=True)

    def known_as(self, *names: str) -> Field:
        return self._replace(also=names)


Table = Mapping[str, Field]


def read(given: Any, table: Table, where: str = "", *, source: str = "", closed: bool = False) -> Json:
    """Every field of `table`, checked, tidied and with its default. Inner tables are left to their own readers.

    Errors name the `source`, such as a file, and `where` in it, such as `panel.checker`.
    A key that is not in the table is let be, unless it is close to one that is, or the table is `closed`.
    """
    found = spelled(given, table, where, source=source, closed=closed)
    return {key: value(found, table, key, where, source=source) for key in table}


def spelled(given: Any, table: Table, where: str = "", *, source: str = "", closed: bool = False) -> Json:
    """`given` as it is, once it is known to be an object with no misspelt key."""
    if given is None:
        return {}
    if not isinstance(given, dict):
        raise invalid(where, "must be an object", source)
    for key in _strangers(given, table):
        meant = _meant(key, table, given)
        if meant:
            raise invalid(_at(where, key), f'is not a setting: it must be spelled "{meant}"', source)
        if closed:
            raise invalid(_at(where, key), f"is not one of {', '.join(table)}", source)
    return given


def value(given: Json, table: Table, key: str, where: str = "", *, source: str = "") -> Any:
    """One field, for a reader that a mistake in the others should not stop."""
    field, found = table[key], given.get(key)
    if found is None and not field.required:
        return field.default
    if found is None or not field.accepts(found):
        problem = f"must be {field.expects}"
        if field.form in _NEVER_SECRET and found is not None:
            problem += f", but is {words.one_line(json.dumps(found, ensure_ascii=False), 40)}"
        raise invalid(_at(where, key), problem, source)
    return field.tidy(found)


def invalid(where: str, problem: str, source: str = "") -> UsageError:
    subject = ": ".join(filter(None, (source, where)))
    fix = "Correct that setting, then try again."
    return UsageError("bad_config", f"{subject} {problem}.", fix, nothing_was="changed")


def unknown(given: Any, table: Table, where: str = "") -> Iterator[str]:
    """The keys that do nothing, at any depth."""
    if not isinstance(given, dict):
        return
    for key in _strangers(given, table):
        yield _at(where, key)
    for key, field in table.items():
        for place, entry in _entries(given.get(key), field, _at(where, key)):
            yield from unknown(entry, field.inner, place)


def nearest(key: str, known: Collection[str]) -> str | None:
    """The known key that `key` is a slip for: another case or separator, or a wrong letter or two."""
    typed = _squeezed(key)
    for slips in (0, 1, 2):
        for name in known:
            allowed = slips < 2 or len(name) >= _LONG_NAME
            if allowed and _within(slips, typed, _squeezed(name)):
                return name
    return None


def _meant(key: str, table: Table, given: Json) -> str | None:
    names = {name: name for name in table}
    for name, field in table.items():
        if name not in given:
            names.update(dict.fromkeys(field.also, name))
    first, dot, _ = key.partition(".")
    if dot and first in table:  # `configure` takes judge.mode, but in a file one object is inside another
        return first
    return names.get(nearest(key, names) or "")


def _strangers(given: Json, table: Table) -> list[str]:
    return [key for key in given if key not in table and not key.startswith(COMMENT_MARKS)]


def _entries(held: Any, field: Field, where: str) -> list[tuple[str, Any]]:
    if field.form == "object":
        return [(where, held)]
    if field.form == "objects_by_name" and isinstance(held, dict):
        return [(_at(where, name), entry) for name, entry in held.items()]
    if field.form == "list_of_objects" and isinstance(held, list):
        return [(f"{where}[{index}]", entry) for index, entry in enumerate(held)]
    return []


def _at(where: str, key: str) -> str:
    return ".".join(filter(None, (where, words.one_line(key, 100))))


def _squeezed(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def _within(slips: int, one: str, other: str) -> bool:
    """A slip is a letter added, dropped or changed, or two that are swapped."""
    if abs(len(one) - len(other)) > slips:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    if one == other or slips == 0:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(slips - 1, *pair) for pair in rests)


def is_text(given: Any) -> bool:
    return isinstance(given, str) and bool(given.strip()) and "\0" not in given


def is_list_of(given: Any, accepts: Callable[[Any], bool]) -> bool:
    return isinstance(given, list) and all(map(accepts, given))


def is_whole(given: Any, least: int = 0) -> bool:
    return type(given) is int and given >= least


def text(form: Form = "text") -> Field:
    return Field("text, and not blank", is_text, form, tidy=str.strip)


def matching(shape: str, expects: str) -> Field:
    def accepts(given: Any) -> bool:
        return is_text(given) and bool(re.fullmatch(shape, given.strip()))

    return Field(expects, accepts, "text", tidy=str.strip)


def whole(default: int | None, least: int = 0, form: Form = "number") -> Field:
    expects = f"a whole number, {least} or more"
    return Field(expects, lambda given: is_whole(given, least), form, default)


def seconds(default: float | None) -> Field:
    def accepts(given: Any) -> bool:
        return type(given) in (int, float) and 0 < given <= LONGEST_WAIT

    expects = f"a number of seconds, above 0 and at most {LONGEST_WAIT}"
    return Field(expects, accepts, "number", default, also=("timeout",))


def switch(default: bool | None) -> Field:
    expects = "true or false, without quotes"
    return Field(expects, lambda given: isinstance(given, bool), "switch", default)


def choice(*choices: str) -> Field:
    """The first is the default."""

    def accepts(given: Any) -> bool:
        return isinstance(given, str) and words.as_key(given) in choices

    return Field(f"one of {', '.join(choices)}", accepts, "choice", choices[0], words.as_key)


def names(of: str) -> Field:
    return Field(f"a list of {of}", lambda given: is_list_of(given, is_text), "names", [])


def program() -> Field:
    def is_word(word: Any) -> bool:
        return isinstance(word, str) and "\0" not in word

    expects = 'a list with one string for each word, such as ["a", "--b"]'
    return Field(expects, lambda given: is_list_of(given, is_word), "program", tidy=tuple)


def pattern() -> Field:
    def accepts(given: Any) -> bool:
        try:
            return isinstance(given, str) and not re.search(given, "")
        except (re.error, OverflowError, RecursionError):
            return False

    return Field("a regular expression, and one that an empty text does not match", accepts, "text")


def one(inner: Table) -> Field:
    return Field("an object", _is_object, "object", {}, inner=inner)


def by_name(inner: Table, of: str) -> Field:
    def accepts(given: Any) -> bool:
        return _is_object(given) and all(map(_is_object, given.values()))

    return Field(f"an object of {of}", accepts, "objects_by_name", {}, inner=inner)


def listed(inner: Table, of: str) -> Field:
    def accepts(given: Any) -> bool:
        return is_list_of(given, _is_object)

    return Field(f"a list of {of}", accepts, "list_of_objects", [], inner=inner)


def _is_object(given: Any) -> bool:
    return isinstance(given, dict)
