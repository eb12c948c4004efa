"""The review panel's pull requests, rounds, agents' turns and events."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.model import Json

RUNNING = ("reviewing", "checking")
OPEN = ("queued", *RUNNING, "held", "ready", "posting")  # a round ends as posted, dismissed or cancelled
_JSON_COLUMNS = ("trouble", "review", "draft")


class Tracked(NamedTuple):
    pr: str
    repo: str
    number: int
    title: str
    author: str
    head: str
    checkout: str
    state: str = "OPEN"
    closed_at: float | None = None
    consent: str | None = None
    consent_head: str | None = None

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}"


class Round(NamedTuple):
    id: int
    pr: str
    number: int
    state: str
    head: str
    request: int | None = None
    requested_at: float = 0.0
    picked: bool = False
    forced: bool = False
    catch_ups: int = 0
    started_at: float | None = None
    ready_at: float | None = None
    ended_at: float | None = None
    trouble: Json | None = None
    review: Json | None = None
    url: str | None = None


class Turn(NamedTuple):
    """One agent's part in one round."""

    round: int
    role: str
    name: str
    agent: str
    state: str
    started_at: float
    finished_at: float | None = None
    head: str | None = None
    model: str | None = None
    session: str | None = None
    draft: Json | None = None
    input: int = 0
    cached: int = 0
    output: int = 0


def _decoded(row: Any) -> Json:
    return {key: json.loads(value) if key in _JSON_COLUMNS and value else value for key, value in dict(row).items()}


def _encoded(values: Collection[object]) -> list[object]:
    return [json.dumps(value) if isinstance(value, dict) else value for value in values]


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def pulls(ledger: Ledger) -> list[Tracked]:
    return [Tracked(*row) for row in ledger.rows("SELECT * FROM panel_pulls ORDER BY rowid")]


def pull(ledger: Ledger, pr: str) -> Tracked | None:
    return next((Tracked(*row) for row in ledger.rows("SELECT * FROM panel_pulls WHERE pr = ?", pr)), None)


def track(ledger: Ledger, entry: Tracked) -> None:
    """Record what GitHub says of a pull request. The user's consent is left as it is."""
    fresh = ", ".join(f"{key} = excluded.{key}" for key in Tracked._fields[1:-2])
    ledger.write(f"INSERT INTO panel_pulls VALUES ({_marks(entry)}) ON CONFLICT (pr) DO UPDATE SET {fresh}", *entry)


def consent(ledger: Ledger, pr: str, access: str, head: str) -> None:
    ledger.write("UPDATE panel_pulls SET consent = ?, consent_head = ? WHERE pr = ?", access, head, pr)


def _rounds(ledger: Ledger, condition: str, *values: object) -> list[Round]:
    rows = ledger.rows(f"SELECT * FROM panel_rounds WHERE {condition} ORDER BY id", *values)
    return [Round(**_decoded(row)) for row in rows]


def rounds(ledger: Ledger, pr: str) -> list[Round]:
    return _rounds(ledger, "pr = ?", pr)


def round_by_id(ledger: Ledger, round_id: int) -> Round:
    return _rounds(ledger, "id = ?", round_id)[0]


def open_rounds(ledger: Ledger) -> list[Round]:
    return _rounds(ledger, "ended_at IS NULL")


def ended_rounds(ledger: Ledger, since: float) -> list[Round]:
    return _rounds(ledger, "ended_at >= ?", since)


def add_round(ledger: Ledger, entry: Round) -> Round:
    ledger.write(f"INSERT INTO panel_rounds VALUES (NULL, {_marks(entry[1:])})", *_encoded(entry[1:]))
    return rounds(ledger, entry.pr)[-1]


def change_round(ledger: Ledger, round_id: int, only_from: Collection[str] = OPEN, **values: object) -> bool:
    """False if the round is no longer in one of those states: another process got there first."""
    settings = ", ".join(f"{key} = ?" for key in values)
    statement = f"UPDATE panel_rounds SET {settings} WHERE id = ? AND state IN ({_marks(only_from)})"
    return bool(ledger.write(statement, *_encoded(values.values()), round_id, *only_from))


def _turns(ledger: Ledger, condition: str, *values: object) -> list[Turn]:
    rows = ledger.rows(f"SELECT * FROM panel_turns WHERE {condition} ORDER BY round, role DESC, name", *values)
    return [Turn(**_decoded(row)) for row in rows]


def turns(ledger: Ledger, round_id: int) -> list[Turn]:
    return _turns(ledger, "round = ?", round_id)


def turns_on(ledger: Ledger, pr: str) -> list[Turn]:
    return _turns(ledger, "round IN (SELECT id FROM panel_rounds WHERE pr = ?)", pr)


def turns_since(ledger: Ledger, since: float) -> list[Turn]:
    return _turns(ledger, "started_at >= ?", since)


def save_turn(ledger: Ledger, turn: Turn) -> None:
    ledger.write(f"INSERT OR REPLACE INTO panel_turns VALUES ({_marks(turn)})", *_encoded(turn))


def add_event(ledger: Ledger, event: Json) -> None:
    ledger.write("INSERT INTO panel_events (event) VALUES (?)", json.dumps(event))


def events(ledger: Ledger, after: int = 0) -> list[Json]:
    rows = ledger.rows("SELECT id, event FROM panel_events WHERE id > ? ORDER BY id", after)
    return [{"id": number, **json.loads(event)} for number, event in rows]


def state(ledger: Ledger, key: str) -> Any:
    return next((json.loads(row[0]) for row in ledger.rows("SELECT value FROM panel_state WHERE key = ?", key)), None)


def set_state(ledger: Ledger, key: str, value: object) -> None:
    ledger.write("INSERT OR REPLACE INTO panel_state VALUES (?, ?)", key, json.dumps(value))
