"""Patterns that an agent states: how they are read, and what they find."""

import contextlib
import json
import random
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from sweeploop.errors import UsageError
from sweeploop.sweep import scanner, search, stated

JOBS = """import requests


def prices():
    return requests.get(PRICES)


def stock():
    return requests.get(
        STOCK,
        timeout=5,
    )


def rates():
    return requests.get(
        RATES,
    )
"""
FLAGGED = {"id": "aa", "path": "shop/jobs.py", "line": 5}


def found(root, files, *patterns, findings=(FLAGGED,)):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    return search.search([stated.parse(pattern) for pattern in patterns], root, files, findings)


def places(result):
    return [f"{site['path']}:{site['line']}" for site in result.siblings()]


@pytest.mark.parametrize("saved", [JOBS, "\ufeff" + JOBS.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_a_hit_shows_its_statement_and_its_function(tmp_path, saved):
    pattern = {"findings": ["aa"], "like": r"requests\.get\(", "unless": "timeout=", "within": 3}
    (result,) = found(tmp_path, {"shop/jobs.py": saved}, pattern)
    code = "return requests.get(\n    RATES,\n)"
    assert result.siblings() == [{"path": "shop/jobs.py", "line": 16, "code": code, "in": "def rates():"}]
    assert result.warnings == []


def test_unless_reaches_as_far_as_it_is_told(tmp_path):
    patterns = [{"like": r"\.get\(", "unless": "timeout", "within": reach} for reach in (0, 2, 5, "file")]
    results = found(tmp_path, {"shop/jobs.py": JOBS}, *patterns)
    assert [[site["line"] for site in result.siblings()] for result in results] == [[5, 9, 16], [5, 16], [5], []]


def test_an_expression_with_a_line_break_is_tried_across_lines(tmp_path):
    text = "try:\n    a()\n\nexcept OSError:\n    pass\ntry:\n    b()\nexcept OSError:\n    raise\n"
    across, single = found(tmp_path, {"a.py": text}, {"like": r"^\s*except.*:\n\s*pass\s*$"}, {"like": r":\s+pass"})
    assert [(site["start_line"], site["line"]) for site in across.siblings()] == [(4, 5)]
    assert single.hits == []


def test_files_and_tests_narrow_the_search(tmp_path):
    paths = ["app/[id].ts", "app/latest.py", "main.py", "src/a_test.go", "tests/util.py", "web/a.spec.ts"]
    expected = [
        ({}, paths[:3]),
        ({"tests": True}, paths),
        ({"findings": ["in-test"]}, paths),
        ({"findings": ["in-test"], "tests": False}, paths[:3]),
        ({"files": ["**/*.py"]}, paths[1:3]),
        ({"files": ["./app/"]}, paths[:2]),
        ({"files": ["{app,lib}/*.{ts,go}"]}, paths[:1]),
        ({"files": ["app/[id].ts", "main.py"]}, [paths[0], paths[2]]),
    ]
    patterns = [{"like": "x", **keys} for keys, _ in expected]
    results = found(tmp_path, dict.fromkeys(paths, "x\n"), *patterns, findings=[{"id": "in-test", "path": paths[4]}])
    assert [[hit.file.path for hit in result.hits] for result in results] == [wanted for _, wanted in expected]


def test_a_pattern_that_cannot_find_its_own_finding_is_warned_of(tmp_path):
    slips = [{"like": "urlopen"}, {"like": "get", "unless": "PRICES"}, {"like": "get", "files": ["*.rs"]}]
    results = found(tmp_path, {"shop/jobs.py": JOBS}, *({"findings": ["aa"], **slip} for slip in slips))
    for result, said in zip(results, ["misses its own finding at shop/jobs.py:5", "clears its own", "no file"]):
        (warning,) = result.warnings
        assert said in warning


def test_a_finding_on_the_last_line_of_a_statement_is_not_its_own_sibling(tmp_path):
    pattern = {"findings": ["aa"], "like": r"\.get\("}
    (result,) = found(tmp_path, {"shop/jobs.py": JOBS}, pattern, findings=[{**FLAGGED, "line": 18}])
    assert (places(result), result.warnings) == (["shop/jobs.py:5", "shop/jobs.py:9"], [])


def test_an_endless_expression_is_named_and_stopped_in_any_thread(tmp_path, monkeypatch):
    hurried = tmp_path / "scanner.py"
    hurried.write_text(search._SCANNER.read_text().replace("_SECONDS = 4.0", "_SECONDS = 0.5"))
    monkeypatch.setattr(search, "_SCANNER", hurried)
    with ThreadPoolExecutor() as pool, pytest.raises(UsageError, match=r"`\(a\+\)\+b` takes too long"):
        pool.submit(found, tmp_path, {"a.py": "a" * 60}, {"like": "a"}, {"like": "(a+)+b"}).result()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no pattern"),
        ('{"like": "get("}', "`get(`, is not a regular expression"),
        ('{"like": "a"}\n{"like": "a", "unless": "[z-a]"}', "Pattern 2.unless"),
        ('{"like": "a"}\n{"like": "get\\("}', "line 2, column 14"),
        ('{"like": "\\bget"}', "backspace"),
        ('{"like": "a", "unles": "b"}', "must not have unles"),
        ('{"findings": ["aa"]}', "lacks like"),
        ('{"like": "a", "within": -1}', "at least 0"),
        ('{"like": "a", "within": "near"}', "number of lines"),
        ('"a"', "JSON object"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(text, said):
    with pytest.raises(UsageError) as refusal:
        stated.parse_all(text)
    assert said in refusal.value.message


def test_patterns_are_read_however_the_json_is_laid_out():
    given = [{"like": "a", "findings": ["aa"], "unless": "b", "within": "file", "tests": False}, {"like": "c"}]
    layouts = ["\r\n\r\n".join(map(json.dumps, given)), json.dumps(given, indent=2)]
    for text in layouts:
        assert [pattern.as_json() for pattern in stated.parse_all(text)] == given


def test_skipping_lines_without_a_required_word_changes_no_result():
    chance = random.Random(7)
    pieces = [
        *"aabbcc?*+|().^$ ",
        "[a|]",
        "[^]a]",
        "{0,2}",
        "{2}",
        r"\b",
        r"\(",
        r"\|",
        r"\\",
        r"\x61",
        "(?i)",
        "(?!a)",
        "(?:",
        "ab",
    ]
    lines = ["".join(chance.choices("abcA( |\\", k=chance.randint(0, 6))) for _ in range(60)]
    narrowed = 0
    for _ in range(3000):
        source = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        with contextlib.suppress(re.error, DeprecationWarning), warnings.catch_warnings():
            warnings.simplefilter("error", DeprecationWarning)
            expression = scanner.Expression(source)
            narrowed += bool(expression.word)
            expected = [(n, n) for n, line in enumerate(lines, 1) if re.search(source, line)]
            assert expression.spans(scanner.Text("\n".join(lines))) == expected, source
    assert narrowed > 500


def test_a_text_file_that_is_not_searched_is_named_and_the_pattern_is_not_blamed(tmp_path):
    files = {"shop/jobs.py": f"{JOBS}LOGO = '{'A' * 20_000}'\n", "shop/api.py": JOBS, "logo.png": "\0"}
    whole, narrow = found(
        tmp_path, files, {"findings": ["aa"], "like": r"requests\.get"}, {"like": "requests", "files": ["api.py"]}
    )
    assert whole.warnings == [r"`requests\.get` was not tried on shop/jobs.py: too large, or too long in its lines."]
    assert narrow.warnings == []
