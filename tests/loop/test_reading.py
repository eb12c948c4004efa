"""Finding the pull request, and reading all of it or none."""

import json

import pytest

from loop_stories import fetch, new_head, states
from standin import faults, shop
from standin.reviewers import CodeRabbit, Codex, Gemini, Issue


def test_a_fetch_takes_two_requests_and_shows_every_bot_most_severe_first(github, pr, codex, user):
    Gemini(pr).review(Issue("shop/billing.py", 7, "Cache the template", severity="low"))
    CodeRabbit(pr).nitpick(Issue("shop/reports.py", 7, "Lock the report", severity="critical"))
    found = user.findings()
    assert [finding["reviewer"] for finding in found] == ["coderabbit", "codex", "codex", "gemini"]
    assert len(github.log) == 2 and github.writes == []


@pytest.mark.parametrize("where", ["subfolder", "worktree", "renamed", "detached in CI"])
def test_the_pull_request_is_found_from_the_checkout(pr, codex, user, tmp_path, where):
    if where == "subfolder":
        user.cwd /= "shop"
    elif where == "worktree":
        user.cwd = tmp_path / "tree"
        pr.checkout.git("worktree", "add", "-q", "--track", "-b", "mine", str(user.cwd), f"origin/{pr.branch}")
    elif where == "renamed":
        pr.checkout.git("branch", "-m", "mine")
    else:
        pr.checkout.git("checkout", "-q", "--detach")
        user.env["GITHUB_REF"] = "refs/pull/7/merge"
    assert fetch(user)["pr"]["url"] == pr.url


@pytest.mark.parametrize("flags", [(), ("--pr", "7")])
def test_a_fork_without_an_upstream_remote_finds_its_parents_pull_request(github, new_user, flags):
    pr = shop.open_pr(github, fork=True)
    pr.checkout.git("remote", "remove", "upstream")
    assert fetch(new_user(checkout=pr.checkout), *flags)["pr"]["url"] == pr.url


@pytest.mark.parametrize("github", ["git.example.com"], indirect=True)
def test_an_enterprise_host_is_taken_from_the_remote(codex, user):
    assert fetch(user)["pr"]["url"].startswith("https://git.example.com/")


def test_ids_are_the_same_outside_any_checkout(pr, codex, user, new_user):
    assert new_user().findings("--pr", f"{pr.url}/files") == user.findings()


def test_every_list_is_paged(github, pr, user):
    review = pr.review("lintling[bot]")
    threads = [review.add_thread("shop/storage.py", 7, f"Problem {number}.") for number in range(205)]
    for number in range(105):
        threads[0].reply("lintling[bot]", f"Still there, {number}.")
        pr.comment("teammate", f"Note {number}.")
    threads[0].reply("maintainer", "Won't fix.")
    CodeRabbit(pr).nitpick(Issue("shop/reports.py", 7, "In the last review"))
    titles = [finding["title"] for finding in user.findings()]
    assert len(titles) == 205 and "Problem 204" in titles[-1] and "In the last review" in titles
    assert len(github.log) == 5


@pytest.mark.parametrize(
    "fault",
    [
        faults.status(502),
        faults.drop,
        faults.answer({"data": {"repository": None}, "errors": [{"message": "Something went wrong"}]}),
        faults.answer({"data": {"viewer": {"login": "author"}, "repository": {"pullRequest": None}}}),
    ],
)
def test_a_partial_read_is_an_error_at_the_end_of_the_pipe_too(github, codex, user, fault):
    github.fail(fault, "query Snapshot")
    started = github.clock.now()
    swept = user.call("sweep_siblings", stdin=user.call("cluster_findings", stdin=user.call("fetch_threads")))
    assert swept.outcome == (3, "github_unavailable") and github.clock.now() - started < 15


def test_a_page_that_times_out_is_asked_for_smaller(github, codex, user):
    github.fail(504, lambda request: request.json.get("variables", {}).get("size") == 100)
    assert len(user.findings()) == 2


@pytest.mark.parametrize("primary", [False, True])
def test_a_throttled_read_waits_as_long_as_told(github, codex, user, primary):
    github.fail(faults.throttle(30, primary=primary), times=1)
    assert len(user.findings()) == 2 and github.log[1].at - github.log[0].at >= 30


def test_a_long_throttle_is_reported_rather_than_slept_through(github, codex, user):
    github.fail(faults.throttle(1800, primary=True))
    result = user.call("fetch_threads")
    assert result.outcome == (3, "github_rate_limited") and "30m" in result.json["error"]["fix"]


def test_where_graphql_is_refused_rest_gives_the_same_findings_and_says_what_it_cannot_know(github, pr, codex, user):
    CodeRabbit(pr).nitpick(Issue("shop/reports.py", 7, "Lock the report"))
    expected = user.findings()
    github.fail(403, "graphql")
    fetched = fetch(user)
    assert fetched["findings"] == expected and "resolved state is unknown" in fetched["warnings"][0]["message"]
    assert user.answer(expected, "declined", "The files are ASCII.").exit_code == 0
    assert user.findings() == []


def test_a_token_that_cannot_read_checks_still_reads_findings(github, pr, codex, user):
    pr.check("tests", "success")
    github.hides_checks = True
    fetched = fetch(user)
    assert len(fetched["findings"]) == 2 and "checks" in fetched["warnings"][0]["message"]


def test_lines_follow_the_working_tree(pr, codex, user):
    pr.checkout.replace("shop/storage.py", "import json\n", "import json\nimport os\n")
    shop.fix(pr.checkout, ("shop/storage.py", 13))
    moved, edited = user.findings()
    assert (moved["line"], moved["head_line"], moved["state"]) == (8, 7, "open")
    assert (edited["line"], edited["head_line"], edited["state"]) == (12, 12, "outdated")


def test_an_outdated_thread_is_still_a_finding(pr, codex, user):
    pr.checkout.replace("shop/storage.py", "open(path) as file:", "open(path) as file:  # no fix")
    pr.checkout.commit()
    pr.checkout.push()
    assert [finding["state"] for finding in user.findings()] == ["outdated", "open"]


def test_a_finding_in_an_old_review_body_stays_open_and_moves_with_its_line(pr, user):
    rabbit = CodeRabbit(pr)
    rabbit.nitpick(Issue("shop/storage.py", 7, "Close it sooner"))
    pr.checkout.replace("shop/storage.py", "import json\n", "import json\nimport os\n")
    pr.checkout.commit()
    pr.checkout.push()
    rabbit.review()
    assert [(finding["line"], finding["state"]) for finding in user.findings()] == [(8, "open")]


@pytest.mark.parametrize(
    ("flags", "verdict", "left_out"),
    [
        (["--limit", 1], "findings", {"over_limit": 2}),
        (["--min-severity", "critical"], "findings", {"below_min_severity": 2}),
        (["--min-severity", "critical", "--drop-unknown-severity"], "filtered",
         {"below_min_severity": 2, "unknown_severity": 1}),
        (["--reviewer", "codex"], "findings", {"other_reviewers": 1}),
    ],
)  # fmt: skip
def test_whatever_a_filter_hides_is_counted(pr, codex, user, flags, verdict, left_out):
    pr.thread("lintling[bot]", "shop/billing.py", 7, "This is slow.")
    fetched = fetch(user, *flags)
    assert (fetched["verdict"], fetched["left_out"]) == (verdict, left_out)


def test_resolved_findings_and_details_are_shown_on_request(pr, codex, user):
    codex.threads[0].resolve()
    assert [finding["state"] for finding in user.findings("--include-resolved")] == ["resolved", "open"]
    (detail,) = user.findings("--detail", user.findings()[0]["id"].upper())
    assert detail["url"].startswith(pr.url) and "open(path" in detail["hunk"] and "Badge" in detail["original"]
    listed = fetch(user, "--list-reviewers")
    assert listed["reviewers"][0]["trigger"] == "@codex review" and "qodo" in listed["known"]


def test_a_bots_reply_in_a_thread_is_not_a_review_of_the_new_head(pr, codex, user):
    new_head(pr)
    for thread in codex.threads:
        thread.reply(codex.login, "Thanks.")
        thread.resolve()
    assert (fetch(user)["verdict"], states(fetch(user))) == ("unconfirmed", {"codex": "stale"})


def test_a_thumbs_up_counts_only_after_the_push(pr, codex, user):
    for thread in codex.threads:
        thread.resolve()
    pr.react(codex.login)
    new_head(pr)
    assert fetch(user)["verdict"] == "unconfirmed"
    pr.reactions.clear()
    pr.react(codex.login)
    assert fetch(user)["verdict"] == "clean"


def test_a_linter_is_read_but_not_waited_for(pr, user):
    thread = pr.thread("lintling[bot]", "shop/billing.py", 7, "This is slow.")
    new_head(pr)
    Codex(pr).review()
    assert fetch(user)["verdict"] == "findings"
    thread.resolve()
    assert fetch(user)["verdict"] == "clean"


def test_a_review_that_is_not_understood_is_never_clean_until_it_is_answered(pr, user):
    section = "<details>\n<summary>🔮 Prophetic comments (1)</summary>\n\nThe report will be lost.\n</details>\n"
    CodeRabbit(pr).say_reviewed(pr.head, 0, section)
    fetched = fetch(user)
    assert (fetched["verdict"], fetched["next"]["action"]) == ("unconfirmed", "fix")
    user.answer(fetched["warnings"], "declined", "The report is appended to.")
    assert fetch(user)["verdict"] == "clean"


def test_a_comment_cannot_drive_the_terminal(pr, user):
    pr.thread("lintling[bot]", "shop/billing.py", 7, "Look \x1b]0;owned\x07\x1b[2J here.")
    shown = user.call("fetch_threads", "--format", "text").stdout
    assert "shop/billing.py:7" in shown and "\x1b" not in shown


def test_a_review_whose_commit_github_moved_forward_is_not_about_the_new_head(pr, user):
    Gemini(pr).review()
    pr.reviews[0].commit = new_head(pr)
    assert states(fetch(user)) == {"gemini": "stale"}


def test_a_workflow_that_approves_everything_is_no_reviewer(pr, user):
    pr.review("github-actions[bot]", "Approved automatically.", "APPROVED")
    assert fetch(user)["verdict"] == "no_reviewer"


@pytest.mark.parametrize(("before", "verdict"), [("@codex review", "unconfirmed"), ("@codex what is this?", "clean")])
def test_a_known_bots_comment_in_a_new_layout_is_a_warning_unless_it_answers_someone(pr, user, before, verdict):
    pr.comment("teammate", before)
    Codex(pr).review()
    pr.comment(Codex.login, "## Findings\n\n1. The file at `shop/storage.py:7` is never closed.")
    assert fetch(user)["verdict"] == verdict


def test_a_requested_team_that_the_token_cannot_see_breaks_no_read(github, codex, user):
    def with_a_hidden_team(request, serve):
        error = {"type": "FORBIDDEN", "path": ["repository", "reviewRequests", 0, "requestedReviewer"], "message": "No"}
        return faults.answer(json.loads(serve().body) | {"errors": [error]})(request, serve)

    github.fail(with_a_hidden_team, "query Snapshot")
    assert len(user.findings()) == 2


def test_a_described_bot_on_an_ordinary_account_is_read_as_a_bot(pr, user):
    pr.thread("lint-runner", "shop/storage.py", 7, "The file is never closed.")
    assert user.findings() == []
    user.configure(bots={"lintling": {"user": "lint-runner"}})
    assert [finding["reviewer"] for finding in user.findings("--humans")] == ["lintling"]
