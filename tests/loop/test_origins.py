"""A later review's findings say where they come from, and minor ones on old code buy no round."""

import pytest

from loop_stories import fix_and_answer, step
from standin.reviewers import Issue

OLD_CODE = Issue("shop/billing.py", 18, "Round the total", "Cents are printed in full.", "low")
ON_THE_FIX = Issue("shop/storage.py", 7, "Allow a byte-order mark", "Spreadsheets write one.", "low")


@pytest.fixture
def second_round(codex, user):
    assert not any("origin" in finding for finding in user.findings())
    user.call("loop_status", "--start")
    fix_and_answer(user, ("shop/storage.py", 7), ("shop/storage.py", 12))


def test_minor_remarks_on_old_code_are_optional_until_one_is_about_the_fix(second_round, codex, user):
    codex.review(OLD_CODE)
    assert (step(user)["action"], step(user)["optional"]) == ("fix", True)
    assert step(user, "--max-rereview-requests", 1)["optional"]  # answers cost no round
    codex.review(ON_THE_FIX)
    assert {f["title"]: f["origin"] for f in user.findings()} == {
        OLD_CODE.title: "unchanged",
        ON_THE_FIX.title: "last_push",
    }
    assert "optional" not in step(user)


def test_a_grave_finding_on_old_code_is_not_optional(second_round, codex, user):
    codex.review(OLD_CODE._replace(severity="high"))
    assert "optional" not in step(user)


def test_a_repeat_names_the_earlier_finding_but_the_same_words_elsewhere_do_not(second_round, pr, codex, user):
    codex.review(OLD_CODE)
    (first,) = user.findings()
    user.answer([first], "declined", "They are whole.")
    pr.checkout.replace("shop/billing.py", '"""Invoices."""', '"""Invoices.\n' + "\n" * 9 + '"""')
    pr.checkout.write("shop/taxes.py", "RATE = 19\n")
    pr.checkout.commit()
    pr.checkout.push()
    reworded = OLD_CODE._replace(line=28, title="The total needs rounding")
    codex.review(reworded, OLD_CODE._replace(line=13), OLD_CODE._replace(path="shop/taxes.py", line=1))
    assert {f["line"]: (f["origin"], f.get("repeats")) for f in user.findings()} == {
        28: ("unchanged", first["id"]),
        13: ("unchanged", None),
        1: ("last_push", None),
    }
