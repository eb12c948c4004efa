"""Evidence is a set of named signals. Its score is their sum, each times its weight in weights.py."""

from __future__ import annotations

import math
from collections.abc import Mapping

from sweeploop.sweep.learn.weights import WEIGHTS

Evidence = dict[str, float]


def signals(strengths: Mapping[str, float]) -> Evidence:
    """Those that are present."""
    return {name: float(strength) for name, strength in strengths.items() if strength}


def score(evidence: Evidence) -> float:
    """Log-odds."""
    return math.fsum(WEIGHTS.get(name, 0.0) * value for name, value in evidence.items())


def chance(evidence: Evidence) -> float:
    return 1 / (1 + math.exp(-score(evidence)))


def shares(rivals: list[Evidence]) -> list[float]:
    """The chance of each, given that exactly one is right."""
    scores = [score(evidence) for evidence in rivals]
    odds = [math.exp(value - max(scores)) for value in scores]
    return [value / sum(odds) for value in odds]
