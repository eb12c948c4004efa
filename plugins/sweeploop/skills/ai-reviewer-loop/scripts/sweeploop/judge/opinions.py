"""A second opinion on each finding. It only advises: nothing here hides, answers or resolves one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sweeploop import agents, fields, process, sections, words
from sweeploop.agents import endpoint
from sweeploop.config import Settings
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError, UsageError
from sweeploop.judge import briefs
from sweeploop.ledger import judgements
from sweeploop.ledger.judgements import Judgement
from sweeploop.model import Json

DEFAULT_MODEL = "gpt-5-mini"
DEFAULT_LIMIT = 50
_AT_ONCE = 4
_MOST_EARLIER = 10
_SAMPLE = {"path": "mean.py", "line": 2, "title": "Guard the division", "body": "An empty list divides by zero."}

Ask = Callable[[str], Json]


class Options(NamedTuple):
    mode: str
    agent: agents.Agent | None  # None: the endpoint
    model: str | None
    base_url: str | None
    key_command: str | list[str] | None
    timeout_seconds: float

    @property
    def name(self) -> str:
        if self.agent is None:
            return self.model or DEFAULT_MODEL
        return f"{self.agent.name} ({self.model})" if self.model else self.agent.name


class Case(NamedTuple):
    id: str
    brief: str
    alone: str  # a digest of the judge, the finding and its code
    in_company: str  # and of the earlier findings too

    def digest(self, verdict: str) -> str:
        """Only a duplicate stops being one when another finding is answered."""
        return self.in_company if verdict == "duplicate" else self.alone


def options(settings: Json) -> Options:
    """Read the `judge` object of the settings."""
    given = fields.read(settings, sections.JUDGE, "judge")
    agent = None
    if given["agent"] != "openai":
        own = {key: settings.get(key) for key in sections.AGENT}
        agent = agents.from_settings({**own, "timeout_seconds": given["timeout_seconds"]}, "judge")
    return Options(
        mode=given["mode"],
        agent=agent,
        model=given["model"],
        base_url=given["base_url"],
        key_command=given["key_command"],
        timeout_seconds=given["timeout_seconds"],
    )


def due(settings: Settings, rounds_used: int, finishing: bool) -> bool:
    """Whether to judge now: before fixing, or with `finishing` as the loop ends."""
    mode = options(settings.get("judge")).mode
    if finishing:
        return mode == "at_completion"
    return mode == "every_round" or (mode == "once" and rounds_used == 0)


def probe(ctx: Context, chosen: Options) -> str:
    """Judge a made-up finding, and say how it went. Raises what a real one would be skipped for."""
    began = ctx.clock.now()
    answer = _connect(ctx, chosen)(briefs.write(_SAMPLE, "def mean(xs):\n    return sum(xs) / len(xs)\n", []))
    return f"{chosen.name} called a sample finding {answer['verdict']} in {ctx.clock.now() - began:.1f}s."


def findings_of(work: Json) -> list[Json]:
    """The findings of a fetch, or those inside its clusters or sweeps. They are the objects themselves, not copies."""
    try:
        groups = [work, *work.get("clusters", ()), *work.get("sweeps", ())]
        found = [finding for group in groups for finding in group.get("findings", ())]
        fits = all(isinstance(f["id"], str) and isinstance(f.get("path") or "", str) for f in found)
        fits = fits and all(isinstance(work.get("pr", {}).get(key, ""), str) for key in ("url", "head"))
    except (TypeError, KeyError, AttributeError):
        fits = False
    if not (fits and isinstance(work.get("warnings", []), list) and {"findings", "clusters", "sweeps"} & work.keys()):
        raise UsageError("bad_input", "The input is not a list of findings.", "Pipe in what fetch_threads.py prints.")
    return found


def cases(ctx: Context, chosen: Options, work: Json) -> list[Case]:
    """What would be sent. The code comes from the head commit, so a comment cannot name a private file."""
    import functools
    import hashlib

    found = {finding["id"]: finding for finding in findings_of(work)}
    if not found:
        return []
    git, head = ctx.checkout, work.get("pr", {}).get("head") or "HEAD"
    if not git.has_commit(head):
        raise UsageError("no_commit", f"This checkout lacks the head, {head[:7]}.", "Run `git fetch`, then try again.")
    read = functools.cache(lambda path: git.show(head, path) if path and "\0" not in path else None)
    by_file: dict[str | None, list[Json]] = {}
    made = []
    for finding in found.values():
        earlier = by_file.setdefault(finding.get("path"), [])
        source = read(finding.get("path"))
        alone, brief = (briefs.write(finding, source, others) for others in ([], earlier[-_MOST_EARLIER:]))
        digests = (hashlib.sha256(ascii((chosen.name, text)).encode()).hexdigest() for text in (alone, brief))
        made.append(Case(finding["id"], brief, *digests))
        earlier.append(finding)
    return made


def judge(ctx: Context, chosen: Options, work: Json, limit: int = DEFAULT_LIMIT) -> Json:
    """Add `judge` to each finding of `work`, and return it with a tally. What cannot be judged is skipped."""
    found, pr = findings_of(work), work.get("pr", {}).get("url", "")
    opinions: dict[str, Judgement] = {}
    problems: list[str] = []
    cached = 0
    try:
        wanted = cases(ctx, chosen, work)
        saved = {known.id: known for known in judgements.of(ctx.ledger, pr)}
        opinions = {c.id: old for c in wanted if (old := saved.get(c.id)) and old.digest == c.digest(old.verdict)}
        cached, new = len(opinions), [case for case in wanted if case.id not in opinions]
        if len(new) > limit:
            problems.append(f"The limit is {words.count(limit, 'finding')} a call. Run it again for the rest.")
        for case, answer in _hear(ctx, chosen, new[:limit]):
            if isinstance(answer, ServiceError):
                problems.append(f"{answer.message} {answer.fix}")
                continue
            opinion = (answer["verdict"], answer["confidence"], words.one_line(answer["reason"], 600))
            opinions[case.id] = Judgement(pr, case.id, case.digest(answer["verdict"]), *opinion, ctx.clock.now())
            judgements.record(ctx.ledger, opinions[case.id])
    except SweeploopError as error:
        problems.append(f"{error.message} {error.fix}")
    for finding in found:
        finding.pop("judge", None)
        if known := opinions.get(finding["id"]):
            finding["judge"] = {"verdict": known.verdict, "confidence": known.confidence, "reason": known.reason}
    skipped = len({finding["id"] for finding in found}) - len(opinions)
    tally = {"by": chosen.name, "judged": len(opinions), "cached": cached, "skipped": skipped}
    result = {**work, "status": "skipped" if skipped and not opinions else "ok", "judge": tally}
    result["message"] = _summary(chosen, list(opinions.values()), skipped)
    if problems:
        warning = {"code": "judge_skipped", "message": f"The judge skipped {words.count(skipped, 'finding')}."}
        warning["message"] += f" {problems[-1]}"
        result["warnings"] = [*work.get("warnings", ()), warning]
    return result


def _summary(chosen: Options, opinions: list[Judgement], skipped: int) -> str:
    if not opinions:
        return "The judge gave no opinion. The findings stand as they are." if skipped else "There is nothing to judge."
    counts = Counter(opinion.verdict for opinion in opinions).most_common()
    verdicts = ", ".join(f"{number} {verdict.replace('_', ' ')}" for verdict, number in counts)
    return f"{chosen.name} judged {words.count(len(opinions), 'finding')}: {verdicts}."


def _hear(ctx: Context, chosen: Options, new: list[Case]) -> Iterator[tuple[Case, Json | ServiceError]]:
    """The first case goes alone, and a judge that is down is asked no more: that costs one timeout, not fifty."""
    from concurrent.futures import ThreadPoolExecutor

    if not new:
        return
    ask, outages = _connect(ctx, chosen), list[ServiceError]()
    ctx.say(f"Asking {chosen.name} about {words.count(len(new), 'finding')}.")

    def hear(case: Case) -> tuple[Case, Json | ServiceError]:
        try:
            return case, outages[0] if outages else ask(case.brief)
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


def _connect(ctx: Context, chosen: Options) -> Ask:
    if agent := chosen.agent:
        root = ctx.git.root if ctx.git else ctx.cwd
        return lambda brief: agents.ask(agent, brief, briefs.SCHEMA, cwd=root, env=ctx.env, access="read").data
    base_url = chosen.base_url or ctx.env.get("OPENAI_BASE_URL", "").strip() or endpoint.OPENAI
    url = sections.JUDGE["base_url"]
    if not url.accepts(base_url):
        raise fields.invalid("OPENAI_BASE_URL", f"must be {url.expects}")
    key = _key(ctx, chosen)
    if not key and base_url.rstrip("/") == endpoint.OPENAI:
        advice = "Set OPENAI_API_KEY or judge.key_command, or set judge.agent to claude or codex, which need no key."
        raise UsageError("no_key", "There is no API key.", advice)
    server = endpoint.Endpoint(base_url, key, chosen.name, chosen.timeout_seconds)
    return lambda brief: endpoint.ask(server, brief, briefs.SCHEMA, ctx.clock)


def _key(ctx: Context, chosen: Options) -> str:
    """Neither the command nor its output is ever quoted: either may hold the key."""
    key = ctx.env.get("OPENAI_API_KEY", "").strip()
    if chosen.key_command:
        done = process.run(chosen.key_command, cwd=ctx.preferences_path.parent, env=ctx.env, timeout=60)
        key = done.text.strip().partition("\n")[0].strip()  # `pass` prints notes below the secret
        if done.code or not key:
            raise UsageError("no_key", "judge.key_command printed no key.", "Run it by hand to see why.")
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("no_key", "The API key holds spaces or characters that no key has.", "Check where it is kept.")
    return key
