"""Who the judge is, and how it is reached."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sweeploop import agents, fields, process, sections
from sweeploop.agents import endpoint
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.judge import briefs
from sweeploop.model import Json

DEFAULT_MODEL = "gpt-6-luna"

Ask = Callable[[str], Json]


class ModelRefused(UsageError):
    """Unlike an outage, this will not pass."""

    def __init__(self, cause: str) -> None:
        fix = (
            "Name a model that this account may use, with `configure set judge.model NAME`, or check judge.base_url. "
            "Models are retired often."
        )
        super().__init__("model_refused", f"The judge's model was refused. {cause}", fix)


class Options(NamedTuple):
    mode: str
    agent: agents.Agent | None  # None: the endpoint
    model: str | None
    base_url: str | None
    key_command: str | list[str] | None
    timeout_seconds: float

    @property
    def name(self) -> str:
        if self.agent is None:
            return self.model or DEFAULT_MODEL
        if self.model:
            return f"{self.agent.name} ({self.model})"
        return self.agent.name


def options(settings: Json) -> Options:
    """Read the `judge` object of the settings."""
    given = fields.read(settings, sections.JUDGE, "judge")
    agent = None
    if given["agent"] != "openai":
        own = {key: settings.get(key) for key in sections.AGENT}
        agent = agents.from_settings({**own, "timeout_seconds": given["timeout_seconds"]}, "judge")
    return Options(
        mode=given["mode"],
        agent=agent,
        model=given["model"],
        base_url=given["base_url"],
        key_command=given["key_command"],
        timeout_seconds=given["timeout_seconds"],
    )


def connect(ctx: Context, chosen: Options) -> Ask:
    if chosen.agent:
        return partial(_ask_agent, ctx, chosen.agent)
    return partial(_ask_server, ctx, _server(ctx, chosen))


def _ask_agent(ctx: Context, agent: agents.Agent, brief: str) -> Json:
    """An agent has no code for a model that it cannot use, but it quotes the name."""
    root = ctx.git.root if ctx.git else ctx.cwd
    try:
        return agents.ask(agent, brief, briefs.SCHEMA, cwd=root, env=ctx.env, access="read").data
    except ServiceError as error:
        if error.code == "agent_failed" and agent.model and agent.model in error.message:
            raise ModelRefused(error.message) from error
        raise


def _ask_server(ctx: Context, server: endpoint.Endpoint, brief: str) -> Json:
    try:
        return endpoint.ask(server, brief, briefs.SCHEMA, ctx.clock)
    except ServiceError as error:
        if error.code == "model_refused":
            raise ModelRefused(error.message) from error
        raise


def _server(ctx: Context, chosen: Options) -> endpoint.Endpoint:
    base_url = chosen.base_url or ctx.env.get("OPENAI_BASE_URL", "").strip() or endpoint.OPENAI
    url = sections.JUDGE["base_url"]
    if not url.accepts(base_url):
        raise fields.invalid("OPENAI_BASE_URL", f"must be {url.expects}")
    key = _key(ctx, chosen)
    if not key and base_url.rstrip("/") == endpoint.OPENAI:
        fix = "Set OPENAI_API_KEY or judge.key_command, or set judge.agent to claude or codex, which need no key."
        raise UsageError("no_key", "There is no API key.", fix)
    return endpoint.Endpoint(base_url, key, chosen.name, chosen.timeout_seconds)


def _key(ctx: Context, chosen: Options) -> str:
    """Neither the command nor its output is ever quoted: either may hold the key."""
    key = ctx.env.get("OPENAI_API_KEY", "").strip()
    if chosen.key_command:
        done = process.run(chosen.key_command, cwd=ctx.preferences_path.parent, env=ctx.env, timeout=60)
        key = done.text.strip().partition("\n")[0].strip()  # `pass` prints notes below the secret
        if done.code or not key:
            raise UsageError("no_key", "judge.key_command printed no key.", "Run it by hand to see why.")
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("no_key", "The API key holds spaces or characters that no key has.", "Check where it is kept.")
    return key
