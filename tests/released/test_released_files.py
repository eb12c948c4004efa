"""What 0.1.0 stored opens whole. The two files beside this one are frozen copies of what it wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from standin import shop
from standin.clock import VirtualClock
from standin.github import GitHub
from sweeploop import config, reviewers
from sweeploop.judge import asking
from sweeploop.panel import settings as panel_settings
from sweeploop.verify import profiles

HERE = Path(__file__).parent
DERIVED = {("sweeps", "matcher")}  # made again from the findings, so a migration may drop it


@pytest.fixture
def github(tmp_path):
    """A minute after the ledger was last written."""
    with GitHub(tmp_path.resolve(), clock=VirtualClock(1_798_524_800)) as standin:
        yield standin


@pytest.fixture
def upgraded(new_user):
    user = new_user()
    shutil.copy(HERE / "preferences.json", user.preferences)
    ledger = user.context().ledger
    ledger.folder.mkdir(parents=True)
    with closing(sqlite3.connect(ledger.path)) as old:
        old.executescript((HERE / "ledger.sql").read_text(encoding="utf-8"))
    return user


def cells(path):
    """Each column's values, by its table and its name."""
    found = {}
    with closing(sqlite3.connect(path)) as ledger:
        for (table,) in ledger.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = ledger.execute(f"SELECT * FROM {table} ORDER BY rowid")
            names, values = [column[0] for column in rows.description], rows.fetchall()
            found |= {(table, name): [row[index] for row in values] for index, name in enumerate(names)}
    return found


def test_each_setting_means_what_it_did(upgraded):
    ctx = upgraded.context()
    settings = config.Settings(ctx.preferences(), {}, shop.REPO)
    assert [settings.get(key) for key in ("max_rereview_requests", "max_growth_percent")] == [4, 150]
    assert settings.get("reviewers") == settings.get("default_reviewers") == ["codex"]
    bot = reviewers.named("lint-bot", settings.bots())
    assert (bot.trigger, bot.clean_pattern, bot.severity_patterns) == ("/lint", "All good", (("high", "^Error"),))
    judge = asking.options(settings.get("judge"))
    assert (judge.mode, judge.name, judge.key_command) == ("once", "local", "echo none")
    assert profiles.load(settings).checks[1] == ("lint", "true", False, "shop", 30)
    assert profiles.load(settings._replace(repo="acme/docs")).skipped
    assert profiles.load(settings._replace(repo="acme/web")).checks[0].command == "npm test"
    panel = panel_settings.for_repo(ctx, shop.REPO)
    assert (panel.post, panel.max_rounds, panel.checker.guides) == ("auto", 2, {"style": False})
    assert [(seat.agent.model, seat.agent.extra_args) for seat in panel.reviewers] == [
        ("opus", ()),
        (None, ("-c", "a=b")),
    ]


def test_a_save_keeps_all_the_rest(upgraded):
    before = json.loads(upgraded.preferences.read_text())
    shown = upgraded.call("configure", "--repo", shop.REPO).json
    assert [warning["message"] for warning in shown["warnings"]] == ["colour is not a setting, and is ignored."]
    upgraded.call("configure", "set", "cap", 5)
    assert json.loads(upgraded.preferences.read_text()) == {**before, "max_rereview_requests": 5}


def test_checks_that_passed_before_the_upgrade_still_count(upgraded):
    profile = profiles.load(config.Settings(upgraded.context().preferences(), {}, shop.REPO))
    assert set(cells(upgraded.context().ledger.path)["verifications", "profile"]) == {profile.fingerprint}


def test_the_migrations_keep_every_value_of_the_ledger(upgraded):
    ledger = upgraded.context().ledger
    before = cells(ledger.path)
    assert all(before.values()), "the frozen ledger has rows in every table"
    with closing(ledger):
        assert ledger.rows("PRAGMA user_version")[0][0] > 5
    after = cells(ledger.path)
    assert [column for column in before.keys() - DERIVED if after.get(column) != before[column]] == []


def test_the_stats_and_the_panel_show_what_was_recorded(upgraded):
    stats = upgraded.call("show_stats", "--repo", shop.REPO).json
    assert (stats["runs"], stats["rounds"]["total"], stats["findings"]["fixed"]) == (3, 2, 2)
    assert (stats["judge"]["judged"], stats["outcomes"]["clean"]) == (2, 1)
    shown = upgraded.call("review_panel", "preview", 7)
    assert shown.exit_code == 0 and "Orders are read in the locale's encoding" in shown.stdout


def test_the_doctor_reads_the_old_ledger_without_migrating_it(github, upgraded):
    upgraded.cwd = shop.open_pr(github).checkout.root
    path = upgraded.context().ledger.path
    before = path.read_bytes()
    checks = {check["name"]: check for check in upgraded.call("doctor").json["checks"]}
    assert checks["ledger"]["detail"].startswith("3 runs") and path.read_bytes() == before
    assert checks["pull request"]["state"] in ("ok", "warning")
