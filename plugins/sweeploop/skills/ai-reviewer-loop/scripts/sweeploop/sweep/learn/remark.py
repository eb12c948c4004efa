"""What a reviewer's comment says about code: the tokens that it quotes, and its words."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

from sweeploop.model import Json
from sweeploop.sweep.learn.glossary import NAMES, TERMS
from sweeploop.sweep.syntax.lexer import OPERATOR

_LONGEST = 6000  # characters; bots put the point first
_FENCE = r"(?ms)^[ \t>]*(`{3,})([^\n`]*)\n(.*?)(?:^[ \t>]*\1|\Z)"
_SPAN = r"`([^`\n]{1,200})`"
_ADVISING = "use|using|prefer|pass|add|wrap|consider|replace|switch|call|set|needs?|without|missing|avoid|please"
_ADDITION = r"(?i)\b(?:add|check|call|missing|needs)(?: (?:an?|the|for|that))* `([^`\n]{1,200})`"
# What a comment asks for, or says is missing, is not a description of the flagged code.
_WANTED = (
    r"(?i)(?:(?:^|(?<=[.;:!] ))(?:please )?(?:use|prefer|pass|add|return|default to)|\bwithout)\b"
    r".*?(?=[.;:,]|\b(?:rather|instead|not|over|to|so|for|inside|in|when|hides?)\b|$)"
)
_CODE_TOKEN = rf"%[a-z]\b|(?<![\w-])--?[a-zA-Z][\w-]*|[\w$]+(?:!(?!=))?|{OPERATOR}|[-+*/%<>?!~^]"
_UNQUOTED_CODE = r"(?<![\w.])(?:\w{2,}(?:\.\w{2,})+|\w+(?=\(\))|[a-zA-Z]+_\w+|[a-z]+[A-Z]\w+)"
_FAILURE = r"\b([A-Z]\w{2,40})(?:Error|Exception)\b"
_COMMON = (
    "a about after all also an and another any are as at be because been before being both but by can cannot "
    "consider could did do does each else even every for from had has have here how however if in instead into is it "
    "its just like make may might more most must no not now of on once one only or other our out over please prefer "
    "rather same should since so some still such than that the their them then there these they this those through "
    "to too under up us use used uses using very via was we were what when where whether which while who why will "
    "with without would you your"
)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Enough to make raise, raised and raising meet."""
    word = re.sub(r"(?<=\w{3})(?:ies|ied|y)$", "i", word.lower())
    word = re.sub(r"(?<=\w{3})(?:(?<!str)ing|ed|es|(?<!s)s|e)$", "", re.sub(r"(?<=\w{4})(?:li|ions?)$", "", word))
    return re.sub(r"(?<=\w{2})([^s])\1$", r"\1", word)


@lru_cache(maxsize=8192)
def parts(name: str) -> tuple[str, ...]:
    """The stems in an identifier: set and deadlin for SetDeadline."""
    found = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", name[:80])
    return tuple(stem(part) for part in found if len(part) > 2 and f" {part.lower()} " not in f" {_COMMON} ")


class Remark:
    """One or more comments, read once."""

    def __init__(self, findings: list[Json]) -> None:
        text = "\n\n".join(_text_of(finding) for finding in findings)
        prose = re.sub(r"https?://\S+|<!--|</?\w+>", " ", re.sub(_FENCE, " ", text))
        spans = re.findall(_SPAN, prose)
        advice = " ".join(re.findall(rf"(?i)\b(?:{_ADVISING})\b((?:`[^`\n]{{1,200}}`|[^.;`\n])*)", prose))
        self.advises = bool(advice)
        self.advised = frozenset(re.findall(_CODE_TOKEN, " ".join(re.findall(_SPAN, advice))))
        self.additions = frozenset(re.findall(_CODE_TOKEN, " ".join(re.findall(_ADDITION, prose))))
        self.prose = re.sub(_SPAN, " ", prose)
        spans += re.findall(_UNQUOTED_CODE, self.prose)
        self.quotes = list(dict.fromkeys(frozenset(re.findall(_CODE_TOKEN, span)) - {"...", ".."} for span in spans))
        self.quoted = frozenset().union(*self.quotes)
        self.code = " ".join(spans).replace("'", '"')
        self.options = {name for span in spans for name in re.findall(r"\b(\w+)=(?!=)", span)}
        words = _words(self.prose)
        self.length = len(words) / max(len(findings), 1)
        self.stems = _stems(words) | set(map(stem, self.options))
        self._as_it_is = _stems(_words(re.sub(_WANTED, " ", self.prose)))
        self._failures = {part for name in re.findall(_FAILURE, prose) for part in parts(name)}
        self.quoted_stems = {part for token in self.quoted for part in parts(token)}
        self.terms = self.stems.intersection(map(stem, TERMS.split()))
        self._beginnings = {word[:size] for word in self.stems for size in range(3, min(len(word), 8))}

    def says(self, name: str) -> float:
        """How fully the plain words spell out an identifier, from 0 to 1."""
        pieces = parts(name)
        if stem(name.strip("_$!")) in self.stems:
            return 1.0
        heard = [1.0 if piece in self.stems else 0.7 if self._abbreviates(piece) else 0.0 for piece in pieces]
        return (max(heard) + sum(heard) / len(heard)) / 2 if heard else 0.0

    def describes(self, construct: str, *, as_it_is: bool = False) -> bool:
        """Whether a plain word is the name of that piece of syntax. `as_it_is` leaves out what is asked for."""
        return _is_named(construct, self._as_it_is if as_it_is else self.stems)

    def blames(self, construct: str) -> bool:
        """Whether it names an error after that piece of syntax, as ZeroDivisionError is named after `/`."""
        return _is_named(construct, self._failures)

    def in_passing(self, values: Collection[str]) -> set[str]:
        """The tokens that are quoted only beside one of the code's own `values`, as `H` is in `get(url, headers=H)`."""
        pointed = (quote for quote in self.quotes if quote.isdisjoint(values))
        return set(self.quoted).difference(*pointed)

    def argument_counts(self, name: str) -> set[int]:
        """Of the quoted calls of `name` that have only plain arguments."""
        return {call.count(",") + 1 for call in re.findall(rf"\b{re.escape(name)}\(([^=()]{{1,200}})\)", self.code)}

    def _abbreviates(self, piece: str) -> bool:
        return piece in self._beginnings or (len(piece) > 4 and any(piece[:n] in self.stems for n in (3, 4, 5, 6)))


def proposal(finding: Json) -> tuple[list[str], list[str]] | None:
    """The lines that a comment proposes to take out (none listed: the flagged ones) and to put in."""
    if finding.get("suggestion") is not None:
        blocks = [("suggestion", finding["suggestion"])]
    else:
        blocks = [(label.strip(), code) for _, label, code in re.findall(_FENCE, _text_of(finding))]
    for label, code in blocks:
        lines = code.removesuffix("\n").split("\n")
        signed = all(line[:1] in "+- @" for line in lines) and any(line[:1] == "+" for line in lines)
        if label == "diff" or (label == "suggestion" and signed):
            return [x[1:] for x in lines if x[:1] in ("-", " ")], [x[1:] for x in lines if x[:1] in ("+", " ")]
        if label == "suggestion":
            return [], lines
    return None


def _is_named(construct: str, stems: set[str]) -> bool:
    return any(stem(word) in stems for word in NAMES.get(construct, "").split())


def _words(prose: str) -> list[str]:
    words = re.findall(r"[^\W\d_][\w-]*", prose.lower())
    return words + [half for word in words if "-" in word for half in word.split("-")]


def _stems(words: list[str]) -> set[str]:
    return {stem(word) for word in set(words).difference(_COMMON.split())}


def _text_of(finding: Json) -> str:
    title, body = finding.get("title") or "", (finding.get("body") or "")[:_LONGEST].replace("\r", "")
    return body if body.startswith(title) else f"{title[:300]}\n\n{body}"
