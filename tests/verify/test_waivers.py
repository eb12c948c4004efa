"""A waiver excuses the failures that the user saw, in any format, and no others."""

import random

import pytest

from standin import shop
from sweeploop.verify import failures, verification

FORMATS = {
    "pytest": "FAILED tests/test_a.py::test_{what} - assert 1 == 2\n",
    "ruff": "{what} Something is wrong\n --> shop/a.py:{line}:1\n  |\n{line} | import os\n",
    "mocha": "  {line}) orders\n       {what}:\n     AssertionError: no\n      at test/a.js:{line}:3\n",
    "eslint": "/work/a.js\n  {line}:1  error  Unexpected  {what}\n",
    "unknown": "12:{line}:07 trouble of kind {what} at line {line} ({line}.5 ms) in /tmp/tmp{line}x/a, <0x{line}f>\n",
}


def signs(layout, seed, *whats):
    rng = random.Random(seed)
    output = "".join(FORMATS[layout].format(what=what, line=rng.randrange(10, 60)) for what in whats)
    return failures.signs_in(f"{output}{rng.randrange(99)} passed in {rng.random():.2f}s\n")


@pytest.mark.parametrize("layout", FORMATS)
def test_the_same_failures_are_covered_wherever_they_move_and_no_others_are(layout):
    seen = signs(layout, 0, "E501", "E502")
    for seed in range(20):
        assert verification.covers(seen, signs(layout, seed, "E502", "E501"))
        assert verification.covers(seen, signs(layout, seed, "E502"))
        assert not verification.covers(seen, signs(layout, seed, "E501", "E503"))
        assert not verification.covers(seen, signs(layout, seed, "E501", "E502", "E502"))


@pytest.mark.parametrize(
    ("opening", "prefix"), [("libs/web test$ vitest", "libs/web test: "), ("web:test: cache miss", "web:test: ")]
)
def test_a_workspaces_waiver_outlasts_a_new_passing_test(opening, prefix):
    def signs_of(*lines):
        return failures.signs_in("\n".join([opening, *(prefix + line for line in lines)]))

    old = (" FAIL  a.test.ts > adds", "  Tests  1 failed (1)")
    assert verification.covers(signs_of(*old), signs_of(" ✓ b.test.ts (1 test)", *old))
    assert not verification.covers(signs_of(*old), signs_of(" FAIL  b.test.ts > adds", *old))


def test_a_known_failure_does_not_excuse_an_unknown_tools_beside_it():
    known = "FAILED tests/test_a.py::test_b\n1 failed, 3 passed in 0.1s\n"
    seen = failures.signs_in(known)
    assert verification.covers(seen, failures.signs_in(f"tests/test_a.py::test_error PASSED\n{known}"))
    assert not verification.covers(seen, failures.signs_in(f"{known}schema check: error in orders\n"))
    linted = "E501 Too long\n --> a.py:3:1\n2 | {}\n{}Found 1 error.\n"
    seen = failures.signs_in(linted.format("x = 1", ""))
    assert verification.covers(seen, failures.signs_in(linted.format("x = 2", "")))
    assert not verification.covers(seen, failures.signs_in(linted.format("x = 1", "trouble in orders\n")))


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("FAILED tests/test_a.py::test_b[1] - assert 1 == 2", "tests/test_a.py::test_b[1]"),
        ("    --- FAIL: TestTotal/empty (0.02s)", "TestTotal/empty"),
        ("test cart::adds_up ... FAILED", "cart::adds_up"),
        ("  ● cart › starts empty", "cart › starts empty"),
        (" FAIL  src/a.test.ts > cart > starts empty", "src/a.test.ts > cart > starts empty"),
        ("not ok 3 - starts empty", "starts empty"),
        ("shop/a.py:3:1: F401 unused import", "shop/a.py F401 unused import"),
        ("F401 [*] unused import\r\n --> shop/a.py:3:1", "F401 [*] unused import shop/a.py"),
        ("  1) cart\r\n       when new\r\n         is empty:\r\n     Error: no", "cart when new is empty"),
    ],
)
def test_failures_are_named_without_what_varies_between_runs(output, name):
    assert failures.named_in(f"noise\r\n{output}\r\n1 failed in 0.2s") == [name]


@pytest.mark.parametrize("command", ["no-such-runner", "python3 -S -m no_such_runner"])
def test_a_check_that_cannot_start_is_no_old_failure_and_cannot_be_waived(user, command):
    user.configure(check=command)
    result = user.call("run_profile", "--baseline", "--waive", "tests", "It fails on main too.")
    assert result.outcome == (1, "failed") and "baseline" not in result.json["checks"][0]
    assert "could not start" in result.json["warnings"][0]["message"]


def test_a_suite_that_could_not_be_loaded_has_not_started():
    assert not failures.could_start(2, "ERROR tests/test_a.py\n!!! Interrupted: 1 error during collection !!!\n")
    assert failures.could_start(1, "sh: convert: not found\nFAILED tests/test_a.py::test_b\n")


def test_a_new_profile_is_tried_before_any_edit_and_its_failures_are_one_question(pr, codex, user):
    user.call("loop_status", "--start")
    checks = ["tests=echo >> ~/runs", "lint=echo old; false", "types=echo old; false"]
    saved = user.call("detect_profile", *(f"--check={check}" for check in checks))
    assert saved.json["next"]["action"] == "verify"
    question = user.call("run_profile").json["next"]
    assert question["action"] == "ask_user" and "lint and types" in question["reason"]
    waived = user.call("run_profile", "--waive", "lint", "Old.", "--waive", "types", "Old.")
    assert waived.json["next"]["action"] == "fix" and (user.home / "runs").read_text() == "\n"
    shop.fix(pr.checkout)
    assert user.call("run_profile").outcome == (0, "passed")
