"""Whether Claude Code and Codex will run our plugin's hook."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from sweeploop import __version__, files, process
from sweeploop.agents import isolation
from sweeploop.model import Json

_PLUGIN = "sweeploop@"
_PATIENCE = 20.0


def claude_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or isolation.home(env) / ".claude")


def codex_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or isolation.home(env) / ".codex")


def in_claude(env: Mapping[str, str], root: Path) -> str:
    """`active`, `missing`, `disabled` or `hooks_off`, by the user's and the checkout's settings."""
    home = claude_home(env)
    local = root / ".claude"
    places = (home / "settings.json", local / "settings.json", local / "settings.local.json")
    layers = [_object(place) for place in places]
    registry = _object(home / "plugins" / "installed_plugins.json")
    installed = [name for name in _table(registry, "plugins") if _ours(name)]
    enabled: Json = {}
    for layer in layers:
        enabled.update(_table(layer, "enabledPlugins"))
    if not installed:
        return "missing"
    if not any(enabled.get(name) for name in installed):
        return "disabled"
    switches = [layer["disableAllHooks"] for layer in layers if "disableAllHooks" in layer]
    if any(switches[-1:]):
        return "hooks_off"
    return "active"


def in_codex(env: Mapping[str, str]) -> str:
    """`trusted`, `untrusted`, `modified`, `missing`, `disabled`, or `unknown` if Codex would not say.

    Only Codex can compute the hash that trust rests on. On starting, it writes to its home and may update plugins,
    which would itself end that trust. So it is started in a scratch home, with only the plugin and its settings.
    """

    home, program = codex_home(env), process.which("codex", env)
    copies = [folder for folder in home.glob("plugins/cache/*/sweeploop") if folder.is_dir()]
    if not copies or not (home / "config.toml").is_file():
        return "missing"
    if program is None:
        return "unknown"
    try:
        with files.scratch_folder() as scratch:
            for folder in copies:
                shutil.copytree(folder, Path(scratch, folder.relative_to(home)), symlinks=True)
            settings = _about_hooks(files.read_text(home / "config.toml", "bad_config"))
            Path(scratch, "config.toml").write_text(settings, encoding="utf-8")
            hooks = list_hooks(
                program, str(scratch), {**isolation.without_credentials(env), "CODEX_HOME": str(scratch)}
            )
        ours = [hook["trustStatus"] for hook in hooks if _ours(hook.get("pluginId") or "") and hook["enabled"]]
    except (OSError, ValueError, LookupError, TypeError):
        return "unknown"
    if not ours:
        return "disabled"
    return next((state for state in ("modified", "untrusted") if state in ours), "trusted")


def _ours(name: str) -> bool:
    return name.startswith(_PLUGIN)


def _object(path: Path) -> Json:
    if not path.is_file():
        return {}
    return files.parse_object(files.read_text(path), str(path))


def _table(settings: Json, key: str) -> Json:
    return settings[key] if isinstance(settings.get(key), dict) else {}


def _about_hooks(config: str) -> str:
    """The tables of config.toml that decide whether our hook runs."""
    tables = re.split(r"(?m)^(?=\[)", config)
    return "".join(
        table for table in tables if re.match(rf'\[(?:features\]|hooks\.state\b|plugins\."{_PLUGIN})', table)
    )


def list_hooks(program: str, folder: str, env: Mapping[str, str]) -> Any:
    """The server drops what it has not answered when its input ends, so `process.run` cannot ask it."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "sweeploop", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    answers: list[Json] = []

    def listen(output: IO[bytes]) -> None:
        with output, contextlib.suppress(ValueError, AttributeError):
            answers.append(next((message for message in map(json.loads, output) if message.get("id") == 2), {}))

    pipe = subprocess.PIPE
    server = subprocess.Popen(
        [program, "app-server"], cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )
    assert server.stdin
    listener = threading.Thread(target=listen, args=(server.stdout,), daemon=True)
    try:
        with server.stdin:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            listener.start()
            listener.join(_PATIENCE)
    finally:
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(5)
    return answers[0]["result"]["data"][0]["hooks"]
