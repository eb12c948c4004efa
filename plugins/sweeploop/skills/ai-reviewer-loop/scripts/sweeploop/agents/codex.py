"""Codex, as `codex exec`."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator

from sweeploop import files
from sweeploop.agents import isolation, plugin, schemas, sign_in, toml
from sweeploop.agents.agent import BadOutput, Reply, Usage, cannot_resume
from sweeploop.agents.call import Call
from sweeploop.model import Json

# The user's configuration holds their trust in a project, under which its MCP servers start outside the sandbox.
ISOLATION = (
    "--ignore-user-config",
    "--ignore-rules",
    "--disable",
    "hooks",
    "--disable",
    "plugins",
    "--disable",
    "apps",
)
_SETTINGS = (
    "approval_policy=never",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "web_search=disabled",
    "analytics.enabled=false",  # the user may have opted out in the configuration that is ignored
    "default_permissions=sweeploop",
    "shell_environment_policy.inherit=core",
    # The user's shell profile may export the tokens again, and each of these closes one way in which it is read.
    "allow_login_shell=false",
    "features.shell_snapshot=false",
    'shell_environment_policy.set.SHLVL="1"',
)


def ask(call: Call) -> Reply:
    thread, before = _read_session(call)
    stream = call.stream(_arguments(call, thread), {}, _tell)
    started = stream.last("thread.started").get("thread_id")
    is_about_resuming = re.search(r"(?i)no rollout|resume|not found", stream.prose)
    if thread and started != thread and (started or is_about_resuming):
        raise cannot_resume(call.agent.name)
    completed = stream.last("turn.completed")
    if stream.code or not completed:
        raise call.failure(stream.last("turn.failed").get("error", {}).get("message") or stream.cause())
    total = _usage(completed.get("usage") or {})
    usage = Usage(*(max(0, now - then) for now, then in zip(total, before)))
    session = ":".join(map(str, (started, *total)))
    items = [event["item"] for event in stream.events if event.get("type") == "item.completed"]
    said = [item.get("text", "") for item in items if item.get("type") == "agent_message"]
    data = schemas.find_object("".join(said[-1:]))
    if data is None:
        raise BadOutput(call.agent.name, "it is prose, not JSON", session, usage)
    return Reply(data, session, call.agent.model or _model(call, str(started)), usage)


def _read_session(call: Call) -> tuple[str | None, Usage]:
    """Codex counts tokens from the start of a thread, so our session is the thread's id and the count so far."""
    if not call.resume:
        return None, Usage()
    found = re.fullmatch(r"([0-9a-f-]{36}):(\d+):(\d+):(\d+)", call.resume)
    if not found:
        raise cannot_resume(call.agent.name)
    return found[1], Usage(*map(int, found.groups()[1:]))


def _arguments(call: Call, thread: str | None) -> list[str]:
    schema = call.scratch / "schema.json"
    files.write_text(schema, json.dumps(schemas.strict(call.schema)))
    settings = [*_SETTINGS, _permissions(call)]
    for name, value in call.barriers.items():
        settings.append(f"shell_environment_policy.set.{name}={toml.string(value)}")
    arguments = ["exec"]
    for key, value in call.sign_in.items():  # first, so that the user's own arguments win
        arguments += ["-c", f"{key}={value}"]
    arguments += [*call.agent.arguments(), *ISOLATION]
    arguments += ["--json", "--skip-git-repo-check", "--output-schema", str(schema)]
    if call.agent.model:
        arguments += ["--model", call.agent.model]
    for setting in settings:
        arguments += ["-c", setting]
    if thread:
        arguments += ["resume", thread]  # after the flags, which `resume` does not take
    return [*arguments, "-"]


def _permissions(call: Call) -> str:
    """One of Codex's own sandboxes, neither of which has a network, less the files that hold credentials."""
    rules = dict.fromkeys((*isolation.git_folders(call.cwd, call.env), *call.readable), "read")
    rules |= dict.fromkeys(sign_in.secret_files(call.env), "deny")
    paths = toml.inline({(str(path),): toml.string(rule) for path, rule in rules.items()})
    base = ":read-only" if call.access == "read" else ":workspace"
    return f'permissions.sweeploop={{extends="{base}",filesystem={paths}}}'


def _usage(tokens: Json) -> Usage:
    cached = tokens.get("cached_input_tokens", 0)
    return Usage(tokens.get("input_tokens", 0) - cached, cached, tokens.get("output_tokens", 0))


def _model(call: Call, thread: str) -> str | None:
    """The events do not name it, but the thread's own record does."""
    sessions = plugin.codex_home(call.env) / "sessions"
    model = None
    for record in sessions.glob(f"*/*/*/rollout-*-{thread}.jsonl"):
        with contextlib.suppress(OSError), record.open(encoding="utf-8", errors="replace") as lines:
            for entry in (schemas.parse_object(line) or {} for line in lines if '"turn_context"' in line):
                model = entry.get("payload", {}).get("model") or model
    return model


def _tell(event: Json) -> Iterator[str]:
    kind, item = event.get("type"), event.get("item") or {}
    if kind == "error":
        yield str(event.get("message", ""))
    elif kind == "item.started" and "command" in item:
        yield f"> {item['command']}"
    elif kind == "item.completed":
        yield str(item.get("text") or item.get("message") or "")
        yield from (f"> {change.get('kind')} {change.get('path')}" for change in item.get("changes", ()))
