"""Opening the ledger, migrating it, and turning SQLite's failures into ours."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sweeploop import errors, files
from sweeploop.errors import UsageError

if TYPE_CHECKING:
    import sqlite3

MIGRATIONS = Path(__file__).with_name("migrations")


class Ledger:
    """One thread's connection. The file is made by the first write, so reading leaves no trace."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "ledger.sqlite3"
        self._connection: sqlite3.Connection | None = None

    def rows(self, query: str, *values: object) -> list[Any]:
        """Rows that can be indexed by column name."""
        if not self.path.exists():
            return []
        with self._open() as connection:
            return connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Returns how many rows changed."""
        with self._open() as connection:
            return connection.execute(statement, values).rowcount

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Several writes as one. Keep it short: every pull request's run shares this file."""
        with self._open() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def lock(self, name: str, *, wait: bool = True) -> contextlib.AbstractContextManager[bool]:
        """A lock for this machine, such as one pull request's: see `files.lock`."""
        self._make_folder()
        return files.lock(self.folder / "locks" / re.sub(r"[^\w.-]+", "+", name.lower()), wait=wait)

    def subfolder(self, name: str) -> Path:
        """Where other state is kept, in a folder that only the user can read."""
        self._make_folder()
        return self.folder / name

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        import sqlite3

        try:
            if self._connection is None:
                self._make_folder()
                connection = sqlite3.connect(self.path, timeout=30, isolation_level=None)
                connection.row_factory = sqlite3.Row
                with contextlib.ExitStack() as on_failure:
                    on_failure.callback(connection.close)
                    self._migrate(connection)
                    on_failure.pop_all()
                self._connection = connection
            yield self._connection
        except sqlite3.Error as error:
            if re.search(r"readonly|unable to open|disk is full|locked", str(error)):
                raise errors.unwritable(self.path, error) from error
            raise UsageError(
                "bad_ledger",
                f"{self.path} cannot be read: {error}. It was left as it is.",
                "Restore it from a backup, or move it aside: rounds and answers are also kept on each pull request.",
            ) from error

    def _make_folder(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise errors.unwritable(self.folder, error.strerror) from error

    def _migrate(self, connection: sqlite3.Connection) -> None:
        steps = {int(file.name[:3]): file for file in sorted(MIGRATIONS.glob("*.sql"))}

        def version() -> int:
            return int(connection.execute("PRAGMA user_version").fetchone()[0])

        if version() > max(steps):
            raise UsageError(
                "bad_ledger",
                f"{self.path} was written by a newer sweeploop. It was left as it is.",
                "Upgrade this copy of sweeploop.",
            )
        if version() < max(steps):
            with self.lock("migration"):
                if pending := [file.read_text(encoding="utf-8") for n, file in steps.items() if n > version()]:
                    connection.executescript(f"BEGIN; {''.join(pending)} PRAGMA user_version = {max(steps)}; COMMIT;")
