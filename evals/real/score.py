"""Compares sweeps with the labels of one pull request."""

from __future__ import annotations

import itertools
import json
from collections import Counter
from typing import NamedTuple


class Group(NamedTuple):
    """One sweep: the labels of its findings, and the places that it reported, each with a `confidence`."""

    labels: list[dict]
    reports: list[dict]

    def verdict(self, report: dict) -> str:
        for key, verdict in (("siblings", "right"), ("doubtful", "doubtful")):
            if any(overlap(report, site) for label in self.labels for site in label[key]):
                return verdict
        return "wrong"


def overlap(one: dict, other: dict) -> bool:
    first = max(one.get("start_line") or one["line"], other.get("start_line") or other["line"])
    return one["path"] == other["path"] and first <= min(one["line"], other["line"])


def tally(labels: list[dict], groups: list[Group]) -> Counter:
    counts = Counter(findings=len(labels))
    for group in groups:
        for report in group.reports:
            verdict = group.verdict(report)
            counts[report["confidence"], verdict] += 1
            if verdict == "wrong":
                counts["wrong bytes"] += len(json.dumps(report, separators=(",", ":")))
    group_of = {label["id"]: group for group in groups for label in group.labels}
    return counts + _silence(labels, group_of) + _recall(labels, group_of) + _pairs(labels, group_of)


def _silence(labels: list[dict], group_of: dict[str, Group]) -> Counter:
    counts = Counter()
    for label in labels:
        if label["siblings"]:
            continue
        group = group_of.get(label["id"], Group([], []))
        guesses = [report for report in group.reports if report["confidence"] != "named"]
        counts.update(alone=1, silent="wrong" not in map(group.verdict, guesses))
    return counts


def _recall(labels: list[dict], group_of: dict[str, Group]) -> Counter:
    """Each defect weighs the same, however many siblings it has that no bot flagged."""
    counts = Counter()
    for defect in {label["defect"] for label in labels}:
        flagged = [label for label in labels if label["defect"] == defect]
        found: dict[tuple[str, int], bool] = {}
        for label in flagged:
            reports = group_of.get(label["id"], Group([], [])).reports
            sure = [report for report in reports if report["confidence"] != "possible"]
            for site in label["siblings"]:
                if not any(overlap(site, other) for other in flagged):
                    place = site["path"], site["line"]
                    found[place] = found.get(place) or any(overlap(site, report) for report in sure)
        if found:
            counts.update(defects=1, recall=sum(found.values()) / len(found))
    return counts


def _pairs(labels: list[dict], group_of: dict[str, Group]) -> Counter:
    """Two defects that are labelled as related count neither way."""
    counts = Counter()
    for one, other in itertools.combinations([label for label in labels if label["id"] in group_of], 2):
        same = one["defect"] == other["defect"]
        related = one.get("related", one["defect"]) == other.get("related", other["defect"])
        joined = group_of[one["id"]] is group_of[other["id"]]
        if same or not related:
            counts.update(same=same, joined=joined, both=same and joined)
    return counts


def figures(counts: Counter) -> dict[str, tuple[float, float]]:
    """Each as a part and a whole."""

    def precision(confidence: str) -> tuple[int, int]:
        return counts[confidence, "right"], counts[confidence, "right"] + counts[confidence, "wrong"]

    return {
        "work lists made": (counts["made"], counts["pull requests"]),
        "findings listed": (counts["listed"], counts["findings"]),
        "precision of high": precision("high"),
        "precision of named": precision("named"),
        "precision of possible": precision("possible"),
        "recall of high and named": (counts["recall"], counts["defects"]),
        "silence": (counts["silent"], counts["alone"]),
        "wrong bytes a finding": (counts["wrong bytes"], counts["findings"]),
        "clustering precision": (counts["both"], counts["joined"]),
        "clustering recall": (counts["both"], counts["same"]),
    }
