"""One row for each language family. The lexer knows nothing but these rows.

Every pattern accepts a missing terminator, so an unclosed string or comment costs one scan.
"""

from __future__ import annotations

from posixpath import splitext
from typing import NamedTuple

_HASH = r"\#[^\n]*"
_SPACED_HASH = r"(?<!\S)\#[^\n]*"
_BLOCK = r"/\*[\s\S]*?(?:\*/|\Z)"
_SLASHES = rf"//[^\n]*|{_BLOCK}"

_DOUBLE = r'"(?:[^"\\\n]+|\\[\s\S])*"?'
_SINGLE = r"'(?:[^'\\\n]+|\\[\s\S])*'?"
_QUOTES = f"{_DOUBLE}|{_SINGLE}"
_LONG_DOUBLE = r'"(?:[^"\\]+|\\[\s\S])*"?'
_LONG_SINGLE = r"'(?:[^'\\]+|\\[\s\S])*'?"
_TRIPLE = r'"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?'
_TRIPLE_SINGLE = r"'''(?:[^'\\]+|\\[\s\S]|'(?!''))*(?:''')?"
_CHARACTER = r"'(?:\\[^\n][^'\n]{0,8}|[^'\\\n])'"
_TEMPLATE = r"`(?:[^`\\$]+|\\[\s\S]|\$\{[^{}]{0,200}\}|\$)*`?"
_REGEX = (
    r"(?:(?<=[(,=:\[!&|?])|(?<=[(,=:\[!&|?>] )|(?<=return )|(?<=\n)|(?<=  ))"
    r"/(?![ *])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,80}\]){1,200}/[a-z]*"
)
_HEREDOC = r"""<<[<~-]?['"]?(?P<tag>[A-Z_]{2,30})\b[\s\S]*?(?:\n[ \t]{0,80}(?P=tag)\b|\Z)"""

_NAME = r"[^\W\d]\w*"
_DOLLAR_NAME = r"(?:[^\W\d]|\$)[\w$]*"

_C_FLOW = "if else for while do switch case default break continue return "
_EXCEPTIONS = "try catch finally throw "
_MEMBERS = "class interface enum public private protected static "


class Language(NamedTuple):
    """How one family is lexed."""

    name: str
    suffixes: str
    comment: str
    string: str
    keywords: str
    word: str = _NAME
    ignore_case: bool = False


LANGUAGES = (
    Language(
        "python", ".py .pyi", _HASH,
        rf"[rRbBuUfFt]{{0,2}}(?:{_TRIPLE}|{_TRIPLE_SINGLE}|{_QUOTES})",
        "and as assert async await break class continue def del elif else except finally for from "
        "global if import in is lambda nonlocal not or pass raise return try while with yield",
    ),
    Language(
        "javascript", ".js .jsx .cjs .mjs .ts .tsx .cts .mts .vue .svelte", _SLASHES,
        f"{_QUOTES}|{_TEMPLATE}|{_REGEX}",
        _C_FLOW + _EXCEPTIONS + _MEMBERS + "any as async await const debugger delete export "
        "extends function import in instanceof let new of typeof var void with yield",
        word=_DOLLAR_NAME,
    ),
    Language(
        "go", ".go", _SLASHES, f"{_QUOTES}|`[^`]*`?",
        "break case const continue default defer else fallthrough for func go goto if import "
        "interface range return select struct switch type var",
    ),
    Language(
        "rust", ".rs", _SLASHES,
        rf'b?r(?P<fence>\#{{0,9}})"[\s\S]*?(?:"(?P=fence)|\Z)|b?{_LONG_DOUBLE}|b?{_CHARACTER}',
        "as async await break const continue dyn else enum extern fn for if impl in let loop match "
        "mod move mut pub ref return static struct trait type unsafe use where while",
        word=rf"'?{_NAME}(?:!(?=[(\[{{]))?",
    ),
    Language(
        "java", ".java", _SLASHES, f"{_TRIPLE}|{_QUOTES}",
        _C_FLOW + _EXCEPTIONS + _MEMBERS + "assert extends final implements import instanceof new "
        "synchronized throws volatile",
        word=_DOLLAR_NAME,
    ),
    Language(
        "kotlin", ".kt .kts", _SLASHES, f"{_TRIPLE}|{_QUOTES}",
        _EXCEPTIONS + _MEMBERS + "as break continue do else for fun if import in is lateinit "
        "object override return suspend val var when while",
    ),
    Language(
        "c", ".c .h .cc .cpp .cxx .hh .hpp .hxx", rf"{_SLASHES}|\#[ \t]*include[^\n]*",
        rf'R"(?P<fence>\w{{0,16}})\([\s\S]*?(?:\)(?P=fence)"|\Z)|{_DOUBLE}|{_CHARACTER}',
        _C_FLOW + _EXCEPTIONS + _MEMBERS + "const delete goto namespace new struct typedef using "
        "virtual volatile",
    ),
    Language(
        "csharp", ".cs", _SLASHES, rf'\$?{_TRIPLE}|\$?@\$?"(?:[^"]+|"")*"?|\$?{_DOUBLE}|{_SINGLE}',
        _C_FLOW + _EXCEPTIONS + _MEMBERS + "as async await const foreach in is lock namespace new "
        "out override readonly ref struct using var yield",
    ),
    Language(
        "ruby", ".rb .rake .gemspec", rf"{_HASH}|(?<![^\n])=begin[\s\S]*?(?:\n=end|\Z)",
        f"{_HEREDOC}|{_QUOTES}|{_REGEX}",
        "and begin break case class def do else elsif end ensure for if in module next not or "
        "raise rescue retry return then unless until when while yield",
        word=rf"[@$]{{0,2}}{_NAME}(?:[?!](?!=))?",
    ),
    Language(
        "php", ".php", rf"{_SLASHES}|\#(?!\[)[^\n]*", f"{_HEREDOC}|{_LONG_DOUBLE}|{_LONG_SINGLE}",
        _C_FLOW + _EXCEPTIONS + _MEMBERS + "and as echo elseif extends fn foreach function global "
        "include instanceof namespace new or require use yield",
        word=_DOLLAR_NAME,
    ),
    Language(
        "swift", ".swift", _SLASHES, f"{_TRIPLE}|{_DOUBLE}",
        _C_FLOW + _MEMBERS + "as async await catch defer extension func guard import in is let "
        "repeat struct throw throws try try! try? as! as? unowned var weak",
        word=rf"(?:try|as)[!?]|{_DOLLAR_NAME}",
    ),
    Language(
        "shell", ".sh .bash .zsh", _SPACED_HASH, rf"{_HEREDOC}|{_LONG_DOUBLE}|'[^']*'?|\\\S",
        "case do done elif else esac fi for function if in return then until while",
        word=r"\$\{[^}\n]{0,80}\}|\$[\w@*#?]+|(?:--?|[./]+)?[^\W\d][\w./-]*",
    ),
    Language(
        "sql", ".sql", rf"--[^\n]*|{_BLOCK}", r"'(?:[^']+|'')*'?",
        "add alter and as between by cascade column concurrently constraint create default delete "
        "distinct drop exists from grant group having if in index inner insert into is join left "
        "key like limit not on or order primary references select set table union unique update values where",
        ignore_case=True,
    ),
    Language(
        "yaml", ".yml .yaml", _SPACED_HASH, rf"(?<!\w)(?:{_QUOTES})", "",
        word=r"[^\W\d][\w/-]*",
    ),
)  # fmt: skip


def language_of(path: str) -> Language | None:
    """None means plain text, which is only ever matched exactly."""
    suffix = splitext(path)[1].lower()
    return next((row for row in LANGUAGES if suffix in row.suffixes.split()), None)


def family_of(path: str) -> str:
    """Files are compared only within a family. Plain text has one family for each suffix."""
    language = language_of(path)
    return language.name if language else splitext(path)[1].lower()
