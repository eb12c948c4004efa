"""The recap, the events, the menu bar and the dashboard."""

import http.client
import subprocess
from datetime import datetime
from urllib.parse import urlsplit

import pytest
from panel_kit import BUG, ME, OTHER, Panel, draft

HOSTILE = "-- <img src=x onerror=alert(1)> | bash=/bin/false @teammate"


@pytest.fixture
def panel(github, pr):
    pr.title = HOSTILE
    return Panel(github, pr)


def test_the_recap_counts_the_period_and_credits_each_reviewer(panel, pr, github):
    github.clock.sleep(datetime(2040, 1, 2, 9).timestamp() - github.clock.now())  # a Monday
    panel.seat("alpha", "beta")
    panel.says("beta", draft(BUG, OTHER, {**BUG, "line": 1, "title": "Wrong"}))
    panel.says("checker", draft(BUG, OTHER))
    for wait, days in ((0, 8), (600, 0), (1200, 0)):
        pr.request_review(ME)
        panel("pickup", 7)
        github.clock.sleep(wait)
        panel("post", 7)
        github.clock.sleep(days * 86_400)
        panel.says("checker", draft(), turn=3)
    pr.merge()
    panel("check")

    week = panel("recap").json

    assert [week[key] for key in ("posted", "previous", "approved", "changes_requested", "merged")] == [2, 1, 1, 1, 1]
    assert [point["posted"] for point in week["series"]] == [0, 2, 0, 0, 0, 0, 0]
    assert 900 <= week["median_seconds"] < 910
    assert [tuple(row.values()) for row in week["reviewers"]] == [("alpha", 2, 1, 0), ("beta", 6, 2, 1)]
    assert [(pull["verdicts"], pull["summary"]) for pull in week["pulls"]] == [
        (["request_changes", "approve"], "Saves orders to disk.")
    ]
    assert (panel("recap", "30d").json["posted"], panel("recap", "today").json["previous"]) == (3, 0)
    markdown = panel("recap", "--markdown").stdout
    assert r"\<img" in markdown and r"\| bash" in markdown and "@teammate" not in markdown
    assert "Median time to review" in panel.text("recap")


def test_events_tell_the_story_and_can_be_resumed(panel, pr):
    panel("pickup", 7)
    panel("post", 7)
    events = panel.events()
    assert [event["event"] for event in events] == ["queued", "reviewing", "checking", "ready", "posted"]
    assert {(event["pr"], event["round"]) for event in events} == {(pr.url, 1)}
    assert panel("events", "--after", events[-2]["id"]).json["url"] == panel.posted[0].url


def test_the_menu_bar_plugin_runs_its_own_buttons_and_a_title_adds_none(panel, github):
    panel("pickup", 7)
    plugin = panel("menubar", "--install", github.root / "plug ins").json["file"]

    lines = subprocess.run([plugin], env={}, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()

    assert lines[:2] == ["Panel ✓1 ⏹", "---"] and all(line.count("|") <= 1 for line in lines)
    assert any(line.startswith("--Reviews posted: 0") for line in lines)
    (post,) = [line for line in lines if line.startswith("--Post: request changes")]
    assert f'bash="{plugin}" param1="post"' in post and panel.listed("ready")[0]["revision"] in post
    subprocess.run([plugin, "pause"], env={}, capture_output=True, check=True)
    assert panel.listed("watcher")["paused"]


def test_the_dashboard_answers_only_its_own_page(panel):
    try:
        url = urlsplit(panel("dashboard").json["url"])
        assert url.hostname == "127.0.0.1" and panel("dashboard").json["url"] == url.geturl()

        def status(method, path, **headers):
            connection = http.client.HTTPConnection(url.hostname, url.port)
            connection.request(method, path, "{}" if method == "POST" else None, headers)
            with connection.getresponse() as response:
                return response.status

        assert [status("GET", path) for path in (url.path, "/", "/wrong/api/status")] == [200, 403, 403]
        assert status("GET", f"{url.path}../dashboard.py") == 404
        assert status("GET", url.path, Host=f"rebound.example:{url.port}") == 403
        pause = f"{url.path}api/pause"
        assert [status("POST", pause), status("POST", pause, Origin="https://other.example")] == [403, 403]
        assert not panel.listed("watcher")["paused"]
        assert status("POST", pause, Origin=f"http://{url.netloc}") == 200 and panel.listed("watcher")["paused"]
    finally:
        assert panel("dashboard", "--stop").json["message"] == "The dashboard is stopped."
