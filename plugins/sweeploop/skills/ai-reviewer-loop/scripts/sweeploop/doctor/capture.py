"""Saving what we read from a pull request for a bug report, and reading it again offline.

Both read as a stranger's machine would, with no checkout and an empty ledger, so the file is all that a replay needs.
"""

from __future__ import annotations

import json
import platform
from pathlib import Path

from sweeploop import __version__, clock, config, files, locate, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.github import recording
from sweeploop.github.transport import Transport
from sweeploop.ledger.readonly import ReadOnlyLedger
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.views import listing
from sweeploop.model import Json, PullRef

FORMAT = 1
_MARK = "sweeploop_capture"
# What decides how a pull request is read. The rest may name private commands, paths and servers.
_SETTINGS = ("max_rereview_requests", "max_growth_percent", "reviewers", "default_reviewers")
_CHECK_IT = (
    "It has no token, but it holds the pull request's text, the lines that reviewers quoted, and any draft review "
    "of yours. Read it before you share it."
)


class _StoppedClock(clock.Clock):
    def __init__(self, moment: float) -> None:
        self.moment = moment

    def now(self) -> float:
        return self.moment

    def sleep(self, seconds: float) -> None:
        self.moment += seconds


def save(ctx: Context, scope: Scope, file: Path) -> Json:
    """A failure to read is kept too, since it may be the bug."""
    _require_replaceable(file)
    ref = _find(ctx, scope)
    mine = config.Settings(ctx.preferences(), {}, ref.repo)
    settings = _shareable(mine)
    wire = ctx.github(ref.host).transport
    recorder, began = recording.Recorder(wire), ctx.clock.now()
    try:
        reading = _read(ctx, ref, settings, recorder, ctx.clock)
    except Exception as bug:
        reading = {"status": "error", "message": repr(bug), "error": {"code": "internal_error"}}
    capture = {
        _MARK: FORMAT,
        "sweeploop": __version__,
        "machine": f"Python {platform.python_version()} on {platform.system()}",
        "transport": type(wire).__name__.lower(),
        "pr": ref.url,
        "at": clock.iso(began),
        "settings": settings,
        "reading": _essence(reading),
        "exchanges": recorder.exchanges,
    }
    cleaned = recording.without_secrets(capture, ctx.env)
    files.write_text(file, json.dumps(cleaned, indent=1, ensure_ascii=False) + "\n")
    answers = words.count(len(recorder.exchanges), "answer")
    warnings = [{"message": _CHECK_IT}]
    if reading["status"] == "error":
        warnings.append({"message": f"Reading failed, and the file shows how: {cleaned['reading']['message']}"})
    message = f"Saved {answers} about {ref.url} in {file}."
    return {"status": "ok", "message": message, "file": str(file), "warnings": warnings}


def replay(ctx: Context, file: Path) -> Json:
    """What `fetch_threads` makes of the capture today, with `differs` naming what is not as it was then."""
    capture = files.parse_object(files.read_text(file), str(file))
    if capture.get(_MARK) != FORMAT:
        fix = "Give a file that `doctor.py --capture` wrote. One from a newer release needs that release."
        raise UsageError("bad_input", f"{file} is not a capture that this version can read.", fix)
    try:
        ref, then = locate.from_url(capture["pr"]), dict(capture["reading"])
        player = recording.Player(capture["exchanges"])
        time = _StoppedClock(clock.from_iso(capture["at"]))
        settings = _shareable(config.Settings(capture["settings"], {}))
    except (LookupError, TypeError, ValueError, AttributeError):
        ref = None
    if ref is None:
        fix = "Edit only the text inside its strings, or capture again."
        raise UsageError("bad_input", f"{file} lacks parts of a capture.", fix)
    reading = _read(ctx, ref, settings, player, time)
    now = recording.without_secrets(_essence(reading), {})
    differs = sorted(key for key in now.keys() | then.keys() if now.get(key) != then.get(key))
    reading.get("next", {}).pop("command", None)  # it would act on the live pull request
    about = {"at": capture["at"], "sweeploop": capture.get("sweeploop"), "differs": differs}
    return {**reading, "capture": about}


def _find(ctx: Context, scope: Scope) -> PullRef:
    ledger = ReadOnlyLedger(ctx.ledger.folder)
    try:
        return sessions.find(ctx.having(ledger=ledger), scope)
    except locate.Closed as closed:
        return closed.ref
    finally:
        ledger.close()


def _shareable(settings: config.Settings) -> Json:
    """Only what is set, so that the team's file still counts for the rest."""
    layers = [layer for _, layer in settings.layers()]
    given = [key for key in _SETTINGS if any(layer.get(key) is not None for layer in layers)]
    return {**{key: settings.get(key) for key in given}, "bots": settings.bots()}


def _read(ctx: Context, ref: PullRef, settings: Json, wire: Transport, time: clock.Clock) -> Json:
    with files.scratch_folder() as home:
        env = {name: ctx.env[name] for name in ("PATH", "SYSTEMROOT") if name in ctx.env}
        env.update(HOME=str(home), GIT_CEILING_DIRECTORIES=str(home.parent))
        files.write_text(config.preferences_path(env), json.dumps(settings))
        bare = Context(home, env, clock=time, stderr=ctx.stderr, transport=wire)
        try:
            session = sessions.load(bare, Scope(pr=ref.url), ref, closed_too=True)
            return listing.fetch(session, include_resolved=True)
        except SweeploopError as error:
            return error.as_json()
        finally:
            bare.ledger.close()


def _essence(reading: Json) -> Json:
    """Less the next step's commands, which hold this machine's paths."""
    action = reading.get("next", {}).get("action")
    return {**reading, "next": {"action": action}}


def _require_replaceable(file: Path) -> None:
    if not file.exists():
        return
    text = files.read_text(file)
    if text.strip() and f'"{_MARK}"' not in text[:100]:
        problem = f"{file} exists, and is not a capture."
        raise UsageError("bad_usage", problem, "Name another file.", nothing_was="changed")
