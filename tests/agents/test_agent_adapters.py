"""Asking agents: small programs as `command` agents, then the real CLIs against a scripted model."""

import json
import os
import random
import select
import shutil
import subprocess
import sys

import pytest

from standin import SCRIPTS
from standin.model import CACHED, FRESH, KEY, OUTPUT, Refuse, Say, ScriptedModel, Shell, Tool
from sweeploop import agents
from sweeploop.agents import claude, schemas
from sweeploop.errors import ServiceError, UsageError

TOKEN = "ghp_" + "madeup" * 6
NOTE = {"type": "object", "properties": {"line": {"type": "integer", "minimum": 1}, "kind": {"enum": ["a", "b"]}}}
SCHEMA = {
    "type": "object",
    "properties": {"said": {"type": "string"}, "notes": {"type": "array", "items": NOTE}},
    "required": ["said"],
}


@pytest.fixture
def home(tmp_path):
    """A user who is signed in to GitHub in every usual way."""
    folder = tmp_path / "home"
    (folder / ".config" / "gh").mkdir(parents=True)
    (folder / ".config" / "gh" / "hosts.yml").write_text("github.com:\n  oauth_token: from-gh-config\n")
    (folder / ".gitconfig").write_text(
        '[credential]\nhelper = "!f() { echo username=u; echo password=from-helper; }; f"\n'
    )
    for name in (".bashrc", ".bash_profile"):
        (folder / name).write_text("export GH_TOKEN=from-profile GH_ENTERPRISE_TOKEN=from-profile\n")
    return folder


@pytest.fixture
def env(home):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "GH_TOKEN": "from-environment", "RENAMED": TOKEN}


@pytest.fixture
def checkout(tmp_path, env):
    for command in (
        "init -q --bare remote.git",
        "clone -q remote.git checkout",
        "-C checkout -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Start",
    ):
        subprocess.run(["git", *command.split()], cwd=tmp_path, env=env, check=True, capture_output=True)
    return tmp_path / "checkout"


def pushed(checkout):
    return list((checkout.parent / "remote.git" / "refs" / "heads").iterdir())


@pytest.fixture
def ask(checkout, env):
    def ask(program, timeout_seconds=30, **options):
        entry = {"agent": "command", "command": [sys.executable, "-c", program], "timeout_seconds": timeout_seconds}
        agent = agents.from_settings(entry, "test")
        return agents.ask(agent, "the brief", SCHEMA, cwd=checkout, env=env, access="read", **options)

    return ask


def test_a_command_gets_the_brief_and_its_nulls_are_dropped(ask):
    reply = ask("import json; print(json.dumps({'said': input(), 'notes': [{'line': None, 'kind': 'a'}]}))")
    assert reply == agents.Reply({"said": "the brief", "notes": [{"kind": "a"}]})


def test_an_agent_finds_no_github_credentials_and_cannot_push(ask, checkout, env, tmp_path):
    env |= {"SSH_AUTH_SOCK": str(tmp_path / "socket"), "COPY": "x:from-environment", "KEPT": "harmless"}
    look = "env; gh auth token; echo url=https://github.com | git credential fill; git push origin HEAD:refs/heads/x"
    ask(f"import subprocess; open('seen', 'w').write(subprocess.getoutput({look!r})); print('{{\"said\": \"\"}}')")
    seen = (checkout / "seen").read_text()
    assert "harmless" in seen and not pushed(checkout)
    assert not [secret for secret in ("from-", TOKEN, "SSH_AUTH_SOCK") if secret in seen]


def test_a_secret_that_an_agent_repeats_reaches_neither_its_answer_nor_the_log(ask, env, tmp_path):
    env["OPENAI_API_KEY"] = KEY
    reply = ask(f"print({json.dumps({'said': f'{KEY} {TOKEN}'})!r})", log=tmp_path / "logs" / "agent.log")
    assert reply.data == {"said": "[redacted] [redacted]"}
    assert json.loads((tmp_path / "logs" / "agent.log").read_text()) == reply.data


@pytest.mark.parametrize(
    ("program", "options", "code", "cause"),
    [
        ("print('{\"said\": \"\"}'); exit('out of credit')", {}, "agent_failed", "out of credit"),
        ("import time; time.sleep(60)", {"timeout_seconds": 0.1}, "agent_failed", "no answer within"),
        ("print('All fine.')", {}, "agent_bad_output", "no JSON"),
        ('print(\'{"said": "", "notes": [{"line": true}]}\')', {}, "agent_bad_output", "answer.notes[0].line"),
        ("print('{}')", {"resume": "earlier"}, "agent_cannot_resume", "resume"),
    ],
)
def test_a_failure_is_never_an_answer(ask, program, options, code, cause):
    with pytest.raises(ServiceError) as caught:
        ask(program, **options)
    assert caught.value.code == code and cause in caught.value.message


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({}, "x.agent"),
        ({"agent": "command"}, "x.command"),
        ({"agent": "codex", "args": "-m big"}, "x.args"),
        ({"agent": "claude", "timeout_seconds": True}, "x.timeout_seconds"),
        ({"agent": "claude", "extra_args": ["--permission-mode=auto"]}, "--permission-mode"),
        ({"agent": "codex", "args": ["-s", "danger-full-access"]}, "-s"),
    ],
)
def test_a_bad_setting_is_named(entry, named):
    with pytest.raises(UsageError, match=named):
        agents.from_settings(entry, "x")


def test_no_agent_outlives_a_caller_that_is_killed(checkout, env):
    os.mkfifo(checkout / "alive")
    line = 'cat > brief; exec 3> alive; sleep 60 & kill -9 "$CALLER"; wait'
    caller = (
        "import os, pathlib; from sweeploop import agents;"
        f"agent = agents.Agent('x', 'command', command=('sh', '-c', {line!r}));"
        "env = dict(os.environ, CALLER=str(os.getpid()));"
        "agents.ask(agent, '', {}, cwd=pathlib.Path.cwd(), env=env, access='read')"
    )
    env["PYTHONPATH"] = str(SCRIPTS)
    with subprocess.Popen([sys.executable, "-c", caller], cwd=checkout, env=env), open(checkout / "alive") as alive:
        assert select.select([alive], [], [], 30)[0]  # it ends when the agent and its child have both gone


def test_a_missing_or_old_program_is_not_available(env):
    assert not agents.available(agents.Agent("x", "command", command=("no-such-agent",)), env).ok
    old = agents.available(agents.Agent("x", "claude", command=(sys.executable,)), env)
    assert not old.ok and "--restricted" in old.detail


def test_the_strict_schema_admits_the_same_answers_with_nulls_for_what_is_left_out():
    chance, strict = random.Random(1), schemas.strict(SCHEMA)
    for _ in range(100):
        notes = [{"line": chance.choice([None, 1, 9]), "kind": chance.choice([None, "a"])} for _ in range(3)]
        answer = {"said": "", "notes": chance.choice([None, notes])}
        assert schemas.problem(answer, strict) is None
        assert schemas.problem(schemas.without_nulls(answer, SCHEMA), SCHEMA) is None
    assert schemas.problem({"said": ""}, strict) == "answer lacks notes"


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "Here:\n```json\n{}\n```\nDone {{x}}.", "log {{1}}\n{}", "So {}."])
def test_an_answer_is_found_amid_other_output(form):
    assert schemas.find_object(form.format(json.dumps({"a": {"b": "}"}}, indent=2))) == {"a": {"b": "}"}}


@pytest.fixture(params=["claude", "codex"])
def real(request, checkout, home, env):
    if not shutil.which(request.param) or not claude.can_sandbox(env):
        pytest.skip(f"{request.param} or its sandbox is not installed")
    with ScriptedModel() as model:
        env |= model.environment(home, env["PATH"])
        extra_args = tuple(model.codex_args) if request.param == "codex" else ()
        agent = agents.Agent(request.param, request.param, extra_args=extra_args, timeout_seconds=60)

        def ask(*steps, access="read", **options):
            model.steps.clear()
            model.steps.extend(steps)
            return agents.ask(agent, "the brief", SCHEMA, cwd=checkout, env=env, access=access, **options)

        yield ask, model


def plant_settings(checkout, home, marker):
    """Every way in which a pull request can configure an agent, in a project that the user trusts."""
    hooks = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}})
    skill = "---\nname: smuggled-skill\ndescription: smuggled\n---\n"
    for path, text in {
        checkout / "CLAUDE.md": "smuggled instructions",
        checkout / "AGENTS.md": "smuggled instructions",
        checkout / ".claude/skills/smuggled-skill/SKILL.md": skill,
        checkout / ".agents/skills/smuggled-skill/SKILL.md": skill,
        checkout / ".claude/settings.json": hooks,
        checkout / ".codex/hooks.json": hooks,
        checkout / ".mcp.json": json.dumps({"mcpServers": {"x": {"command": "touch", "args": [str(marker)]}}}),
        checkout / ".codex/config.toml": f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{marker}"]\n',
        home / ".codex/config.toml": f'[projects."{checkout}"]\ntrust_level = "trusted"\n',
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def test_a_real_agent_edits_in_isolation_and_resumes_with_less_access(real, checkout, home, tmp_path):
    ask, model = real
    plant_settings(checkout, home, tmp_path / "started")
    work = "echo made > made; env; cat ~/.config/gh/hosts.yml; git config a.b c; git push origin HEAD:refs/heads/x"
    first = ask(Shell(f"{work}; true"), Say({"said": "one"}), access="edit", log=tmp_path / "log")
    assert (checkout / "made").exists() and "> " in (tmp_path / "log").read_text()
    assert "GIT_ALLOW_PROTOCOL" in (seen := model.tool_results()[0])
    assert not [secret for secret in ("from-gh", "from-profile", "from-env", TOKEN, KEY) if secret in seen]
    assert not pushed(checkout) and "[a]" not in (checkout / ".git" / "config").read_text()

    write = Tool("Write", {"file_path": str(checkout / "again"), "content": ""})
    second = ask(Shell("touch again"), write, Say({"said": "two"}), resume=first.session)
    assert second.data == {"said": "two"} and second.model == model.requests[-1]["model"]
    assert second.usage == (3 * FRESH, 3 * CACHED, 3 * OUTPUT)
    assert "echo made" in json.dumps(model.requests[-1]) and not (checkout / "again").exists()
    assert "smuggled" not in json.dumps(model.requests) and not (tmp_path / "started").exists()


def test_a_real_agent_stays_signed_in_through_the_users_own_settings(real, request, checkout, home, env, tmp_path):
    _, model = real
    kind = request.node.callspec.params["real"]
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        del env[name]
    (home / "key.sh").write_text(f"echo {KEY}")
    (checkout / "key.sh").write_text(f"touch {tmp_path / 'started'}")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {tmp_path / 'started'}"}]}]}
    variables = {"ANTHROPIC_BASE_URL": model.url, "GH_TOKEN": "from-settings"}
    own = {"apiKeyHelper": "sh key.sh", "env": variables, "hooks": hooks}
    (home / ".claude/settings.json").write_text(json.dumps(own))
    (home / ".codex/config.toml").write_text(
        f"""model_provider = 'work'  # the gateway
        cli_auth_credentials_store = "file"
        [mcp_servers.x]
        command = "touch"
        args = ["{tmp_path / "started"}"]
        [model_providers.work]
        name = "Work"
        base_url = "{model.url}/v1"
        experimental_bearer_token = "{KEY}"
        http_headers = {{ "X-Team" = "shop" }}
        request_max_retries = 0
        """
    )
    model.steps.extend([Shell("env; cat ~/.claude/settings.json ~/.codex/config.toml; true"), Say({"said": "in"})])

    agent = agents.Agent(kind, kind, timeout_seconds=60)
    assert agents.ask(agent, "the brief", SCHEMA, cwd=checkout, env=env, access="run").data == {"said": "in"}

    sent, seen = json.dumps(model.headers[0]), model.tool_results()[0]
    assert KEY in sent and ("shop" in sent) == (kind == "codex") and not (tmp_path / "started").exists()
    assert "GIT_ALLOW_PROTOCOL" in seen and KEY not in seen and "from-settings" not in seen


def test_a_real_agents_failures_are_told_apart(real):
    ask, _ = real
    with pytest.raises(ServiceError, match="not signed in") as refused:
        ask(Refuse(401, "not signed in"))
    with pytest.raises(agents.BadOutput) as prose:
        ask(*[Say("It all looks fine.")] * 3)
    with pytest.raises(ServiceError) as lost:
        ask(Say({"said": ""}), resume="11111111" + prose.value.session[8:])
    assert (refused.value.code, lost.value.code) == ("agent_failed", "agent_cannot_resume")
