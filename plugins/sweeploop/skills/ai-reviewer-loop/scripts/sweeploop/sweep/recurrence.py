"""Goes once unattended/fixer.py calls loop.siblings.evident."""

from __future__ import annotations


def note(*_: object) -> None:
    """Nothing is recorded here any more."""
