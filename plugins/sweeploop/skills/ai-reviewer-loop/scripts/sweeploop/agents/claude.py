"""Claude Code, as `claude -p`."""

from __future__ import annotations

import contextlib
import json
import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from sweeploop import files, process, redaction
from sweeploop.agents import isolation, sign_in
from sweeploop.agents.agent import BadOutput, Reply, Usage, cannot_resume
from sweeploop.agents.call import Call
from sweeploop.model import Json

DEFAULT_ARGS = ("--max-turns", "200")
# Plain `claude -p` runs the checkout's hooks and MCP servers. A resumed session forgets these, so they always go along.
ISOLATION = ("--restricted", "--safe-mode", "--strict-mcp-config")


def ask(call: Call) -> Reply:
    # Its shell reads the user's profile, which may export the tokens again. This file is read after that.
    again = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in call.barriers.items())
    script = call.scratch / "env.sh"
    files.write_text(script, f"unset GH_TOKEN GITHUB_TOKEN GITHUB_ENTERPRISE_TOKEN SSH_AUTH_SOCK\n{again}")
    stream = call.stream(_arguments(call), {"CLAUDE_ENV_FILE": str(script)}, _tell)
    with contextlib.suppress(OSError):  # its sandbox leaves these behind, empty
        (call.cwd / ".claude" / ".cc-writes").rmdir()
        (call.cwd / ".claude").rmdir()
    result = stream.last("result")
    cause = str(result.get("result") or "; ".join(map(str, result.get("errors") or ())) or stream.cause())
    is_about_resuming = "No conversation found" in cause or "--resume" in cause
    if call.resume and is_about_resuming and not stream.last("assistant"):
        raise cannot_resume(call.agent.name)
    session, usage = result.get("session_id"), _usage(result.get("usage") or {})
    if result.get("subtype") == "error_max_structured_output_retries":
        raise BadOutput(call.agent.name, "it does not fit the schema", session, usage)
    if stream.code or not result or result.get("is_error"):  # an HTTP error still has the subtype "success"
        raise call.failure(cause)
    data = result.get("structured_output")
    if not isinstance(data, dict):
        raise BadOutput(call.agent.name, "it is prose, not JSON", session, usage)
    model = stream.last("assistant").get("message", {}).get("model")
    return Reply(data, session, model or call.agent.model, usage)


def can_sandbox(env: Mapping[str, str]) -> bool:
    """Where it cannot, Claude gets no shell at all."""
    helpers = (process.which(name, env) for name in ("bwrap", "socat"))
    return sys.platform == "darwin" or (sys.platform == "linux" and all(helpers))


def _arguments(call: Call) -> list[str]:
    tools, mode = ["Read", "Grep", "Glob"], "dontAsk"
    untouchable = [f"Edit(/{folder.resolve().as_posix()}/**)" for folder in call.readable]
    settings = {**call.sign_in, "permissions": {"deny": untouchable}, "sandbox": {}}
    file = call.scratch / "settings.json"  # a command line is public, and a sign-in may hold a key
    if call.access != "read" and can_sandbox(call.env):
        tools.append("Bash")
        settings["sandbox"] = _sandbox(call, file)
    if call.access == "edit":
        tools, mode = [*tools, "Edit", "Write"], "acceptEdits"
    files.write_text(file, json.dumps(settings))
    schema = {key: value for key, value in call.schema.items() if key != "$schema"}
    arguments = [*call.agent.arguments(*DEFAULT_ARGS), "--print", *ISOLATION]
    arguments += ["--output-format", "stream-json", "--verbose", "--json-schema", json.dumps(schema)]
    arguments += ["--tools", ",".join(tools), "--permission-mode", mode, "--settings", str(file)]
    arguments += [f"--add-dir={folder}" for folder in call.readable]
    if call.agent.model:
        arguments += ["--model", call.agent.model]
    if call.resume:
        arguments.append(f"--resume={call.resume}")
    return arguments


def _sandbox(call: Call, settings: Path) -> Json:
    unwritable = [*isolation.git_folders(call.cwd, call.env), *call.readable]
    unreadable = [*sign_in.secret_files(call.env), settings]
    hidden = [{"name": name, "mode": "deny"} for name in redaction.variables(call.env)]
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": True,
        "network": {"allowedDomains": []},
        "credentials": {"envVars": hidden},
        "filesystem": {"denyWrite": list(map(str, unwritable)), "denyRead": list(map(str, unreadable))},
    }


def _usage(tokens: Json) -> Usage:
    fresh = tokens.get("input_tokens", 0) + tokens.get("cache_creation_input_tokens", 0)
    return Usage(fresh, tokens.get("cache_read_input_tokens", 0), tokens.get("output_tokens", 0))


def _tell(event: Json) -> Iterator[str]:
    if event.get("type") == "assistant":
        for block in event.get("message", {}).get("content", ()):
            if block.get("type") == "text":
                yield block["text"]
            elif block.get("type") == "tool_use":
                given = block.get("input") or {}
                subject = next((given[key] for key in ("command", "file_path", "pattern") if key in given), "")
                yield f"> {block['name']} {subject}"
