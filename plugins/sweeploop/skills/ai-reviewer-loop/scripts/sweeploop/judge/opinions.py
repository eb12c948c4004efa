"""A second opinion on each finding. It only advises: nothing here hides, answers or resolves one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop import agents, words
from sweeploop.config import Settings
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError, UsageError
from sweeploop.judge import asking, briefs
from sweeploop.judge.asking import Options
from sweeploop.ledger import judgements
from sweeploop.ledger.judgements import Judgement
from sweeploop.model import Json

DEFAULT_LIMIT = 50
_AT_ONCE = 4
_MOST_EARLIER = 10
_SAMPLE_CODE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
_SAMPLE = {
    "path": "mean.py",
    "line": 2,
    "title": "Guard the division",
    "body": "An empty list divides by zero.",
}


class Case(NamedTuple):
    id: str
    brief: str
    alone: str  # a digest of the judge, the finding and its code
    in_company: str  # and of the earlier findings too

    def digest(self, verdict: str) -> str:
        """Only a duplicate stops being one when another finding is answered."""
        return self.in_company if verdict == "duplicate" else self.alone


class _Hearing(NamedTuple):
    opinions: dict[str, Judgement]
    cached: list[str]
    problems: list[str]


def due(settings: Settings, rounds_used: int, finishing: bool) -> bool:
    """Whether to judge now: before fixing, or with `finishing` as the loop ends."""
    mode = asking.options(settings.get("judge")).mode
    if finishing:
        return mode == "at_completion"
    return mode == "every_round" or (mode == "once" and rounds_used == 0)


def probe(ctx: Context, chosen: Options) -> str:
    """Judge a made-up finding, and say how it went. Raises what a real one would be skipped for."""
    began = ctx.clock.now()
    answer = asking.connect(ctx, chosen)(briefs.write(_SAMPLE, _SAMPLE_CODE, []))
    return f"{chosen.name} called a sample finding {answer['verdict']} in {ctx.clock.now() - began:.1f}s."


def findings_of(work: Json) -> list[Json]:
    """The findings of a fetch, or those inside its clusters or sweeps. They are the objects themselves, not copies."""
    try:
        groups = [work, *work.get("clusters", ()), *work.get("sweeps", ())]
        found = [finding for group in groups for finding in group.get("findings", ())]
        texts = [work.get("pr", {}).get(key, "") for key in ("url", "head")]
        for finding in found:
            texts += [finding["id"], finding.get("path") or ""]
    except (TypeError, KeyError, AttributeError):
        raise _not_findings() from None
    has_list = bool({"findings", "clusters", "sweeps"} & work.keys())
    has_texts = all(isinstance(text, str) for text in texts)
    if not (has_list and has_texts and isinstance(work.get("warnings", []), list)):
        raise _not_findings()
    return found


def _not_findings() -> UsageError:
    fix = "Pipe in what fetch_threads.py prints."
    return UsageError("bad_input", "The input is not a list of findings.", fix)


def cases(ctx: Context, chosen: Options, work: Json) -> list[Case]:
    """What would be sent. The code comes from the head commit, so a comment cannot name a private file."""
    found = {finding["id"]: finding for finding in findings_of(work)}
    if not found:
        return []
    git, head = ctx.checkout, work.get("pr", {}).get("head") or "HEAD"
    if not git.has_commit(head):
        fix = "Run `git fetch`, then try again."
        raise UsageError("no_commit", f"This checkout lacks the head, {head[:7]}.", fix)
    paths = {finding.get("path") for finding in found.values()}
    sources = {path: git.show(head, path) for path in paths if path and "\0" not in path}
    by_file: dict[str, list[Json]] = {}
    made = []
    for finding in found.values():
        path = finding.get("path") or ""
        earlier = by_file.setdefault(path, [])
        alone = briefs.write(finding, sources.get(path), [])
        brief = briefs.write(finding, sources.get(path), earlier[-_MOST_EARLIER:])
        made.append(Case(finding["id"], brief, _digest(chosen, alone), _digest(chosen, brief)))
        earlier.append(finding)
    return made


def _digest(chosen: Options, brief: str) -> str:
    import hashlib

    return hashlib.sha256(ascii((chosen.name, brief)).encode()).hexdigest()


def advise(ctx: Context, settings: Settings, work: Json) -> str:
    """`judge`, for a loop that must go on whatever happens. Returns what to tell the user."""
    try:
        result = judge(ctx, asking.options(settings.get("judge")), work)
    except asking.ModelRefused as refusal:
        return f"{refusal.message} {refusal.fix}"
    added = result.get("warnings", [])[len(work.get("warnings", [])) :]
    return " ".join(told["message"] for told in (result, *added))


def judge(ctx: Context, chosen: Options, work: Json, limit: int = DEFAULT_LIMIT) -> Json:
    """Add `judge` to each finding of `work`, and return it with a tally.

    What cannot be judged is skipped, but a refused model is an error, since it would skip every finding for good.
    """
    found, hearing = findings_of(work), _Hearing({}, [], [])
    try:
        _collect(ctx, chosen, work, limit, hearing)
    except asking.ModelRefused:
        raise
    except SweeploopError as error:
        hearing.problems.append(f"{error.message} {error.fix}")
    opinions = hearing.opinions
    for finding in found:
        finding.pop("judge", None)
        if finding["id"] in opinions:
            known = opinions[finding["id"]]._asdict()
            finding["judge"] = {key: known[key] for key in ("verdict", "confidence", "reason")}
    skipped = len({finding["id"] for finding in found}) - len(opinions)
    counts = {"judged": len(opinions), "cached": len(hearing.cached), "skipped": skipped}
    message = _summary(chosen, list(opinions.values()), skipped)
    result = {**work, "status": "ok", "message": message, "judge": {"by": chosen.name, **counts}}
    if skipped and not opinions:
        result["status"] = "skipped"
    if hearing.problems:
        told = f"The judge skipped {words.count(skipped, 'finding')}. {hearing.problems[-1]}"
        result["warnings"] = [*work.get("warnings", ()), {"code": "judge_skipped", "message": told}]
    return result


def _collect(ctx: Context, chosen: Options, work: Json, limit: int, hearing: _Hearing) -> None:
    """Fills `hearing` as it goes, so that what was heard before a failure is kept."""
    pr = work.get("pr", {}).get("url", "")
    saved = {known.id: known for known in judgements.of(ctx.ledger, pr)}
    new = []
    for case in cases(ctx, chosen, work):
        old = saved.get(case.id)
        if old and old.digest == case.digest(old.verdict):
            hearing.opinions[case.id] = old
            hearing.cached.append(case.id)
        else:
            new.append(case)
    if len(new) > limit:
        most = words.count(limit, "finding")
        hearing.problems.append(f"The limit is {most} a call. Run it again for the rest.")
    for case, answer in _hear(ctx, chosen, new[:limit]):
        if isinstance(answer, ServiceError):
            hearing.problems.append(f"{answer.message} {answer.fix}")
            continue
        hearing.opinions[case.id] = Judgement(
            pr=pr,
            id=case.id,
            digest=case.digest(answer["verdict"]),
            verdict=answer["verdict"],
            confidence=answer["confidence"],
            reason=words.one_line(answer["reason"], 600),
            judged_at=ctx.clock.now(),
        )
        judgements.record(ctx.ledger, hearing.opinions[case.id])


def _summary(chosen: Options, opinions: list[Judgement], skipped: int) -> str:
    if not opinions and not skipped:
        return "There is nothing to judge."
    if not opinions:
        return "The judge gave no opinion. The findings stand as they are."
    counts = Counter(opinion.verdict for opinion in opinions).most_common()
    verdicts = ", ".join(f"{number} {verdict.replace('_', ' ')}" for verdict, number in counts)
    return f"{chosen.name} judged {words.count(len(opinions), 'finding')}: {verdicts}."


def _hear(ctx: Context, chosen: Options, new: list[Case]) -> Iterator[tuple[Case, Json | ServiceError]]:
    """The first case goes alone, and a judge that is down is asked no more: that costs one timeout, not fifty."""
    from concurrent.futures import ThreadPoolExecutor

    if not new:
        return
    ask, outages = asking.connect(ctx, chosen), list[ServiceError]()
    ctx.say(f"Asking {chosen.name} about {words.count(len(new), 'finding')}.")

    def hear(case: Case) -> tuple[Case, Json | ServiceError]:
        if outages:
            return case, outages[0]
        try:
            return case, ask(case.brief)
        except ServiceError as error:
            if not isinstance(error, agents.BadOutput):
                outages.append(error)
            return case, error

    yield hear(new[0])
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        yield from pool.map(hear, new[1:])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
