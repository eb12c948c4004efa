"""As much of GraphQL as a client of GitHub needs.

An object is a dict with a `__typename`. A field's value may be a function of the field's arguments.
"""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from standin.wire import Json, Unexpected

PAGE_LIMIT = 100
INTERFACES = {
    "Actor": ("User", "Bot"),
    "Comment": ("IssueComment", "PullRequest", "PullRequestReview", "PullRequestReviewComment"),
    "Reactable": ("IssueComment", "PullRequest", "PullRequestReview", "PullRequestReviewComment"),
}
_TOKEN = r'#[^\n]*|"(?:[^"\\]|\\.)*"|\.\.\.|-?\w+|[^\s,]'


class FieldError(Exception):
    """Leaves the field null, and an entry in `errors`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Variable(NamedTuple):
    name: str


class Selection(NamedTuple):
    name: str  # of a field; "..." for a fragment
    key: str  # the field's alias, or the name of the fragment spread
    arguments: Json
    directives: Json
    on: str | None
    children: tuple[Selection, ...]


class Document(NamedTuple):
    kind: str
    variables: dict[str, tuple[bool, Any]]  # whether it is required, and its default
    selections: tuple[Selection, ...]
    fragments: dict[str, Selection]


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [token for token in re.findall(_TOKEN, text) if token[0] != "#"][::-1]
        self.used: set[str] = set()

    def take(self, expected: str | None = None) -> str:
        if not self.tokens or expected not in (None, self.tokens[-1]):
            raise Unexpected(f"GraphQL syntax: expected {expected or 'more'} before {self.tokens[:-6:-1]}")
        return self.tokens.pop()

    def sees(self, *tokens: str) -> bool:
        return bool(self.tokens) and self.tokens[-1] in tokens

    def skip(self, token: str) -> bool:
        return self.sees(token) and bool(self.take())

    def document(self) -> Document:
        kind, variables, selections, fragments = "query", {}, (), {}
        while self.tokens:
            if self.skip("fragment"):
                name, _, on = self.take(), self.take("on"), self.take()
                fragments[name] = Selection("...", "", {}, {}, on, self.selections())
                continue
            if not self.sees("{"):
                kind = self.take()
                if not self.sees("(", "{"):
                    self.take()
                variables = self.declarations()
            selections = self.selections()
        if mismatched := self.used ^ {*(f"${name}" for name in variables), *fragments}:
            raise Unexpected(f"GraphQL: declared but unused, or used but undeclared: {sorted(mismatched)}")
        return Document(kind, variables, selections, fragments)

    def declarations(self) -> dict[str, tuple[bool, Any]]:
        found = {}
        if self.skip("("):
            while not self.skip(")"):
                _, name, last = self.take("$"), self.take(), self.take(":")
                while not self.sees("$", "=", ")"):
                    last = self.take()
                found[name] = (last == "!", self.value() if self.skip("=") else None)
        return found

    def selections(self) -> tuple[Selection, ...]:
        found = []
        if self.skip("{"):
            while not self.skip("}"):
                found.append(self.selection())
        return tuple(found)

    def selection(self) -> Selection:
        name = key = self.take()
        on = None
        if name == "...":
            on = self.take() if self.skip("on") else None
            key = "" if self.sees("{", "@") or on else self.take()
            self.used |= {key} - {""}
        elif self.skip(":"):
            name = self.take()
        arguments, directives = self.pairs("(", ")"), {}
        while self.skip("@"):
            directive = self.take()
            directives[directive] = self.pairs("(", ")")["if"]
        return Selection(name, key, arguments, directives, on, self.selections())

    def pairs(self, opening: str, closing: str) -> Json:
        found = {}
        if self.skip(opening):
            while not self.skip(closing):
                name, _ = self.take(), self.take(":")
                found[name] = self.value()
        return found

    def value(self) -> Any:
        if self.sees("{"):
            return self.pairs("{", "}")
        if self.skip("["):
            items = []
            while not self.skip("]"):
                items.append(self.value())
            return items
        if self.skip("$"):
            self.used.add(f"${self.tokens[-1]}")
            return Variable(self.take())
        token = self.take()
        return json.loads(token) if re.fullmatch(r'".*"|-?\d+|true|false|null', token) else token


@cache
def parse(text: str) -> Document:
    return _Parser(text).document()


class Execution:
    def __init__(self, document: Document, given: Json) -> None:
        self.document = document
        self.errors: list[Json] = []
        self.variables = {name: given.get(name, default) for name, (_, default) in document.variables.items()}
        for name, (required, _) in document.variables.items():
            if required and self.variables[name] is None:
                raise Unexpected(f"GraphQL: ${name} is required")

    def run(self, root: Json) -> Json:
        data = self._complete(root, self.document.selections, ())
        return {"data": data, "errors": self.errors} if self.errors else {"data": data}

    def _complete(self, value: Any, selections: Sequence[Selection], path: tuple[str | int, ...]) -> Any:
        if isinstance(value, list):
            return [self._complete(item, selections, (*path, index)) for index, item in enumerate(value)]
        if value is not None and isinstance(value, dict) != bool(selections):
            raise Unexpected(f"GraphQL: objects need a selection, and scalars take none, at {path}")
        if not isinstance(value, dict):
            return value
        fields: dict[str, Selection] = {}
        for field in self._fields(value["__typename"], selections):
            earlier = fields.get(field.key)
            fields[field.key] = field._replace(children=earlier.children + field.children) if earlier else field
        return {key: self._resolve(value, field, (*path, key)) for key, field in fields.items()}

    def _fields(self, kind: str, selections: Sequence[Selection]) -> Iterator[Selection]:
        for selection in selections:
            conditions = self._fill(selection.directives)
            if conditions.get("skip") or not conditions.get("include", True):
                continue
            if selection.name != "...":
                yield selection
                continue
            fragment = self.document.fragments[selection.key] if selection.key else selection
            if fragment.on in (None, "Node", kind) or kind in INTERFACES.get(fragment.on, ()):
                yield from self._fields(kind, fragment.children)

    def _resolve(self, parent: Json, field: Selection, path: tuple[str | int, ...]) -> Any:
        name = f"{parent['__typename']}.{field.name}"
        if field.name not in parent:
            raise Unexpected(f"GraphQL: no field {name}; if GitHub has it, add it to standin/schema.py")
        value = parent[field.name]
        arguments = {key: given for key, given in self._fill(field.arguments).items() if given is not None}
        if field.arguments and not callable(value):
            raise Unexpected(f"GraphQL: {name} takes no arguments")
        try:
            value = value(**arguments) if callable(value) else value
        except FieldError as error:
            self.errors.append({"type": error.kind, "path": list(path), "message": str(error)})
            return None
        except TypeError as error:
            raise Unexpected(f"GraphQL: {name}{inspect.signature(value)} was given {arguments}: {error}") from error
        return self._complete(value, field.children, path)

    def _fill(self, value: Any) -> Any:
        if isinstance(value, Variable):
            return self.variables[value.name]
        if isinstance(value, dict):
            return {key: self._fill(item) for key, item in value.items()}
        return [self._fill(item) for item in value] if isinstance(value, list) else value


def connection(items: Sequence[Any] | Callable[..., Sequence[Any]], view: Callable[[Any], Json]) -> Callable[..., Json]:
    """A paged field. If `items` is a function, it gets the arguments that are not about paging."""

    def page(first: int = 0, last: int = 0, after: str = "", before: str = "", **filters: Any) -> Json:
        if filters and not callable(items):
            raise Unexpected(f"GraphQL: this connection has no argument {sorted(filters)}")
        everything = items(**filters) if callable(items) else items
        start = int(after.removeprefix("cursor:")) + 1 if after else 0
        end = int(before.removeprefix("cursor:")) if before else len(everything)
        span = range(start, min(end, len(everything)))
        span = span[:first] if first else span[-last:]

        def nodes() -> list[Json]:
            if not 1 <= (first or last) <= PAGE_LIMIT:
                raise Unexpected(f"GraphQL: `first` or `last` must be from 1 to {PAGE_LIMIT}")
            return [view(everything[index]) for index in span]

        def edges() -> list[Json]:
            pairs = zip(span, nodes())
            return [{"__typename": "Edge", "cursor": f"cursor:{index}", "node": node} for index, node in pairs]

        info = {
            "__typename": "PageInfo",
            "hasNextPage": bool(span) and span[-1] < len(everything) - 1,
            "hasPreviousPage": bool(span) and span[0] > 0,
            "startCursor": f"cursor:{span[0]}" if span else None,
            "endCursor": f"cursor:{span[-1]}" if span else None,
        }
        fields = {"totalCount": len(everything), "pageInfo": info, "nodes": nodes, "edges": edges}
        return {"__typename": "Connection", **fields}

    return page
