"""The part of JSON Schema that our questions use: checking an answer, and OpenAI's strict dialect."""

from __future__ import annotations

import json
import math
from typing import Any

from sweeploop import words
from sweeploop.model import Json

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_BOUNDS = (
    ((int, float), "minimum", "maximum", ""),
    ((str,), "minLength", "maxLength", " characters long"),
    ((list,), "minItems", "maxItems", " items long"),
)


def find_object(text: str) -> Json | None:
    """The JSON object that `text` is, or holds in a code fence, or ends with, or has amid prose."""
    text = text.strip()
    fenced = text.partition("```json")[2].rpartition("```")[0]
    last_block = text[text.rfind("\n{") + 1 :]
    for candidate in (text, fenced, last_block, text[text.find("{") : text.rfind("}") + 1]):
        found = parse_object(candidate)
        if found is not None:
            return found
    return None


def parse_object(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def problem(value: Any, schema: Json, where: str = "answer") -> str | None:
    """The first way in which `value` breaks `schema`, in words that a model can act on."""
    kinds = _kinds(schema)
    if kinds and not any(type(value) in _TYPES[kind] for kind in kinds):
        return f"{where} must be of type {' or '.join(kinds)}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"{where} must be a finite number"
    if "enum" in schema and value not in schema["enum"]:
        return f"{where} must be one of {', '.join(map(str, schema['enum']))}"
    for types, low, high, unit in _BOUNDS:
        if type(value) in types:
            size = len(value) if unit else value
            if size < schema.get(low, size):
                return f"{where} must be at least {schema[low]}{unit}"
            if size > schema.get(high, size):
                return f"{where} must be at most {schema[high]}{unit}"
    if isinstance(value, list):
        found = (problem(item, schema.get("items", {}), f"{where}[{i}]") for i, item in enumerate(value))
        return next(filter(None, found), None)
    if isinstance(value, dict):
        return _object_problem(value, schema, where)
    return None


def _object_problem(value: Json, schema: Json, where: str) -> str | None:
    known = schema.get("properties", {})
    missing = [key for key in schema.get("required", ()) if key not in value]
    if missing:
        return f"{where} lacks {words.listing(missing)}"
    extra = [key for key in value if key not in known]
    if extra and schema.get("additionalProperties") is False:
        return f"{where} must not have {words.one_line(words.listing(extra))}"
    found = (problem(value[key], known[key], f"{where}.{key}") for key in known if key in value)
    return next(filter(None, found), None)


def strict(schema: Json) -> Json:
    """Strict mode wants every property required, so optional ones become nullable. Bounds are left to `problem`."""
    made: Json = {key: schema[key] for key in ("type", "enum", "description") if key in schema}
    if "enum" in schema:
        made.setdefault("type", "string")
    if "items" in schema:
        made["items"] = strict(schema["items"])
    if "object" in _kinds(schema):
        known, required = schema.get("properties", {}), schema.get("required", ())
        properties = {key: strict(inner) for key, inner in known.items()}
        for key in known.keys() - required:
            properties[key] = _nullable(properties[key])
        made |= {"properties": properties, "required": list(known), "additionalProperties": False}
    return made


def _nullable(schema: Json) -> Json:
    if "null" in _kinds(schema):
        return schema
    made = {**schema, "type": [*_kinds(schema), "null"]}
    if "enum" in schema:
        made["enum"] = [*schema["enum"], None]
    return made


def without_nulls(value: Any, schema: Json) -> Any:
    """Undo `strict`: an optional property that is null was not given."""
    if isinstance(value, list) and "items" in schema:
        return [without_nulls(item, schema["items"]) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        given = {key: item for key, item in value.items() if item is not None or key in schema.get("required", ())}
        return {key: without_nulls(item, schema["properties"].get(key, {})) for key, item in given.items()}
    return value


def _kinds(schema: Json) -> list[str]:
    kind = schema.get("type", [])
    return [kind] if isinstance(kind, str) else list(kind)
