"""The model-labelled answers, and how a score against them is printed."""

from __future__ import annotations

import json
from pathlib import Path


def rows(name: str) -> list[dict]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def show_figures(figures: dict[str, tuple[float, int]]) -> None:
    for name, (part, whole) in figures.items():
        if whole:
            print(f"{name:28}{part / whole:7.2f}  {round(part, 1)}/{whole}")
