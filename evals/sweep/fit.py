#!/usr/bin/env python3
"""Fit the sweep's weights to the cases, starting from priors.py, and write them to sweep/learn/weights.py.

The model is the sweep's own: a site's chance is the sum, over readings, of the reading's share times the chance
that none of the site's differences clears it. The loss is log loss, with every case counting about equally.
"""

from __future__ import annotations

import argparse
import math
from collections import Counter, defaultdict
from typing import NamedTuple

import cases
from priors import PRIORS

import run
from sweeploop import patches
from sweeploop.sweep import siblings
from sweeploop.sweep.corpus import Corpus
from sweeploop.sweep.flagged import Locator, examples_of
from sweeploop.sweep.learn import evidence, matching, readings, weights
from sweeploop.sweep.learn.remark import Remark

STEPS, RATE, PULL = 50, 0.24, 1.0
PULL_TO_ZERO = 3.0  # on a signal that has no prior
MISS_COST = 3.0  # of a missed sibling, against a false one
ONE_OFF_COST = 3.0  # of a false sibling where there are none, against one among true ones
KEPT = 0.5  # of a prior. Nearly every case has siblings, which would teach that a common token is a good anchor
EPSILON = 0.003
HEADER = '''"""The log-odds that each signal adds. Written by evals/sweep/fit.py; any other signal adds nothing.

Names that start with `lacks`, `adds`, `misses`, `here` or `near` weigh how two sites differ (pattern.py,
cures.py). The others weigh a reading of the comment (readings.py, anchor_evidence.py).
"""
'''


class Problem(NamedTuple):
    """One case, reduced to what the weights act on."""

    rivals: list[dict]  # evidence for each reading, and last for the one-off
    differences: list[dict]  # evidence for each distinct difference
    places: Counter  # (is a sibling, ((reading, its differences), ...)), and how many places look like that
    importance: float


def problem_of(job: run.Job) -> Problem | None:
    corpus = Corpus(cases.CACHE.folder(job.case["package"]), job.files)
    findings = run.clusters_for(job.case)["clusters"][0]["findings"]
    locator = Locator(corpus, patches.parse(job.diff or ""))
    examples, remark = examples_of([locator.locate(finding) for finding in findings]), Remark(findings)
    if not examples:
        return None
    population = corpus.population(examples[0].source.language.name)
    found = readings.readings(examples, remark, population)
    flagged, truth = ([run.Span.of(site) for site in job.case[key]] for key in ("flagged", "truth"))
    numbers, differences, best, true = {}, [], defaultdict(dict), set()
    for rank, (pattern, _) in enumerate(found):
        for site in pattern.population.sites(pattern.anchor):
            lines, place = siblings.span(site), matching.place_of(site)
            span = run.Span(site.source.path, lines[0], lines[-1])
            if any(map(span.overlaps, flagged)):
                continue
            if any(map(span.overlaps, truth)):
                true.add(place)
            own = [*pattern.differences(site), *pattern.cures.at(site)]
            for difference in own:
                if numbers.setdefault((rank, difference), len(differences)) == len(differences):
                    differences.append(pattern.evidence(difference))
            survives = math.prod(1 - pattern.clears(difference) for difference in own)
            entry = survives, tuple(sorted(numbers[rank, difference] for difference in own))
            best[place][rank] = max(best[place].get(rank, entry), entry)
    places = Counter((place in true, tuple((r, own) for r, (_, own) in by.items())) for place, by in best.items())
    rivals = [*(reading.evidence for reading in found), readings.one_off(examples, remark, population)]
    return Problem(rivals, differences, places, 1 / max(len(truth), 1.5) * (1 if truth else ONE_OFF_COST))


def add_gradient(problem: Problem, gradient: dict) -> float:
    """Returns the problem's loss."""
    shares = evidence.shares(problem.rivals)
    clears = [evidence.chance(signals) for signals in problem.differences]
    by_share, by_difference, loss = [0.0] * len(shares), [0.0] * len(clears), 0.0
    for (true, options), count in problem.places.items():
        terms = [shares[rank] * math.prod([1 - clears[n] for n in own]) for rank, own in options]
        right = (sum(terms) if true else 1 - sum(terms)) + EPSILON
        cost = count * problem.importance * (MISS_COST if true else 1)
        loss -= cost * math.log(right)
        slope = cost / right * (-1 if true else 1)
        for (rank, own), term in zip(options, terms):
            by_share[rank] += slope * term
            for n in own if term > 1e-4 else ():
                by_difference[n] -= slope * term * clears[n]
    total = sum(by_share)
    slopes = [*(own - share * total for own, share in zip(by_share, shares)), *by_difference]
    for signals, slope in zip([*problem.rivals, *problem.differences], slopes):
        for name, value in signals.items() if slope else ():
            gradient[name] += slope * value
    return loss


def fit(jobs: list[run.Job]) -> dict[str, float]:
    """Adam. Which readings are considered depends on the weights, so the problems are rebuilt halfway."""
    current = weights.WEIGHTS
    current.clear()
    current.update(PRIORS)
    mean, square = defaultdict(float), defaultdict(float)
    for step in range(STEPS):
        if step in (0, STEPS // 2):
            problems = list(filter(None, map(problem_of, jobs)))
        gradient = defaultdict(float)
        loss = sum(add_gradient(problem, gradient) for problem in problems)
        for name, slope in gradient.items():
            slope += (PULL if name in PRIORS else PULL_TO_ZERO) * (current.get(name, 0) - PRIORS.get(name, 0))
            mean[name] += 0.2 * (slope - mean[name])
            square[name] += 0.05 * (slope**2 - square[name])
            scale = math.sqrt(square[name] / (1 - 0.95 ** (step + 1))) + 0.1
            current[name] = current.get(name, 0) - RATE * (1.1 - step / STEPS) * mean[name] / scale
            if (prior := PRIORS.get(name)) and current[name] / prior < KEPT:
                current[name] = KEPT * prior
    print(f"mean loss {loss / len(problems):.3f} on {len(problems)} sweeps")
    return {name: round(value, 1) for name, value in sorted(current.items()) if abs(value) >= 0.15 or name in PRIORS}


def write(fitted: dict[str, float]) -> None:
    rows, row = [], "   "
    for entry in (f' "{name}": {value + 0.0},' for name, value in fitted.items()):
        if len(row + entry) > 120:
            rows, row = [*rows, row], "   "
        row += entry
    text = "\n".join([HEADER, "WEIGHTS = {", *rows, row, "}  # fmt: skip\n"])
    (cases.SCRIPTS / "sweeploop/sweep/learn/weights.py").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also fit to the held-out packages")
    everything = parser.parse_args().all
    chosen = [case for case in cases.load() if everything or not cases.is_held_out(case)]
    chosen += cases.load("more_cases.jsonl")
    write(fit([job for case in chosen for job in run.jobs_for(case, cases.CACHE)]))


if __name__ == "__main__":
    main()
