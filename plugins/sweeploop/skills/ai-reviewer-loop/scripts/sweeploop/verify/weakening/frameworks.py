"""What tests, skips and assertions look like in each language's test frameworks.

Apart from `hidden`, the patterns see one line at a time, stripped, with comments and the insides of strings blanked.
"""

from __future__ import annotations

import re
from typing import NamedTuple

# Each of these matches to the end of the line or file when it is not closed, so that nothing is scanned twice.
_DOUBLE = r'"(?:[^"\\\n]|\\.)*"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*'?"
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"#(?![\[{]).*"
_C = f"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_CHARACTER}"
_SCRIPT = f"{_HASH}|{_TRIPLE}|{_DOUBLE}|{_SINGLE}"
_JS_REGEX = r"(?<=[(,=])[ ]?/(?![/*])(?:[^/\\\n]|\\.){1,200}/"
_MODIFIERS = (
    r"(?:(?:public|private|protected|internal|static|final|async"
    r"|override|suspend|export|pub|open) ){0,4}"
)
_METHOD = (
    rf"{_MODIFIERS}(?:(?:fun|func|function|def) |(?!(?:return|new|await|else|throw|try|yield) )[\w<>\[\].?]+ )"
    r"(?P<name>\w+|`[^`]+`) ?\((?!.*;$)"
)
_CALLED = (
    r"(?:await )?(?:Deno\.|s?t\.)?(?:[xf]?it|x?test|specify"
    r"|scenario|testWidgets|xspecify|xscenario)"
)
_GROUP = r"(?:RSpec\.|test\.)?(?:[xf]?describe|x?context|suite|feature|group|Describe|Context)\b[ (.]"
_TYPE = rf"{_MODIFIERS}(?:(?:abstract|sealed|partial|inner) )?(?:class|mod|module|defmodule|struct) (?P<name>\w+)"

_ASSERTION = (
    r"(?<![a-zA-Z0-9])(?:debug_|prop_)?(?:[aA]ssert|refute|XCTAssert"
    r"|XCTUnwrap|ASSERT_|EXPECT_|REQUIRE|CHECK\b)\w*"
    r"|\b(?:[eE]xpect(?:[A-Z]\w*|_\w+)?|Verify)(?:\.soft)? ?[({<]"
    r"|^(?:self\.|await )?_?(?:check|verify)(?:[A-Z_]\w*)?\("
    r"|->expects\(|\.[sS]hould\w*|\bshould[A-Z]\w*|\bis_expected\b"
    r"|\.(?:must|wont)_\w+|\b(?:require|c)\.[A-Z]\w+\("
    r"|\bpytest\.(?:raises|warns|fail)\b|\bself\.fail\b|#\[should_panic"
    r"|#require\b|\b(?:String|Collection)Assert\b"
    r"|\b[tb]\.(?:Error|Fatal|Fail)\w*\("
    r"|\bs?t\.(?:is|not\w*|ok|true|false|\w*[eE]qual|same|match|throws\w*)\("
)
_TRUTH = r"(?:[Tt]rue|1)"
_VACUOUS = (
    rf"(?i:assert)[\w.!]{{0,20}}[ (](?:t, ?)?{_TRUTH}(?:, ?{_TRUTH})?(?:\)|$|, ?[\"']| or\b)|\bexpect\({_TRUTH}\)"
    r"|\bor True\b|\|\| ?true\b|\bassert 1 == 1$"
    r"|\bassertEquals?\(([\w.]{1,80}), \1\)|^assert ([\w.]{1,80}) == \2$"
    r"|\bexpect\(([\w.]{1,80})\)\.to(?:Be|Equal)\(\3\)"
)
TABLE = (
    r"(?i:parametri[sz]e|parameteri[sz]ed|dataprovider)|\.each\b"
    r"|subTest|\[(?:InlineData|TestCase|DataRow)\b"
    r"|\[\]struct|\]struct ?\{|#\[(?:test_)?case\b|^for\b"
)
_EXACT = r"==(?! True)|Equals?\b|\btoBe\(|\beq\b|_eq\b|Same\b|[rR]aises\("
_LOOSE = (
    r"!=|[<>]=| [<>] |\bis not\b|\bisinstance\(|\.not\.|\bassert [\w.()]+$|_ne\b"
    r"|Not(?:Nil|None|Null|Empty|Equal|Zero)|toBe(?:Truthy|Defined|Greater|Less)|Greater|Less"
)
_EITHER = (  # loose, however exact it looks
    r" or |\|\|| in [(\[{]|\bexpect\.any|[rR]aises\((?:Base)?Exception\)"
)
SET_UP = r"(?i)set_?up|before|^TestMain$|^pytest(?:mark$|_)|^init"
_FOCUS = (  # runs one test, and so skips the others
    r"\b(?:it|test|describe|context|suite)\.only\b|->only\(|, (?::focus|focus: true)"
    r"|^(?:f(?:it|describe|context)|F(?:It|Describe|Context))(?:\(\"|\(?$| \")"
)
IDLE = r"""pass|\.\.\.|return;?|["});]*|end"""


class Framework(NamedTuple):
    suffixes: str
    hidden: str  # comments and strings
    test: str  # declares a test
    function: str  # declares any function
    skip: str
    marker: str = "(?!)"  # an annotation that makes the next function a test
    annotation: str = "(?!)"
    group: str = _TYPE


_FRAMEWORKS = (
    Framework(
        "py",
        _SCRIPT,
        test=r"(?:async )?def (?P<name>test\w*)",
        function=r"(?:async )?def (?P<name>\w+)"
        r"|(?P<alias>\w+) = \[?(?:pytest\.mark|unittest\.skip)",
        skip=r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\b"
        r"|(?:^@|\bunittest\.)(?:skip|expectedF)"
        r"|\bskipTest\(|\bSkipTest\b|\b__test__ = False|^if (?:False|0):"
        r"|^collect_ignore|^def pytest_ignore_collect\b|\bpytest_deselected\(|\.exitstatus =",
        annotation="@",
    ),
    Framework(
        "js jsx mjs cjs ts tsx mts cts dart",
        rf"{_SLASHES}|{_JS_REGEX}|{_DOUBLE}|{_SINGLE}|`(?:[^`\\]|\\[\s\S])*`?",
        test=rf"{_CALLED}(?:\.(?!describe|step|before|after|use|extend|set|slow|info)\w+){{0,3}}"
        r"(?:\( ?(?:[\"'`]|$)|(?<=each)[(`]|(?<=If)\()",
        function=rf"{_MODIFIERS}(?:function\*? (?P<name>\w+)|const (?P<alias>\w+) = (?:async )?\(.*(?:=>|$))",
        skip=r"\b(?:it|test|describe|context|suite|this|t|ctx|concurrent|serial)\."
        r"(?:skip|skipIf|runIf|todo|failing|fails|fixme)\b"
        r"|^x(?:it|test|describe|context)\b|^pending\("
        r"|\b(?:skip|todo|ignore): (?:true|[\"'])|^@Skip\b|^if \(false\)",
        group=_GROUP,
    ),
    Framework(
        "go",
        rf"{_C}|`[^`]*`?",
        test=r"func (?:\([^)]*\) )?(?P<name>(?:Test(?!Main\()|Fuzz"
        r"|Example)\w*)\(|\w+\.Run\(\"|[XP]?It\(",
        function=r"func (?:\([^)]*\) )?(?P<name>\w+)",
        skip=r"\.Skip(?:f|Now)?\(|^[XP](?:It|Describe|Context)\(|^go:build|^if false\b",
        group=rf"(?:var _ = )?[XPF]?{_GROUP}",
    ),
    Framework(
        "rs",
        rf'{_SLASHES}|r#+"[\s\S]*?(?:"#+|\Z)|"(?:[^"\\]|\\[\s\S])*"?|{_CHARACTER}',
        test=r"\w+!\((?P<name>\w+),.*\| \{$",
        function=r"(?:pub(?:\(\w+\))? )?(?:async )?fn (?P<name>\w+)",
        skip=r"#\[(?:ignore|cfg_attr\(.{0,200}\bignore)\b|#!?\[cfg\((?!test\))",
        marker=r"#\[(?:\w+::)?(?:test|rstest|test_case|wasm_bindgen_test)\b",
        annotation=r"#\[",
    ),
    Framework(
        "rb ex exs bats",
        _SCRIPT,
        test=rf"def (?P<name>test_\w+)|(?:{_CALLED}|@test)(?:[ (][\"']| do\b| \{{)",
        function=r"defp? (?P<name>\w+)|(?P<alias>before|setup)\b",
        skip=r"^(?:skip|pending|omit)\b(?! =)"
        r"|^x(?:it|describe|context|specify|scenario)\b|[ ,]:(?:skip|pending)\b"
        r"|\b(?:skip|pending): (?:true|[\"'])",
        annotation=r"@tag\b",
        group=f"{_GROUP}|{_TYPE}",
    ),
    Framework(
        "java kt scala groovy cs php swift",
        rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_SINGLE}",
        test=rf"{_MODIFIERS}(?:void|func|function) (?P<name>test\w+) ?\(|{_CALLED}\([\"']",
        function=_METHOD,
        skip=r"@(?:Disabled|Ignore|Enabled(?:If|On|For))"
        r"|\bassume(?:True|False|That)\(|\benabled ?= ?false"
        r"|[\[,] ?(?:Ignore|Explicit)\b|\bSkip ?= ?\""
        r"|\bAssert\.(?:Ignore|Inconclusive|Skip)|\bXCTSkip"
        r"|\bmarkTest(?:Skipped|Incomplete)\b|->(?:skip|todo)\("
        r"|\.disabled\(|\bXCTExpectFailure|^x(?:it|test)\(",
        marker=r"@(?:Parameterized|Repeated)?Test\b"
        r"|\[(?:Fact|Theory|Test|TestCase|(?:Data)?TestMethod)\b",
        annotation=r"@|#?\[[A-Z]",
    ),
    Framework(
        "c cc cpp cxx",
        _C,
        test=r"(?:TYPED_TEST|TEST(?:_[FP]|_CASE)?|SCENARIO"
        r"|BOOST_AUTO_TEST_CASE) ?\((?P<name>\w+(?:, ?\w+)?)?",
        function=_METHOD,
        skip=r"\bDISABLED_\w|\b(?:GTEST_)?SKIP\(|^#if 0\b",
    ),
)
_TEST_PATH = (
    r"(?i:(?:^|[/._-])(?:tests?|specs?|__tests__|e2e|cy|unittests?"
    r"|conftest|\w{0,20}Tests)(?:[/._-]))"
    r"|[a-z](?:Test|Spec|IT)\.\w+$|\.(?:rs|bats)$"
)
_TEST_FOLDER = r"(?:^|/)(?:(?:tests?|__tests__)/|conftest\.py)|[._](?:test|spec)\.\w+$"
_TEST_NAME = r"(?:^|/)test_[^/]*\.\w+$|[._](?:test|spec)\.\w+$|\.(?:feature|robot|t)$"
_DATA = r"\.(?:json|ya?ml|toml|txt|md|csv|xml|html|png|jpg|snap|log|pyc)$"
_NOT_OURS = r"(?:^|/)(?:node_modules|vendor|testdata|fixtures|__fixtures__|__snapshots__)/"


def of(path: str) -> Framework | None:
    """None for a file that holds no tests. Rust keeps its tests in any file."""
    if not re.search(_TEST_PATH, path) or re.search(_NOT_OURS, path):
        return None
    suffix = path.rpartition(".")[2]
    return next((found for found in _FRAMEWORKS if suffix in found.suffixes.split()), None)


def is_foreign_test(path: str) -> bool:
    """Named like a test file, in a language that we cannot read."""
    is_code = not re.search(f"{_DATA}|{_NOT_OURS}", path)
    return is_code and bool(re.search(_TEST_NAME, path)) and not of(path)


def is_among_tests(path: str) -> bool:
    return bool(re.search(_TEST_FOLDER, path))


def is_collected(path: str) -> bool:
    """Python and Go look for tests only in files of certain names."""
    has_the_name = re.search(r"(?:^|/)test[^/]*\.py$|_test\.\w+$", path)
    return bool(has_the_name) or not path.endswith((".py", ".go"))


def focuses(code: str, path: str) -> bool:
    return bool(re.search(_FOCUS, code)) and not path.endswith(".py")


def asserts(code: str, path: str) -> bool:
    if path.endswith(".rs"):
        code = code.replace(".expect(", "")
    return bool(re.search(_ASSERTION, code)) and not re.search(rf"{_VACUOUS}|^(?:import|from|use|using)\b", code)


def is_exact(assertion: str) -> bool:
    return bool(re.search(_EXACT, assertion)) and not is_loose(assertion)


def is_loose(assertion: str) -> bool:
    if re.search(_EITHER, assertion):
        return True
    return bool(re.search(_LOOSE, assertion)) and "==" not in assertion
