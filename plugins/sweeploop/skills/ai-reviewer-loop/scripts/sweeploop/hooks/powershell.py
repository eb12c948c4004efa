"""Respells a PowerShell line as a POSIX one, so that one reader serves both."""

from __future__ import annotations

import re
import shlex

_TOKEN = re.compile(
    r"""<\#[\s\S]*?(?:\#>|\Z) | (?<!\S)\#.*
    | @(?P<quote>['"])\r?\n (?P<here>[\s\S]*?) (?:\r?\n(?P=quote)@|\Z)
    | '(?P<single>(?:[^']|'')*)'?
    | "(?P<double>(?:[^"`]|`[\s\S]|"")*)"?
    | \$(?:env:)?(?P<assigned>\w+)[ \t]*=[ \t]*(?P<runs>(?=[a-z&]))?
    | (?P<bare>[\w-]+|\$env:|\$\{\w+\}|@\{|`\r?[\s\S]|[\\{}])""",
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPE = r'(?i)`[\s\S]|""|\\|\$env:'
_ESCAPES = {
    "`n": "\n",
    "`r": "",
    "`t": " ",
    "`\n": " ",
    "`\r\n": " ",
    '""': '\\"',
    "\\": "\\\\",
    "$env:": "$",
}
_NAMES = {
    "cd": ("set-location", "sl", "chdir"),
    "pushd": ("push-location",),
    "popd": ("pop-location",),
    "echo": ("write-output", "write-host", "set-content"),
    "cat": ("get-content",),
    "grep": ("select-string",),
    "eval": ("invoke-expression", "iex"),
    "curl": ("invoke-restmethod", "invoke-webrequest", "irm", "iwr"),
    "--request": ("-method",),
    "--data": ("-body",),
    ";": ("{", "}"),
    "": ("@{",),
}
_RESPELLED = {name: posix for posix, names in _NAMES.items() for name in names}


def as_posix(line: str) -> str:
    return _TOKEN.sub(_respell, line)


def _respell(token: re.Match[str]) -> str:
    if token["here"] is not None:
        return shlex.quote(token["here"])
    if token["single"] is not None:
        return shlex.quote(token["single"].replace("''", "'"))
    if token["double"] is not None:
        inside = re.sub(_ESCAPE, lambda found: _escape(found[0]), token["double"])
        return f'"{inside}"'
    if token["runs"] is not None:  # as in `$out = git push`
        return " "
    if token["assigned"]:
        return f"{token['assigned']}="
    if token["bare"]:
        return _RESPELLED.get(token["bare"].lower(), _escape(token["bare"]))
    return " "  # a comment


def _escape(text: str) -> str:
    return _ESCAPES.get(text.lower(), re.sub("^`", r"\\", text))
