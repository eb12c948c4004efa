"""Tells a bot's agreement from its pushback where it left no marker.

A wrong "disputed" costs one more look, and a wrong "accepted" loses a finding. So any sign of an objection wins.
"""

from __future__ import annotations

import re

from sweeploop import markdown

# Courtesies and concessions that happen to use an objection's words.
_HARMLESS = (
    r"(?:would you like|do you want) me to [^.?!\n]{0,200}\?"
    r"|(?:please )?(?:let me know|feel free)[^.?!\n]{0,200}"
    r"|i(?:'ll| will) (?:keep|remember|note) (?:that|this|it)(?: in mind)?(?: for [\w ]{1,60}|(?=[.!]))"
    r"|should (?:now )?(?:fix|resolve|address|prevent|work|do it|be (?:fine|enough|sufficient|safe))"
    r"|(?:my|the|this|that) (?:\w+ )?(?:comment|finding|suggestion|concern|analysis|assumption) "
    r"(?:was|is) (?:incorrect|wrong|not (?:valid|correct|applicable))"
    r"|no (?:\w+ ){1,3}(?:needed|required|necessary|remains?)"
)
_OBJECTION = (
    r"\?|\b(?:however|but|although|though|yet|still|nevertheless|nonetheless|unfortunately|that said|unless|except"
    r"|remain\w*|persists?|retain\w*|stands?|disagree|reopen\w*|keep\w* (?:\w+ ){1,3}open|leav\w+ (?:\w+ ){1,3}open"
    r"|unresolved|unaddressed|unchanged|half|partly|mostly|almost|incomplete|insufficient|incorrect|partial\w*"
    r"|only (?:covers|fixes|addresses|handles)"
    r"|should|must|needs? to|please|consider|recommend|i(?:'d| would)? suggest|make sure|one more|another|also needs?"
    r"|real (?:problem|issue|bug)|(?:can|could|will|would) (?:fail|crash|break|leak|raise|throw|cause)"
    r"|introduce[sd] a|regression(?! test))\b"
    r"|(?:\bnot|n't|\bnever|\bcannot|\bunable to) (?:\w+ ){0,2}"
    r"(?:the case|fix|address|resolv|cover|correct|right|true|enough|agree|see|find|verif|confirm|convinc|safe|hold"
    r"|appl(?:ied)|chang|push|handl|prevent|accept|withdraw|make sense)"
)
_RESERVATION = (
    r"\b(?:note that|(?:keep|bear) in mind|be aware|worth \w+ing|you (?:may|might|could) (?:want|also)"
    r"|one (?:small|minor|last|other) \w+|same (?:issue|problem|bug|applies)"
    r"|(?:is|are) (?:missing|absent|present|vulnerable|exposed)|now (?:breaks|fails|leaks)"
    r"|no longer (?:passes|works|compiles|builds)|also (?:affects|appears|occurs|happens))\b"
)
_CONSENT = (
    r"\b(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|agreed|i agree|makes (?:\w+ )?sense|lgtm"
    r"|fair (?:point|enough)|good point|(?:sounds|looks) (?:good|great|right|correct|fine)"
    r"|(?:is|'s|seems|sounds) (?:\w+ ){0,2}(?:reasonable|acceptable|fine|(?:exactly|just) right)|withdraw\w*|retract\w*"
    r"|stand corrected|false positive|my mistake|apolog\w+|dismiss(?:ed|ing)"
    r"|resolve[sd]|addresse[sd]|no (?:\w+ ){1,3}(?:needed|required|necessary)"
    r"|(?:thanks|thank you)(?: \w+){0,2} for (?:the |your )?(?:\w+ )?"
    r"(?:fix|updat|address|making|chang|apply|implement|taking care))"
    r"|承知しました|了解しました|確認しました|ありがとうございます|感谢|明白了"
)
# An objection can open with these as well, so they count only where nothing else is said.
_COURTESY = (
    r"\b(?:thanks|thank you|understood|acknowledged|confirmed|verified|got it|noted|ok(?:ay)?"
    r"|great|perfect|nice|excellent|awesome|glad to hear)\b|[👍✅]"
)
_IMPROVEMENT = (
    r"\b(?:now|no longer|prevents|ensures|avoids|eliminates|protects|improves|correctly|properly"
    r"|(?:is|stays|keeps [^.]{0,60}) (?:safe|clean|simple|consistent)|safer|cleaner|clearer|more robust"
    r"|(?:good|great|nice|excellent|solid|right) (?:work|job|fix|change|call|improvement|approach))\b"
)
_FOR_A_REASON = r"\bfor (?:\w+ ){0,3}(?:clarif|expla|context)\w*"
_SMALL_TALK = rf"{_FOR_A_REASON}|\bfor (?:\w+ ){{0,3}}(?:confirm|know|reply|response|follow)\w*|\bin [0-9a-f]{{7,40}}\b"
# A kind word after one of these is denied, or only promised.
_NOT_SO = r"(?:\b(?:not|never|cannot|nothing|(?:can|could|will|would|to) be)|n't)\b[^,]*"
_NEW_STATEMENT = r"(?<=[.!?:;])\s|[\n。！]|, (?=(?:the|it|there|line) )"
_FILLER = r"\b(?:that|this|it|the|a|lot|much|very|so|and|then)\b"
_OBJECTION_ABROAD = r"しかし|ただし|ですが|ますが|まだ|依然|ください|必要|残って|但|仍|不过|然而|建议|请|？"
# In a sentence of thanks, these words describe what the fix achieved.
_WHAT_IS_BETTER = r"\b(?:no longer|instead of|rather than|even (?:if|when|though))\b[^.?!;:\n]{0,200}"
_BRIEF_NOTICE = r"(?i)oops, something went wrong|you have reached your"
_NOTICE = r"(?i)rate.limit|exceeded the|(?:usage|quota|review) limit"


def agrees(reply: str) -> bool:
    text = re.sub(r"@[\w-]+|\0+", " ", markdown.mask(reply).lower().replace("’", "'"))
    rest = re.sub(f"{_HARMLESS}|stand corrected", "", text)
    if re.search(_RESERVATION, rest):
        return False
    rest = re.sub(_WHAT_IS_BETTER, _unless_it_turns, rest)
    if re.search(f"{_OBJECTION}|{_OBJECTION_ABROAD}", rest):
        return False
    is_friendly = re.search(f"{_CONSENT}|{_COURTESY}", text) is not None
    kind_words = _CONSENT
    if not re.search(_FOR_A_REASON, text):  # after a mere reason, what would be better is still to do
        kind_words += f"|{_IMPROVEMENT}"
    return is_friendly and all(_is_benign(part, kind_words) for part in re.split(_NEW_STATEMENT, text))


def _is_benign(sentence: str, kind_words: str) -> bool:
    """It consents, says what has become better, or is only polite."""
    if re.search(_HARMLESS, sentence) or re.search(kind_words, re.sub(_NOT_SO, "", sentence)):
        return True
    return not re.search(r"\w", re.sub(f"{_COURTESY}|{_SMALL_TALK}|{_FILLER}", "", sentence))


def _unless_it_turns(phrase: re.Match[str]) -> str:
    """Drops the phrase up to its first comma, and "but" where that only names the replacement."""
    if re.search(r", but \w+(?: \w+){0,3} instead$", phrase[0]):
        return ""
    return "".join(re.split(r"(,|\bbut\b)", phrase[0], maxsplit=1)[1:])


def is_notice(reply: str) -> bool:
    """Whether the bot says only that it could not reply, which is neither consent nor objection."""
    text = markdown.without(markdown.normal(reply), "comment").strip()
    is_boxed = re.match(r"> ?\[!(?:WARNING|CAUTION|NOTE|IMPORTANT)\]", text)
    if is_boxed and not markdown.without_quotes(text).strip():
        return re.search(_NOTICE, text) is not None
    return len(text) < 200 and re.match(_BRIEF_NOTICE, text) is not None
