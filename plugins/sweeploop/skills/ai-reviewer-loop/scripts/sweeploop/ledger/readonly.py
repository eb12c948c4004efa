"""A ledger for commands that promise to change nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sweeploop.ledger.database import Ledger

if TYPE_CHECKING:
    import sqlite3


class ReadOnlyLedger(Ledger):
    """It reads a copy in memory, so an older file is migrated there and stays as it is."""

    _copy: sqlite3.Connection | None = None

    def damage(self) -> str | None:
        """What SQLite's own check finds wrong."""
        return next((row[0] for row in self.rows("PRAGMA quick_check(1)") if row[0] != "ok"), None)

    def lock(self, name: str, *, wait: bool = True) -> contextlib.AbstractContextManager[bool]:
        return contextlib.nullcontext(True)

    def close(self) -> None:
        super().close()
        if self._copy:
            self._copy.close()

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with super()._open():
            assert self._copy
            yield self._copy

    def _migrate(self, connection: sqlite3.Connection) -> None:
        import sqlite3

        self._copy = sqlite3.connect(":memory:", isolation_level=None)
        self._copy.row_factory = sqlite3.Row
        connection.backup(self._copy)
        super()._migrate(self._copy)
        self._copy.execute("PRAGMA query_only = ON")
