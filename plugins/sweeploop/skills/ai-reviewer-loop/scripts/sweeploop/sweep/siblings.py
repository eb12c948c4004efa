"""The sweep: for each cluster of findings, the places that have the same defect and were not flagged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import words
from sweeploop.model import Json
from sweeploop.patches import FilePatch
from sweeploop.sweep import describe, mirrors
from sweeploop.sweep.corpus import Corpus, File
from sweeploop.sweep.flagged import MOST_EXAMPLES, Flagged, Locator, examples_of
from sweeploop.sweep.learn import matching
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.population import Site
from sweeploop.sweep.learn.remark import Remark
from sweeploop.sweep.likeness import Profile, profile
from sweeploop.sweep.syntax import expressions

# Chances that a site has the defect. Between LIKELY and SURE, a site is `high` only if it rivals the best one.
SURE, LIKELY, POSSIBLE = 0.6, 0.3, 0.1
RIVALS = 0.6
DOUBT, WARY = 0.15, 0.45  # if the comment may well be about one place alone, WARY takes the place of LIKELY
MOST_SIBLINGS = 20
_COPY = 2.0  # stands for the chance of an exact copy, and ranks it above any match
_SEVERAL = 3
_FLOOD = 30  # matches of a mere guess
_LONGEST_SPAN = 8  # lines


class Hit(NamedTuple):
    file: File
    lines: range
    chance: float
    reason: matching.Match | str
    high: bool = False


class Result(NamedTuple):
    sweeps: list[Json]
    searched: int  # files
    skipped: dict[str, int]  # files, by reason
    profiles: dict[str, Profile]  # by cluster, for recognising its defect later


class _Search(NamedTuple):
    hits: list[Hit]
    pattern: str = ""
    refusal: str = ""
    profile: Profile | None = None
    grounded: bool = False
    one_off: float = 0


def sweep(
    clusters: Sequence[Json],
    root: Path,
    changed_files: Sequence[str],
    *,
    fix: Sequence[FilePatch] = (),
    after_fix: bool = False,
    added_lines: Mapping[str, Collection[int]] | None = None,
    limit: int = MOST_SIBLINGS,
) -> Result:
    """One sweep for each cluster, over the `changed_files` under `root`.

    `fix` shows how flagged sites were fixed; `after_fix` says that it leads from the pull request's head to the
    files under `root`. With `added_lines`, siblings on any other line are marked `preexisting` and come last.
    """
    corpus = Corpus(root, changed_files)
    locator = Locator(corpus, fix, applied=after_fix or None)
    taken: dict[str, set[int]] = {}
    for finding in (finding for cluster in clusters for finding in cluster["findings"]):
        path, lines = locator.now(finding)
        if file := corpus.files.get(path):
            taken.setdefault(path, set()).update(range(lines.start, min(lines.stop, len(file.lines) + 1)))
    result = Result([], len(corpus.files), dict(corpus.skipped), {})
    for cluster in clusters:
        sites = [site for finding in cluster["findings"] if (site := locator.locate(finding))]
        search = _search(sites, corpus)
        siblings = _listed(_graded(_distinct(search.hits, taken), search), added_lines)
        outcome = {
            "status": "found" if siblings else "too_generic" if search.refusal else "none" if sites else "no_anchor",
            "reason": not siblings and search.refusal,
            "pattern": search.pattern,
            "siblings": [_sibling(hit, old) for hit, old in siblings[:limit]],
            "more": len(siblings[limit:]),
            "untouched": after_fix and [site.finding.get("id") for site in sites if not site.changes],
        }
        given = {key: value for key, value in cluster.items() if key != "id"}
        result.sweeps.append({"cluster": cluster["id"], **given, **{k: v for k, v in outcome.items() if v}})
        if search.profile:
            result.profiles[str(cluster["id"])] = search.profile
    return result


def _search(sites: list[Flagged], corpus: Corpus) -> _Search:
    """Each language family is searched apart. The one with most findings describes the whole."""
    families = Counter(site.file.family for site in sites).most_common()
    searches = [_search_family([s for s in sites if s.file.family == name], name, corpus) for name, _ in families]
    return searches[0]._replace(hits=[hit for search in searches for hit in search.hits]) if searches else _Search([])


def _search_family(sites: list[Flagged], family: str, corpus: Corpus) -> _Search:
    remark, examples = Remark([site.finding for site in sites[:MOST_EXAMPLES]]), examples_of(sites)
    lesson = matching.learn(examples, remark, corpus.population(family))
    blocks = [site for site in sites if len(site.lines) > 1 or not lesson.patterns][:MOST_EXAMPLES]
    refusals = [mirrors.too_generic(site) for site in blocks]
    refusal = next(filter(None, refusals), "")
    boilerplate = len(blocks) == len(sites) and all(refusals)
    hits = [] if boilerplate and not lesson.grounded else _matches(lesson, examples, corpus)
    pattern = describe.pattern(lesson.patterns[0][0]) if lesson.patterns else ""
    for site in (site for site, refused in zip(blocks, refusals) if not refused):
        origin = f"the block at {words.place(site.file.path, site.lines[0])}"
        copies = mirrors.copies(site, corpus.family(family))
        hits += [Hit(file, lines, _COPY, f"copy of {origin}") for file, lines in copies]
        pattern = pattern if lesson.one_off < SURE and (lesson.grounded or not copies) else f"copies of {origin}"
    return _Search(hits, pattern, refusal, profile(family, remark, lesson), lesson.grounded, lesson.one_off)


def _matches(lesson: matching.Lesson, examples: list[Example], corpus: Corpus) -> list[Hit]:
    """When nothing says which of several flagged statements is wrong, a match of one of them is only possible."""
    vague = not lesson.grounded and all(example.statements >= _SEVERAL for example in examples)
    return [
        Hit(corpus.files[match.site.source.path], span(match.site), POSSIBLE if vague else match.chance, match)
        for match in matching.matches(lesson)
        if match.chance >= (LIKELY if match.cured else POSSIBLE)
    ]


def span(site: Site) -> range:
    """The lines of the anchor's expression, if it is short."""
    source = site.source
    last = source.lines[expressions.chain_end(source, site.index)]
    return range(site.line, (last if last - site.line < _LONGEST_SPAN else site.line) + 1)


def _distinct(hits: list[Hit], taken: dict[str, set[int]]) -> list[Hit]:
    """The likeliest hit on each line, less those on a line that some finding already covers."""
    seen: set[tuple[str, int]] = set()
    kept = []
    for hit in sorted(hits, key=lambda hit: (-hit.chance, hit.file.path, hit.lines[0])):
        path = hit.file.path
        if (path, hit.lines[0]) not in seen and taken.get(path, set()).isdisjoint(hit.lines):
            seen.update((path, line) for line in (hit.lines if isinstance(hit.reason, str) else hit.lines[:1]))
            kept.append(hit)
    return kept


def _graded(hits: list[Hit], search: _Search) -> list[Hit]:
    chances = [hit.chance for hit in hits if hit.chance < _COPY]
    bar = min(SURE, max(WARY if search.one_off > DOUBT else LIKELY, RIVALS * max(chances, default=0)))
    if not search.grounded and sum(chance >= bar for chance in chances) > _FLOOD:
        bar = _COPY
    return [hit._replace(high=hit.chance >= bar) for hit in hits]


def _listed(hits: list[Hit], added: Mapping[str, Collection[int]] | None) -> list[tuple[Hit, bool]]:
    """Each hit with whether it predates the pull request, in the order in which to deal with them."""

    def order(entry: tuple[Hit, bool]) -> tuple[object, ...]:
        hit, old = entry
        return old, 0 if hit.high else 1 - hit.chance, hit.file.path, hit.lines[0]

    def is_old(hit: Hit) -> bool:
        return added is not None and not any(line in added.get(hit.file.path, ()) for line in hit.lines)

    return sorted(((hit, is_old(hit)) for hit in hits), key=order)


def _sibling(hit: Hit, old: bool) -> Json:
    return {
        "path": hit.file.path,
        "start_line": hit.lines[0],
        "line": hit.lines[-1],
        "code": words.one_line(" ".join(hit.file.lines[hit.lines[0] - 1 : hit.lines[-1]]), 120),
        "confidence": "high" if hit.high else "possible",
        "why": hit.reason if isinstance(hit.reason, str) else describe.why(hit.reason, high=hit.high),
        **({"preexisting": True} if old else {}),
    }
