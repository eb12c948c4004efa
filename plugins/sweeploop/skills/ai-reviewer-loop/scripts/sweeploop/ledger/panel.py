"""The review panel's pull requests, rounds, agents' turns and events."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, TypedDict

from sweeploop.ledger.database import Ledger
from sweeploop.model import Json
from sweeploop.shapes import AgentDraft, DraftFinding, StoredReview, Trust

RoundState = Literal[
    "queued",
    "reviewing",
    "checking",
    "held",  # it needs the user, or waits for an outage to pass
    "ready",
    "posting",  # sent to GitHub, and not yet known to have arrived
    "posted",
    "dismissed",
    "cancelled",
]
TurnState = Literal["running", "done", "failed", "skipped"]

RUNNING: tuple[RoundState, ...] = ("reviewing", "checking")
RUNNABLE: tuple[RoundState, ...] = ("queued", *RUNNING)  # a process that dies leaves its round running
POSTABLE: tuple[RoundState, ...] = ("ready", "posting")
ENDABLE: tuple[RoundState, ...] = (*RUNNABLE, "held", "ready")
OPEN: tuple[RoundState, ...] = (*ENDABLE, "posting")
_JSON_COLUMNS = ("trouble", "review", "draft")


class _Explained(TypedDict):
    code: str
    message: str
    fix: str


class Trouble(_Explained, total=False):
    """What last stopped a round."""

    post_failed: bool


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
    consent: Trust | None = None
    consent_head: str | None = None

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}"


class PanelRound(NamedTuple):
    id: int
    pr: str
    number: int
    state: RoundState
    head: str
    request: int | None = None
    requested_at: float = 0.0
    picked: bool = False
    forced: bool = False
    catch_ups: int = 0
    started_at: float | None = None
    ready_at: float | None = None
    ended_at: float | None = None
    trouble: Trouble | None = None
    review: StoredReview | None = None  # while a round restarts, the last head's, for its edits
    url: str | None = None

    @property
    def is_open(self) -> bool:
        return self.ended_at is None

    @property
    def finished_review(self) -> StoredReview | None:
        """The review of `head`, unless agents are due to write another."""
        if self.ready_at is None or self.state in (*RUNNABLE, "held"):
            return None
        return self.review

    @property
    def trouble_code(self) -> str | None:
        return self.trouble["code"] if self.trouble else None


class AgentTurn(NamedTuple):
    """One agent's part in one round."""

    round: int
    role: str
    name: str
    agent: str
    state: TurnState
    started_at: float
    finished_at: float | None = None
    head: str | None = None
    model: str | None = None
    session: str | None = None
    draft: AgentDraft | None = None
    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def findings(self) -> list[DraftFinding]:
        return self.draft["findings"] if self.draft else []


def _decoded(row: Any) -> Json:
    values = dict(row)
    for key in _JSON_COLUMNS:
        if values.get(key):
            values[key] = json.loads(values[key])
    return values


def _encoded(values: Collection[object]) -> list[object]:
    return [json.dumps(value) if isinstance(value, dict) else value for value in values]


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def pulls(ledger: Ledger) -> list[Tracked]:
    return [Tracked(*row) for row in ledger.rows("SELECT * FROM panel_pulls ORDER BY rowid")]


def pull(ledger: Ledger, pr: str) -> Tracked | None:
    rows = ledger.rows("SELECT * FROM panel_pulls WHERE pr = ?", pr)
    return next((Tracked(*row) for row in rows), None)


def pull_of(ledger: Ledger, entry: PanelRound) -> Tracked:
    found = pull(ledger, entry.pr)
    assert found, "a round's pull request is tracked first"
    return found


def track(ledger: Ledger, entry: Tracked) -> None:
    """Record what GitHub says of a pull request. The user's consent is left as it is."""
    fresh = ", ".join(f"{key} = excluded.{key}" for key in Tracked._fields[1:-2])
    insert = f"INSERT INTO panel_pulls VALUES ({_marks(entry)})"
    ledger.write(f"{insert} ON CONFLICT (pr) DO UPDATE SET {fresh}", *entry)


def consent(ledger: Ledger, pr: str, access: Trust, head: str) -> None:
    ledger.write("UPDATE panel_pulls SET consent = ?, consent_head = ? WHERE pr = ?", access, head, pr)


def _rounds(ledger: Ledger, condition: str, *values: object) -> list[PanelRound]:
    rows = ledger.rows(f"SELECT * FROM panel_rounds WHERE {condition} ORDER BY id", *values)
    return [PanelRound(**_decoded(row)) for row in rows]


def rounds(ledger: Ledger, pr: str) -> list[PanelRound]:
    return _rounds(ledger, "pr = ?", pr)


def round_by_id(ledger: Ledger, round_id: int) -> PanelRound:
    return _rounds(ledger, "id = ?", round_id)[0]


def open_rounds(ledger: Ledger) -> list[PanelRound]:
    return _rounds(ledger, "ended_at IS NULL")


def ended_rounds(ledger: Ledger, since: float) -> list[PanelRound]:
    return _rounds(ledger, "ended_at >= ?", since)


def add_round(ledger: Ledger, entry: PanelRound) -> PanelRound:
    ledger.write(f"INSERT INTO panel_rounds VALUES (NULL, {_marks(entry[1:])})", *_encoded(entry[1:]))
    return rounds(ledger, entry.pr)[-1]


def change_round(ledger: Ledger, round_id: int, only_from: Collection[RoundState] = OPEN, **values: object) -> bool:
    """False if the round is no longer in one of those states: another process got there first."""
    settings = ", ".join(f"{key} = ?" for key in values)
    statement = f"UPDATE panel_rounds SET {settings} WHERE id = ? AND state IN ({_marks(only_from)})"
    return bool(ledger.write(statement, *_encoded(values.values()), round_id, *only_from))


def _turns(ledger: Ledger, condition: str, *values: object) -> list[AgentTurn]:
    query = f"SELECT * FROM panel_turns WHERE {condition} ORDER BY round, role DESC, name"
    rows = ledger.rows(query, *values)
    return [AgentTurn(**_decoded(row)) for row in rows]


def turns(ledger: Ledger, round_id: int) -> list[AgentTurn]:
    return _turns(ledger, "round = ?", round_id)


def turns_on(ledger: Ledger, pr: str) -> list[AgentTurn]:
    return _turns(ledger, "round IN (SELECT id FROM panel_rounds WHERE pr = ?)", pr)


def turns_since(ledger: Ledger, since: float) -> list[AgentTurn]:
    return _turns(ledger, "started_at >= ?", since)


def save_turn(ledger: Ledger, turn: AgentTurn) -> None:
    ledger.write(f"INSERT OR REPLACE INTO panel_turns VALUES ({_marks(turn)})", *_encoded(turn))


def add_event(ledger: Ledger, event: Json) -> None:
    ledger.write("INSERT INTO panel_events (event) VALUES (?)", json.dumps(event))


def events(ledger: Ledger, after: int = 0) -> list[Json]:
    rows = ledger.rows("SELECT id, event FROM panel_events WHERE id > ? ORDER BY id", after)
    return [{"id": number, **json.loads(event)} for number, event in rows]


def state(ledger: Ledger, key: str) -> Any:
    rows = ledger.rows("SELECT value FROM panel_state WHERE key = ?", key)
    return next((json.loads(row[0]) for row in rows), None)


def set_state(ledger: Ledger, key: str, value: object) -> None:
    ledger.write("INSERT OR REPLACE INTO panel_state VALUES (?, ?)", key, json.dumps(value))
