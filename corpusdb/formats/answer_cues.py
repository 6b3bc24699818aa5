"""What the words around a list say of it: whether it is the answer, is only talked about, or stands in a refusal.

`words` is always a raw answer in which the text's own sentences are blanked. Most cues are English.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_CONTEXT = 200  # characters before a candidate that may introduce it


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FINAL = pattern(r"\bfinal (?:answer|order|ordering|sequence|ranking)\b")
_EXPLANATION = pattern(r"(?m)^[\s#]*(?:explanation|reasoning|rationale|justification|why|note|here.s why)\b")
_CONCLUSION = pattern(r"\b(?:answer|therefore|thus|so)\b")
_CORRECTION = pattern(r"\b(?:wait|actually|correction|on second thought|revised|I mean)\b")
_OR = pattern(r"[\s,]*or(?: (?:maybe|perhaps|possibly))?\s*")

REFUSAL = pattern(
    r"(?:\bcan ?not|\bcan.t|\bcould ?n.t|\bcould not|\bunable to|\bnot able to|\bwon.t|\bwill not|\bno way to"
    r"|\bimpossible to|\bnot possible to|\bdecline to|\brefuse to) (?:\w+ly |be )?"
    r"(?:help|assist|comply|answer|provide|give|do\b|determin|decide|tell|say|complete|fulfil|establish|infer|see|continue"
    # Reasoning about where one unit cannot stand is no refusal, and nor is doubt.
    r"|(?:put|(?:re-?)?(?:order|arrang)|rank|sort)(?!\w* (?:\w+ ){0,2}(?:first|last|before|after)\b))"
    r"(?! better|[^.\n]*(?:certain|for sure))"
    r"|\bI (?:do not|don.t) know\b|\b(?:(?:not|n.t)(?: have)? enough|insufficient) (?:information|context)"
    r"|\bI (?:must|have to) (?:decline|refuse)|\bnot comfortable\b|\bthere is no \w+ order"
    r"|\b(?:please|could you|can you) (?:please )?(?:provide|share|clarify)|\bI need (?:more|the text|the sentences)"
    r"|\bne peux pas\b|\bno puedo\b|\bnon posso\b|\bnão posso\b|无法"
)
_IN_SPITE_OF_IT = pattern(
    r"\b(?:best guess|my guess|most (?:likely|plausible)|answer|final|so|therefore|(?:but|however)\b.*\border)\b"
)

# What stands before a list that is no answer.
_REJECTED = pattern(
    r"(?:\bthan|\binstead of|\be\.g\.|\bexample|\bsuch as|(?<!\bgo )(?<!\bgoes )\blike|\bfrom|\bif"
    r"|\balternative\w*(?: order\w*)?(?: is| would be)?|\b(?:please|should|must|use|following)\b.*\bformat)[\s,:]*$"
    r"|\b(?:indices|numbered|numbers|labell?ed|ids)\s*$"
    r"|\b(?:format|about|between|among|(?<!order )of|(?:of|to|for|in) (?:the )?(?:sentences|facts|units))\s*$"
)
_NEGATED = pattern(
    r"(?:\bnot|n.t|\bcannot|\bnever|\bnicht)\b"
    r"(?:(?:(?!\b(?:but|unless|so|and|is)\b)[^,;:.!?—()\n])*:?[ \t]*| (?:to )?(?:re-?)?(?:order|arrang)[^.!?]*)\Z"
)
_NAMING = pattern(r"\b(?:sentences|facts|units) $")
_ECHO = pattern(
    r"\b(?:given|input|shuffled|scrambled|jumbled|current|provided|listed|gave me|the (?:sentences|facts) are)"
    r"(?: \w+){0,3}[\s:]*$|\b(?:was|were)[\s:]*$"
)
_CLAIM = pattern(
    r"correct|right|logical|coherent|final|answer|re-?order|rearrang|order (?:of|for)|in order|based on|original"
)
# What the original order "was" is the input if there is another list, and otherwise what was asked for.
_ORIGINAL = pattern(r"^\(.*\boriginal\b|\boriginal\b.*\bwas\b")
_ANNOUNCED = pattern(
    r"(?:\banswer|(?<!to )\border\w*|\bsequence)(?: is| would be| should be|:)[\s:]*$|\bin the order $"
)

_OFFERED = pattern(
    r"order|answer|sequence|rank|result|output|correct|final|best|better|instead"
    r"|\b(?:so|thus|therefore|hence|but|however|gives?|get|go with|choose)\b"
)

# What follows a list that is no answer.
_GOES_ON = pattern(r"[ \t]+(?!because|since|as\b|which|or\b|and that|(?:is|seems|would be) (?:the|my|correct|best))\w")
_DISMISSED = pattern(
    r"[ \t]+(?:(?:would|does|is|seems|could|will|can) ?(?:not\b|n.t)|can.t|won.t|(?:would make|makes) (?:no|less)\b"
    r"|fails|(?:is|would be|seems) (?:wrong|incorrect|illogical|worse|less))"
)


class Candidate(NamedTuple):
    """A passage that lists units. It `is_short` if it has fewer items than the text has units."""

    start: int
    end: int
    passage: str
    is_short: bool = False
    is_inline: bool = False  # bare names within a line, which prose has too
    is_lone_item: bool = False


def _before(candidate: Candidate, words: str) -> str:
    before = words[max(0, candidate.start - _CONTEXT) : candidate.start]
    return re.sub(r"(?i)(?:sentence|unit|fact|triple|\bs|#)\s*$", "", before)


def _lead(candidate: Candidate, words: str) -> str:
    """The sentence, line or aside that introduces a candidate."""
    before = _before(candidate, words).replace("e.g.", "example")
    return re.split(r"[.!?]\s+(?=\S)|\n(?=.*\S)|(?=\((?![^()]*\)).*\w)", before)[-1]


def is_only_mentioned(candidate: Candidate, words: str) -> bool:
    before, lead = _before(candidate, words), _lead(candidate, words)
    if _REJECTED.search(lead) or _NEGATED.search(lead) or _DISMISSED.match(words, candidate.end):
        return True
    if (_ECHO.search(lead) or _NAMING.search(lead)) and not _CLAIM.search(lead):
        return True
    goes_on = bool(_GOES_ON.match(words, candidate.end))
    if candidate.is_short:
        is_set_apart = re.search(r"(?:^|\n|:|\border\w* (?:is|would be))\s*$", before)
        return goes_on or (candidate.is_inline and not is_set_apart)
    return candidate.is_inline and goes_on and not _ANNOUNCED.search(lead)


def final(candidates: Sequence[Candidate], words: str) -> Candidate:
    """The last candidate, but none from an explanation or a remark that follows the answer, unless that corrects it."""
    candidates = [one for one in candidates if not one.is_lone_item] or candidates
    candidates = [one for one in candidates if not _ORIGINAL.search(_lead(one, words))] or candidates
    chosen = candidates[-1]
    finals = [mark.end() for mark in _FINAL.finditer(words) if mark.end() <= chosen.start]
    explanations = [mark.start() for mark in _EXPLANATION.finditer(words, candidates[0].end, chosen.start)]
    if finals:
        chosen = next(one for one in candidates if one.start >= finals[-1])
    elif explanations and not _CONCLUSION.search(words, explanations[-1], chosen.start):
        chosen = [one for one in candidates if one.end <= explanations[-1]][-1]
    elif any(_ANNOUNCED.search(_lead(one, words)) for one in candidates):
        chosen = [one for one in candidates if not _is_afterthought(one, words)][-1]
    return candidates[-1] if _CORRECTION.search(words, chosen.end, candidates[-1].start) else chosen


def _is_afterthought(candidate: Candidate, words: str) -> bool:
    """Whether the words before a list, on its line, do nothing to offer it as an answer."""
    lead = _lead(candidate, words).rpartition("\n")[2]
    return bool(re.search(r"[^\W\d]{2}", lead)) and not _OFFERED.search(lead)


def is_one_of_two(chosen: Candidate, candidates: Sequence[Candidate], words: str) -> bool:
    pairs = (sorted((chosen, other)) for other in candidates if other.passage != chosen.passage)
    return any(_OR.fullmatch(words, left.end, right.start) for left, right in pairs)


def stands_against(refusal: re.Match[str], chosen: Candidate, words: str) -> bool:
    """Whether a candidate is an answer, though the system also says that it cannot give one."""
    lead = _lead(chosen, words)
    if refusal.start() >= chosen.end:
        return bool(_ANNOUNCED.search(lead) or re.search(r"(?i)\banswer\b|\b(?:correct|logical) order", lead))
    later = re.split(r"[.!?;,\n]", words[refusal.end() : chosen.start], maxsplit=1)[1:]
    return bool(later and (_IN_SPITE_OF_IT.search(later[0]) or _ANNOUNCED.search(later[0])))
