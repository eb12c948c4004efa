"""The pipe from a fetch to the work list, on a real checkout."""

import json

import pytest
from sweep_scenes import high

from standin import shop
from standin.reviewers import Issue

SIBLINGS = {("shop/billing.py", 7), ("shop/billing.py", 17), ("shop/reports.py", 7)}


def work_list(user, *flags):
    clusters = user.call("cluster_findings", stdin=user.call("fetch_threads").stdout)
    return user.call("sweep_siblings", *flags, stdin=clusters.stdout)


def fix_the_flagged_sites(checkout):
    checkout.replace("shop/storage.py", "open(path)", 'open(path, encoding="utf-8")')
    checkout.replace("shop/storage.py", '"w")', '"w", encoding="utf-8")')
    checkout.replace("shop/storage.py", "import json\n", "import json\nimport os\n")


def test_the_work_list_has_the_siblings_and_all_that_the_fetch_said(codex, user):
    fetched, result = user.call("fetch_threads").json, work_list(user).json
    (sweep,) = result["sweeps"]
    assert (sweep["findings"], high(sweep)) == (fetched["findings"], SIBLINGS)
    assert all(result[key] == fetched[key] for key in ("pr", "verdict", "rounds", "reviewers", "next"))
    text = work_list(user, "--format", "text").stdout
    assert "3 siblings found" in text
    assert "shop/reports.py:7" in text


@pytest.mark.parametrize("saved", [True, False])
def test_after_the_fix_only_what_is_left_is_listed_at_its_new_line(pr, codex, user, saved):
    before = work_list(user).stdout
    fix_the_flagged_sites(pr.checkout)
    pr.checkout.commit()
    pr.checkout.replace("shop/billing.py", "with open(path) as", '# text\n    with open(path, encoding="utf-8") as')
    result = user.call("sweep_siblings", "--after-fix", stdin=before) if saved else work_list(user, "--after-fix")
    (sweep,) = result.json["sweeps"]
    assert high(sweep) == {("shop/billing.py", 18), ("shop/reports.py", 7)}
    assert "untouched" not in sweep


def test_after_the_fix_a_finding_whose_lines_were_not_edited_is_named(codex, user):
    (sweep,) = work_list(user, "--after-fix").json["sweeps"]
    assert sweep["untouched"] == [finding["id"] for finding in sweep["findings"]]


def test_a_brief_list_has_only_what_is_left_to_do(pr, codex, user):
    fix_the_flagged_sites(pr.checkout)
    (sweep,) = work_list(user, "--after-fix", "--brief").json["sweeps"]
    assert (high(sweep), set(sweep["findings"][0])) == (SIBLINGS, {"id", "path", "line"})
    shop.fix(pr.checkout)
    assert work_list(user, "--after-fix", "--brief").json["sweeps"] == []


def test_a_swept_pattern_that_is_flagged_again_has_recurred(pr, codex, user):
    user.call("loop_status", "--start")
    assert "recurred" not in work_list(user).json["sweeps"][0]
    fix_the_flagged_sites(pr.checkout)
    pr.checkout.commit()
    pr.checkout.push()
    again = Issue("shop/reports.py", 7, "The report is written in the locale's encoding")
    codex.review(again, Issue("shop/reports.py", 8, "Names with a line break split the row"))
    sweeps = work_list(user).json["sweeps"]
    lines = {(finding["line"], "recurred" in sweep) for sweep in sweeps for finding in sweep["findings"]}
    assert {(7, True), (8, False)} <= lines


def test_an_unreadable_ledger_does_not_stop_the_sweep(codex, user):
    clusters = user.call("cluster_findings", stdin=user.call("fetch_threads").stdout).stdout
    ledger = user.context().ledger
    ledger.folder.mkdir(parents=True, exist_ok=True)
    ledger.path.write_text("not a database " * 100)
    assert high(*user.call("sweep_siblings", stdin=clusters).json["sweeps"]) == SIBLINGS


@pytest.mark.parametrize(
    ("command", "given", "flags", "code"),
    [
        ("cluster_findings", {"findings": [{"line": "x"}]}, (), "bad_input"),
        ("cluster_findings", {"findings": [], "changed_files": "a.py"}, (), "bad_input"),
        ("cluster_findings", {"findings": []}, ("--root", "nowhere"), "bad_usage"),
        ("sweep_siblings", {"findings": []}, (), "bad_input"),
        ("sweep_siblings", {"clusters": [{"findings": [{"path": 3}]}]}, (), "bad_input"),
        ("sweep_siblings", {"clusters": []}, ("--fix-diff", "nowhere"), "bad_input"),
        ("sweep_siblings", {"clusters": []}, ("--after-fix",), "no_repository"),
    ],
)
def test_bad_input_is_named(new_user, command, given, flags, code):
    assert new_user().call(command, *flags, stdin=json.dumps(given)).outcome == (2, code)


def test_an_edit_to_the_next_function_does_not_count_as_a_fix(pr, codex, user):
    codex.review(Issue("shop/storage.py", 8, "Handle a damaged file"))
    pr.checkout.replace("shop/storage.py", "(path, orders):", "(path, orders=()):")
    (sweep,) = (s for s in work_list(user, "--after-fix").json["sweeps"] if s["title"] == "Handle a damaged file")
    assert sweep["untouched"] == [sweep["findings"][0]["id"]]
