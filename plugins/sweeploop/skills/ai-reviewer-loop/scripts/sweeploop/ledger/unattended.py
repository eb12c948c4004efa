"""What an unattended run needs in order to resume, beyond what the pull request and the checkout show."""

from __future__ import annotations

import json
from pathlib import Path

from sweeploop.ledger.database import Ledger
from sweeploop.model import Json


def load(ledger: Ledger, pr: str, checkout: Path) -> Json:
    rows = ledger.rows("SELECT state FROM unattended WHERE pr = ? AND checkout = ?", pr, str(checkout))
    return dict(json.loads(rows[0][0])) if rows else {}


def save(ledger: Ledger, pr: str, checkout: Path, state: Json) -> None:
    ledger.write("INSERT OR REPLACE INTO unattended VALUES (?, ?, ?)", pr, str(checkout), json.dumps(state))
