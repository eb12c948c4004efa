"""The part of a user's own Claude and Codex settings that signs them in.

Agents run without those settings, whose hooks, servers and trusted projects would undo their
isolation. So this part alone is handed over, and its keys never stand on a command line.
"""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import files
from sweeploop.agents import isolation, plugin, toml
from sweeploop.agents.agent import Agent
from sweeploop.model import Json

_CLAUDE_COMMANDS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")
_CLAUDE_VALUES = ("forceLoginMethod", "forceLoginOrgUUID", "modelOverrides")
_CODEX_VALUES = (
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "chatgpt_base_url",
    "openai_base_url",
)
_PREFIX = "SWEEPLOOP_PROVIDER"


class SignIn(NamedTuple):
    env: dict[str, str]
    settings: Json  # Claude's as JSON; Codex's with values in TOML


def of(agent: Agent, env: Mapping[str, str]) -> SignIn:
    if agent.kind == "claude":
        return _claude(env)
    if agent.kind == "codex":
        return _codex(agent, env)
    return SignIn({}, {})


def secret_files(env: Mapping[str, str]) -> list[Path]:
    """For a sandbox to hide: the user's credentials, and the settings that may hold a model's key."""
    settings = (plugin.claude_home(env) / "settings.json", plugin.codex_home(env) / "config.toml")
    return [*isolation.credential_files(env), *(file.resolve() for file in settings if file.exists())]


def _read(file: Path) -> str:
    if not file.is_file():
        return ""
    return files.read_text(file, "bad_config")


def _claude(env: Mapping[str, str]) -> SignIn:
    file = plugin.claude_home(env) / "settings.json"
    own = files.parse_object(_read(file).strip() or "{}", str(file), "bad_config")
    settings = {key: own[key] for key in _CLAUDE_VALUES if key in own}
    for key in _CLAUDE_COMMANDS:
        if own.get(key):
            settings[key] = _from_home(str(own[key]), env)
    variables = {}
    if isinstance(own.get("env"), dict):
        variables = {name: _as_text(value) for name, value in own["env"].items()}
    for name in ("PATH", "HOME"):  # by these we find the program, git and the files to hide
        variables.pop(name, None)
    return SignIn(variables, settings)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _from_home(command: str, env: Mapping[str, str]) -> str:
    """Claude would start it, unsandboxed, in the checkout, whose content the pull request chooses."""
    home = str(isolation.home(env))
    if sys.platform == "win32":
        return f'cd /d "{home}" && {command}'
    return f"cd {shlex.quote(home)} || exit; {command}"


def _codex(agent: Agent, env: Mapping[str, str]) -> SignIn:
    home = plugin.codex_home(env)
    own = toml.values(_read(home / "config.toml"))
    keys = list(_CODEX_VALUES)
    names_a_provider = any("model_provider=" in word.replace(" ", "") for word in agent.arguments())
    name = toml.text(own.get(("model_provider",), '"openai"'))
    if name != "openai" and not names_a_provider:
        keys += ["model_provider", "model"]  # another provider has other models
    signed = SignIn({}, {key: own[key,] for key in keys if (key,) in own})
    provider = {path[2:]: value for path, value in own.items() if path[:2] == ("model_providers", name)}
    if provider and not names_a_provider:
        if ("auth", "command") in provider:
            provider.setdefault(("auth", "cwd"), toml.string(str(home)))  # not the checkout
        table = toml.inline(_keys_by_variable(provider, signed.env))
        signed.settings["model_providers"] = toml.inline({(name,): table})
    return signed


def _keys_by_variable(provider: toml.Values, variables: dict[str, str]) -> toml.Values:
    """Moves a token and headers that are written out into `variables`, and has Codex read them there."""
    moved: toml.Values = {}
    place: tuple[str, ...]
    for path, value in provider.items():
        if path == ("experimental_bearer_token",):
            place, variable = ("env_key",), f"{_PREFIX}_TOKEN"
        elif path[0] == "http_headers":
            place, variable = ("env_http_headers", *path[1:]), f"{_PREFIX}_{len(variables)}_KEY"
        else:
            moved[path] = value
            continue
        variables[variable] = toml.text(value)
        moved[place] = toml.string(variable)
    return moved
