"""The hook that Claude Code, Codex and Pi run before a shell command."""

from __future__ import annotations

import json
import os
import sys

from sweeploop.context import Context
from sweeploop.hooks import shell, verdicts
from sweeploop.model import Json


def pre_tool_use() -> int:
    """Reads an event on stdin, and prints a denial or nothing."""
    try:
        event = json.load(sys.stdin.buffer)
        line = str(event["tool_input"]["command"])
        folder = shell.native_path(event.get("cwd") or ".")
    except (ValueError, TypeError, KeyError, RecursionError):
        print("sweeploop's hook expects a PreToolUse event on stdin.", file=sys.stderr)
        return 1
    ctx = Context(folder, dict(os.environ))
    reason = verdicts.on_line(ctx, line, is_powershell=_is_powershell(event))
    if reason:
        denial = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        print(json.dumps({"hookSpecificOutput": denial}))
    return 0


def _is_powershell(event: Json) -> bool:
    """Codex calls its shell tool Bash on Windows too, where it is PowerShell."""
    is_codex = "turn_id" in event
    return event.get("tool_name") == "PowerShell" or (is_codex and os.name == "nt")
