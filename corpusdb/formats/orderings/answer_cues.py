"""What the words around a list say of it: whether it is the answer, is only talked about, or stands in a refusal.

`words` is always a raw answer in which the text's own sentences are blanked. Most cues are English.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_CONTEXT = 200  # characters before a candidate that may introduce it


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FINAL = pattern(
    r"\bfinal (?:answer|order|ordering|sequence|ranking)(?: ?[(\[]|(?: \w+){0,4} ?(?:[:=\n]|\b(?:is|be)\b))"
)
_EXPLANATION = pattern(r"(?m)^[\s#]*(?:explanation|reasoning|rationale|justification|why|note|here.s why)\b")
_CONCLUSION = pattern(
    r"(?m)\b(?:answer|therefore|thus|so)\b|^[\s#]*(?:\w+ ){0,2}order\w*(?: \w+){0,3}?(?: is|:)[\s:]*\Z"
)
_CORRECTION = pattern(r"\b(?:wait|actually|correction|on second thought|revised|I mean)\b")
_OR = pattern(r"[\s,]*or(?: (?:maybe|perhaps|possibly|it (?:could|might|may) be))?\s*")
_AND = pattern(r",? and |\s*\n(?:[-*•]|[0-9]+[.)]) +")
_OPTION = pattern(r"\b(?:option|candidate|possibility) (\w)\b")
_NEXT_TURN = pattern(r"(?m)^[# ]*(?:(?:Q|question|user|human):|user$)")
_LEFT_OPEN = pattern(r"\b(?:answer|order)(?: is|:)[\s:]*\Z")
_WITHDRAWN = pattern(r"\bfinal answer(?: is|:)[\s:]*(?:none|n/a|unknown|undetermined|(?:I )?can(?:not|.t))\b")

_REFUSAL = pattern(
    r"(?:\bcan ?not|\bcan.t|\bcould ?n.t|\bcould not|\bunable to|\bnot able to|\bwon.t|\bwill not|\bno way to"
    r"|\bimpossible to|\bnot possible to|\bdecline to|\brefuse to) (?:\w+ly |be )?"
    r"(?:help|assist|comply|answer|provide|give|do\b|determin|decide|tell|say|complete|fulfil|establish|infer|see|continue"
    # Reasoning about where one unit cannot stand is no refusal, and nor is doubt.
    r"|(?:put|(?:re-?)?(?:order|arrang)|rank|sort)(?!\w* (?:\w+ ){0,2}(?:first|last|before|after)\b))"
    r"(?! better| any (?:other|better)|[^.\n]*(?:certain|for sure))"
    r"|\bwhat (?:would you like|do you want) me to do|\bbeyond my\b"
    r"|\bI (?:do not|don.t) know\b(?! for)|\b(?:(?:not|n.t)(?: have)? enough|insufficient) (?:information|context)"
    r"|\bI (?:must|have to) (?:decline|refuse)|\bnot comfortable\b|\bthere is no \w+ order|\bno \w+ order exists"
    r"|\b(?:please|could you|can you) (?:please )?(?:provide|share|clarify)|\bI need (?:more|the text|the sentences)"
    r"|\bne peux pas\b|\bno puedo\b|\bnon posso\b|\bnão posso\b|无法"
)
_IN_SPITE_OF_IT = pattern(
    r"\b(?:best guess|my guess|most (?:likely|plausible)|answer|final|so|therefore|(?:but|however)\b.*\border"
    r"|go with|I(?:.d| would) (?:say|guess|suggest))\b"
)
_HANDED_BACK = pattern(r"\b(?:original|unchanged|again|as (?:they (?:are|were)|is|given|provided))\b")
# Someone in the story who "could not decide" is not the system.
_CHARACTER = re.compile(
    r"\b(?:[Ss]?[Hh]e|[Tt]hey|who"
    r"|(?!(?:We|It|Th\w+|Sorry|But|And|Model|Assistant|Claude|Gemini|Llama|\w+ly)\b)"
    r"[A-Z][a-z]+) (?:(?:is|was|are|were) )?$"
)

# What stands before a list that is no answer.
_REJECTED = pattern(
    r"(?:\bthan|\binstead of|\be\.g\.|\bexample|\bsuch as|(?<!\bgo )(?<!\bgoes )\blike|\bfrom|\bif"
    r"|\balternative\w*(?: order\w*)?(?: is| would be)?|\b(?:please|should|must|use|following)\b.*\bformat)[\s,:]*$"
    r"|(?:\bnot|n.t) (?:form|make|tell) an? [\w ]+[\s:]*$|^\W*(?:sentences|facts):\s*$"
    r"|\b(?:indices|numbered|numbers|labell?ed|ids)\s*$"
    r"|\b(?:format|about|between|among|(?<!order )of|(?:of|to|for|in) (?:the )?(?:sentences|facts|units))\s*$"
)
_NEGATED = pattern(
    r"(?:\bnot|n.t|\bcannot|\bnever|\bnicht)\b"
    r"(?:(?:(?!\b(?:but|unless|so|and|is)\b)[^,;:.!?—()\n])*:?[ \t]*| (?:to )?(?:re-?)?(?:order|arrang)[^.!?]*)\Z"
)
_NAMING = pattern(r"\b(?:sentences|facts|units) $")
_ECHO = pattern(
    r"\b(?:given|input|shuffled|scrambled|jumbled|current|provided|listed|gave me|the (?:sentences|facts) are"
    r"|you(?:.ve| have)? (?:shared|sent)|let(?:.s| me| us) (?:first )?(?:analy[sz]e|look at|examine|read))"
    r"(?: \w+){0,3}[\s:]*$|\b(?:was|were)[\s:]*$"
)
_CLAIM = pattern(
    r"correct|right|logical|coherent|final|answer|re-?order|rearrang|order (?:of|for)|in order|based on|original"
)
# What the original order "was" is the input if there is another list, and otherwise what was asked for.
_ORIGINAL = pattern(r"^\(.*\boriginal\b|\boriginal\b.*\bwas\b")
_ORIGINAL_LABEL = pattern(r"^\W*original\b[\w ]*:\s*$")
_CORRECTED = pattern(r"correct|answer|final|re-?order|rearrang|logical|\bnew\b|^\s*$")
_RUNNER_UP = pattern(
    r"\b(?:another|alternat\w+|second.best|runner.up|less (?:likely|plausible)|(?:could|might) also"
    r"|(?:incorrect|wrong)(?= order|:))\b[^,;]*$"
)
_PREFERRED = pattern(r"\b(?:better|best|more (?:sense|\w+al|likely|coherent))\b(?<!second.best)")
_DRAFT = pattern(r"\b(?:draft|initial|tentative|guess|possible)\b")
_ANNOUNCED = pattern(
    r"(?:\banswer|(?<!to )\border\w*|\bsequence)(?: is| would be| should be|:)[\s:]*$|\bin the order $"
)

_OFFERED = pattern(
    r"order|answer|sequence|rank|result|output|correct|final|best|better|instead"
    r"|\b(?:so|thus|therefore|hence|but|however|gives?|get|go with|choose)\b"
)

# What follows a list that is no answer.
_GOES_ON = pattern(r"[ \t]+(?!because|since|as\b|which|or\b|and that|(?:is|seems|would be) (?:the|my|correct|best))\w")
_CALLED_AN_ORDER = pattern(r"\b(?:order|sequence|(?:order|arrange) them(?: as)?) $")
_PRAISED = pattern(
    r" (?:for\b|(?:makes|creates|forms|tells|gives|works|flows) (?:the )?(?:most|best|sense|a coherent))"
)
_DISMISSED = pattern(
    r"[ \t]+(?:(?:would|does|is|seems|could|will|can) ?(?:not\b|n.t)|can.t|won.t|(?:would make|makes) (?:no|less)\b"
    r"|fails|(?:is|would be|seems) (?:wrong|off|incorrect|illogical|worse|less))"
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
    is_praised = _CALLED_AN_ORDER.search(lead) and _PRAISED.match(words, candidate.end)
    return candidate.is_inline and goes_on and not (_ANNOUNCED.search(lead) or is_praised)


def final(candidates: Sequence[Candidate], words: str) -> Candidate:
    """The last candidate, but none from an explanation or a remark that follows the answer, unless that corrects it."""
    candidates = _contenders(candidates, words)
    candidates = [one for one in candidates if not _is_key(one, candidates, words)]
    chosen = candidates[-1]
    finals = [mark.start() for mark in _FINAL.finditer(words) if mark.start() < chosen.start]
    explanations = [mark.start() for mark in _EXPLANATION.finditer(words, candidates[0].end, chosen.start)]
    announced = [one for one in candidates if _ANNOUNCED.search(_lead(one, words))]
    if finals:
        chosen = next(one for one in candidates if one.start >= finals[-1])
    elif explanations and not _CONCLUSION.search(words, explanations[-1], chosen.start):
        chosen = [one for one in candidates if one.end <= explanations[-1]][-1]
    elif announced:
        chosen = [one for one in candidates if not _is_afterthought(one, words) or one in announced][-1]
    elif picked := _picked_option(candidates, words):
        chosen = picked
    return candidates[-1] if _CORRECTION.search(words, chosen.end, candidates[-1].start) else chosen


def _contenders(candidates: Sequence[Candidate], words: str) -> Sequence[Candidate]:
    """Without the lists that are the answer only if there is no other."""
    first, turn = candidates[0], _NEXT_TURN.search(words, candidates[0].end)
    if turn and "\n" not in words[: first.end].strip():  # a model that answers, and goes on to invent the next question
        candidates = [one for one in candidates if one.end <= turn.start()]
    candidates = [one for one in candidates if not one.is_lone_item] or candidates
    candidates = [one for one in candidates if not _ORIGINAL.search(_lead(one, words))] or candidates
    if any(_CORRECTED.search(_lead(one, words)) for one in candidates):
        candidates = [one for one in candidates if not _ORIGINAL_LABEL.search(_lead(one, words))] or candidates
    # Before anything is offered, "another order" is the next step of the reasoning.
    offered = next((one.start for one in candidates if _is_offered(one, words)), len(words))
    return [one for one in candidates if one.start <= offered or not _is_runner_up(one, words)]


def _is_offered(candidate: Candidate, words: str) -> bool:
    lead = _lead(candidate, words)
    return _is_opening(candidate, words) or bool(_ANNOUNCED.search(lead) or _PREFERRED.search(lead))


def _is_opening(candidate: Candidate, words: str) -> bool:
    return not words[: candidate.start].strip()


def _is_runner_up(candidate: Candidate, words: str) -> bool:
    lead, rest = _lead(candidate, words), words[candidate.end : candidate.end + _CONTEXT].partition("\n")[0]
    return bool(_RUNNER_UP.search(lead)) and not (_PREFERRED.search(lead + rest) or _CORRECTION.search(lead))


def _is_afterthought(candidate: Candidate, words: str) -> bool:
    """Whether the words before a list, on its line, do nothing to offer it as an answer."""
    lead = _lead(candidate, words).rpartition("\n")[2]
    return bool(re.search(r"[^\W\d]{2}", lead)) and not _OFFERED.search(lead)


def _is_key(candidate: Candidate, candidates: Sequence[Candidate], words: str) -> bool:
    """Whether a list of several lines only goes through the units, after the answer was given."""
    if "\n" not in words[candidate.start : candidate.end]:
        return False
    earlier = [one for one in candidates if one.end <= candidate.start and "\n" not in words[one.start : one.end]]
    earlier = [one for one in earlier if _is_offered(one, words) and not _DRAFT.search(_lead(one, words))]
    if not earlier or earlier[-1].is_short or _CORRECTION.search(words, earlier[-1].end, candidate.start):
        return False
    return not _OFFERED.search(words[earlier[-1].end : candidate.start].strip().rpartition("\n")[2])


def _options(candidates: Sequence[Candidate], words: str) -> dict[str, Candidate]:
    """By their labels, if the answer ends in lists such as "Option A" and "Option B"."""
    labels = [_OPTION.match(_lead(one, words).lstrip("-*•# ")) for one in candidates]
    options = {label[1].lower(): one for label, one in zip(labels, candidates, strict=True) if label}
    return options if labels[-1] and len(options) > 1 else {}


def _picked_option(candidates: Sequence[Candidate], words: str) -> Candidate | None:
    """The only option that is named after them all, if it is named with approval."""
    rest = words[candidates[-1].end :]
    named = {label.lower() for label in _OPTION.findall(rest)}
    if len(named) != 1 or not _OFFERED.search(rest) or re.search(r"(?i)\bnot\b|n't|incorrect|wrong", rest):
        return None
    return _options(candidates, words).get(named.pop())


def is_one_of_two(chosen: Candidate, candidates: Sequence[Candidate], words: str) -> bool:
    if chosen in _options(candidates, words).values():
        return _picked_option(candidates, words) != chosen
    pairs = (sorted((chosen, other)) for other in candidates if other.passage != chosen.passage)
    return any(
        _OR.fullmatch(words, left.end, right.start)
        or (_AND.fullmatch(words, left.end, right.start) and not (left.is_short or right.is_short))
        for left, right in pairs
    )


def is_unanswered(chosen: Candidate, last: Candidate, words: str) -> bool:
    """Whether the place for the answer comes after every list and is empty, as when a model is cut off."""
    if _WITHDRAWN.search(words, last.end):
        return True
    is_given = _is_opening(chosen, words) or re.search(r"(?i)answer|correct|final", _lead(chosen, words))
    return not is_given and bool(_LEFT_OPEN.search(words, last.end))


def refusals(candidates: Sequence[Candidate], words: str) -> list[re.Match[str]]:
    """Where the system says that it cannot answer. The words of a reworded sentence are not its own."""
    return [
        found
        for found in _REFUSAL.finditer(words)
        if not any(one.start <= found.start() < one.end for one in candidates)
        and (" be " in found[0] or not _CHARACTER.search(words, max(0, found.start() - 40), found.start()))
    ]


def stands_against(refusal: re.Match[str], chosen: Candidate, words: str) -> bool:
    """Whether a candidate is an answer, though the system also says that it cannot give one."""
    lead = _lead(chosen, words)
    if refusal.start() >= chosen.end:
        return bool(_ANNOUNCED.search(lead) or re.search(r"(?i)\banswer\b|\b(?:correct|logical) order", lead))
    if _HANDED_BACK.search(words, max(refusal.end(), chosen.start - len(lead)), chosen.start):
        return bool(re.search(r"(?i)guess|likely|plausible", lead))
    later = re.split(r"[.!?;,\n]", words[refusal.end() : chosen.start], maxsplit=1)[1:]
    return bool(later and (_IN_SPITE_OF_IT.search(later[0]) or _ANNOUNCED.search(later[0])))
