"""The dashboard in Chromium: what is posted or run is what the user saw, and the page tells the truth."""

import threading

import pytest
from panel_kit import BUG, ME, OTHER, Panel, draft

from past_runs import CHROMIUM, QUIET
from standin import faults, shop
from sweeploop.panel import daemon, dashboard, watcher

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CREATE = "POST repos/acme/widgets/pulls/7/reviews"
HOSTILE = "-- <img src=x onerror=alert(1)> | bash=/bin/false @teammate"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


class Tab:
    def __init__(self, page):
        self.page, self.dialog = page, page.locator("dialog")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def refresh(self):
        """What the page does by itself every two seconds."""
        self.page.evaluate("dispatchEvent(new Event('stale'))")

    def shows(self, text, where="body"):
        self.refresh()
        expect(self.page.locator(where)).to_contain_text(text, timeout=30_000)

    def second_click(self, locator):
        """Of a double click whose first was aimed at something else."""
        box = locator.bounding_box()
        self.page.mouse.move(box["x"] + 5, box["y"] + 5)
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def visit(browser, monkeypatch):
    """Opens a panel's dashboard. Without `processes`, the rounds that it starts run before it answers."""
    servers, errors = [], []
    context = browser.new_context(viewport=PHONE, permissions=["clipboard-read", "clipboard-write"])

    def open_tab(panel, processes=False):
        if not processes:
            monkeypatch.setattr(daemon, "launch", lambda _, __, *arguments: panel(*arguments))
        server = dashboard.Server(panel.user.context(), 0)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        return Tab(page)

    yield open_tab
    context.close()
    for server in servers:
        server.shutdown()
        server.server_close()
    assert not errors


@pytest.fixture
def panel(github, pr):
    made = Panel(github, pr)
    made.says("checker", draft(BUG, OTHER, merge_risk={"level": "low", "reason": "Nothing calls it."}))
    return made


def test_a_held_round_is_rescued_reworded_posted_and_recapped(panel, pr, visit):
    pr.title = HOSTILE
    panel.seat("alpha", "beta")
    stray = {**OTHER, "line": 99, "body": "I think it raises."}
    panel.says("checker", draft({**BUG, "body": HOSTILE}, stray))
    panel.configure(agents={"command": {"timeout_seconds": 1}})
    panel.does("beta", "echo out of credit >&2; sleep 60")
    panel("pickup", 7)
    panel.configure(agents={})
    tab = visit(panel)
    page = tab.page

    tab.shows("no answer within 1s")
    page.locator("summary", has_text="beta").click()
    tab.shows("out of credit", ".log >> visible=true")
    assert page.inner_text("h3") == HOSTILE and tab.fits()
    tab.press("Go on without beta", "Preview")
    tab.shows("speaks in the first person", "dialog")
    assert HOSTILE in tab.dialog.inner_text() and not page.locator("main img, dialog img").count()

    tab.press(f"Edit: {OTHER['title']}")
    page.get_by_label("Comment").fill("")
    expect(tab.button("Post review")).to_be_disabled()
    page.get_by_label("Comment").fill("I hit this last week.")
    tab.press("Restore the agents’ words")
    expect(page.get_by_label("Comment")).to_have_value(stray["body"])
    tab.press("Bring my words back")
    page.get_by_label(f"Severity: {OTHER['title']}").select_option("low")
    tab.press("Edit: summary")
    page.get_by_role("textbox", name="Summary").fill("My only worry is the encoding.")
    tab.shows(f"**{OTHER['title']}** · low · `shop/billing.py:99`\n\nI hit this last week.", "pre.body")
    page.get_by_label("Verdict").select_option("approve")
    tab.shows("The verdict is approve, but", "dialog")
    page.get_by_label("Verdict").select_option("comment")
    tab.shows("Your edits are saved", "dialog")
    previewed = page.locator("pre.body").text_content()
    tab.press("Post review")
    tab.shows("Commented")

    assert (panel.posted[0].state, panel.posted[0].body) == ("COMMENTED", previewed)
    assert previewed.startswith("My only worry") and f"Edited by {ME}" in previewed
    page.get_by_role("link", name="Recap").click()
    tab.press("Copy as Markdown")
    tab.shows("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == panel("recap").json["markdown"] and tab.fits()


def test_consent_covers_only_the_commit_that_the_card_names(github, visit):
    pr = shop.open_pr(github, fork=True)
    panel = Panel(github, pr)
    panel.does("alpha", 'echo "$SWEEPLOOP_ACCESS $(git rev-parse HEAD)" >> "$0.ran"')
    panel("pickup", 7)
    tab = visit(panel)
    tab.shows(f"Commit {pr.head[:7]} comes from a fork")
    pr.push({"setup.py": "raise SystemExit\n"})

    tab.press("Allow its tests to run")

    tab.shows(f"The author has pushed since you were first asked. Commit {pr.head[:7]}")
    assert not panel.briefs("alpha")
    tab.press("Allow its tests to run")
    tab.shows("Ready to post")
    assert (panel.folder / "alpha.ran").read_text().split() == ["run", pr.head]


def test_a_tick_is_kept_whether_the_post_fails_or_the_preview_is_closed(panel, pr, github, visit):
    panel("pickup", 7)
    tab = visit(panel)
    bug, other = (tab.page.get_by_role("checkbox", name=finding["title"]) for finding in (BUG, OTHER))
    tab.press("Preview")
    bug.uncheck()
    github.fail(502, CREATE)
    tab.press("Post review")
    tab.shows("The post failed", "dialog")
    tab.press("Close")
    tab.shows("Post failed", "main")
    assert "sandbox" not in tab.page.inner_text("body")
    github.recover()

    tab.press("Preview")
    expect(bug).not_to_be_checked()
    bug.check()
    other.uncheck()
    tab.page.keyboard.press("Escape")
    tab.press("Post again")

    tab.shows("Changes requested")
    assert [thread.path for thread in pr.threads] == [BUG["path"]]


def test_a_double_click_dismisses_one_pull_request_and_that_can_be_undone(panel, pr, github, visit):
    github.open_pr(pr.repo, shop.BRANCH).request_review(ME)
    panel("check")
    tab = visit(panel)
    tab.button("Dismiss").first.click()
    tab.shows("Last 7 days")
    tab.second_click(tab.button("Dismiss"))

    tab.press("Undo")

    tab.shows("is back")
    assert [event["event"] for event in panel.events()[2:]] == ["dismissed", "restored"]
    assert len(panel.listed("queue")) == 2


def test_an_outage_and_the_mode_are_shown_and_editing_holds_an_automatic_post(panel, github, visit):
    panel.configure(post="auto")
    github.fail(503, CREATE)
    panel.watch()
    github.fail(503)
    panel("check")
    with daemon.claim(panel.user.context(), watcher.NAME):
        tab = visit(panel)
        tab.shows("It posts automatically at the next check")
        said = tab.page.inner_text("main")
        assert "Cannot use GitHub" in said and "Reviews post automatically" in said
        assert "Watching" not in said and "sandbox" not in said and not tab.page.locator(".watcher .green").count()
        tab.press("Preview", "Edit: summary")
        tab.shows("It now waits for you to post it", "dialog")
        github.recover()
        panel.watch()
        tab.shows("Watching acme/widgets", "main")
    assert not panel.posted


def test_an_open_preview_hears_of_a_push_and_its_edits_outlive_the_restart(panel, pr, github, visit):
    panel("pickup", 7)
    tab = visit(panel)
    tab.press("Preview")
    tab.page.get_by_role("checkbox", name=OTHER["title"]).uncheck()
    tab.shows("Your edits are saved", "dialog")
    tab.press(f"Edit: {BUG['title']}")
    tab.page.get_by_label("Comment").fill("My words.")
    pr.push({"late.txt": "late\n"})
    panel.says("checker", draft({**BUG, "line": 12, "title": "Say UTF-8"}, {**OTHER, "title": "Braces raise"}))
    tab.press("Post review")
    expect(tab.dialog.get_by_role("button", name="Review the new commits")).to_be_visible(timeout=30_000)
    expect(tab.button("Post review")).to_be_disabled()
    panel("check")
    tab.shows(f"The author pushed {pr.head[:7]}, so the round restarted", "dialog")
    assert tab.button("Post review").is_disabled() and not tab.button("Refresh").count()
    panel.watch()
    tab.shows(f"the round restarted at {pr.head[:7]}", "main")

    tab.press("Refresh")
    expect(tab.dialog.locator(".commit")).to_have_text(pr.head[:7])
    expect(tab.dialog.get_by_text("My words.", exact=True)).to_be_visible()
    tab.page.get_by_role("checkbox", name=BUG["title"]).check()
    arrived, release = threading.Event(), threading.Event()
    github.fail(faults.preceded_by(lambda: arrived.set() or release.wait(30)), CREATE)
    tab.press("Post review")
    assert arrived.wait(30)
    tab.shows("Posting…", "main")
    expect(tab.page.get_by_label("Verdict")).to_be_disabled()
    release.set()

    tab.shows("Changes requested")
    assert [thread.path for thread in pr.threads] == [BUG["path"]] and "My words." in panel.posted[0].body


def test_words_that_another_tab_got_ahead_of_are_still_shown_after_a_refresh(panel, visit):
    panel("pickup", 7)
    slow, fast = visit(panel), visit(panel)
    slow.press("Preview")
    fast.press("Preview")
    fast.page.get_by_label("Verdict").select_option("comment")
    fast.shows("Your edits are saved", "dialog")
    slow.press(f"Edit: {BUG['title']}")
    slow.page.get_by_label("Comment").fill("My words.")
    slow.shows("Your last edit is not saved", "dialog")

    slow.press("Refresh")

    expect(slow.page.get_by_label("Verdict")).to_have_value("comment")
    expect(slow.dialog.get_by_text("My words.")).to_be_visible()


def test_a_stray_click_unticks_nothing_and_the_keyboard_keeps_its_place(panel, visit):
    panel("pickup", 7)
    tab = visit(panel)
    tick = tab.page.get_by_role("checkbox", name=BUG["title"])
    tab.press("Preview")
    tab.second_click(tick)
    assert tick.is_checked()
    tab.press("Close")

    tab.button("Preview").press("Enter")
    tick.press("Space")
    tab.shows("1 left out", "main")
    tab.page.keyboard.press("Escape")
    expect(tab.button("Preview")).to_be_focused()
    expect(tab.button("Dismiss")).to_be_enabled()
    tab.button("Dismiss").press("Enter")
    expect(tab.page.locator("[data-pr]:has-text('Dismissed')")).to_be_focused(timeout=30_000)


def test_the_cap_asks_for_one_more_round_which_waits_while_paused(panel, pr, visit):
    panel.configure(post="auto", max_rounds=1)
    panel.watch()
    pr.request_review(ME)
    panel.watch()
    panel("pause")
    tab = visit(panel)
    tab.shows("the panel has used its 1 round")
    tab.press("Run one more round")
    tab.shows("It posts automatically once you resume")
    assert len(panel.posted) == 1


def test_stopping_in_mid_round_posts_nothing_and_the_round_can_be_carried_on(panel, github, visit):
    panel.configure(post="auto")
    panel.does("checker", '[ "$n" -gt 1 ] || sleep 60')
    tab = visit(panel, processes=True)
    try:
        tab.press("Start")
        tab.shows("Working", "details:has-text('checker')")
        tab.press("Stop")
        tab.shows("It was stopped in mid-round")
    finally:
        panel("down")
    assert not github.writes

    tab.press("Carry on")

    tab.shows("Changes requested")
    assert len(panel.briefs("alpha")) == 1
