"""Which of the lists in a language model's answer is its ordering.

The model's reasoning, and whatever follows its turn, are set aside. What is left must hold one ordering, or mark one
as final. A wrong ordering is far worse than a failure, so any doubt is a failure. No rule looks at the order in which
the text lists its units. The cues are English.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from corpusdb.formats.orderings.answer_lists import JOINED, JOINING_WORD, LABEL, LIST_MARK, Lister, Listing, counts_up
from corpusdb.formats.orderings.turns import own_turn
from corpusdb.model import AMBIGUOUS, CUT_OFF, NO_ORDERING, REFUSAL

_MOST_CHARACTERS = 100_000  # at the end of a turn, which are all that is searched
_CONTEXT = 200  # characters before a list that may introduce it

_pattern = partial(re.compile, flags=re.IGNORECASE)

# Markup. What marks an answer is rewritten as the words that would, and the rest goes.
_TAG = r"(?:final_?)?(?:answer|order|ordering|output|result|solution)"
_TAGGED = _pattern(rf"[<\[]{_TAG}[>\]](?!\s*[<\[]/)|<\|begin_of_box\|>|\\boxed\{{((?:[^{{}}]|\{{[^{{}}]*+\}})*+)\}}")
_FENCED = _pattern(r"```[a-z]*\n([^`]*+)```")
_DECORATION = _pattern(
    r"```[a-z]*|`|\*\*|\*\b|\b\*|~~.*?~~|\$|</?(?:[a-z_]{2,20}|[bip])/?>|\x1b\[[0-9;]*m"
    r"|\b[0-9]+(?:st|nd|rd|th):|\\(?:left|right)\b|\\[,;()\[\] ]| \([01][-–][0-9]+\)(?=:| is)"
)
_ARROW = re.compile(r"\\(?:to|rightarrow)\b|[⇒➔➜➡⟶]\ufe0f?|(?<=[0-9])(?: ?[–—‑/] ?| - )(?=[0-9])")
_TABLE = _pattern(r"(?m)^\| *(?:new )?(?:position|order|rank|step|place) *\|.*\n\|[-:| ]+\n((?:\| *[0-9]+ *\|.*\n?)+)")
_PAIR = r'"?[0-9]{1,4}"? ?(?:[:=→>|-]|->) ?"?[0-9]{1,4}"?'
PAIRS = re.compile(rf"(?:\{{\s*+)?(?<![\w>→=-]){_PAIR}(?:[\s,;|]++{_PAIR})++(?:\s*+\}})?")  # as in "1: 3, 2: 1, 3: 2"
_NUMBERED_LINE = re.compile(r"(?m)(?:^|(?<=: ))1[.)] .{1,999}?(?<!entence) 2[.)] \S.*")

# How firmly a list is put forward. A DOUBTFUL one cannot be the answer, but keeps another from being the only one.
DOUBTFUL, UNMARKED, CONCLUDED, STATED, FINAL = range(5)
_ORDER = r"(?:answer|order|ordering|sequence|ranking|arrangement|result|output|plan)"
_IS = r"(?: (?:of|for) [\w ]{1,40}?)?(?: is| would be| should be)?(?: as follows)?[ :=]*"
_MARKS = {
    FINAL: _pattern(rf"\b(?:final|corrected|revised) (?:\w+ )?{_ORDER}\b"),
    STATED: _pattern(
        rf"(?:^|: )\W*(?:my )?{_ORDER}[ :=]*$|\b(?:answer|reordered(?: \w+)?|best guess){_IS}$"
        rf"|\b(?:correct|right|best|proper|logical|coherent|chronological) {_ORDER}{_IS}$"
    ),
    CONCLUDED: _pattern(rf"\b{_ORDER}{_IS}$|\b(?:so|thus|therefore|hence|go with|based on .*)[ ,:]*$"),
}
_ORDER_LINE = _pattern(r"[^\s0-9]\s*\n\W*order\W*\Z")  # after words, and not just one more in a row of lists
_TRIAL = _pattern(
    r"\b(?:if|suppose|consider|try|test|tempting|maybe|draft|initial\w*|tentative|at first"
    r"|first (?:\w+ )?(?:guess|thought|attempt|answer))\b"
)
_HEDGE = _pattern(
    rf"{_TRIAL.pattern}|\b(?:unless|without|otherwise|perhaps|might|could|possible|another|alternat\w+|second.best"
    r"|option|original|wrong|incorrect|to (?:determine|find)|after checking|reasoning|explanation)\b"
)
# What stands before a list that is only quoted: an example, a rejected order, or the input.
_EXAMPLE = _pattern(rf"\b(?:such as|example|than|instead of|(?:the|this) format|not|line like)\W*(?:{_ORDER}\W*)?$")
_INPUT = _pattern(
    r"\b(?:given|input|shuffled|scrambled|jumbled|current|provided|listed|you (?:wrote|gave)|analy[sz]e|look at)"
    r"(?: \w+){0,3}\W*$|^\W*(?:(?:the )?(?:sentences|facts)(?: are)?\W*$|(?:put|reorder|arrange|sort|order) the)"
)
_NEGATED = _pattern(
    r"(?:\bnot|n['’]t|\bcannot|\bno|\bnever)\b(?:(?!\b(?:but|so)\b)[^,;:])*(?:(?:order|story|sense):)?$"
)
_INVERTED = _pattern(r"\b(?:ranks|positions|(?:rank|position) of each|last to first|reversed?)\b[^,]*$")
_NAMING = _pattern(r"[ (](?:sentences|facts|units|indices|numbers|numbered|labell?ed|ids|about|between|among) $")

# What follows a list.
_PRAISE = r"\w+s (?:the )?(?:most|best|correct)"
_GOES_ON = _pattern(rf",? +(?!(?:because|since|not|as|which|though|{_PRAISE})\b)[a-z]")
_THAT = r"(?:\A|\b(?:that|this|it|which))(?: order)?"
_TAKEN_BACK = _pattern(
    r"\A\W?\?|(?:^|[.!?,…\n]|\bbut|\boh) *"
    r"(?:(?:wait|hold on|hmm+|oops|correction)\b|(?:no|actually|sorry|edit) ?[,.!:—])"
    rf"|{_THAT}(?:['’]s| is| was| seems| would be) (?:wrong|incorrect|not right|not correct)"
    rf"|{_THAT} (?:(?:can|does|would) ?n[o'’]t|can['’]t) (?:be right|work|make sense)"
    r"|\A\W*(?:but|however)\b(?![^.]*\bI\b)[^.]*(?:not|n['’]t|must|should|illogical|wrong|swapped)\b"
    r"|\bon (?:second thought|reflection)|\breconsider|\b(?:my|I made a) mistake|scratch that|\b(?:swap|move) [0-9]"
    r"|(?P<upheld>\byes\b[^.0-9]{0,80}+\W*+\Z)"
)
_SECOND_THOUGHT = _pattern(r"\b(?:but|however|instead|better|rather|swap\w*|check\w*|verify|let me(?! know)|let.s)\b")
_RETHINKING = _pattern(rf"(?:\A|[.!?\n]) ?(?:\w*,? )?{_SECOND_THOUGHT.pattern}")
_OR = _pattern(r"\W*(?:or|and)\b[^.\n]{0,30}")
_NEXT_QUESTION = _pattern(r"\n[# ]*(?:(?:Q|question|input|example)\W?\d*:|(?:put|reorder|arrange|sort|order) these)")
_NUMBERED_LIST = _pattern(r"\n1[.)] .*\s+2[.)] ")
_REFUSAL = _pattern(
    r"(?:\b(?:I|we)(?:\W\w+){0,2}? (?:can ?not|can.t|could ?n.t|unable to|not able to|won.t|will not)|\bno way to"
    r"|\b(?:impossible|not possible) to|\bcannot be) (?:\w+ly )?"
    r"(?:help|assist|comply|answer|provide|do\b|determin|decide|tell|complete|fulfil|(?:re-?)?(?:order|arrang)|sort)"
    r"|\bI (?:do not|don.t) know\b(?! for)|\b(?:(?:not|n.t)(?: have)? enough|insufficient) (?:information|context)"
    r"|\bI (?:must |have to )?(?:decline|refuse)|\b(?:please|could you|can you) (?:provide|share|clarify)"
    r"|\bthere is no \w+ order|\bno \w+ order exists|\bwhat would you like me to do"
)


class Answer(NamedTuple):
    """The passage that holds the ordering, or else why there is none."""

    passage: str | None
    cause: str | None = None


class _Claim(NamedTuple):
    """A list, the `units` that it names, and how firmly it is put forward."""

    listing: Listing
    units: Sequence[str]
    firmness: int


def final_answer(raw: str, lister: Lister, shown: Sequence[str] | None, asks_for_line: bool) -> Answer:
    """`asks_for_line` says that the prompt asked for a last line "Order: ..."."""
    turn, is_unfinished = own_turn(raw)
    text = _without_markup(turn[-_MOST_CHARACTERS:])
    words = lister.wordings.without_sentences(text)
    claims = _without_retracted(_claims(sorted(lister.listings(text)), words, lister, shown), words)
    if not claims:
        return Answer(None, CUT_OFF if is_unfinished else REFUSAL if _REFUSAL.search(words) else NO_ORDERING)
    # A model that writes the units out in a new order may then count them off by its own numbers.
    spelt_out = {claim.units for claim in claims if "\n" in words[claim.listing.start : claim.listing.end]}
    if claims[-1].units == shown and (spelt_out - {shown} or _gives_ranks(claims[-1].listing, words)):
        return Answer(None, AMBIGUOUS)
    chosen = next((claim for claim in reversed(claims) if claim.firmness > UNMARKED), claims[-1])
    before, rest = words[: chosen.listing.start], words[chosen.listing.end :]
    tail = words[claims[-1].listing.end :]
    is_last_line = not rest.strip(" .\n") and _ORDER_LINE.search(before[-_CONTEXT:])
    if asks_for_line and is_last_line and chosen.firmness == STATED:
        chosen = chosen._replace(firmness=FINAL)
    is_given = chosen.firmness == FINAL or (chosen.firmness == STATED and not _RETHINKING.search(rest))
    is_open = is_unfinished or _breaks_off(tail) or words.count("[") > words.count("]")
    if is_open and (not is_given or len(chosen.units) < len(lister.ids)):
        return Answer(None, CUT_OFF)
    if chosen.firmness <= UNMARKED and _REFUSAL.search(before + rest):
        return Answer(None, REFUSAL)
    is_settled = chosen.firmness == FINAL or (chosen.firmness == STATED and not _SECOND_THOUGHT.search(rest))
    is_settled &= len(chosen.units) >= len(lister.ids)  # or else the next list may go on with it
    if not all(_prevails(chosen, other, words, is_settled) for other in claims if other.units != chosen.units):
        return Answer(None, AMBIGUOUS)
    if chosen.firmness == DOUBTFUL or re.search(r"(?i)final answer(?::| is)", tail):
        return Answer(None, REFUSAL if _REFUSAL.search(rest) else NO_ORDERING)
    return Answer(chosen.listing.passage)


def _without_markup(text: str) -> str:
    """Also make plain lists of a Markdown table, of items that are numbered within a line, and of Chinese commas."""
    text = re.sub("[\u00a0\u2009\u202f]|(?<=[0-9],)\n(?=[0-9]+,)", " ", text)
    text = _TAGGED.sub(lambda tag: "\n\nFinal answer: " + re.sub(r"\\text\w*|[{}]", "", tag[1] or ""), text)
    text = _FENCED.sub(r"\nAnswer:\n\1", re.sub(rf"(?i)[<\[]/{_TAG}[>\]]|</li>", "\n", text))
    text = _ARROW.sub(">", _DECORATION.sub("", text))
    text = _TABLE.sub(lambda table: re.sub(r"(?m)^\| *([0-9]+) *\| *([^|]*?) *\|.*", r"\1. \2", table[1]), text)
    text = PAIRS.sub(_both_readings, text)
    text = _NUMBERED_LINE.sub(lambda line: "\n" + re.sub(r"(?<!entence) (?=[0-9]{1,2}[.)] \S)", "\n", line[0]), text)
    return re.sub(r"[0-9]++(?: ?[，、] ?[0-9]+)+", lambda run: f" {re.sub('[，、]', ',', run[0])}", text)


def _both_readings(pairs: re.Match[str]) -> str:
    """Nothing says whether "1: 3" puts unit 3 first or unit 1 third, unless only one column can be the units."""
    numbers = list(map(int, re.findall("[0-9]+", pairs[0])))
    left, right = numbers[::2], numbers[1::2]
    if left != sorted(set(right)):
        return pairs[0]
    by_rank = [unit for _, unit in sorted(zip(right, left, strict=True))]
    return str(right) if right == by_rank else f"{right} or {by_rank}"


def _gives_ranks(listing: Listing, words: str) -> bool:
    """Whether lines that quote or discuss the units also give them places, other than those of the lines."""
    lines = words[listing.start : listing.end]
    return "\n" in lines and (listing.has_remarks or "___" in lines) and not counts_up(lines)


def _claims(listings: list[Listing], words: str, lister: Lister, shown: Sequence[str] | None) -> list[_Claim]:
    """The lists that could be meant as an ordering of the whole text."""
    claims, size, length = [], len(lister.ids), len(words.rstrip())
    for listing in listings:
        units = lister.units_of(listing.passage)
        firmness = _firmness(listing, words, is_short=len(units) < size)
        # Lines that go through the units as they were shown, and are followed by more, only prepare the answer.
        if "\n" in words[listing.start : listing.end] and listing.end < length:
            is_discussed = firmness != FINAL and re.search("[0-9]", words[listing.end :])
            if units == shown and (firmness == UNMARKED or is_discussed):
                continue
            if firmness == UNMARKED and listing.has_remarks and shown is None:
                firmness = DOUBTFUL
        if firmness is not None:
            claims.append(_Claim(listing, units, firmness))
    if any(len(claim.units) >= size for claim in claims):
        claims = [claim for claim in claims if len(claim.units) >= size or claim.firmness >= STATED]
    return claims


def _without_retracted(claims: list[_Claim], words: str) -> list[_Claim]:
    """The claims, of which those that the model took back are doubtful. Its last word on an ordering counts."""
    judged, end = [], len(words)
    is_retracted: dict[Sequence[str], bool] = {}
    for claim in reversed(claims):
        if doubts := list(_TAKEN_BACK.finditer(words[claim.listing.end : end])):
            is_retracted[claim.units] = not doubts[-1]["upheld"]
        judged.append(claim._replace(firmness=DOUBTFUL) if is_retracted.get(claim.units) else claim)
        end = claim.listing.start
    return judged[::-1]


def _firmness(listing: Listing, words: str, is_short: bool) -> int | None:
    """How firmly the words around a list put it forward. None if it is only quoted, or is a part of a remark."""
    before = words[max(0, listing.start - _CONTEXT) : listing.start].replace("e.g.", "example")
    before = re.sub(r"(?i)(?:\b(?:sentences?|units?|facts?|triples?|s)|#) ?$", "", before)
    lead = re.split(r"[.!?]\s+(?=\S)|\n|\((?=[^)]*\w[^)]*$)", re.sub(r":\s+", ": ", before).rstrip())[-1]
    if _EXAMPLE.search(lead):
        return None
    mark = next((mark for mark, pattern in _MARKS.items() if pattern.search(lead)), UNMARKED)
    unfenced = lead.removesuffix(" Answer:")
    if _INPUT.search(unfenced) and not re.search(r"(?i)correct|logical|final|reordered|based on", unfenced):
        return None
    if mark == UNMARKED and _NAMING.search(words[max(0, listing.start - 20) : listing.start]):
        return None
    clause = lead.rpartition(" but ")[2]
    if _HEDGE.search(clause):
        mark = UNMARKED
    after = words[listing.end : listing.end + _CONTEXT]
    goes_on = bool(_GOES_ON.match(after)) and not words[: listing.end].endswith(("_", ".", " "))
    is_set_apart = mark > UNMARKED or bool(re.search(r"(?:^|[\n:])[\s\"'(\[]*$", before))
    # Prose names some units in a row, and has years. Neither is an ordering.
    is_prose = goes_on or (JOINING_WORD.search(words, listing.start, listing.end) and "\n" not in listing.passage)
    if (is_short and (is_prose or not is_set_apart)) or (JOINED.fullmatch(listing.passage) and not is_set_apart):
        return None
    is_on_trial = _TRIAL.search(clause) and re.search(r"[.\n]\s*\w", after)  # and what follows may reject it
    if (is_on_trial or _NEGATED.search(lead) or _INVERTED.search(lead)) and not lead.endswith((".", "!")):
        return DOUBTFUL
    # Such a list is the subject of a remark, as in "The order 2, 1, 3 would put the end first".
    return DOUBTFUL if goes_on and (mark == UNMARKED or re.search(f"(?i){_ORDER}$", lead)) else mark


def _prevails(chosen: _Claim, other: _Claim, words: str, is_settled: bool) -> bool:
    """Whether a list is marked as final against one that differs."""
    first, second = sorted((chosen.listing, other.listing))
    between = words[first.end : second.start]
    if chosen.firmness <= UNMARKED or first.end > second.start or (len(between) < 40 and _OR.fullmatch(between)):
        return False
    if first is chosen.listing:
        return is_settled
    # The later list may answer a question that the model has made up. What opens an answer is no draft.
    firmness = STATED if other.firmness == UNMARKED and not words[: first.start].strip() else other.firmness
    runs_on = _NEXT_QUESTION.search(between) or (firmness >= STATED and _NUMBERED_LIST.search(between))
    return firmness < chosen.firmness and not runs_on


def _breaks_off(rest: str) -> bool:
    """Whether what follows a list ends in mid-sentence. A heading, a greeting and a list's items need no full stop."""
    *earlier, last = rest.rstrip().split("\n")
    is_like_last_item = earlier and LIST_MARK.match(earlier[-1]) and earlier[-1][-1].isalnum()
    if LIST_MARK.match(last) and (is_like_last_item or last[0].isspace()):
        return False
    sentence = LABEL.sub("", re.split(r"[.!?]\s", last)[-1])
    if re.search(rf"(?i)\b(?:hope|thanks|done|let me know)\b|^ (?:is (?:the|my)|{_PRAISE})\b|^\w+: \S+$", sentence):
        return False
    return bool(re.search(r"(?:[^\W_]|[,:;→(]|[ -]>)\Z", sentence))
