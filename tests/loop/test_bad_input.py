"""Bad input gets a clear error with a way forward, and changes nothing."""

import json
import os
import sqlite3

import pytest

from loop_stories import fetch, new_head
from standin import faults, shop
from sweeploop.errors import ServiceError
from sweeploop.github import transport
from sweeploop.ledger import database


@pytest.mark.parametrize(
    ("story", "outcome"),
    [
        ("no repository", (2, "no_repository")),
        ("no pull request", (2, "no_pull_request")),
        ("closed", (2, "pull_request_closed")),
        ("signed out", (3, "signed_out")),
        ("expired token", (3, "signed_out")),
    ],
)
def test_a_bad_start_is_explained(github, pr, codex, user, story, outcome):
    if story == "no repository":
        user.cwd = user.home
    elif story == "no pull request":
        pr.checkout.git("checkout", "-q", "-b", "fresh", "origin/main")
    elif story == "closed":
        pr.close()
    elif story == "signed out":
        del user.env["GH_TOKEN"]
    else:
        user.env["GH_TOKEN"] = "expired"
    result = user.run("loop_status", "--start")
    assert result.outcome == outcome and result.json["error"]["fix"]
    assert github.writes == [] and user.call("loop_status", "--all").json["runs"] == []


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["--pr", "seven"], "bad_usage"),
        (["--pr", "99"], "no_pull_request"),
        (["--repo", "widgets"], "bad_usage"),
        (["--limit", "-1"], "bad_usage"),
        (["--no-such-flag"], "bad_usage"),
        (["--detail", "00000000"], "unknown_id"),
    ],
)
def test_bad_arguments_are_an_error_object_that_a_pipe_passes_on(codex, user, args, code):
    assert user.call("cluster_findings", stdin=user.call("fetch_threads", *args)).outcome == (2, code)


@pytest.mark.parametrize(
    "text", ['{"max_rereview_requests": 3', '{"max_rereview_requests": "3"}', '{"Max_Rereview_Requests": 1}', "[]"]
)
def test_damaged_settings_stop_the_guards_and_are_kept(github, pr, codex, user, text):
    new_head(pr)
    user.preferences.write_text(text)
    result = user.call("request_rereview")
    assert result.outcome == (2, "bad_config") and "preferences.json" in result.json["message"]
    assert (user.preferences.read_text(), github.writes) == (text, [])


def test_a_flag_wins_over_the_user_who_wins_over_the_teams_base_branch(github, new_user):
    pr = shop.open_pr(github, base={".sweeploop.json": '\ufeff{"max_rereview_requests": 2}\r\n'})
    pr.push({".sweeploop.json": '{"max_rereview_requests": 99}'})
    user = new_user(checkout=pr.checkout)
    assert fetch(user)["rounds"]["cap"] == 2
    user.preferences.write_bytes(b"\xef\xbb\xbf" + json.dumps({"max_rereview_requests": 4}).encode() + b"\r\n")
    assert (fetch(user)["rounds"]["cap"], fetch(user, "--max-rereview-requests", 0)["rounds"]["cap"]) == (4, 0)


@pytest.mark.parametrize("damage", ["garbage", "newer"])
def test_a_ledger_that_cannot_be_read_stops_a_write_and_is_kept(github, pr, codex, user, damage):
    user.call("loop_status", "--start")
    new_head(pr)
    path = user.context().ledger.path
    if damage == "garbage":
        path.write_bytes(b"not a database" * 500)
    else:
        sqlite3.connect(path).execute("PRAGMA user_version = 999").connection.close()
    before = path.read_bytes()
    assert user.call("request_rereview").outcome == (2, "bad_ledger")
    assert (path.read_bytes(), github.writes) == (before, [])


def test_an_older_ledger_is_migrated_whole(user):
    ledger = user.context().ledger
    os.makedirs(ledger.folder)
    old = sqlite3.connect(ledger.path)
    old.executescript((database.MIGRATIONS / "001_loop.sql").read_text() + "PRAGMA user_version = 1;")
    old.executescript("INSERT INTO notes VALUES ('pr', 0, 'behaviour', 'a', 'Kept.');")
    old.close()
    assert [row["text"] for row in ledger.rows("SELECT text FROM notes")] == ["Kept."]
    assert ledger.rows("PRAGMA user_version")[0][0] == len(list(database.MIGRATIONS.glob("*.sql")))
    ledger.close()


def test_codexs_sandbox_is_named_rather_than_the_token_blamed(github, user):
    github.fail(faults.drop)
    user.env["CODEX_SANDBOX_NETWORK_DISABLED"] = "1"
    assert user.run("fetch_threads").outcome == (3, "sandboxed")


def test_a_github_token_is_not_offered_to_another_host():
    with pytest.raises(ServiceError, match="no usable token"):
        transport.Http("git.example.com", {"GH_TOKEN": "secret"})


def test_the_token_is_in_no_output_and_no_file(github, pr, codex, user):
    new_head(pr)
    results = [user.call("loop_status", "--start"), user.call("request_rereview")]
    github.fail(401)
    results.append(user.call("fetch_threads"))
    stored = b"".join(path.read_bytes() for path in user.home.rglob("*") if path.is_file())
    assert user.env["GH_TOKEN"] not in f"{results}{stored}"


def test_a_misspelt_judges_server_does_not_send_code_to_the_default_one(user):
    user.configure(judge={"Base_URL": "http://127.0.0.1:1/v1"})
    result = user.call("judge_findings", "--dry-run", stdin={"findings": []})
    assert result.outcome == (2, "bad_config") and 'spelled "base_url"' in result.json["message"]


def test_an_api_address_without_a_scheme_is_a_configuration_error(pr, user):
    user.env |= {"SWEEPLOOP_TRANSPORT": "http", "GITHUB_API_URL": "localhost/api/v3"}
    assert user.run("fetch_threads").json["error"]["code"] == "bad_config"
