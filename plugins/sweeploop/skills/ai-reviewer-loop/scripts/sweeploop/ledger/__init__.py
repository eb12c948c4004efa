"""The ledger: everything that sweeploop remembers, in one SQLite file.

Each module of this folder owns some tables. A pull request is named by its URL.
"""

from sweeploop.ledger.database import Ledger

__all__ = ["Ledger"]
