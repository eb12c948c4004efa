"""`doctor`: each fault is named once, with its fix, and nothing is changed."""

import json
import shutil

import pytest

from standin import SCRIPTS, environment, faults
from standin.model import ScriptedModel
from sweeploop.agents import plugin

PROXY = "http://127.0.0.1:9/git/"  # the stand-in's git turns GitHub's own HTTPS address into a folder


def examine(user, *args):
    """The checks by name. Whatever they found, the exit code and the fixes must agree with it."""
    result = user.call("doctor", *args)
    checks = {check["name"]: check for check in result.json["checks"]}
    assert result.exit_code == bool(failures(checks))
    assert all(check["fix"] for check in checks.values() if check["state"] in ("failed", "warning"))
    assert user.env.get("GH_TOKEN", "no token") not in result.stdout
    return checks


def failures(checks):
    return [name for name, check in checks.items() if check["state"] == "failed"]


def contents(*folders):
    return {file: file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file()}


def test_a_sound_setup_passes_and_nothing_is_changed(github, codex, user):
    user.call("loop_status", "--start")
    user.call("configure", "--install-git-hook")
    before = contents(user.home, user.cwd)
    assert {check["state"] for check in examine(user).values()} == {"ok", "skipped"}
    assert contents(user.home, user.cwd) == before and not github.writes
    assert "Nothing is broken." in user.call("doctor", "--format", "text").stdout


def test_a_rejected_token_is_one_failure_and_is_not_printed(github, new_user):
    user = new_user()
    user.env["GH_TOKEN"] = "ghp_" + "madeup" * 6
    github.fail(faults.answer({"message": f"Bad credentials: {user.env['GH_TOKEN']}"}, 401))
    checks = examine(user)
    assert failures(checks) == ["sign-in"] and "gh auth login" in checks["sign-in"]["fix"]
    assert checks["permissions"]["state"] == "skipped"


def test_missing_permissions_are_found_without_a_write(github, pr, codex, user, new_user):
    assert failures(examine(new_user(login="stranger"), "--pr", pr.url)) == ["permissions"]

    def narrow_token(request, serve):
        response = serve()
        response.headers["X-OAuth-Scopes"] = "gist, read:org"
        return response

    github.fail(narrow_token)
    assert "--scopes repo" in examine(user)["permissions"]["fix"] and not github.writes


@pytest.mark.parametrize(
    ("scopes", "url", "state"),
    [
        ("repo", PROXY, "warning"),
        ("repo, workflow", PROXY, "ok"),
        ("repo", "git@github.com:", "ok"),
    ],
)
def test_a_token_that_cannot_push_a_workflow_is_found_before_the_fix(github, pr, user, scopes, url, state):
    def classic_token(request, serve):
        response = serve()
        response.headers["X-OAuth-Scopes"] = scopes
        return response

    github.fail(classic_token)
    pr.push({".github/workflows/ci.yml": "on: push\n"})
    pr.checkout.git("remote", "set-url", "--push", "origin", f"{url}acme/widgets.git")
    permissions = examine(user)["permissions"]
    assert permissions["state"] == state and ("--scopes workflow" in permissions.get("fix", "")) == (state != "ok")


def test_a_check_that_cannot_start_fails_and_no_gate_warns(user):
    user.configure(check="no-such-runner --fast")
    assert "no-such-runner" in examine(user)["profile"]["detail"]
    user.configure(check="cd shop && true")
    assert examine(user)["profile"]["state"] == "ok"
    user.call("configure", "set", "checks", "skip")
    assert examine(user)["profile"]["state"] == "warning"


@pytest.mark.parametrize("fault", ["settings", "ledger", "sandbox", "git"])
def test_a_fault_of_the_machine_is_reported_once(new_user, fault):
    user = new_user()
    if fault == "settings":
        user.preferences.write_text("{")
    elif fault == "ledger":
        (ledger := user.context().ledger).folder.mkdir(parents=True)
        ledger.path.write_text("Not a database, though long enough to have a header.")
    elif fault == "sandbox":
        user.env["CODEX_SANDBOX_NETWORK_DISABLED"] = "1"
    else:
        user.env["PATH"] = str(user.home)
    assert failures(examine(user)) == [fault]


def test_the_judge_is_asked_only_by_probe(new_user):
    user = new_user()
    user.configure(judge={"mode": "once"})
    assert examine(user)["judge"]["state"] == "warning"
    assert failures(examine(user, "--probe")) == ["judge"]
    answer = json.dumps({"verdict": "valid_actionable", "confidence": 1, "reason": "It divides by zero."})
    user.configure(judge={"mode": "once", "agent": "command", "command": ["sh", "-c", f"touch asked; echo '{answer}'"]})
    assert examine(user)["judge"]["state"] == "ok" and not (user.cwd / "asked").exists()
    assert "valid_actionable" in examine(user, "--probe")["judge"]["detail"]


def test_claudes_hook_is_on_only_if_the_plugin_and_hooks_are(tmp_path):
    env, home = {"HOME": str(tmp_path)}, tmp_path / ".claude"
    (home / "plugins").mkdir(parents=True)
    states = [plugin.in_claude(env, tmp_path / "checkout")]
    (home / "plugins" / "installed_plugins.json").write_text('{"plugins": {"sweeploop@sweeploop": [{}]}}')
    enabled = {"enabledPlugins": {"sweeploop@sweeploop": True}}
    for settings in ({}, enabled, {**enabled, "disableAllHooks": True}):
        (home / "settings.json").write_text(json.dumps(settings))
        states.append(plugin.in_claude(env, tmp_path / "checkout"))
    assert states == ["missing", "disabled", "active", "hooks_off"]


@pytest.mark.skipif(not shutil.which("codex"), reason="codex is not installed")
def test_codex_is_asked_about_trust_and_its_home_is_left_alone(tmp_path):
    path = f"{environment.folder_of({'codex': shutil.which('codex')})}:{environment.search_path()}"
    with ScriptedModel() as model:
        env = model.environment(tmp_path, path) | {"https_proxy": model.url, "no_proxy": "127.0.0.1"}
        home = plugin.codex_home(env)
        hooks = home / "plugins" / "cache" / "sweeploop" / "sweeploop" / "0.1.0" / "hooks"
        for folder in ("hooks", ".claude-plugin"):
            shutil.copytree(SCRIPTS.parents[2] / folder, hooks.with_name(folder))
        (home / "config.toml").write_text(settings := '[plugins."sweeploop@sweeploop"]\nenabled = true\n')
        before = contents(tmp_path)
        assert plugin.in_codex(env) == "untrusted" and contents(tmp_path) == before

        (hook,) = plugin.list_hooks(shutil.which("codex"), str(home), env)
        own, content = hook["currentHash"].split("/")
        trust = f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{own}"\ntrusted_content_hash = "{content}"\n'
        (home / "config.toml").write_text(settings + trust)
        assert plugin.in_codex(env) == "trusted"
        (hooks.parent / "new.txt").write_text("An update.")
        assert plugin.in_codex(env) == "modified"
