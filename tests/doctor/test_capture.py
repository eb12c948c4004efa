"""`doctor --capture` and `--replay`: a bug report that holds no secret, and reads the same anywhere."""

import json

import pytest

from standin import faults, shop
from standin.wire import Response


@pytest.fixture
def file(tmp_path):
    return tmp_path / "capture.json"


def replayed(github, new_user, file, *args):
    """On another machine, a week later, with no network."""
    maintainer, requests = new_user(), len(github.log)
    github.clock.sleep(7 * 86400)
    result = maintainer.call("doctor", "--replay", file, *args)
    assert len(github.log) == requests
    return result


@pytest.mark.parametrize("refused", ["nothing", "graphql"])
def test_a_capture_replays_offline_to_what_the_user_saw(github, pr, codex, user, new_user, file, refused):
    pr.thread("lint[bot]", "shop/storage.py", 8, "DIRE: the file is never closed.")
    user.configure(bots={"lint": {"severity": {"critical": "DIRE"}}})
    github.fail(403, refused)
    seen = user.call("fetch_threads").json
    assert user.call("doctor", "--capture", file).outcome == (0, "ok") and not github.writes
    again = replayed(github, new_user, file).json
    assert [(f["id"], f["severity"]) for f in again["findings"]] == [(f["id"], f["severity"]) for f in seen["findings"]]
    assert again["findings"][0]["severity"] == "critical" and again["reviewers"] == seen["reviewers"]
    assert again["capture"]["differs"] == [] and "command" not in again["next"]


def test_a_capture_holds_no_secret_and_nothing_of_this_machine(github, pr, codex, user, file):
    user.env["DEPLOY_TOKEN"] = "made-up-deploy-secret"
    user.configure(check="./private-check", judge={"key_command": "private-vault"})
    pasted = "ghp_" + "madeup" * 6
    pr.comment("teammate", f"{pasted} made-up-deploy-secret ![](https://example.invalid/a.png?jwt=made.up.pass)")

    def with_passes(request, serve):
        answer = json.loads(serve().body)
        return Response.of({**answer, "temp_clone_token": "CLONEPASS"}, 200, {"Set-Cookie": "COOKIE"})

    github.fail(with_passes, "graphql")
    user.call("doctor", "--capture", file)
    text = file.read_text()
    secrets = [pasted, "made-up-deploy", "made.up.pass", "CLONEPASS", "COOKIE", "private-", user.env["GH_TOKEN"]]
    assert [secret for secret in (*secrets, str(github.root), "python3") if secret in text] == []
    assert shop.TITLE in text


def test_an_edited_capture_replays_and_says_what_now_reads_differently(github, codex, user, new_user, file):
    user.call("doctor", "--capture", file)
    capture = json.loads(file.read_text())
    capture["exchanges"] = json.loads(json.dumps(capture["exchanges"]).replace("storage.py", "other.py"))
    file.write_bytes(b"\xef\xbb\xbf" + json.dumps(capture, indent=4).replace("\n", "\r\n").encode())
    shown = replayed(github, new_user, file, "--format", "text").stdout
    assert "shop/other.py" in shown and "differently today: changed_files, findings" in " ".join(shown.split())


def test_a_failure_to_read_is_captured_and_fails_the_same_way_again(github, pr, user, new_user, file):
    github.fail(faults.answer({"data": {"repository": {}}}), "graphql")
    saved = user.call("doctor", "--capture", file, "--pr", pr.url)
    assert saved.exit_code == 0 and "Reading failed" in saved.stdout
    assert replayed(github, new_user, file).outcome == (3, "github_unavailable")


def test_another_file_is_neither_overwritten_nor_replayed(user, file):
    for text in ("My notes.", "{}", '{"sweeploop_capture": 2}', '{"sweeploop_capture": 1, "pr": 7}'):
        file.write_text(text)
        assert user.call("doctor", "--replay", file).outcome == (2, "bad_input")
    file.write_text("My notes.")
    assert user.call("doctor", "--capture", file).exit_code == 2 and file.read_text() == "My notes."
