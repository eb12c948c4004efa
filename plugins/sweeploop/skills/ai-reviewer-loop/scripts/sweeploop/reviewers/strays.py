"""What becomes of a review or a comment that no adapter knows.

Nothing here judges a review. Whatever may hold findings is put before the agent, and what bots
post about coverage, deployments and the like is left out.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sweeploop import markdown
from sweeploop.model import Review, Snapshot
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import Report, in_prose, opening, refusal, unread
from sweeploop.reviewers.reviewer import WORKFLOWS, Reviewer

# What a comment replies to: a request for a review, any other mention, or our answer to findings.
# The reply to our own question has been shown to the agent already.
Prompt = Literal["request", "question", "our question", "answer"]

_COUNT = r"\b[1-9]\d{0,4} (?:\w+ )?(?:issue|problem|bug)s?\b"
_REVIEW_TITLE = (
    r"(?i)(?<!dependency )(?<!for )(?<!will )(?<!ready to )"
    r"\breview(?:er)?\b(?! (?:activity|app|env|checklist|request|requir|effort))"
    r"|\b(?:audit(?:or)?|code analysis|suggestions|nitpicks|findings|feedback|must fix)\b"
    rf"|\bchanges requested\b|{_COUNT}"
)
WORK_TITLE = (  # of a coding agent that acted on a review
    r"(?i)\b(?:address|fix(?:e[sd]|ing)|appl(?:y|ied)|respon[ds]|resolv).{0,40}\b(?:review|feedback)"
    r"|\breview (?:fixes|(?:feedback|comments?) (?:addressed|applied|fixed|resolved))"
)
_OTHER_TITLE = (
    r"(?i)\b(?:coverage|codecov|coveralls|deploy(?:ment|ed|ing|s)?|preview|benchmarks?|bundle"
    r"|size|tests? (?:results?|report|summary)|changeset|dependency review|terraform|lighthouse)\b"
)
_PLACE = (
    r"\w\.[A-Za-z]\w{0,9}[`*]{0,3}(?::L?|#L| \[[LR]?|,? \(?(?:at |on )?[Ll]ines? |`+ ?\| ?L?)\d"
    r"|\b[Ll]ines? \d[\d-]{0,12} (?:of|in) `?[\w/.-]{1,200}\.[A-Za-z]"
)
_FAULTS = (  # a grade that is set as a label, or a heading over a list of defects
    r"(?im)(?:^[\W\d]{0,12}(?:\*\*|\[|(?:\*\*)?severity\W{1,8})|\|[^\w\n|]{1,8})"
    r"(?:P[0-3]|blocker|critical|high|major|medium) ?(?:\*\*|[\]|:]|$)"
    r"|^(?:#+ |\*\*)[^\w\n]{0,8}(?:(?:potential|possible|critical|major|security) (?:bug|problem|concern|issue)s?\b"
    r"|(?:bugs?|problems|concerns|issues (?:found|identified)|must fix)(?::|[^\w\n]*$))"
)
_IDENTIFIER = r"(?<![\w/.-])[a-z]{2,40}(?:_[a-z]|[A-Z][a-z])\w{1,40}(?![/-])"
_LINK_TO_LINES = r"/files#diff-\w{1,64}[RL]\d|/blob/[0-9a-f]{7,40}/[^\s#]{1,300}#L\d|(?m:^`{3,9}suggestion)"
_DID_NOT_RUN = r"(?i)\A.{0,80}\b(?:(?:could|did) ?n[o']t|unable to|cannot) (?:be )?(?:run|review|complete)"
_QUOTED_PROMPT = r"\A(?:>(?! ?\[!).*\n)+\n(?=\S)"
_COMMENT = "A comment in a layout that sweeploop does not know"
_WIDEST_TITLE = 120
_PHRASE, _SENTENCE = 5, 10  # words
_LONGEST_NOTICE = 100  # words


class _Signs(NamedTuple):
    titled: bool = False  # it calls itself a review
    placed: bool = False  # it points to lines of code
    names_code: bool = False  # its sentences name a changed file, or quote code
    words: int = 0
    finds_fault: bool = False  # it grades something, or has a heading such as "Bugs"
    discusses_code: bool = False  # under its first line, a whole sentence names a changed file or an identifier


def review(reviewer: Reviewer, posted: Review, *, has_threads: bool) -> Report | None:
    text, noise = markdown.normal(posted.body), reviewer.adapter.noise
    said = prose.readable(text, noise)
    placed = re.search(_PLACE, said) is not None
    approves = posted.state == "APPROVED" and not reviewer.shares_login
    sums_up_its_threads = has_threads and reviewer.known
    may_add_findings = placed or (re.search(_FAULTS, said) is not None and not sums_up_its_threads)
    is_cover_note = (has_threads or approves) and not may_add_findings
    if is_cover_note and reviewer.adapter.free_prose:
        return Report("reviewed")
    if not said:
        return None
    report = in_prose("A review in a layout that sweeploop does not know", text, noise)
    if has_threads:
        return report._replace(in_prose=False)
    notice = _as_notice(text, _Signs(placed=placed, words=_words(said)))
    if notice:
        return notice._replace(points=report.points)
    return report


def comment(reviewer: Reviewer, text: str, pr: Snapshot, prompt: Prompt | None) -> Report | None:
    """Vendors' coding agents and other workflows share logins with reviewers, so those need more."""
    if prompt == "our question":
        return None
    signs = _comment_signs(reviewer, text, pr)
    may_be_a_coding_agent = reviewer.shares_login and not reviewer.adapter.free_prose
    is_chat = prompt == "question" or (prompt != "request" and reviewer.wrote(pr.pull.author))
    if is_chat and (may_be_a_coding_agent or not signs.titled):
        return chat(reviewer, text, pr)
    warning = (unread(_COMMENT, text, reviewer.adapter.noise),)
    notice = _as_notice(text, signs)
    if notice and (prompt == "request" or not reviewer.shares_login):
        if signs.titled or (signs.names_code and reviewer.known):
            return notice._replace(points=warning)
        return notice
    if may_be_a_coding_agent:
        is_review = sum([signs.titled, signs.placed, signs.finds_fault]) >= 2
    else:
        is_expected = (signs.names_code and prompt == "request") or (signs.discusses_code and _may_review(reviewer))
        is_review = signs.titled or signs.placed or (prompt != "answer" and (signs.finds_fault or is_expected))
    if is_review:
        return in_prose(_COMMENT, text, reviewer.adapter.noise)
    if signs.placed or (prompt != "answer" and _is_worth_reading(reviewer, signs)):
        return Report(points=warning)
    return None


def chat(reviewer: Reviewer, text: str, pr: Snapshot) -> Report | None:
    """A reviewer's reply to a person can list defects. A coding agent's tells of its work."""
    if reviewer.wrote(pr.pull.author):
        return None
    signs = _comment_signs(reviewer, text, pr)
    tells_of_code = signs.placed or (signs.names_code and signs.words > _LONGEST_NOTICE)
    if signs.finds_fault or (tells_of_code and not reviewer.shares_login):
        return Report(points=(unread("A reply that may hold findings", text, reviewer.adapter.noise),))
    return None


def _may_review(reviewer: Reviewer) -> bool:
    return reviewer.known or WORKFLOWS in reviewer.logins


def _is_worth_reading(reviewer: Reviewer, signs: _Signs) -> bool:
    """An account that does nothing but review needs less. From a known one, any sentence is news."""
    if reviewer.shares_login or WORKFLOWS in reviewer.logins:
        return False
    return signs.names_code or (reviewer.known and signs.words >= _SENTENCE)


def _as_notice(text: str, signs: _Signs) -> Report | None:
    """What may be a refusal must never count as a review."""
    if signs.placed or signs.finds_fault or not 0 < signs.words <= _LONGEST_NOTICE:
        return None
    report = refusal(text, None)
    if report.state:
        return report
    if re.search(_DID_NOT_RUN, opening(text)):
        return refusal(text, "failed")
    return None


def _comment_signs(reviewer: Reviewer, text: str, pr: Snapshot) -> _Signs:
    text = re.sub(_QUOTED_PROMPT, "", text)
    said = prose.readable(markdown.unquote(text), reviewer.adapter.noise)
    title, _, rest = prose.link_words(said).partition("\n")
    is_title = len(title) <= _WIDEST_TITLE and not re.search(_PLACE, title)
    titled = is_title and bool(re.search(_REVIEW_TITLE, title)) and not re.search(WORK_TITLE, title)
    sentences = re.sub(r"://\S+", "", markdown.without(said, "fence"))  # a host and its port are no place
    outside_tables = re.sub(r"(?m)^[ \t]*\|.*", "", sentences)
    if is_title and not titled and re.search(_OTHER_TITLE, title):
        may_be_a_review = reviewer.known or title.rstrip().endswith((".", ":"))  # a sentence is no label
        if not (may_be_a_review and re.search(_PLACE, outside_tables)):
            return _Signs()
    placed = bool(re.search(_PLACE, sentences) or re.search(_LINK_TO_LINES, text))
    names_code = _names_code(outside_tables, pr.files)
    is_heading = markdown.without(text, "comment").lstrip().startswith("#")
    counts_defects = is_heading and re.search(_COUNT, title, re.IGNORECASE) is not None
    has_substance = placed or names_code or counts_defects or _words(rest) >= (_PHRASE if is_heading else _SENTENCE)
    # Under a heading in any language, a sentence about a changed file may be a finding.
    long_lines = [line for line in outside_tables.split("\n")[1:] if _words(line) >= _SENTENCE]
    is_work = re.search(WORK_TITLE, title) is not None
    is_about_a_file = is_heading and not is_work and _names_a_file("\n".join(long_lines), pr.files)
    remarks = "\n".join(line for line in long_lines if not re.search(_OTHER_TITLE, line))
    discusses_code = _names_a_file(remarks, pr.files) or re.search(_IDENTIFIER, remarks) is not None
    return _Signs(
        titled=(titled and has_substance) or is_about_a_file,
        placed=placed,
        names_code=names_code,
        words=_words(said),
        finds_fault=not is_work and re.search(_FAULTS, sentences) is not None,
        discusses_code=discusses_code and not is_work,
    )


def _names_a_file(text: str, files: Sequence[str]) -> bool:
    named = {word.rstrip(".") for word in re.findall(r"[\w.-]+", text)}
    return any(path.rpartition("/")[2] in named for path in files)


def _names_code(sentences: str, files: Sequence[str]) -> bool:
    if _names_a_file(sentences, files):
        return True
    spans = [part.strip("`") for kind, part in markdown.pieces(sentences) if kind == "span"]
    return any(re.match(r"(?![0-9a-f]{7,40}\b|[A-Z]+$)[A-Za-z_]", span) for span in spans)


def _words(text: str) -> int:
    """Two characters count as a word in scripts that have no spaces."""
    return len(re.findall(r"[\u3040-\u9fff]{2}|[^\W\d_]+", prose.link_words(text)))
