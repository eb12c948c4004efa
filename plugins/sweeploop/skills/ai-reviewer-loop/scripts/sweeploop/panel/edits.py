"""The user's edits of a review, as pure functions. They are kept in it, beside the agents' original."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from sweeploop.agents import drafts, schemas
from sweeploop.errors import UsageError
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import SEVERITIES, Json
from sweeploop.panel import findings
from sweeploop.panel.steps import Hold
from sweeploop.shapes import ReviewFinding, ReviewVerdict, StoredReview, Wording

_WORDS = ("title", "body", "evidence", "suggestion")


class Edits(NamedTuple):
    draft: Json | None = None  # in the form of `as_draft`; a finding that it lacks is left out
    verdict: ReviewVerdict | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()  # findings that an earlier edit left out

    @property
    def are_none(self) -> bool:
        return self.draft is None and not (self.verdict or self.drop or self.keep)


def revision(entry: PanelRound) -> str:
    """Names what a person is shown of a round: its review or, until there is one, its commit."""
    review = entry.finished_review
    if review is None:
        return entry.head
    return review_revision(entry.head, review)


def review_revision(head: str, review: StoredReview) -> str:
    return review.get("revision") or _digest([head, review])


def require_shown(entry: PanelRound, shown: str | None) -> None:
    if shown in (None, revision(entry)):
        return
    message = f"Nothing was done: the round has changed since it was shown, and is about {entry.head[:7]}."
    raise Hold("review_changed", message, "See its status, and decide again.")


def was_shown(shown: str | None, current: str, edits: Edits) -> bool:
    """Also true if these very edits made `current` of `shown`, so that a command can be repeated."""
    return shown is None or current in (shown, _digest([shown, edits]))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def wording(review: StoredReview) -> Wording:
    return {
        "summary": review["summary"],
        "verdict": review["verdict"],
        "merge_risk": review["merge_risk"],
        "findings": review["findings"],
        "left_out": review.get("left_out", []),
    }


def reworded(review: StoredReview, said: Wording) -> StoredReview:
    return cast(StoredReview, {**review, **said})


def every_finding(said: Wording) -> list[ReviewFinding]:
    return [*said["findings"], *said.get("left_out", ())]


def as_draft(review: StoredReview) -> Json:
    """What `preview --output` saves, and `post --input` takes back."""
    return {
        "summary": review["summary"],
        "verdict": review["verdict"],
        "merge_risk": review["merge_risk"],
        "findings": [findings.plain(finding) for finding in review["findings"]],
    }


def named(head: str, review: StoredReview) -> StoredReview:
    """A copy that keeps its revision through changes which the user would not see."""
    copy = review.copy()
    copy["revision"] = review_revision(head, review)
    return copy


def in_hand(head: str, review: StoredReview) -> StoredReview:
    """From now on it is the user's to post, whatever the settings say."""
    taken = named(head, review)
    taken.setdefault("original", wording(review))
    return taken


def is_in_hand(review: StoredReview) -> bool:
    return "original" in review


def is_edited(review: StoredReview) -> bool:
    return review.get("original", wording(review)) != wording(review)


def has_own_words(review: StoredReview) -> bool:
    """Whether it would post anything that no agent wrote. Leaving out, and the verdict, are not words."""
    original = review.get("original", review)
    theirs = every_finding(original)
    if any(finding not in theirs for finding in review["findings"]):
        return True
    return (review["summary"], review["merge_risk"]) != (original["summary"], original["merge_risk"])


def apply(head: str, review: StoredReview, edits: Edits) -> StoredReview:
    """Making the same edits again changes nothing, the revision included."""
    before = in_hand(head, review)
    known = {finding["id"]: finding for finding in every_finding(review)}
    said = wording(review)
    if edits.draft is not None:
        said = _read_back(edits.draft, known)
    known.update((finding["id"], finding) for finding in said["findings"])
    for key in (*edits.drop, *edits.keep):
        if key not in known:
            ids = ", ".join(known) or "none"
            raise UsageError("bad_usage", f"The review has no finding {key}.", f"Its ids: {ids}.")
    kept = {finding["id"] for finding in said["findings"]}.union(edits.keep).difference(edits.drop)
    said["verdict"] = edits.verdict or said["verdict"]
    after = _parted(reworded(before, said), list(known.values()), kept)
    if wording(after) != wording(before):
        after["revision"] = _digest([before["revision"], edits])
    return after


def _parted(review: StoredReview, every: list[ReviewFinding], kept: set[str]) -> StoredReview:
    """The worst first, and equals in the agents' order."""
    order = {finding["id"]: i for i, finding in enumerate(every_finding(review["original"]))}

    def rank(finding: ReviewFinding) -> tuple[int, int]:
        return SEVERITIES.index(finding["severity"]), order.get(finding["id"], len(order))

    ranked = sorted(every, key=rank)
    review["findings"] = [finding for finding in ranked if finding["id"] in kept]
    review["left_out"] = [finding for finding in ranked if finding["id"] not in kept]
    return review


def _read_back(draft: Json, known: dict[str, ReviewFinding]) -> Wording:
    schema = drafts.schema(checked=True, loose=True)
    draft = schemas.without_nulls(draft, schema)
    problem = schemas.problem(draft, schema, "draft")
    if problem:
        raise UsageError("bad_input", f"The edited {problem}.", "Correct it, then try again.", nothing_was="posted")
    draft = drafts.each_text(draft, drafts.postable)
    read: dict[str, ReviewFinding] = {}
    for given in draft["findings"]:
        finding = _read_finding(given, known, read)
        read[finding["id"]] = finding
    return {
        "summary": draft["summary"],
        "verdict": draft["verdict"],
        "merge_risk": drafts.risk(draft.get("merge_risk")),
        "findings": list(read.values()),
    }


def _read_finding(given: Json, known: dict[str, ReviewFinding], read: dict[str, ReviewFinding]) -> ReviewFinding:
    """One that the user adds, perhaps by copying another with its id, gets an id of its own."""
    finding = drafts.read_finding(given)
    key = str(given.get("id"))
    if key not in known or key in read:
        key = findings.identifier(finding)
    ours: Json = {"id": key, "found_by": []}
    old: Json = dict(known.get(key, {}))
    for name in ("found_by", "repeats", "thread", "excerpt"):
        if name in old:
            ours[name] = old[name]
    if (old.get("path"), old.get("line")) != (finding["path"], finding.get("line")):
        ours.pop("excerpt", None)
    finding.pop("pattern", None)
    return cast(ReviewFinding, {**finding, **ours})


def carried_over(head: str, old: StoredReview | None, new: StoredReview) -> StoredReview:
    """The review of a restarted round, with the edits that the user had made to the last one.

    The verdict is the checker's again, since the user has not seen the new commits.
    """
    if old is None or not is_in_hand(old):
        return new
    original = old["original"]
    review = in_hand(head, new)
    if old["summary"] != original["summary"]:
        review["summary"] = old["summary"]
    if old["merge_risk"] != original["merge_risk"]:
        review["merge_risk"] = old["merge_risk"]
    theirs = {finding["id"]: finding for finding in every_finding(original)}
    successors = _successors(every_finding(original), new["findings"])
    every = {finding["id"]: finding for finding in new["findings"]}
    kept = set(every)
    for edited in every_finding(old):
        key = edited["id"]
        if key in theirs:
            now, homeless = _carried(theirs[key], edited, successors.get(key))
        else:  # it is the user's alone
            now, homeless = edited, None
        if homeless:
            every[homeless["id"]] = homeless
        if now is None:
            continue
        every[now["id"]] = now
        if edited in old["findings"]:
            kept.add(now["id"])
        else:
            kept.discard(now["id"])
    review["revision"] = _digest([review["revision"], wording(old)])
    return _parted(review, list(every.values()), kept)


def set_aside(review: StoredReview) -> list[ReviewFinding]:
    """What is left out, and is none of the agents' findings: words of the user's that a restart found no place for."""
    theirs = {finding["id"] for finding in every_finding(review.get("original", review))}
    return [finding for finding in review.get("left_out", ()) if finding["id"] not in theirs]


def _successors(old: list[ReviewFinding], new: list[ReviewFinding]) -> dict[str, ReviewFinding]:
    """By old id: the nearest new finding with the same claim or, failing that, on the same code and as severe."""
    likenesses: tuple[Callable[[ReviewFinding], object], ...] = (findings.claim_of, _spot)
    paired: dict[str, ReviewFinding] = {}
    for likeness in likenesses:
        pairs = [(was, now) for was in old for now in new if likeness(was) and likeness(was) == likeness(now)]
        pairs.sort(key=lambda pair: abs(pair[0].get("line", 0) - pair[1].get("line", 0)))
        for was, now in pairs:
            if now not in paired.values():
                paired.setdefault(was["id"], now)
    return paired


def _spot(finding: ReviewFinding) -> object:
    code = _lines(finding, finding.get("line", 0) - 2)
    return code and (finding["path"], finding["severity"], code)


def _flagged(finding: ReviewFinding) -> list[str]:
    return _lines(finding, finding.get("start_line") or finding.get("line", 0))


def _lines(finding: ReviewFinding, first: int) -> list[str]:
    return [text for number, text in finding.get("excerpt", ()) if first <= number <= finding["line"]]


def _carried(
    was: ReviewFinding, edited: ReviewFinding, successor: ReviewFinding | None
) -> tuple[ReviewFinding | None, ReviewFinding | None]:
    """The successor with the user's changes; and the user's version, if it has words that the successor cannot take."""
    changes = {key: edited.get(key, "") for key in (*_WORDS, "severity") if edited.get(key, "") != was.get(key, "")}
    if successor is None:
        has_words = any(changes.get(key) for key in _WORDS)
        return None, _unanchored(edited) if has_words else None
    homeless = None
    is_same_code = bool(_flagged(edited)) and _flagged(edited) == _flagged(successor)
    if changes.get("suggestion") and not is_same_code:  # one click would commit it over other lines
        del changes["suggestion"]
        homeless = _unanchored(edited)
    return cast(ReviewFinding, {**successor, **changes}), homeless


def _unanchored(finding: ReviewFinding) -> ReviewFinding:
    """About its whole file, since its lines were an earlier commit's."""
    said = {key: value for key, value in finding.items() if key in (*_WORDS, "path", "severity")}
    return cast(ReviewFinding, {**said, "id": _digest(finding)[:8], "found_by": []})
