"""A launchd agent or a systemd user unit that starts the watcher at login, and again if it dies."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path

from sweeploop import files, process, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.model import Json
from sweeploop.panel import daemon, settings, workspace

_LABEL, _UNIT = "dev.sweeploop.panel", "sweeploop-panel.service"
_SYSTEMCTL = ("systemctl", "--user")
# Where things are, and never a token: the file is plain text, and outlives any one of them.
_PASSED_ON = "PATH HOME LANG XDG_CONFIG_HOME XDG_STATE_HOME GH_HOST GH_CONFIG_DIR CLAUDE_CONFIG_DIR CODEX_HOME"
_RELEASE_SECONDS = 20  # launchd refuses a label for about five seconds after it has let it go
_KEYS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY")


def environment(ctx: Context) -> dict[str, str]:
    return {name: ctx.env[name] for name in _PASSED_ON.split() if ctx.env.get(name)}


def _launchd() -> bool:
    return sys.platform == "darwin"


def file(ctx: Context) -> Path:
    if _launchd():
        return settings.path(ctx, f"~/Library/LaunchAgents/{_LABEL}.plist")
    return ctx.preferences_path.parent.parent / "systemd" / "user" / _UNIT


def definition(ctx: Context) -> str:
    command, log = daemon.program("up", "--foreground"), str(daemon.log_file(ctx, "watcher"))
    write = _plist if _launchd() else _unit
    return write(command, environment(ctx), str(workspace.home(ctx)), log)


def _plist(command: list[str], env: dict[str, str], folder: str, log: str) -> str:
    import plistlib

    job = {"Label": _LABEL, "ProgramArguments": command, "EnvironmentVariables": env, "WorkingDirectory": folder}
    restart = {"RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}, "ThrottleInterval": 30}
    return plistlib.dumps({**job, **restart, "StandardOutPath": log, "StandardErrorPath": log}).decode()


def _unit(command: list[str], env: dict[str, str], folder: str, log: str) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    lines = [
        *("[Unit]", "Description=sweeploop review panel", "", "[Service]"),
        f"ExecStart={' '.join(map(quoted, command)).replace('$', '$$')}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in env.items()),
        *(f"WorkingDirectory={folder}", f"StandardOutput=append:{log}", f"StandardError=append:{log}"),
        *("Restart=on-failure", "RestartSec=30"),
        "KillMode=mixed",  # the watcher must hear first, or it would take its agents' deaths for failures
        *("", "[Install]", "WantedBy=default.target", ""),
    ]
    return "\n".join(lines).replace("%", "%%")


def _manage(ctx: Context, *command: str, patience: int = 0) -> None:
    """`patience` is for how many seconds a failing command is tried again."""
    for seconds_left in range(patience, -1, -1):
        done = process.run(command, cwd=workspace.home(ctx), env=ctx.env, timeout=60)
        if not done.code:
            return
        if seconds_left:
            ctx.clock.sleep(1)
    fix = f"Deal with that, or do without a service: {ctx.command('review_panel', 'up')}"
    raise ServiceError("service_failed", f"`{' '.join(command)}` failed: {words.one_line(done.err)}", fix)


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _load(ctx: Context) -> None:
    """The watcher that runs now is stopped, or it would keep the supervised one out."""
    if _launchd():
        _unload(ctx)
        daemon.stop(ctx, "watcher")
        _manage(ctx, "launchctl", "bootstrap", _domain(), str(file(ctx)), patience=_RELEASE_SECONDS)
    else:
        _manage(ctx, *_SYSTEMCTL, "daemon-reload")
        daemon.stop(ctx, "watcher")
        _manage(ctx, *_SYSTEMCTL, "enable", "--now", _UNIT)


def _unload(ctx: Context) -> None:
    with contextlib.suppress(ServiceError):  # it may not be loaded
        if _launchd():
            _manage(ctx, "launchctl", "bootout", f"{_domain()}/{_LABEL}")
        else:
            _manage(ctx, *_SYSTEMCTL, "disable", "--now", _UNIT)


def start(ctx: Context) -> bool:
    """False if there is no service to start."""
    if not file(ctx).exists():
        return False
    if _launchd():
        _manage(ctx, "launchctl", "kickstart", f"{_domain()}/{_LABEL}")
    else:
        _manage(ctx, *_SYSTEMCTL, "start", _UNIT)
    return True


def is_current(ctx: Context) -> bool:
    """An upgrade moves the plugin, and leaves the service naming a script that is gone."""
    text = files.read_text(file(ctx)).replace("&amp;", "&").replace("%%", "%")
    return all(word in text for word in daemon.program()[1:])


def status(ctx: Context) -> Json:
    installed, running = file(ctx).exists(), daemon.find(ctx, "watcher") is not None
    negation = {True: "", False: "not "}
    message = f"The service is {negation[installed]}installed, and the watcher is {negation[running]}up."
    return {"status": "ok", "message": message, "installed": installed, "running": running, "file": str(file(ctx))}


def install(ctx: Context, *, dry_run: bool) -> Json:
    settings.required_names(ctx)
    path, text = file(ctx), definition(ctx)
    result: Json = {"file": str(path)}
    keys = [name for name in _KEYS if ctx.env.get(name)]
    if keys:
        lost = f"The service will not have {words.listing(keys)}. Sign in with gh and with each agent instead."
        result["warnings"] = [{"message": lost}]
    if dry_run:
        return {"status": "dry_run", "message": f"Would write {path} and start it.", "definition": text, **result}
    files.write_text(path, text)
    try:
        _load(ctx)
    except ServiceError:
        path.unlink()  # or `up` would keep asking a manager that does not work
        raise
    return {"status": "ok", "message": "The watcher now starts at login, and again if it dies.", **result}


def uninstall(ctx: Context, *, dry_run: bool) -> Json:
    path = file(ctx)
    if not path.exists():
        return {"status": "ok", "message": "The service was not installed."}
    if dry_run:
        return {"status": "dry_run", "message": f"Would stop the service and remove {path}."}
    _unload(ctx)
    path.unlink()
    return {"status": "ok", "message": "The service is stopped and removed."}
