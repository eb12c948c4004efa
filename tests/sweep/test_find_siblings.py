"""`find_siblings` in a run: what it remembers, and which siblings then count as swept."""

import pytest

from standin import shop
from standin.reviewers import Issue
from sweeploop.loop.state import session
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.views import siblings

TEXT_OPEN = ("--like", r"\bopen\(", "--unless", 'encoding=|"rb"')


@pytest.fixture
def ids(codex, user):
    user.call("loop_status", "--start")
    return ",".join(finding["id"] for finding in user.findings())


def places(sweep):
    return [f"{site['path']}:{site['line']}" for site in sweep["siblings"]]


def swept(pr, user):
    """After a push of all that is edited. The receipt and the stats must agree."""
    pr.checkout.commit()
    pr.checkout.push()
    user.call("loop_status")
    count = user.call("show_stats").json["siblings_swept"]
    assert f" {count} sibling" in user.call("post_receipt", "--dry-run").json["message"]
    return count


def test_several_patterns_come_by_flags_in_one_call_and_nothing_is_written(github, user, ids):
    flags = (
        "--findings",
        ids,
        *TEXT_OPEN,
        "--findings",
        ids[:8],
        "--like",
        r"json\.",
        "--files",
        "*.go,shop/*.{py,pyi}",
    )
    result = user.call("find_siblings", *flags, "--limit", 2).json
    first, second = result["sweeps"]
    assert (places(first), first["more"]) == (["shop/billing.py:7", "shop/billing.py:17"], 1)
    assert places(second) == ["shop/storage.py:13"] and not github.writes
    assert (
        "shop/reports.py:7  def record_sale(path, order):"
        in user.call("find_siblings", *flags, "--format", "text").stdout
    )


def test_a_slip_in_the_flags_is_named(user, ids):
    slips = {
        "unknown_finding": ("--findings", "00000000", "--like", "a"),
        "bad_usage": ("--findings", ids, "--like", "a", "--like", "b"),
        "bad_pattern": ("--findings", ids),
    }
    for code, flags in slips.items():
        assert user.call("find_siblings", *flags).outcome == (2, code)


def test_a_refined_pattern_replaces_the_first_and_its_false_hits_never_count(pr, user, ids):
    user.call("find_siblings", "--findings", ids, "--like", "open")
    shop.fix(pr.checkout, ("shop/reports.py", 7))
    user.call("find_siblings", "--findings", ids, *TEXT_OPEN)
    (only,) = siblings.remembered(session.load(user.context(), Scope()))
    assert (only.pattern.like, only.title) == (TEXT_OPEN[1], "Pass an encoding to open() in load_orders")
    pr.checkout.replace("shop/billing.py", "as image", "as logo")
    assert swept(pr, user) == 1


def test_a_sibling_counts_once_wherever_edits_move_it_and_however_often_it_is_listed(pr, user, ids):
    pr.checkout.replace("shop/billing.py", "from shop", "import os\nimport sys\n\nfrom shop")
    user.call("work_list")
    user.call("find_siblings", "--findings", ids, *TEXT_OPEN)
    assert swept(pr, user) == 0
    user.call("find_siblings", "--findings", ids, *TEXT_OPEN)
    shop.fix(pr.checkout, ("shop/billing.py", 10))
    assert swept(pr, user) == 1
    user.answer(user.findings(), "declined", "It runs only on Linux.")
    assert user.call("show_stats").json["siblings_swept"] == 0


def test_only_a_finding_on_lines_that_a_stated_pattern_matches_has_recurred(pr, codex, user, ids):
    user.call("find_siblings", "--findings", ids, "--like", r"prices\.total")
    pr.push({"notes.txt": "More.\n"})
    pr.checkout.git("pull", "-q")
    codex.review(Issue("shop/reports.py", 8, "Round the sum"), Issue("shop/reports.py", 3, "Import `prices` lazily"))
    sweeps = user.call("work_list").json["sweeps"]
    assert [sweep["findings"][0]["title"] for sweep in sweeps if sweep.get("recurred")] == ["Round the sum"]


def test_flagged_lines_are_not_counted_for_a_pattern_that_names_no_finding(pr, user, ids):
    assert len(places(user.call("find_siblings", *TEXT_OPEN).json["sweeps"][0])) == 5
    shop.fix(pr.checkout)
    assert swept(pr, user) == 3


def test_a_hit_that_the_pull_request_did_not_write_is_marked_and_comes_last(pr, codex, user):
    pr.checkout.write("shop/prices.py", pr.checkout.read("shop/prices.py") + "\n\ndef tax(order):\n    return 0\n")
    (sweep,) = user.call("find_siblings", "--like", "^def t", "--files", "prices.py").json["sweeps"]
    assert [(site["line"], site.get("preexisting")) for site in sweep["siblings"]] == [(8, None), (4, True)]


@pytest.mark.parametrize("call", [("work_list",), ("find_siblings", *TEXT_OPEN)])
def test_the_users_unfinished_lines_are_not_offered_for_fixing(pr, codex, user, call):
    draft = "def draft(path):\n    with open(path) as file:\n        return file.read()\n\n\n"
    pr.checkout.replace("shop/billing.py", "def load_logo", f"{draft}def load_logo")
    pr.checkout.replace("shop/prices.py", "def total", f"{draft}def total")
    user.call("loop_status", "--start")
    pr.checkout.replace("shop/billing.py", '"""Invoices."""', '"""Invoices."""\n\n# The run moves their lines.')
    (sweep,) = user.call(*call).json["sweeps"]
    left_alone = [site for site in sweep["siblings"] if site.get("preexisting")]
    assert places({"siblings": left_alone}) == ["shop/billing.py:14", "shop/prices.py:5"]


def test_the_work_list_names_a_changed_file_that_it_could_not_sweep(pr, codex, user):
    pr.checkout.write("shop/reports.py", pr.checkout.read("shop/reports.py") + f"LOGO = '{'A' * 20_000}'\n")
    warnings = [warning["message"] for warning in user.call("work_list").json["warnings"]]
    assert "No siblings were looked for in shop/reports.py: too large, or too long in its lines." in warnings
