"""The shape that flagged sites share, or that their fix replaced.

Two sites share much by chance, so a shape starts from a name that the fix changed or the comments quote. Failing
that, the sites must be single statements that are much alike. One site alone, without a fix, shows nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sweeploop.sweep import shapes
from sweeploop.sweep.flagged import Flagged
from sweeploop.sweep.languages import Language
from sweeploop.sweep.lexer import CLOSER_OF, CLOSERS, DOTS, Code, is_word, lex
from sweeploop.sweep.remark import Remark
from sweeploop.sweep.shapes import ANY, ONE, Shape

MOST_SITES = 6
_MOST_TOKENS = 400  # of a site
_LONGEST_SHAPE = 24
_SMALL_EDIT = 12  # tokens
_PUNCTUATION = (*CLOSER_OF, *CLOSERS, *DOTS, ",", ";", ":", "=")


class _Site(NamedTuple):
    code: Code
    tokens: range
    is_statement: bool  # rather than a stretch of code
    edited: int | None  # the token that names what its fix changed
    removed: set[str]
    added: set[str]
    remark: Remark

    def texts(self) -> list[str]:
        return self.code.texts[self.tokens.start : self.tokens.stop]


class _Spot(NamedTuple):
    """One token of one site."""

    site: _Site
    at: int

    @property
    def text(self) -> str:
        return self.site.code.text(self.at)

    def moved(self, step: int) -> _Spot:
        return _Spot(self.site, self.at + step)


class _Run(NamedTuple):
    """Tokens with holes, and where they start and stop at each site."""

    tokens: list[str]
    starts: list[_Spot]
    stops: list[_Spot]

    def weight(self) -> int:
        return sum(token not in (ONE, ANY, *_PUNCTUATION) for token in self.tokens)

    def has_name(self) -> bool:
        keywords = self.starts[0].site.code.keywords
        return any(is_word(token) and token not in (ONE, *keywords) for token in self.tokens)


def shape_of(flagged: Sequence[Flagged]) -> Shape | None:
    """The sites are of one language family."""
    language = flagged[0].file.language
    if language is None:
        return None
    sites = [_site(site, language) for site in _distinct(flagged)]
    sites = [site for site in sites if site.tokens]
    quotes = [quote for site in flagged[:MOST_SITES] for quote in Remark(site.finding).quotes]
    quoted = {token for quote in quotes for token in _quoted_tokens(quote, language)}
    run = _replaced(sites) or _quoted(sites, quoted) or _alike(sites)
    if run is None:
        return None
    return _shape(flagged[0].file.family, run, quoted)


def _quoted_tokens(quote: str, language: Language) -> list[str]:
    if re.fullmatch(r"%\w", quote):
        return [quote]
    return lex(quote, language).texts


def _distinct(flagged: Sequence[Flagged]) -> list[Flagged]:
    """One for each place, however many reviewers flagged it: the narrowest."""
    kept: list[Flagged] = []
    for site in sorted(flagged, key=lambda site: len(site.lines)):
        overlaps = (other for other in kept if other.file.path == site.file.path and other.lines[0] in site.lines)
        if len(kept) < MOST_SITES and not any(overlaps):
            kept.append(site)
    return kept


def _site(flagged: Flagged, language: Language) -> _Site:
    code = flagged.file.code
    tokens = _whole_calls(code, code.on_lines(flagged.lines[0], flagged.lines[-1]))
    remark = Remark(flagged.finding)
    proposed = set(lex("\n".join(remark.proposed), language).texts)
    site = _Site(code, tokens, _is_statement(code, tokens), None, set(), proposed, remark)
    if len(flagged.changes) != 1:
        return site
    (change,) = flagged.changes
    old = code.on_lines(change.old_start, change.old_start + len(change.removed) - 1)[:_MOST_TOKENS]
    new = lex("\n".join(change.added), language).texts[:_MOST_TOKENS]
    return _with_edit(site, old, new)


def _whole_calls(code: Code, tokens: range) -> range:
    """A bot may point at one line of a wrapped call, even at its closing bracket."""
    tokens = tokens[:_MOST_TOKENS]
    ends = [code.partner.get(index, index) for index in tokens if code.texts[index] in ("(", ")")]
    near = [index for index in ends if abs(index - tokens.start) < _MOST_TOKENS // 4]
    if not near:
        return tokens
    whole = code.on_lines(code.lines[min(tokens[0], *near)], code.lines[max(tokens[-1], *near)])
    return whole[:_MOST_TOKENS]


def _is_statement(code: Code, tokens: range) -> bool:
    """At most two lines start outside brackets: a statement, or a header with its first line."""
    starts, index = 0, tokens.start
    while index < tokens.stop:
        starts += not code.on_one_line(index - 1, index) and code.texts[index] not in (*DOTS, *CLOSERS)
        if code.texts[index] in ("(", "["):
            index = code.partner.get(index, index)
        index += 1
    return starts <= 2


def _with_edit(site: _Site, old: range, new: list[str]) -> _Site:
    """Only a small edit in one place says what was wrong."""
    before = site.code.texts[old.start : old.stop]
    edits = [edit for edit in SequenceMatcher(None, before, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    site = site._replace(added=set(new) - set(before))
    if not (edits and before and new) or edits[-1][2] - edits[0][1] > _SMALL_EDIT:
        return site
    gone = [old[index] for _, start, stop, _, _ in edits for index in range(start, stop)]
    gone = [index for index in gone if site.code.texts[index] not in new]
    names = [index for index in gone if _is_called_or_dotted(site.code, index)]
    edited = next(iter(names), None) or _callee_around(site.code, old.start + edits[0][1], old.start)
    return site._replace(edited=edited, removed={site.code.texts[index] for index in gone})


def _is_called_or_dotted(code: Code, index: int) -> bool:
    return code.is_name(index) and (code.text(index + 1) in ("(", *DOTS) or code.text(index - 1) in DOTS)


def _callee_around(code: Code, index: int, first: int) -> int | None:
    for opener in range(index - 1, first, -1):
        if code.texts[opener] == "(" and code.partner.get(opener, 0) >= index and code.is_name(opener - 1):
            return opener - 1
    return None


def _replaced(sites: list[_Site]) -> _Run | None:
    spots = [_Spot(site, site.edited) for site in sites if site.edited is not None]
    if not spots:
        return None
    same = [spot for spot in spots if spot.text == spots[0].text]
    return _phrase(same)


def _quoted(sites: list[_Site], quoted: set[str]) -> _Run | None:
    """Calls come before other names, which are often the comment's way to point at the place."""
    runs = [_phrase(spots) for spots in _common(sites) if spots[0].text in quoted]
    telling = [run for run in runs if ANY in run.tokens or _is_telling(run)]
    return max(telling, key=lambda run: (len(run.starts), ANY in run.tokens, run.weight()), default=None)


def _is_telling(run: _Run) -> bool:
    """A bare name is not, since its other uses are rarely wrong."""
    is_bare_name = bool(re.fullmatch(r"[$@]*\w+", run.tokens[0])) and len(run.tokens) == 1
    return not is_bare_name and all(spot.site.is_statement for spot in run.starts)


def _alike(sites: list[_Site]) -> _Run | None:
    common = _common([site for site in sites if site.is_statement])
    calls = [run for run in map(_phrase, common) if ANY in run.tokens]
    if len({tuple(run.tokens) for run in calls}) == 1:
        return calls[0]
    runs = [run for run in map(_widest, common) if run.weight() >= 2 and run.has_name()]
    return max(runs, key=lambda run: (len(run.starts), run.weight()), default=None)


def _common(sites: list[_Site]) -> list[list[_Spot]]:
    """For each token that several sites have, and that is more than punctuation, its best place in each."""
    by_text: dict[str, list[_Spot]] = {}
    for site in sites:
        here = [_Spot(site, index) for index in site.tokens if site.code.texts[index] not in _PUNCTUATION]
        here.sort(key=lambda spot: spot.moved(1).text == "(")  # so that a call wins
        for text, spot in {spot.text: spot for spot in here}.items():
            by_text.setdefault(text, []).append(spot)
    return [spots for spots in by_text.values() if len(spots) > 1]


def _agreed(spots: list[_Spot], step: int = 0) -> str:
    """The token that every site has that many places on, or nothing."""
    texts = {spot.moved(step).text for spot in spots}
    if len(texts) > 1:
        return ""
    return texts.pop()


def _phrase(spots: list[_Spot]) -> _Run:
    """The call, or else the few tokens, that the sites agree on around these spots."""
    run = _Run([spots[0].text], spots, [spot.moved(1) for spot in spots])
    while _agreed(run.stops) in DOTS and _agreed(run.stops, 1):
        run = _rightwards(_rightwards(run) or run) or run
    is_call = _agreed(run.stops) == "(" and all(spot.site.code.is_name(spot.at - 1) for spot in run.stops)
    if not is_call:
        return _widest(spots, holes=False)
    while _leads_a_call(run):
        run = _leftwards(run)
    run = _over_brackets(run) or run
    while _agreed(run.stops) in DOTS and _agreed(run.stops, 1) and len(run.tokens) < _LONGEST_SHAPE:
        run = _rightwards(_rightwards(run) or run) or run
        run = _over_brackets(run) or run
    return run


def _leads_a_call(run: _Run) -> bool:
    before = _agreed(run.starts, -1)
    if run.tokens[0] in DOTS:
        return is_word(before)
    return before in (*DOTS, "new", *shapes.DEFINERS)


def _widest(spots: list[_Spot], *, holes: bool = True) -> _Run:
    """All that the sites agree on around these spots, within a line. Without `holes`, within an argument."""
    ends: tuple[str, ...] = (";", *CLOSERS)
    if not holes:
        ends += (",", *CLOSER_OF)
    run = _Run([spots[0].text], spots, [spot.moved(1) for spot in spots])
    while _agreed(run.starts, -1) not in ("", *ends, *CLOSER_OF) and _goes_on(run, run.starts):
        run = _leftwards(run)
    if run.tokens[0] in ("=", ","):
        run = _Run(run.tokens[1:], [spot.moved(1) for spot in run.starts], run.stops)
    kept = run
    while _goes_on(run, run.stops) and _agreed(run.stops) not in ends:
        longer = _rightwards(run) or (holes and _over_atoms(run))
        if holes and _agreed(run.stops) in ("(", "["):
            longer = _over_brackets(run)
        if not longer:
            break
        run = longer
        if run.tokens[-1] not in (ONE, ",", "=", "{", *DOTS):
            kept = run
    return kept


def _goes_on(run: _Run, edge: list[_Spot]) -> bool:
    same_line = all(spot.site.code.on_one_line(spot.at - 1, spot.at) for spot in edge)
    return same_line and len(run.tokens) < _LONGEST_SHAPE


def _leftwards(run: _Run) -> _Run:
    return _Run([_agreed(run.starts, -1), *run.tokens], [spot.moved(-1) for spot in run.starts], run.stops)


def _rightwards(run: _Run, token: str = "") -> _Run | None:
    token = token or _agreed(run.stops)
    if not token:
        return None
    return _Run([*run.tokens, token], run.starts, [spot.moved(1) for spot in run.stops])


def _over_atoms(run: _Run) -> _Run | None:
    if not all(shapes.is_atom(spot.site.code, spot.at) for spot in run.stops):
        return None
    return _rightwards(run, ONE)


def _over_brackets(run: _Run) -> _Run | None:
    opener = _agreed(run.stops)
    if opener not in ("(", "[") or not all(spot.at in spot.site.code.partner for spot in run.stops):
        return None
    stops = [_Spot(spot.site, spot.site.code.partner[spot.at] + 1) for spot in run.stops]
    return _Run([*run.tokens, opener, ANY, CLOSER_OF[opener]], run.starts, stops)


def _shape(family: str, run: _Run, quoted: set[str]) -> Shape:
    sites = [spot.site for spot in run.starts]
    spans = [range(start.at, stop.at) for start, stop in zip(run.starts, run.stops)]
    statements = [shapes.statement(site.code, span) for site, span in zip(sites, spans)]
    held = [set(site.code.texts[tokens.start : tokens.stop]) for site, tokens in zip(sites, statements)]
    removed = set.intersection(*(site.removed for site in sites))
    needs = (quoted | removed).intersection(*held).difference(run.tokens, _PUNCTUATION)
    offered = quoted.union(*(site.added for site in sites)).difference(_PUNCTUATION)
    cures = [token for token in offered if not any(shapes.holds(tokens, token) for tokens in held)]
    shape = Shape(family, run.tokens, sorted(needs), sorted(cures))
    if ANY not in run.tokens or "(" not in run.tokens:
        return shape
    given = [shapes.arguments(site.code, site.code.texts.index("(", span.start)) for site, span in zip(sites, spans)]
    return shape._replace(
        most_arguments=max(call.positional for call in given),
        keywords=sorted(set().union(*(call.keywords for call in given))),
        built=sorted(set.intersection(*(call.built for call in given))),
        binary=all(call.binary for call in given),
        bare=len(sites) > 1 and all(shapes.is_bare(site.code, span) for site, span in zip(sites, spans)),
    )
