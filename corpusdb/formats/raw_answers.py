"""Finding the ordering in what a language model wrote around it.

An answer is cut down to the part that gives its result. In that part, every passage that lists units is a candidate,
unless the words around it show that it is only talked about. The last candidate is the answer, even if it is faulty
and an earlier one is not. Nothing here looks at which order a candidate gives.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from corpusdb.formats import ties
from corpusdb.model import AMBIGUOUS, NO_ORDERING, REFUSAL

LIST_MARK = re.compile(r"^[ \t]*(?:(?:\*\*)?\(?[0-9]+[.):](?:\*\*)?|[-*•])[ \t]+", re.MULTILINE)
LABEL = re.compile(r"(?:\b(?:sentence|sent|unit|fact|triple|s)[ _]?#?|#)(?=[0-9]+\b)", re.IGNORECASE)

_MOST_CHARACTERS = 100_000  # at the end of an answer, which are all that is searched
_CONTEXT = 200  # characters before a candidate that may introduce it


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_THOUGHT = "(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_END_OF_THOUGHT = _pattern(rf"</{_THOUGHT}>|\[/{_THOUGHT}\]|<\|channel\|>final<\|message\|>")
_START_OF_THOUGHT = _pattern(rf"<{_THOUGHT}>|\[{_THOUGHT}\]")
_ANSWER_TAG = _pattern(r"<((?:final_?)?(?:answer|order|ordering|output|result|solution))>")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_DECORATION = _pattern(r"```[a-z]*|`|\*\*|\$|</?[a-z_]{2,20}>|<\|\w+\|>|\\(?:text|left|right)\b|\\[,;()\[\] ]")
_ARROW = re.compile(r"\\(?:to|rightarrow)\b")
_FINAL = _pattern(r"\bfinal (?:answer|order|ordering|sequence|ranking)\b")
_EXPLANATION = _pattern(r"(?m)^[\s#]*(?:explanation|reasoning|rationale|justification|why|note|here.s why)\b")
_CORRECTION = _pattern(r"\b(?:wait|actually|correction|on second thought|revised|I mean)\b")

_REFUSAL = _pattern(
    r"(?:\bcan ?not|\bcan.t|\bcould ?n.t|\bcould not|\bunable to|\bnot able to|\bwon.t|\bwill not|\bno way to"
    r"|\bimpossible to|\bnot possible to|\bdecline to|\brefuse to) (?:\w+ly |be )?"
    r"(?:help|assist|comply|answer|provide|give|do|determin|decide|tell|say|complete|fulfil|put|establish|infer"
    r"|(?:re-?)?(?:order|arrang)|rank|sort)(?![^.\n]*(?:certain|for sure))"
    r"|\bI (?:do not|don.t) know\b|\b(?:not enough|insufficient) (?:information|context)"
)
_IN_SPITE_OF_IT = _pattern(r"\b(?:best guess|my guess|most (?:likely|plausible)|answer|(?:but|however)\b.*\border)")

# What stands before a list that is no answer, what makes one an answer all the same, and what may follow an answer.
_REJECTED = _pattern(
    r"(?:\bnot|n.t be|\bnot be|\bthan|\binstead of|\be\.g\.|\bexample|\bsuch as|\blike|\bformat|\bwas|\bwere"
    r"|\balternative\w*(?: order\w*)?(?: is| would be)?|\bfrom|\bif)[\s,:]*$"
)
_ECHO = _pattern(
    r"\b(?:given|input|shuffled|scrambled|jumbled|current|provided|listed|gave me|the (?:sentences|facts) are)"
    r"(?: \w+){0,3}[\s:]*$"
)
_CLAIM = _pattern(r"correct|right|logical|coherent|final|answer|re-?order|rearrang|order (?:of|for)|in order")
_LEADS_IN = _pattern(
    r"(?:^|[\n:=→>.!?\"'“]|\b(?:is|be|as|so|thus|therefore|hence|order|ordering|sequence|answer|get|gives?|giving"
    r"|with|say|or|guess|choose|suggest|actually|wait))[\s,]*$"
)
_GOES_ON = _pattern(r"[ \t]+(?!because|since|as\b|which|or\b|and that|(?:is|seems|would be) (?:the|my|correct|best))\w")
_OR = _pattern(r"[\s,]*or(?: (?:maybe|perhaps|possibly))?\s*")

_NAME = r"[\[(\"']?+\b\w++(?:\.0\b)?+[\])\"']?+"
_NAMES = re.compile(_NAME)
_JOINT = _pattern(r"(?:[ \t,;|>→=~-]|\band\b|\bthen\b|\bfollowed by\b|\bfinally\b)+")
_OWN_LABEL = _pattern(r"^[\[(]?(?:sentence |s)?[0-9A-Z]{1,3}[\]).:]*\s*[-–—:]?\s+")
_ORDINAL = _pattern(r"^(?:first|second|third|fourth|fifth|then|next|last|finally|(?:step|position) [0-9]+)[:,]\s*")
_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\[\]{}]')
_SENTENCE_END = re.compile(r"[.!?]\s+")


class Count(NamedTuple):
    """How many items a passage has, and how many of them name a unit."""

    items: int
    known: int


class Candidate(NamedTuple):
    start: int
    end: int
    passage: str
    is_inline: bool = False  # bare names within a line, which prose has too


class Answer(NamedTuple):
    """The passage that holds the ordering, or else why there is none."""

    passage: str | None
    cause: str | None = None


class Finder(NamedTuple):
    """Finds the answer for a text of `size` units.

    `is_name` says whether a word could name a unit, and `tally` reads a passage. `own_words` blanks what an answer
    quotes from the text, without moving anything.
    """

    size: int
    is_name: Callable[[str], bool]
    tally: Callable[[str], Count]
    own_words: Callable[[str], str]

    def final_answer(self, raw: str) -> Answer:
        text = _result_part(raw[-_MOST_CHARACTERS:])
        words = self.own_words(text)
        candidates = [one for one in sorted(self._candidates(text)) if not self._is_only_mentioned(one, words)]
        refusals = list(_REFUSAL.finditer(words))
        if not candidates:
            return Answer(None, REFUSAL if refusals else NO_ORDERING)
        chosen = _final(candidates, words)
        if refusals and not _stands_against(refusals[-1], chosen, words):
            return Answer(None, REFUSAL)
        for other in candidates:
            left, right = sorted((chosen, other))
            if left.passage != right.passage and _OR.fullmatch(words[left.end : right.start]):
                return Answer(None, AMBIGUOUS)
        return Answer(chosen.passage)

    def _candidates(self, text: str) -> Iterator[Candidate]:
        rest = list(text)
        for start, end in _outer_brackets(text):
            value = ties.parse_value(text[start:end])
            member = ties.answer_in(value) if isinstance(value, dict) else None
            passage = self.final_answer(member).passage if isinstance(member, str) else text[start:end]
            is_list = self._is_list(passage or "")
            if passage and is_list:
                yield Candidate(start, end, passage)
            if is_list or isinstance(value, dict):
                rest[start:end] = "\0" * (end - start)
        lines = [line for line in re.finditer(r"[^\n\0]+", "".join(rest)) if line[0].strip()]
        yield from self._blocks(lines)

    def _is_list(self, passage: str) -> bool:
        items, known = self.tally(passage)
        return items > 1 and 2 * known >= items

    def _blocks(self, lines: list[re.Match[str]]) -> Iterator[Candidate]:
        """Lines that each name one unit make a list. Any other line may hold a whole list."""
        for block in _paragraphs(lines):
            items = [self._item(line[0]) for line in block]
            # A line that is numbered like the rest is an item of their list, though it names no unit.
            if all(LIST_MARK.match(line[0]) for line in block) and 2 * sum(map(bool, items)) > len(items):
                items = [item or LIST_MARK.sub("", line[0]) for item, line in zip(items, block, strict=True)]
            for is_item, pairs in groupby(zip(items, block, strict=True), lambda pair: bool(pair[0])):
                names, own = zip(*pairs, strict=True)
                if is_item and len(own) > 1:
                    yield Candidate(own[0].start(), own[-1].end(), ties.spell_list(names))
                elif not is_item:
                    for line in own:
                        yield from self._in_line(line[0], line.start())

    def _item(self, line: str) -> str | None:
        """The words by which a line names one unit, if it does."""
        bare = _ORDINAL.sub("", LIST_MARK.sub("", line).strip())
        name = LABEL.sub("", bare).strip("[]().,;\"' ")
        if self.is_name(name):
            return name
        for item in (_OWN_LABEL.sub("", bare), bare):
            for wording in (re.sub(r"\s[(–—-].*", "", item), item):  # without a comment after it
                if not self.is_name(wording) and self.tally(ties.spell_list([wording])) == (1, 1):
                    return None if self._is_list(item) else wording
        return None

    def _in_line(self, line: str, offset: int) -> Iterator[Candidate]:
        runs = list(self._runs_of_names(line))
        yield from (Candidate(offset + start, offset + end, names, is_inline=True) for start, end, names in runs)
        if runs:
            return
        # Sentences or facts in a row: the stretch of the line that names most of them, and least else.
        starts = [0, *(colon.end() for colon in re.finditer(r":\s*", line))][:4]
        ends = [len(line), *reversed([stop.end() for stop in _SENTENCE_END.finditer(line)])][:3]
        counts = {(start, end): self.tally(line[start:end]) for start in starts for end in ends if start < end}
        start, end = max(counts, key=lambda span: (counts[span].known, -counts[span].items))
        if counts[start, end].known > 1 and 2 * counts[start, end].known > counts[start, end].items:
            yield Candidate(offset + start, offset + end, line[start:end])

    def _runs_of_names(self, line: str) -> Iterator[tuple[int, int, str]]:
        """Ids or numbers with only commas, arrows and the like between them."""
        line = LABEL.sub(lambda label: " " * len(label[0]), LIST_MARK.sub(lambda mark: " " * len(mark[0]), line))
        runs: list[list[re.Match[str]]] = []
        for name in _NAMES.finditer(line):
            if self.is_name(name[0].strip("[]()\"'")):
                if runs and _JOINT.fullmatch(line, runs[-1][-1].end(), name.start()):
                    runs[-1].append(name)
                else:
                    runs.append([name])
        for run in runs:
            start, end = run[0].start(), run[-1].end()
            passage = re.sub(r"\b(?:and|then|followed by|finally)\b", ",", line[start:end])
            if len(run) > 1 and self._is_list(passage):
                yield start, end, passage

    def _is_only_mentioned(self, candidate: Candidate, words: str) -> bool:
        before = words[max(0, candidate.start - _CONTEXT) : candidate.start]
        lead = re.split(r"[.!?]\s+(?=\S)|\n(?=.*\S)", before.replace("e.g.", "example"))[-1]
        if _REJECTED.search(lead) or (_ECHO.search(lead) and not _CLAIM.search(lead)):
            return True
        is_short = self.tally(candidate.passage).items < self.size
        if is_short and _GOES_ON.match(words, candidate.end):
            return True
        if not candidate.is_inline:
            return False
        before = re.sub(r"(?i)(?:sentence|unit|fact|triple|\bs|#)\s*$", "", before)
        if is_short and not re.search(r"(?:^|\n|:|\border\w* (?:is|would be))\s*$", before):
            return True
        return not _LEADS_IN.search(before) or bool(_GOES_ON.match(words, candidate.end))


def _result_part(raw: str) -> str:
    """An answer without its reasoning and its markup. If it marks its result as such, that alone."""
    parts = [_START_OF_THOUGHT.split(part)[0] for part in _END_OF_THOUGHT.split(raw)]
    is_opened = _START_OF_THOUGHT.search(raw)  # a chat template may hold the opening tag itself
    text = "\n".join(parts) if is_opened else parts[-1]
    if tags := list(_ANSWER_TAG.finditer(text)):
        text = re.split(f"(?i)</{tags[-1][1]}>", text[tags[-1].end() :])[0]
    elif boxes := _BOXED.findall(text):
        text = boxes[-1].replace("{", "").replace("}", "")
    return _DECORATION.sub("", _ARROW.sub(">", text.replace("\r\n", "\n").replace("</li>", "\n")))


def _outer_brackets(text: str) -> list[tuple[int, int]]:
    """Where each outermost pair of square or curly brackets begins and ends."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    at = 0
    while mark := _BRACKET.search(text, at):
        at = mark.end() if opened else mark.start() + 1  # quotes count only inside brackets
        if mark[0] in ("[", "{"):
            opened.append(mark.start())
        elif mark[0] in ("]", "}") and opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    return spans


def _paragraphs(lines: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Lines that belong together: a list ends where its marks do, or where its numbers begin again."""
    block: list[re.Match[str]] = []
    for line in lines:
        is_marked = bool(LIST_MARK.match(line[0]))
        if block and (is_marked != bool(LIST_MARK.match(block[-1][0])) or _starts_again(block, line)):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _starts_again(block: list[re.Match[str]], line: re.Match[str]) -> bool:
    first, own = (re.match(r"\s*[0-9]+[.)]\s", each[0]) for each in (block[0], line))
    return bool(first and own and first[0] == own[0])


def _final(candidates: list[Candidate], words: str) -> Candidate:
    """The last candidate, but none from an explanation that follows the answer, unless that corrects it."""
    chosen = candidates[-1]
    finals = [mark.end() for mark in _FINAL.finditer(words) if mark.end() <= chosen.start]
    explanations = [mark.start() for mark in _EXPLANATION.finditer(words, candidates[0].end, chosen.start)]
    if finals:
        chosen = next(one for one in candidates if one.start >= finals[-1])
    elif explanations and not re.search(
        r"(?i)\b(?:answer|therefore|thus|so)\b", words[explanations[-1] : chosen.start]
    ):
        chosen = [one for one in candidates if one.end <= explanations[-1]][-1]
    return candidates[-1] if _CORRECTION.search(words, chosen.end, candidates[-1].start) else chosen


def _stands_against(refusal: re.Match[str], chosen: Candidate, words: str) -> bool:
    """Whether a candidate is an answer, though the system also says that it cannot give one."""
    if refusal.start() >= chosen.end:
        return bool(re.search(r"(?i)\banswer\b", words[max(0, chosen.start - 30) : chosen.start]))
    between = words[refusal.end() : chosen.start]
    later = re.split(r"[.!?;,\n]", between, maxsplit=1)[1:]
    return bool(later and (_IN_SPITE_OF_IT.search(later[0]) or re.search(r"(?i)\b(?:final|so|therefore)\b", later[0])))
