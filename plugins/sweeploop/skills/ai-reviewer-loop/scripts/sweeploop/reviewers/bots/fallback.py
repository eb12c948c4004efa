"""A bot whose layouts we do not know: its threads are findings, and nothing that it says is taken for a state."""

from __future__ import annotations

from sweeploop.reviewers.adapter import Adapter, item
from sweeploop.reviewers.prose import Noise

ADAPTER = Adapter(thread=lambda text: item(text, Noise()), post=lambda text: None)
