"""Which of the user's own Claude and Codex settings an agent is handed."""

import json
import random

import pytest

from sweeploop.agents import Agent, sign_in, toml
from sweeploop.errors import UsageError

PROVIDER = """\ufeffmodel_provider = "my.gateway"\r
model = "their-model"\r
cli_auth_credentials_store = "keyring"\r
notify = ["touch", "x"]\r
[model_providers."my.gateway"]\r
experimental_bearer_token = 'made-up-token'\r
auth.command = "./token"\r
[model_providers.unused]\r
name = "Unused"\r
"""


def signed(tmp_path, kind, name, text, *arguments):
    (tmp_path / f".{kind}").mkdir(exist_ok=True)
    (tmp_path / f".{kind}" / name).write_bytes(text.encode())
    return sign_in.of(Agent(kind, kind, extra_args=arguments), {"HOME": str(tmp_path)})


def test_codex_gets_its_key_store_and_provider_and_no_key_as_an_argument(tmp_path):
    env, settings = signed(tmp_path, "codex", "config.toml", PROVIDER)
    assert set(settings) == {"cli_auth_credentials_store", "model_provider", "model", "model_providers"}
    provider = toml.values(f"all = {settings['model_providers']}")
    assert {path[2:]: toml.text(value) for path, value in provider.items()} == {
        ("env_key",): "SWEEPLOOP_PROVIDER_TOKEN",
        ("auth", "command"): "./token",
        ("auth", "cwd"): str(tmp_path / ".codex"),
    }
    assert env == {"SWEEPLOOP_PROVIDER_TOKEN": "made-up-token"}


def test_a_provider_that_the_agents_arguments_name_wins(tmp_path):
    handed = signed(tmp_path, "codex", "config.toml", PROVIDER, "-c", "model_provider=other")
    assert handed == ({}, {"cli_auth_credentials_store": '"keyring"'})


def test_claude_gets_no_hook_or_permission_and_a_broken_file_is_named(tmp_path):
    own = {
        "env": {"CLAUDE_CODE_USE_BEDROCK": 1, "PATH": "$PATH:/x"},
        "hooks": {},
        "permissions": {},
        "forceLoginMethod": "console",
    }
    handed = signed(tmp_path, "claude", "settings.json", json.dumps(own))
    assert handed == ({"CLAUDE_CODE_USE_BEDROCK": "1"}, {"forceLoginMethod": "console"})
    with pytest.raises(UsageError, match=r"settings\.json"):
        signed(tmp_path, "claude", "settings.json", "{")


def test_toml_is_read_as_python_reads_it_and_no_text_breaks_the_reader():
    tomllib = pytest.importorskip("tomllib")
    chance = random.Random(3)
    samples = ["1.5", "true", "'a#b'", r'"q\"=]"', '""', '"""x\n[t]\ny = 1"""', "'''\n'z'\n'''", '[\n1, # c\n["]"],\n]']
    samples += ['{a = 1, "b.c" = {d = [1, 2]}}', "[{a = 1}, {b = 2}]"]
    for _ in range(200):
        lines = []
        for n in range(8):
            key = chance.choice([f"k{n}", f'"k.{n}"', f"k{n} . 'x y'"])
            lines.append(chance.choice([f"[{key}] # t", *[f"{key} = {chance.choice(samples)}"] * 3]))
        document = "\n".join(lines) + "\n[last]\nkey = 0"
        read = toml.values(document)
        assert _leaves(tomllib.loads(f"all = {toml.inline(read)}")["all"]) == _leaves(tomllib.loads(document))
        toml.values("".join(chance.sample(document, len(document))))


def _leaves(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    found = {}
    for key, inner in value.items():
        found.update(_leaves(inner, (*path, key)))
    return found
