"""A whole run on the stand-in, for the stats and the report to tell of.

`python tests/past_runs.py docs/images/report.png`, with `evals` on PYTHONPATH, draws the manual's picture.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from standin import shop
from standin.github import GitHub
from standin.reviewers import CodeRabbit, Codex, Issue
from standin.user import User

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SAVE = "        json.dump(orders, file, ensure_ascii=False)\n"
HALF_WRITTEN = Issue(
    "shop/storage.py",
    13,
    "Serialise the orders before opening the file",
    "If `json.dump` raises halfway, the file is already truncated, and every saved order is lost.",
    "medium",
)
FORMAT = Issue(
    "shop/billing.py",
    18,
    "A customer's name can inject format fields",
    "`order['name']` reaches `str.format`, so braces in a name may expose attributes.",
    "medium",
)
CAUGHT = "The logo, which is binary, had been given an `encoding` too."
ROTATE = Issue("shop/reports.py", 8, "The sales report grows without bound", "Consider rotating it each day.", "low")


def work_list(user):
    listed = user.call("work_list").json
    return {finding["title"]: finding for sweep in listed["sweeps"] for finding in sweep["findings"]}


def fix_with_a_slip(pr, user):
    shop.fix(pr.checkout)
    shop.break_tests(pr.checkout)
    user.call("check_fix")
    shop.repair_tests(pr.checkout)
    user.call("check_fix", "--caught", CAUGHT)


def push(github, pr, user, seconds):
    github.clock.sleep(seconds)
    pr.checkout.commit()
    assert user.call("run_profile").outcome == (0, "passed")
    assert user.call("push_verified").outcome == (0, "pushed")


def review_again(user):
    user.call("request_rereview")
    assert user.call("wait_review", "--timeout", 600).outcome == (0, "ready")


def two_rounds(github, pr, user):
    """Codex flags two of five instances, and CodeRabbit is wrong once. The second review finds one more defect."""
    codex, rabbit = Codex(pr, shop.first_two_bugs, delay=170), CodeRabbit(pr)
    codex.review()
    rabbit.review(FORMAT, ROTATE)
    user.call("loop_status", "--start")
    found = work_list(user)
    user.answer([found.pop(FORMAT.title)], "declined", "The name is an argument of `format`, never its template.")
    user.answer([found.pop(ROTATE.title)], "deferred", "Rotation belongs with the log settings, in a later change.")
    fix_with_a_slip(pr, user)
    push(github, pr, user, 140)
    user.answer(list(found.values()), "fixed", 'Passes `encoding="utf-8"` now, here and in three more places.')
    codex.finds = lambda pr, commit: [HALF_WRITTEN] if SAVE in pr.repo.read(commit, "shop/storage.py") else []
    review_again(user)
    found = work_list(user)
    opening = '    with open(path, "w", encoding="utf-8") as file:\n'
    safer = f"    text = json.dumps(orders, ensure_ascii=False)\n{opening}        file.write(text)\n"
    pr.checkout.replace("shop/storage.py", opening + SAVE, safer)
    push(github, pr, user, 65)
    user.answer(list(found.values()), "fixed", "The text is built first, so a failure leaves the file as it was.")
    review_again(user)
    pr.check("test (3.12)", "success")
    assert user.call("post_receipt", "--finish").json["state"] == "DONE"


def handed_over(github, pr, user):
    """One round, after which one finding needs a person and two more are open."""
    codex, rabbit = Codex(pr, shop.first_two_bugs, delay=170), CodeRabbit(pr)
    codex.review()
    rabbit.review(FORMAT)
    user.call("loop_status", "--start")
    found = work_list(user)
    user.answer([found.pop(FORMAT.title)], "needs_human", "Are templates ever written by customers? If so, it is real.")
    fix_with_a_slip(pr, user)
    push(github, pr, user, 140)
    user.answer(list(found.values()), "fixed", 'Passes `encoding="utf-8"` now, here and in three more places.')
    codex.finds = lambda pr, commit: [HALF_WRITTEN._replace(start_line=12), ROTATE]
    review_again(user)
    work_list(user)
    pr.check("test (3.12)", "success")
    user.call("post_receipt", "--finish")


def draw(picture):
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github, sync_playwright() as driver:
        pr = shop.open_pr(github)
        user = User(github, pr.checkout)
        user.configure(check=shop.CHECK)
        handed_over(github, pr, user)
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1040, "height": 800})
        page.goto(user.call("write_report").json["url"])
        for card in page.locator(".group:has(h2:has-text('Still open')) summary").all():
            card.click()
        page.mouse.click(1, 1)
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    draw(sys.argv[1])
