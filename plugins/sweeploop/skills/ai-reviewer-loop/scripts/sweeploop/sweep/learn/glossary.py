"""The English names of pieces of syntax, by which a comment can point at code without quoting it.

These are names of constructs and terms of the trade. Nothing here knows of any particular defect or library.
"""

from __future__ import annotations

_LOOP = "loop iterate iteration"
_CATCH = "catch caught except handler exception"
_RAISE = "raise throw thrown rethrow reraise"
_EQUALITY = "equality equal compare comparison"
_FALLBACK = "fallback falsy"

NAMES = {
    # Keywords and operators
    **dict.fromkeys(("for", "foreach", "while", "loop"), _LOOP),
    **dict.fromkeys(("except", "catch", "rescue"), _CATCH),
    **dict.fromkeys(("raise", "throw"), _RAISE),
    **dict.fromkeys(("==", "===", "is"), _EQUALITY),
    **dict.fromkeys(("||", "or", "??"), _FALLBACK),
    "<": "compare comparison bound boundary inclusive exclusive",
    "as": "cast conversion assertion",
    "/": "divide division divisor denominator",
    "%": "modulo remainder",
    "*": "multiply multiplication product",
    "-": "subtract subtraction",
    "+": "concatenate concatenation addition sum",
    "+=": "concatenate concatenation increment accumulate",
    **dict.fromkeys(("&", "|", "^", "~", "<<"), "bitwise shift"),
    "=": "assign assignment reassign",
    "!!": "boolean coerce",
    "new": "constructor construct instantiate",
    "assert": "assertion",
    "async": "asynchronous coroutine",
    # Constructs
    "default": "default",
    "index": "index subscript lookup key slice",
    "assertion": "assertion cast type",
    "non-null": "assertion non-null unwrap force",
    "expansion": "quote unquoted expansion glob splitting",
    # Kinds of value
    "formatted": "format interpolate interpolation f-string template concatenate concatenation",
    "container": "mutable list dict dictionary array container",
    "null": "null none nil undefined",
    "function": "callback closure lambda",
    "string": "string literal constant hard-coded",
    "number": "number numeric magic",
    "call": "evaluate",
    "error": "cause underlying unwrap chain",
    "SQL": "sql query",
    "URL": "url",
    "nothing": "bare",
    "binary mode": "binary text encoding",
    # Uses and places
    "discarded": "discard ignore unchecked unused drop",
    "blank": "discard ignore blank",
    "tested": "truthy falsy truthiness",
    "compared": _EQUALITY,
    "written": "assign assignment overwrite mutate",
    "empty": "empty nothing swallow silent",
    "guarded": "guard check validate empty zero missing null undefined",
    "checked": "check unchecked validate verify",
    "class": "class",
    "count": "argument parameter",
    "file": "module-level import global",
    "try": "try unhandled uncaught catch",
    "finally": "finally",
}

# A comment in these terms is about how code is written, which recurs. One in its program's own terms seldom does.
TERMS = (
    "alias allocate api argument array assert assign async attribute await block boolean buffer builtin call callback "
    "caller cast catch class coerce compare constructor container context convert copy coroutine crash debug default "
    "deprecate dict element encode error escape evaluate exception fail failure falsy file format function global "
    "handler helper import inherit initialise instance iterate keyword leak legacy library literal log logger loop "
    "memory method module mutable null object operator overflow panic parameter platform pointer private process "
    "promise propagate property prototype public raise redundant runtime secure sequence silently stack string "
    "subclass thread throw traceback truthy type undefined unicode unsafe variable warn wrap wrapper"
)
