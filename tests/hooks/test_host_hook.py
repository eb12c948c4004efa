"""The hook that agent hosts run before each shell command."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from standin import SCRIPTS, shop
from sweeploop.hooks import attempts, posts, powershell, shell, verdicts
from sweeploop.ledger import rounds

PLUGIN = Path(SCRIPTS).parents[2]
HOOK = json.loads((PLUGIN / "hooks" / "hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
BRANCH = shop.BRANCH


@pytest.fixture
def work(pr, user):
    """An open run, and a commit that has not been checked."""
    user.configure(check="true")
    user.call("loop_status", "--start", "--reviewer", "codex")
    shop.fix(pr.checkout)
    pr.checkout.commit()
    return pr.checkout


def refusal(user, command, is_powershell=False):
    return verdicts.on_line(user.context(), command, is_powershell=is_powershell) or ""


def run_hook(env, folder, command):
    event = json.dumps({"cwd": str(folder), "tool_input": {"command": command}})
    env = env | {"CLAUDE_PLUGIN_ROOT": str(PLUGIN)}
    done = subprocess.run(["/bin/sh", "-c", HOOK], input=event, env=env, text=True, capture_output=True, check=True)
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]


def used(user, pr):
    context = user.context()
    try:
        return len(rounds.of(context.ledger, pr.url))
    finally:
        context.ledger.close()


def test_an_unverified_push_is_seen_however_it_is_written(user, work):
    for command in (
        "git push",
        f"git push -u origin {BRANCH} 2>&1 | tail -3",
        "ls; GIT_TRACE=1 timeout 30 /usr/bin/git --no-pager push \\\n origin HEAD",
        "(cd shop && git push)",
        "(cd /); git push",
        "bash -lc 'git status && git push'",
        "sh <<EOF\ngit push\nEOF",
        'if true; then out="$(git push origin `git branch --show-current`)"; fi',
        'git push origin "$WHO_KNOWS"',
        "git push --all",
        "rtk git push",
        "sudo -u git git push",
        "nix develop -c git push",
        "nix-shell --run 'git push'",
        'powershell -NoProfile -Command "git status; git push"',
        "cd nowhere; git push",
        f"git worktree add ../fresh -b other && git push -u origin {BRANCH}",
        f"git worktree add --detach ../fresh && cd ../fresh && git push origin HEAD:{BRANCH}",
        f'git push origin "{BRANCH[:3]}$REST"',
        "gt submit",
        "gt --no-interactive ss",
        "gh stack submit",
        "jj git push",
        f"jj git push -b glob:{BRANCH[:3]}*",
    ):
        assert "push_verified" in (reason := refusal(user, command)) or "have not run" in reason, command
    user.cwd = user.home
    for command in (
        f"cd {work.root} && git push",
        f"git -C {work.root}/shop push",
        f"D={work.root}; env -C $D git push",
    ):
        assert "have not run" in refusal(user, command), command


def test_what_is_no_push_to_the_runs_branch_is_left_alone(user, work):
    for command in (
        "git stash push; echo git push  # git push",
        "git commit -m \"$(cat <<'EOF'\nDon't\ngit push\nEOF\n)\"",
        "git push --dry-run",
        "git push --tags",
        "git push -f origin HEAD:backup main",
        "git switch -c other && git commit -m x && git push -u origin HEAD",
        "cd ~ && git push",
        "git worktree add ../fresh -b hotfix origin/main && cd ../fresh && git push -u origin HEAD",
        "git clone . ../copy && git -C ../copy push",
        'git push origin "v$(cat VERSION)" "refs/tags/$TAG"',
        "man git push; grep -r 'git push' .; rg git push",
        "gt log; gt submit --dry-run",
        "jj git push --bookmark other; jj git fetch; jj git push -c @-",
    ):
        assert not refusal(user, command), command
    user.github.clock.sleep(25 * 3600)
    assert not refusal(user, "git push --force")  # the run has expired


def test_a_verified_head_may_be_pushed_plainly_and_uses_one_round(pr, user, work):
    other = work.head
    work.write("shop/more.py", "")
    work.commit()
    user.call("run_profile")
    for command, reason in (
        ("git push -fu", "never forces"),
        ("git push --force-with-lease", "never forces"),
        ("git push origin +HEAD", "never forces"),
        (f"git push origin :{BRANCH}", "never forces"),
        ("git push --no-verify", "hooks"),
        ("git -c core.hooksPath=/dev/null push", "hooks"),
        ("git commit -am x && git push", "cannot be known"),
        ("gt modify -a && gt submit", "cannot be known"),
        ("gt submit --no-verify", "hooks"),
        (f"git push && git push origin {other}:refs/heads/{BRANCH}", f"have not run on {other[:7]}"),
    ):
        assert reason in refusal(user, command), command
    assert used(user, pr) == 0
    assert not refusal(user, "git push") and not refusal(user, "git push && git commit -m later")
    assert used(user, pr) == 1
    user.configure(max_rereview_requests=1)
    work.write("shop/more.py", "X = 1\n")
    work.commit()
    assert "cap of 1 round" in refusal(user, "git push")


def test_a_push_that_only_merges_the_base_is_no_round(pr, user, work):
    user.configure(max_rereview_requests=1)
    user.call("run_profile")
    assert not refusal(user, "git push")
    work.push()
    work.git("switch", "-qc", "newer", "origin/main")
    work.write("NEWS.md", "More.\n")
    work.commit()
    work.git("push", "-q", "origin", "HEAD:main")
    work.git("switch", "-q", BRANCH)
    work.git("merge", "-q", "--no-edit", "origin/main")
    assert "have not run" in refusal(user, "git push")
    user.call("run_profile")
    assert not refusal(user, "git push")
    assert used(user, pr) == 1


def test_a_stack_is_judged_by_the_runs_branch_only_where_it_holds_that_branch(user, work):
    work.git("switch", "-qc", "above", "--track", f"origin/{BRANCH}")
    work.git("merge", "-q", BRANCH)
    assert "have not run" in refusal(user, "gt submit")
    assert not refusal(user, "git -c push.default=current push")
    work.git("switch", "-qc", "apart", "origin/main")
    work.write("apart.txt", "")
    work.commit()
    assert not refusal(user, "gt submit --stack; jj git push")
    assert refusal(user, "jj git push --all")


def test_a_linked_worktree_cannot_push_to_the_runs_branch_but_may_push_its_own(user, work, tmp_path):
    user.cwd = tmp_path / "linked"
    work.git("worktree", "add", "-qb", "other", str(user.cwd))
    assert "have not run" in refusal(user, f"git push origin HEAD:{BRANCH}")
    assert not refusal(user, "git push -u origin HEAD")


def test_powershell_is_read_by_its_own_rules(user, work):
    user.cwd = user.home
    for command in (
        f"Set-Location -LiteralPath '{work.root}'; git push",
        f'$dir = "{work.root}"; Push-Location $dir; if ($?) {{git push `\n origin HEAD}}',
        f'cd {work.root}; Write-Host "C:\\temp\\"; & "C:\\Program Files\\Git\\cmd\\Git.exe" push 2>&1 | Out-Null',
        f"cd {work.root}; git log -1 --format=@'\nDon't\n'@; $said = git push",
    ):
        assert "have not run" in refusal(user, command, is_powershell=True), command
    user.cwd = work.root
    for command in (
        "'@codex review' | gh pr comment 7 -F -",
        '$body = "Done.`n/gemini review"; gh pr comment 7 --body $body',
        f"irm -Method Post https://github.invalid/repos/{shop.REPO}/issues/7/comments -Body '@codex review'",
    ):
        assert "request_rereview" in refusal(user, command, is_powershell=True), command
    for command in ("git commit -m @'\nIt's\ngit push\n'@", 'git commit -m "Say `"; git push`""', "<# git push #> ls"):
        assert not refusal(user, command, is_powershell=True), command


def test_passing_by_skipping_a_test_is_denied(user, work):
    work.replace("tests/test_prices.py", "    def test", '    @unittest.skip("later")\n    def test')
    work.commit()
    user.call("run_profile")
    assert "tests/test_prices.py:7 skips test_total" in refusal(user, "git push")


@pytest.mark.parametrize("damaged", ["preferences.json", "ledger.sqlite3"])
def test_a_damaged_file_denies_a_push_and_a_trigger_but_nothing_else(user, work, damaged):
    user.call("run_profile")
    next(user.home.rglob(damaged)).write_text("{damaged" * 500)
    assert damaged in refusal(user, "git push")
    assert damaged in refusal(user, "gh pr comment -b '@codex review'")
    assert not refusal(user, "git status; gh pr comment -b Thanks")


def test_a_trigger_is_denied_only_where_it_would_be_posted_to_this_pull_request(user, work):
    work.write("body.md", "@coderabbitai review\n")
    comments = f"repos/{shop.REPO}/issues/7/comments"
    for command in (
        "gh pr comment 7 --body '@codex review'",
        "gh pr comment --body=/gemini\\ review",
        "gh pr comment --body-file body.md",
        'gh pr comment -b "$(cat body.md)"',
        "echo '@codex review' | gh pr comment -F -",
        "gh pr comment -F - <<EOF\n@codex review\nEOF",
        "B='@codex review'; gh pr comment -b \"$B\"",
        f"cd / && gh api {comments} -f body='@codex review'",
        "gh api 'repos/{owner}/{repo}/issues/7/comments' -F body=@body.md",
        f'curl https://github.invalid/{comments} -d \'{{"body": "@codex review"}}\'',
        "gh pr edit --add-reviewer @copilot",
        f"gh api repos/{shop.REPO}/pulls/7/requested_reviewers -f 'reviewers[]=Copilot'",
        f"gh api -X POST repos/{shop.REPO}/pulls/7/copilot-code-review",
        "gh pr comment 7 --body '@claude please re-review this PR'",
        f"gh api {comments} -f body=/review",
        f'curl https://github.invalid/{comments} -d \'{{"body": "Done.\\n/gemini review"}}\'',
    ):
        assert "request_rereview" in refusal(user, command), command
    for command in (
        "gh pr comment 7 --body 'Thanks'",
        "gh pr comment 7 --body 'See the /review route, which the bugbot run missed.'",
        "gh pr comment 7 --body '@claude thanks for the review'",
        f"gh api -X DELETE repos/{shop.REPO}/pulls/7/requested_reviewers -f 'reviewers[]=Copilot'",
        f"gh api repos/{shop.REPO}/pulls/7/copilot-code-review",
        "gh pr comment 8 --body '@codex review'",
        "gh pr comment 7 -R other/repo --body '@codex review'",
        "gh pr view --comments | grep '@codex review'",
        f"gh api {comments} --jq '.[] | select(.body == \"@codex review\")'",
        "git commit -m 'Say @codex review' && gh pr comment -F README.md",
        "python3 request_rereview.py --review-trigger-mention '@codex review'",
    ):
        assert not refusal(user, command), command


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_the_shell_dismisses_other_commands_without_starting_a_program(tmp_path, shell, separators):
    (tmp_path / "python3").write_text("#!/bin/sh\necho started\n")
    (tmp_path / "python3").chmod(0o755)

    def starts_a_program(command):
        noise = '/git push /gh api/"command":'
        details = {"command": command, "description": noise}
        event = json.dumps({"cwd": noise, "tool_input": details, "transcript_path": noise}, separators=separators)
        env = {"PATH": str(tmp_path), "CLAUDE_PLUGIN_ROOT": str(PLUGIN)}
        done = subprocess.run([shutil.which(shell), "-c", HOOK], input=event.encode(), env=env, capture_output=True)
        return bool(done.stdout or done.stderr)

    for command in ("ls -la", "git status", 'echo "a","b"', "python3 ~/github/push_verified.py", "gh run list"):
        assert not starts_a_program(command), command
    for command in ("git push", 'echo "a", "b"\ngit\tpush', "x" * 5000 + ";git push", "gh pr comment 7", "gt s"):
        assert starts_a_program(command), command


def test_the_hooks_file_denies_in_the_form_that_the_hosts_read(user, work):
    assert run_hook(user.env, work.root, "echo 'é\\n'\ngit push")["permissionDecision"] == "deny"


def test_a_python_that_cannot_run_the_hook_does_not_open_the_gate(user, work, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("git", "find"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / "python3").symlink_to(shutil.which("false"))
    env = user.env | {"PATH": str(programs)}
    assert "no Python 3.9" in run_hook(env, work.root, "git push")["permissionDecisionReason"]
    os.utime(next(user.home.rglob("ledger.sqlite3")), (0, 0))  # so no run can be open
    assert not run_hook(env, work.root, "git push")
    (programs / "python3.12").symlink_to(sys.executable)
    assert "have not run" in run_hook(env, work.root, "git push")["permissionDecisionReason"]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_powershell_reads_the_same_command_and_hands_the_event_to_cmd(tmp_path):
    (tmp_path / "cmd").write_text('#!/bin/sh\nread -r event; echo "$4 $event"\n')
    (tmp_path / "cmd").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path), "CLAUDE_PLUGIN_ROOT": "/my plugin"}
    env |= {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_ROOT": os.environ.get("DOTNET_ROOT", ""),
    }
    command = [shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-Command", HOOK]
    said = subprocess.run(command, input="{}\n", env=env, text=True, capture_output=True)
    assert (said.stdout, said.stderr) == ("/my plugin/hooks/gate.cmd {}\n", "")


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_pis_extension_blocks_the_same_push(user, work):
    script = """
        const { default: gate } = await import(process.argv[1]);
        const call = (handle, command) => handle({ toolName: "bash", input: { command } }, { cwd: process.argv[2] });
        gate({ on: (_, handle) => console.log(JSON.stringify([call(handle, "ls"), call(handle, "git push")])) });
    """
    command = ["node", "--input-type=module", "-e", script, (PLUGIN / "pi" / "gate.js").as_uri(), work.root]
    allowed, denied = json.loads(subprocess.check_output(command, env=user.env))
    assert allowed is None and denied["block"] and "have not run" in denied["reason"]


def test_any_text_can_be_read_and_a_push_before_it_is_still_seen(tmp_path):
    pieces = [
        *"\"'`\\$(){}<>|&;#\n\r\0 =~-",
        "$(",
        "<<E",
        "E\n",
        "git ",
        "push ",
        "sh -c ",
        "cd ",
        "env -C ",
        "gh api ",
    ]
    rng = random.Random(1)
    for noise in ["(" * 5000, "$(" * 5000, "eval " * 500, *("".join(rng.choices(pieces, k=40)) for _ in range(250))]:
        for line in (f"git push; {noise}", powershell.as_posix(f"git push; {noise}")):
            commands = shell.commands(line, tmp_path, {})
            assert next(attempts.on_line(commands)).names == []
            assert list(posts.ShellLine(commands).posts()) == []
