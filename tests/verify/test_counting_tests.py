"""Each test runner's summary is read as the number of tests that ran and that were skipped."""

import random

import pytest

from sweeploop.verify import counts

SUMMARIES = {
    "pytest": ("===== 1 failed, 3 passed, 1 skipped, 2 xfailed, 4 warnings in 0.12s =====", 4, 3),
    "pytest -q": ("...s\n3 passed, 1 deselected in 61.20s (0:01:01)", 3, 1),
    "pytest, nothing": ("no tests ran in 0.01s", 0, 0),
    "unittest": ("Ran 5 tests in 0.001s\n\nOK (skipped=1, expected failures=1)", 3, 2),
    "unittest, nothing": ("Ran 0 tests in 0.000s\n\nOK", 0, 0),
    "jest": ("Test Suites: 2 passed, 2 total\nTests:       1 skipped, 3 passed, 4 total", 3, 1),
    "jest, all skipped": ("Tests:       4 skipped, 4 total", 0, 4),
    "vitest": (" Test Files  2 passed (2)\n      Tests  3 passed | 1 skipped | 1 todo (5)", 3, 2),
    "a workspace": ("web:test:  Tests  3 passed (3)\napps/api test:  Tests  2 passed (2)", 5, 0),
    "mocha": ("  9 passing (12ms)\n  1 pending\n  2 failing", 11, 1),
    "bun": (" 3 pass\n 1 skip\n 0 fail\n 7 expect() calls", 3, 1),
    "node": ("# tests 4\n# suites 1\n# pass 3\n# fail 0\n# skipped 1\n# todo 0", 3, 1),
    "deno": ("ok | 3 passed | 0 failed | 1 ignored (20ms)", 3, 1),
    "cargo": ("test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out\n" * 2, 6, 2),
    "nextest": ("     Summary [   0.021s] 3 tests run: 3 passed, 1 skipped", 3, 1),
    "go": ("--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n--- SKIP: TestC (0.00s)\nPASS", 2, 1),
    "gotestsum": ("DONE 12 tests, 1 skipped in 0.5s", 11, 1),
    "rspec": ("5 examples, 0 failures, 1 pending", 4, 1),
    "minitest": ("5 runs, 9 assertions, 0 failures, 0 errors, 1 skips", 4, 1),
    "exunit": ("1 doctest, 5 tests, 0 failures, 2 excluded", 3, 2),
    "phpunit": ("OK (5 tests, 9 assertions)", 5, 0),
    "phpunit, skipping": ("Tests: 5, Assertions: 9, Skipped: 1.", 4, 1),
    "maven": (
        "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.1 s\n"
        "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1",
        4,
        1,
    ),
    "dotnet": ("Passed!  - Failed:     0, Passed:     5, Skipped:     1, Total:     6, Duration: 9 ms", 5, 1),
    "dotnet 9": ("Test summary: total: 6, failed: 0, succeeded: 5, skipped: 1, duration: 1.2s", 5, 1),
    "ctest": ("100% tests passed, 0 tests failed out of 5", 5, 0),
    "xctest": ("\t Executed 5 tests, with 1 test skipped and 0 failures (0 unexpected)", 4, 1),
}


@pytest.mark.parametrize(("output", "ran", "skipped"), SUMMARIES.values(), ids=SUMMARIES)
def test_a_runners_summary_is_counted(output, ran, skipped):
    assert counts.read(f"Starting\n{output}\nDone\n") == (ran, skipped)
    assert counts.read(output.replace("\n", "\r\n")) == (ran, skipped)


@pytest.mark.parametrize("output", ["", "All checks passed!", "ok  \tshop\t0.01s", "42 modules built in 1.2s"])
def test_output_without_a_summary_says_nothing(output):
    assert counts.read(output) is None


def test_scrambled_summaries_never_give_a_negative_count():
    rng = random.Random(1)
    words = " ".join(output for output, _, _ in SUMMARIES.values()).split(" ")
    for _ in range(300):
        start = rng.randrange(len(words))
        assert min(counts.read(" ".join(words[start : start + 5] + rng.choices(words, k=9))) or [0]) >= 0
