"""Claude Code, as `claude -p`."""

from __future__ import annotations

import contextlib
import json
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping

from sweeploop import files
from sweeploop.agents import isolation
from sweeploop.agents.agent import BadOutput, Reply, Usage, cannot_resume
from sweeploop.agents.call import Call
from sweeploop.model import Json

DEFAULT_ARGS = ("--max-turns", "200")
# Plain `claude -p` runs the checkout's hooks and MCP servers. A resumed session forgets these, so they always go along.
ISOLATION = ("--restricted", "--safe-mode", "--strict-mcp-config")


def ask(call: Call) -> Reply:
    # Its shell reads the user's profile, which may export the tokens again. This file is read after that.
    again = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in call.barriers.items())
    files.write_text(
        call.scratch / "env.sh", f"unset GH_TOKEN GITHUB_TOKEN GITHUB_ENTERPRISE_TOKEN SSH_AUTH_SOCK\n{again}"
    )
    stream = call.stream(_arguments(call), {"CLAUDE_ENV_FILE": str(call.scratch / "env.sh")}, _tell)
    with contextlib.suppress(OSError):  # its sandbox leaves these behind, empty
        (call.cwd / ".claude" / ".cc-writes").rmdir()
        (call.cwd / ".claude").rmdir()
    result = stream.last("result")
    cause = str(result.get("result") or "; ".join(map(str, result.get("errors") or ())) or stream.cause())
    if call.resume and not stream.last("assistant") and ("No conversation found" in cause or "--resume" in cause):
        raise cannot_resume(call.agent.name)
    session, usage = result.get("session_id"), _usage(result.get("usage") or {})
    if result.get("subtype") == "error_max_structured_output_retries":
        raise BadOutput(call.agent.name, "it does not fit the schema", session, usage)
    if stream.code or not result or result.get("is_error"):  # an HTTP error still has the subtype "success"
        raise call.failure(cause)
    if not isinstance(data := result.get("structured_output"), dict):
        raise BadOutput(call.agent.name, "it is prose, not JSON", session, usage)
    model = stream.last("assistant").get("message", {}).get("model")
    return Reply(data, session, model or call.agent.model, usage)


def can_sandbox(env: Mapping[str, str]) -> bool:
    """Where it cannot, Claude gets no shell at all."""
    helpers = (shutil.which(name, path=env.get("PATH")) for name in ("bwrap", "socat"))
    return sys.platform == "darwin" or (sys.platform == "linux" and all(helpers))


def _arguments(call: Call) -> list[str]:
    shell = call.access != "read" and can_sandbox(call.env)
    tools = ["Read", "Grep", "Glob", *["Bash"] * shell, *["Edit", "Write"] * (call.access == "edit")]
    schema = {key: value for key, value in call.schema.items() if key != "$schema"}
    untouchable = [f"Edit(/{folder.resolve().as_posix()}/**)" for folder in call.readable]
    return [
        *call.agent.arguments(*DEFAULT_ARGS),
        *("--print", "--output-format", "stream-json", "--verbose", "--json-schema", json.dumps(schema)),
        *(("--model", call.agent.model) if call.agent.model else ()),
        *ISOLATION,
        *("--tools", ",".join(tools), "--permission-mode", "acceptEdits" if call.access == "edit" else "dontAsk"),
        *("--settings", json.dumps({"permissions": {"deny": untouchable}, "sandbox": _sandbox(call) if shell else {}})),
        *(f"--add-dir={folder}" for folder in call.readable),
        *((f"--resume={call.resume}",) if call.resume else ()),
    ]


def _sandbox(call: Call) -> Json:
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": True,
        "network": {"allowedDomains": []},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in isolation.secrets(call.env)]},
        "filesystem": {
            "denyWrite": [str(path) for path in (*isolation.git_folders(call.cwd, call.env), *call.readable)],
            "denyRead": [str(path) for path in isolation.credential_files(call.env)],
        },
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
