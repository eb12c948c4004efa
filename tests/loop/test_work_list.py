"""The agent's one call: every finding with its code, in pages that fit a tool result."""

import json
import random

import pytest

from standin import shop
from standin.reviewers import Codex, Issue
from sweeploop import sweep
from sweeploop.loop.views import pages


def findings_of(*listed):
    return [finding for page in listed for entry in page["sweeps"] for finding in entry["findings"]]


def test_one_request_gives_the_findings_their_code_the_purpose_and_what_people_said(github, pr, codex, user):
    pr.body = "<!-- The template's hint. -->Refunds come later."
    pr.thread("maintainer", "shop/billing.py", 6, "Keep this signature.")
    user.call("loop_status", "--start")
    before = len(github.log)
    result = user.call("work_list")
    listed = result.json
    assert len(github.log) - before == 1 and not github.writes
    assert {finding["code"] for finding in findings_of(listed)} == {
        "with open(path) as file:",
        'with open(path, "w") as file:',
    }
    assert (listed["pr"]["title"], listed["pr"]["description"]) == (shop.TITLE, "Refunds come later.")
    assert listed["people"] == [
        {"author": "maintainer", "path": "shop/billing.py", "line": 6, "body": "Keep this signature."}
    ]
    assert len(listed["sweeps"][0]["siblings"]) == 3 and "changed_files" not in listed
    assert all(result.stdout.count(finding["title"]) == 1 for finding in findings_of(listed))
    assert "| with open(path) as file:" in user.call("work_list", "--format", "text").stdout


def test_a_finding_on_prose_or_a_blank_line_is_listed(pr, user):
    pr.checkout.write("README.md", "# Widgets\n\n## Usage\n")
    pr.checkout.commit()
    pr.checkout.push()
    Codex(pr).review(Issue("README.md", 3, "Reword it"), Issue("shop/storage.py", 2, "Too much space"))
    user.call("loop_status", "--start")
    assert {f["title"]: f.get("code") for f in findings_of(user.call("work_list").json)} == {
        "Reword it": "## Usage",
        "Too much space": None,
    }


def test_a_sweep_that_fails_costs_no_finding(codex, user, monkeypatch):
    monkeypatch.setattr(sweep, "cluster", lambda *args: 1 / 0)
    listed = user.call("work_list").json
    assert len(findings_of(listed)) == 2 and "division by zero" in listed["warnings"][0]["message"]


def test_without_a_checkout_the_code_comes_from_the_thread(pr, codex, new_user):
    listed = new_user().call("work_list", "--pr", pr.url).json
    assert "with open(path) as file:" in [finding["code"] for finding in findings_of(listed)]


def test_pages_hold_every_finding_once_the_gravest_first(pr, user):
    issues = [Issue("shop/billing.py", n, f"Matter {n}", f"Reason{n} " * 90, "low") for n in (1, 3, 6, 11, 16)]
    Codex(pr).review(*issues, Issue("shop/reports.py", 1, "The grave one", severity="critical"))
    first = user.call("work_list", "--max-bytes", 3000)
    later = [user.call("work_list", "--max-bytes", 3000, "--page", n) for n in range(2, first.json["pages"] + 1)]
    shown = findings_of(first.json, *(page.json for page in later))
    assert later and all(len(page.stdout.encode()) <= 3000 for page in [first, *later])
    assert len({finding["id"] for finding in shown}) == len(shown) == 6 and shown[0]["severity"] == "critical"
    assert "--page 2" in first.json["message"] and "--page" not in later[-1].json["message"]
    assert user.call("work_list", "--page", 2).outcome == (2, "bad_usage")


@pytest.mark.parametrize("seed", range(20))
def test_no_size_of_comment_or_cluster_overflows_a_page_or_loses_an_id(seed):
    rng = random.Random(seed)

    def text():
        return rng.choice('aé"字') * rng.choice([5, 300, 3000, 70_000])

    def cluster(number):
        members = [{"id": f"{number}-{n}", "body": text(), "replies": [text()]} for n in range(rng.choice([1, 2, 30]))]
        return {"cluster": f"c{number}", "severity": "low", "findings": members, "siblings": [{"code": text()}]}

    whole = {
        "message": "Some findings.",
        "next": {"action": "answer", "findings": ["12345678"] * rng.choice([1, 5000])},
        "sweeps": [cluster(number) for number in range(rng.randrange(6))],
        "people": [{"author": f"p{n}", "body": text()} for n in range(rng.randrange(4))],
        "warnings": [{"id": f"w{n}", "text": text()} for n in range(rng.randrange(3))],
    }
    split = pages.split(whole, 8000)
    assert max(len(json.dumps(page, ensure_ascii=False, separators=(",", ":")).encode()) for page in split) <= 7800
    assert [f["id"] for f in findings_of(*split)] == [f["id"] for f in findings_of(whole)]
    for key in ("people", "warnings"):
        assert sum(len(page.get(key, ())) for page in split) == len(whole[key])
