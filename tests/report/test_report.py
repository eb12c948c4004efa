"""`write_report`: what the page says, and how Chromium draws it."""

import html
import random
from html.parser import HTMLParser
from pathlib import Path

import pytest

from past_runs import CHROMIUM, QUIET
from standin import shop
from standin.reviewers import Issue
from sweeploop.report.page import markup

MARKUP = (
    '<script>document.title="ran"</script> <img src="https://example.invalid/a.png" onerror="document.title=1"> '
    "![b](https://example.invalid/b.png) [c](javascript:alert(1)) `</code><iframe>` **<u>d</u>**"
)


def report(user, *args):
    written = user.call("write_report", *args)
    assert written.outcome == (0, "ok"), written.stdout
    return html.unescape(Path(written.json["output"]).read_text(encoding="utf-8"))


def test_the_page_tells_the_whole_run(veteran):
    page = report(veteran)
    assert page.index("<h2>Clean</h2>") < page.index("Findings per round") < page.index("Pass an encoding")
    assert "First review: 4 findings; Round 1: 1 finding; Round 2: 0 findings" in page
    assert '<td>    with open(path, encoding="utf-8") as file:</td>' in page  # what the fix made of the line
    assert "shop/reports.py:7" in page and "never its template" in page and "#discussion_r" in page
    assert page.count("passed</span>") == 2 and "test (3.12)" in page


@pytest.mark.parametrize("flag", ["--all", "--offline"])
def test_the_ledger_tells_it_with_no_request(veteran, flag):
    requests = len(veteran.github.log)
    page = report(veteran, flag)
    assert len(veteran.github.log) == requests
    assert "Ended clean" in page and "with open(path) as file:" in page and "shop/reports.py:7" in page


@pytest.mark.parametrize("flags", [(), ("--offline",), ("--all",)])
def test_what_is_left_comes_first_and_a_persons_part_before_the_rest(stopped, flags):
    page = report(stopped, *flags)
    wanted = [
        "<h2>Needs a person",
        "inject format fields",
        "<h2>Still open",
        "grows without bound",
        "Findings per round",
    ]
    assert sorted(wanted, key=page.index) == wanted
    assert "Save orders, invoices and reports" in page and "Later findings, by origin" in page


def test_the_page_says_what_blocks_the_merge_and_what_saved_a_round(stopped, veteran):
    page = report(stopped)
    merge = stopped.call("loop_status").json["merge"]
    assert "<h2>Not ready to merge</h2>" in page and page.count("<li>", page.index('id="merge"')) >= len(
        merge["blockers"]
    )
    assert merge["blockers"][0]["message"].partition("`")[0] in page
    assert "The logo, which is binary" in page and "<span>on the last push</span>" in page
    assert ">Ready to merge<" in report(veteran) and "Rounds to clean" in report(veteran)


def test_the_repository_counts_what_is_open_whatever_was_decided(pr, codex, user):
    codex.review(*(Issue("shop/billing.py", n, f"Matter {n}", severity="critical") for n in (3, 6, 11)))
    user.call("loop_status", "--start")
    user.answer([f for f in user.findings() if f["title"] == "Matter 3"], "declined", "It is by design.")
    pr.threads[0].resolve("maintainer")
    user.call("post_receipt", "--finish")
    page = report(user, "--all")
    assert "<h2>4 findings left</h2>" in page and ">4 open<" in page and "1 needs a person" in page


def test_only_siblings_that_a_push_changed_are_counted(pr, codex, user):
    user.call("loop_status", "--start")
    user.call("work_list")
    shop.fix(pr.checkout, ("shop/reports.py", 7))
    assert "3 other places with its pattern, none changed" in report(user)
    pr.checkout.commit()
    pr.checkout.push()
    assert 'Siblings swept</dt><dd class="value">1<' in report(user)


def test_open_findings_and_their_siblings_are_shown_without_a_run(github, pr, codex, user, new_user):
    page = report(user, "--output", user.home / "new" / "page.html")
    assert "2 findings open" in page and "def load_orders" in page and "shop/billing.py:17" in page
    assert not github.writes and not user.context().ledger.path.exists()
    assert "def load_orders" in report(new_user(), "--pr", pr.url)


def test_a_merged_pull_request_is_found_from_its_branch(pr, codex, user):
    user.call("loop_status", "--start")
    pr.merge()
    page = report(user)
    assert ">Merged<" in page and "Pass an encoding to open() in load_orders" in page
    pr.checkout.git("checkout", "-q", "main")
    assert "0 of 1 pull request ended clean" in report(user)


def test_an_unreviewed_head_or_failing_ci_is_never_drawn_as_clean(pr, codex, user):
    for thread in codex.threads:
        thread.resolve()
    pr.check("build", "failure")
    assert "<h2>Reviews are clean, but CI fails</h2>" in report(user)
    pr.push({"notes.txt": "More.\n"})
    assert "<h2>Not confirmed clean</h2>" in report(user)


def test_a_failure_or_a_dry_run_leaves_the_old_page(github, codex, user):
    page = user.home / "page.html"
    page.write_text("old")
    assert user.call("write_report", "--output", page, "--dry-run").outcome == (0, "dry_run")
    assert user.call("write_report", "--output", user.home).outcome == (2, "bad_usage")
    assert user.call("write_report", "--output", page, "--all").outcome == (2, "no_runs")
    github.fail(502)
    assert user.call("write_report", "--output", page).outcome == (3, "github_unavailable")
    assert page.read_text() == "old"


def test_a_page_that_the_run_would_commit_is_pointed_out(codex, user):
    user.call("loop_status", "--start")
    assert "warnings" not in user.call("write_report").json
    assert "Move or ignore it" in user.call("write_report", "--output", "page.html").json["warnings"][0]["message"]


def test_no_text_becomes_an_element_that_we_did_not_choose():
    class Reader(HTMLParser):
        def handle_starttag(self, name, attributes):
            assert name in ("p", "pre", "code", "b") and attributes in ([], [("tabindex", "0")])
            elements.append(name)

    chance, elements = random.Random(7), []
    bits = ["`", "```", "~~~", "**", "\n", "\n\n", "<i>", "</p>", '"', "&lt;", "<!--", "a", " ", "[a](b)"]
    for _ in range(500):
        Reader().feed(markup.prose("".join(chance.choices(bits, k=25))))
    assert set(elements) == {"p", "pre", "code", "b"}
    assert markup.phrase("Pass **kwargs and **options") == "Pass **kwargs and **options"
    assert "href" not in markup.link("javascript:alert(1)", "A check")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_page(offline=True) as opened:
        yield opened


def test_in_chromium_it_fetches_nothing_runs_nothing_and_fits_a_phone(pr, codex, user, veteran, page):
    pr.title = f"<b>Title</b> {'unbroken' * 30}"
    codex.review(Issue("shop/billing.py", 18, "<marquee>Escape it</marquee>", f"`{MARKUP.replace('`', '')}` {MARKUP}"))
    pr.check("<svg onload=alert(1)>", "failure")
    pages = [user.call("write_report"), veteran.call("write_report"), veteran.call("write_report", "--all")]
    urls, requests, backgrounds = [page.json["url"] for page in pages], [], set()
    page.on("request", lambda request: requests.append(request.url))
    for url in urls[::-1]:
        page.goto(url)
        for scheme, width in (("light", 1100), ("dark", 340)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".verdict").bounding_box()["y"] < 700
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert page.title() == "acme/widgets#7 · review report"
    assert page.locator("script, img, iframe, marquee, u, h1 b, a:not([href^='https://'], [href^='#'])").count() == 0
    assert '<script>document.title="ran"</script>' in page.inner_text("main")
    assert "<svg onload=alert(1)>" in page.inner_text(".verdict")
    page.click(".card summary")
    assert not page.locator(".card .inside").first.is_visible()
    assert requests == urls[::-1] and len(backgrounds) == 2


@pytest.mark.parametrize("flags", [(), ("--all",)])
def test_on_a_phone_the_findings_can_be_grouped_and_filtered_together(stopped, page, flags):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(stopped.call("write_report", *flags).json["url"])
    shown = page.locator(".finding:visible .facts .place")
    assert shown.count() == 5 and shown.first.bounding_box()["y"] < 740

    def choose(menu, label):
        """Returns the headings and places from the top down."""
        page.get_by_label(menu, exact=True).select_option(label=label)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        seen = page.locator(".heading:visible > span, .finding:visible .facts .place").all()
        return " ".join(node.inner_text() for node in sorted(seen, key=lambda node: node.bounding_box()["y"]))

    billing, reports, left = "shop/billing.py:18", "shop/reports.py:8", "shop/storage.py:13"
    fixed = "shop/storage.py:7 shop/storage.py:12"
    assert choose("Group by", "State") == f"Needs a person {billing} Open {left} {reports} Fixed {fixed}"
    assert choose("Group by", "Severity") == f"High {fixed} Medium {billing} {left} Low {reports}"
    assert choose("File", "shop/storage.py (3)") == f"High {fixed} Medium {left}"
    assert choose("Group by", "File") == f"shop/storage.py {left} {fixed}"
    assert choose("State", "All that is left (3)") == f"shop/storage.py {left}"
    assert choose("Severity", "High (2)") == ""
    page.get_by_role("button", name="Clear").click()
    assert choose("Severity", "Low (1)") == reports
