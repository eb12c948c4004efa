"""A ledger for commands that promise to change nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sweeploop.ledger.database import MIGRATIONS, Ledger

if TYPE_CHECKING:
    import sqlite3


class ReadOnlyLedger(Ledger):
    """It refuses writes, and leaves an older file as it is rather than migrating it."""

    def damage(self) -> str | None:
        """What SQLite's own check finds wrong."""
        return next((row[0] for row in self.rows("PRAGMA quick_check(1)") if row[0] != "ok"), None)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA query_only = ON")
        if connection.execute("PRAGMA user_version").fetchone()[0] > len(list(MIGRATIONS.glob("*.sql"))):
            super()._migrate(connection)  # which refuses a newer file
