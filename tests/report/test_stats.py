"""`show_stats`: figures from the ledger, with no network and no names."""

import pytest

from sweeploop.ledger import findings, judgements, rounds, runs


def test_a_run_is_counted_as_its_receipt_tells_it(veteran):
    requests = len(veteran.github.log)
    stats = veteran.call("show_stats").json
    assert len(veteran.github.log) == requests
    assert (stats["runs"], stats["outcomes"], stats["rounds"]["total"]) == (1, {"clean": 1}, 2)
    assert stats["findings"] == {"total": 5, "fixed": 3, "declined": 1, "deferred": 1, "needs_human": 0, "undecided": 0}
    assert (
        f"| Siblings swept | {stats['siblings_swept']} |" in veteran.call("post_receipt", "--dry-run").json["receipt"]
    )
    assert (stats["siblings_swept"], stats["caught_before_push"]) == (3, 1)
    assert (stats["rounds_to_clean"]["pull_requests"], stats["rounds_to_clean"]["mean"]) == (1, 2)
    assert stats["later_findings"] == {"last_push": 0, "unchanged": 1, "repeat": 0}
    assert {r["name"]: r["fix_rate"] for r in stats["reviewers"]} == {"codex": 1.0, "coderabbit": 0.0}
    assert stats["files"][0] == {"path": "shop/storage.py", "findings": 3}
    assert 205 <= stats["active_seconds"]["total"] <= stats["elapsed_seconds"]["total"] - 2 * 170
    assert "3 fixed, 1 declined, 1 deferred" in veteran.call("show_stats", "--format", "text").stdout


def test_no_person_branch_or_folder_is_named(pr, user):
    pr.thread("maintainer", "shop/storage.py", 7, "Please name the encoding.")
    user.call("loop_status", "--start", "--humans")
    stats = user.call("show_stats", "--all")
    assert [reviewer["name"] for reviewer in stats.json["reviewers"]] == ["people"]
    assert not [name for name in ("maintainer", "author", "export-orders", str(user.cwd)) if name in stats.stdout]


@pytest.fixture
def history(new_user, github):
    """Three runs on one pull request, the last left to expire, and one in another repository."""
    user = new_user()
    ledger, start = user.context().ledger, github.clock.now() - 10 * runs.EXPIRES_AFTER
    plan = [("acme/a", 100, "fixed"), ("acme/a", 300, "declined"), ("acme/a", None, None), ("acme/b", 50, "fixed")]
    for run, (repo, lasted, decision) in enumerate(plan, 1):
        url, at = f"https://github.com/{repo}/pull/1", start + 1000 * run
        ledger.write(
            "INSERT INTO runs (id, pr, repo, checkout, branch, head_branch, start_head, start_size, untracked, options,"
            " started_at, finished_at, outcome, waited) VALUES (?, ?, ?, '', '', '', '', 0, '[]', '{}', ?, ?, ?, 40)",
            *(run, url, repo, at, lasted and at + lasted, lasted and "clean"),
        )
        rounds.record(ledger, url, rounds.Round(f"head{run}", at + 10, True))
        fields = (url, f"f{run}", repo, run, 0, "codex", "high", "Title", "", "src/a.py", 1, "", "", at, decision)
        findings.see(ledger, [findings.Record(*fields)])
        judgements.record(ledger, judgements.Judgement(url, f"f{run}", "", "false_positive", 1.0, "", at))
    rounds.record(ledger, "https://github.com/acme/a/pull/1", rounds.Round("from another machine", start, True))
    ledger.close()
    return user


def test_times_are_of_finished_runs_and_rounds_are_this_machines(history):
    stats = history.call("show_stats", "--repo", "ACME/a").json
    assert (stats["runs"], stats["outcomes"], stats["rounds"]["total"]) == (3, {"clean": 2, "expired": 1}, 3)
    assert (stats["elapsed_seconds"]["mean"], stats["active_seconds"]["mean"]) == (200, 160)
    assert stats["judge"] == {"judged": 3, "false_positives": 3, "then_declined": 1, "fixed_anyway": 1}


def test_last_keeps_the_newest_runs_and_all_joins_the_repositories(history):
    last = history.call("show_stats", "--repo", "acme/a", "--last", 2).json
    assert (last["runs"], last["rounds"]["total"], last["findings"]["fixed"]) == (2, 2, 0)
    everything = history.call("show_stats").json
    assert [(entry["repo"], entry["runs"]) for entry in everything["repositories"]] == [("acme/a", 3), ("acme/b", 1)]
    assert "--all" in history.call("show_stats", "--repo", "acme/c").json["message"]
    assert history.call("show_stats", "--last", 0).outcome == (2, "bad_usage")


def test_without_a_ledger_the_figures_are_zero_and_none_is_made(new_user):
    user = new_user()
    stats = user.call("show_stats").json
    assert (stats["runs"], stats["findings"]["total"]) == (0, 0)
    assert not user.context().ledger.folder.exists()
