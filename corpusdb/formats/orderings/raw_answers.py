"""Finding the ordering in what a language model wrote around it.

An answer is cut down to the part that gives its result. In that part, every passage that lists units is a candidate,
unless the words around it show that it is only talked about. The last candidate is the answer, even if it is faulty
and an earlier one is not. Nothing here looks at which order a candidate gives.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from corpusdb.formats.orderings import answer_cues as cues
from corpusdb.formats.orderings import ties
from corpusdb.formats.orderings.answer_cues import Candidate, pattern
from corpusdb.model import AMBIGUOUS, NO_ORDERING, REFUSAL

LIST_MARK = re.compile(r"^[ \t]*(?:(?:\*\*)?\(?[0-9]+[.):](?:\*\*)?|[-*•])[ \t]+", re.MULTILINE)
LABEL = re.compile(
    r"(?:\b(?:sentence|sent|unit|fact|triple|s)[ _]?#?|#)(?=[0-9]+\b)|\bsentence (?=(?-i:[A-Z])\b)", re.I
)

_MOST_CHARACTERS = 100_000  # at the end of an answer, which are all that is searched

_THOUGHT = "(?:think|thinking|thought|reasoning|scratchpad|analysis|INST)"
_END_OF_THOUGHT = pattern(rf"</{_THOUGHT}>|\[/{_THOUGHT}\]|<\|channel\|>final<\|message\|>")
_START_OF_THOUGHT = pattern(rf"<{_THOUGHT}>|\[{_THOUGHT}\]")
_ANSWER_TAG = pattern(r"<((?:final_?)?(?:answer|order|ordering|output|result|solution))>")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_DECORATION = pattern(
    r"```[a-z]*|`|\*\*|\$|</?[a-z_]{2,20}>|\[/?(?:answer|order|output)\]"
    r"|\b[0-9]+(?:st|nd|rd|th):|<\|\w+\|>|\\(?:text|left|right)\b|\\[,;()\[\] ]"
)
_ARROW = re.compile(r"\\(?:to|rightarrow)\b|[⇒➔➜➡⟶]\ufe0f?|(?<=[0-9])(?: ?– ?| - )(?=[0-9])")

_NAME = r"[\[(\"']?+\b\w++(?:\.0\b)?+(?!%)[\])\"']?+"
_NAMES = re.compile(_NAME)
_JOINING_WORD = r"\b(?:and|then|next|followed by|finally|lastly|(?:comes|goes) first)\b"
_JOINT = pattern(rf"(?:[ \t,;|>→=~-]|{_JOINING_WORD})+")
_INDENTED_BULLET = re.compile(r"(?:  |\t)\s*[-*•]\s")
_TABLE = pattern(r"(?m)^\| *(?:new )?(?:position|order|rank|step|place) *\|.*\n\|[-:| ]+\n((?:\| *[0-9]+ *\|.*\n?)+)")
_NUMBERED_LINE = re.compile(r"(?m)(?:^|(?<=: ))1[.)] \D.* 2[.)] \D.*")
_OWN_LABEL = pattern(r"^[\[(]?(?:sentence |s)?[0-9A-Z]{1,3}[\]).:]*\s*[-–—:]?\s+")
_ORDINAL = pattern(r"^(?:first|second|third|fourth|fifth|then|next|last|finally|(?:step|position) [0-9]+)[:,]\s*")
_NAME_WITH_COMMENT = pattern(r"(?:sentence|unit|fact|triple) #?(\w+) ?[:(–—-]")
_GROUP_LABEL = pattern(r"(?m:^)(?:(?:sentence|step|group|paragraph) [0-9]+:|[0-9]+[.)]|[-*•]) +")
_GROUPS = pattern(rf"(?:{_GROUP_LABEL.pattern}.++\n*+){{2,}}")
_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\[\]{}]')
_SENTENCE_END = re.compile(r"[.!?]\s+")


class Count(NamedTuple):
    """How many items a passage has, how many of them name a unit, and how many `different` units those are."""

    items: int
    known: int
    different: int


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
        found = (one._replace(is_short=self.tally(one.passage).items < self.size) for one in self._candidates(text))
        candidates = [one for one in sorted(found) if not cues.is_only_mentioned(one, words)]
        refusals = cues.refusals(candidates, words)
        if not candidates:
            return Answer(None, REFUSAL if refusals else NO_ORDERING)
        chosen = cues.final(candidates, words)
        if refusals and not cues.stands_against(refusals[-1], chosen, words):
            return Answer(None, REFUSAL)
        if cues.is_unanswered(chosen, candidates[-1], words):
            return Answer(None, REFUSAL if refusals else NO_ORDERING)
        if cues.is_one_of_two(chosen, candidates, words):
            return Answer(None, AMBIGUOUS)
        return Answer(chosen.passage)

    def _candidates(self, text: str) -> Iterator[Candidate]:
        rest = list(text)
        for plan in self._in_groups(text):
            yield plan
            rest[plan.start : plan.end] = "\0" * (plan.end - plan.start)
        for start, end in _outer_brackets("".join(rest)):
            value = ties.parse_value(text[start:end])
            member = ties.answer_in(value) if isinstance(value, dict) else None
            passage = self.final_answer(member).passage if isinstance(member, str) else text[start:end]
            is_list = self._is_list(passage or "")
            if passage and is_list:
                yield Candidate(start, end, passage)
            if is_list or isinstance(value, dict):
                rest[start:end] = "\0" * (end - start)
        lines = [line for line in re.finditer(r"[^\n\0]+", "".join(rest)) if line[0].strip()]
        yield from self._blocks([line for line in lines if not self._is_comment(line[0])])

    def _in_groups(self, text: str) -> Iterator[Candidate]:
        """A planner may give a line to each sentence, with the facts that go into it. Together they are one list."""
        for block in _GROUPS.finditer(text):
            lines = [line for line in _GROUP_LABEL.sub("", block[0]).split("\n") if line.strip()]
            passage = "; ".join(lines)
            items, _, different = self.tally(passage)
            may_be_ties = any(any(self._runs_of_names(self.own_words(line))) for line in lines)
            if len(lines) < items == different and not may_be_ties:
                yield Candidate(block.start(), block.start() + len(block[0].rstrip()), passage)

    def _is_comment(self, line: str) -> bool:
        """Whether a line is indented under an item of a list, and names no units itself."""
        return bool(_INDENTED_BULLET.match(line)) and not self._item(line) and not any(self._in_line(line, 0))

    def _is_list(self, passage: str) -> bool:
        items, known, _ = self.tally(passage)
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
                elif is_item and LIST_MARK.match(own[0][0]):
                    yield Candidate(own[0].start(), own[0].end(), ties.spell_list(names), is_lone_item=True)
                elif not is_item:
                    for line in own:
                        yield from self._in_line(line[0], line.start())

    def _item(self, line: str) -> str | None:
        """The words by which a line names one unit, if it does."""
        bare = _ORDINAL.sub("", LIST_MARK.sub("", line).strip())
        name = LABEL.sub("", bare).strip("[]().,;\"' ")
        if self.is_name(name):
            return name
        if re.fullmatch(r"_+[.!?]*", self.own_words(bare)):  # one of the text's sentences, word for word
            return bare
        for item in (_OWN_LABEL.sub("", bare), bare):
            for wording in (re.sub(r"\s[(–—-].*", "", item), item):  # without a comment after it
                if not self.is_name(wording) and self.tally(ties.spell_list([wording])) == (1, 1, 1):
                    return None if self._is_list(item) and self.tally(item).different > 1 else wording
        label = _NAME_WITH_COMMENT.match(bare) if LIST_MARK.match(line) else None
        if label and self.is_name(label[1]) and self.tally(bare[label.end() :]).different < 2:
            return label[1]
        return None

    def _in_line(self, line: str, offset: int) -> Iterator[Candidate]:
        own_words = self.own_words(line)
        runs = list(self._runs_of_names(own_words))
        yield from (Candidate(offset + start, offset + end, names, is_inline=True) for start, end, names in runs)
        if runs:
            return
        # Sentences or facts in a row: the stretch of the line that names most of them, and least else.
        quoted = _quoted_stretch(line, own_words)
        if quoted and self.tally(line[slice(*quoted)]) == (self.size,) * 3:
            yield Candidate(offset + quoted[0], offset + quoted[1], line[slice(*quoted)])
            return
        starts = [0, *(colon.end() for colon in re.finditer(r":\s*", line))][:4]
        starts += [stop.end() for stop in islice(_SENTENCE_END.finditer(line), 2)]
        ends = [len(line), *reversed([stop.end() for stop in _SENTENCE_END.finditer(line)])][:3]
        starts, ends = [*starts, *quoted[:1]], [*ends, *quoted[1:]]
        counts = {(start, end): self.tally(line[start:end]) for start in starts for end in ends if start < end}
        start, end = max(counts, key=lambda span: (counts[span].known, -counts[span].items))
        if counts[start, end].different > 1 and 2 * counts[start, end].known > counts[start, end].items:
            yield Candidate(offset + start, offset + end, line[start:end])

    def _runs_of_names(self, line: str) -> Iterator[tuple[int, int, str]]:
        """Ids or numbers with only commas, arrows and the like between them."""
        line = LABEL.sub(lambda label: " " * len(label[0]), LIST_MARK.sub(lambda mark: " " * len(mark[0]), line))
        runs: list[list[re.Match[str]]] = []
        for name in _NAMES.finditer(line):
            if self._is_run_together(name[0]):
                yield name.start(), name.end(), ties.spell_list(name[0])
            elif self.is_name(name[0].strip("[]()\"'")):
                if runs and _JOINT.fullmatch(line, runs[-1][-1].end(), name.start()):
                    runs[-1].append(name)
                else:
                    runs.append([name])
        for run in runs:
            start, end = run[0].start(), run[-1].end()
            passage = re.sub(_JOINING_WORD, ",", line[start:end])
            if len(run) > 1 and self._is_list(passage):
                yield start, end, passage

    def _is_run_together(self, word: str) -> bool:
        """As in CABD, where the units are named by letters."""
        is_capitals = word.isalpha() and word.isupper()
        return is_capitals and 2 < len(word) == len(set(word)) == self.size and all(map(self.is_name, word))


def _result_part(raw: str) -> str:
    """An answer without its reasoning and its markup. If it marks its result as such, that alone."""
    parts = [_START_OF_THOUGHT.split(part)[0] for part in _END_OF_THOUGHT.split(raw)]
    is_opened = _START_OF_THOUGHT.search(raw)  # a chat template may hold the opening tag itself
    text = "\n".join(parts) if is_opened else parts[-1]
    if tags := list(_ANSWER_TAG.finditer(text)):
        text = re.split(f"(?i)</{tags[-1][1]}>", text[tags[-1].end() :])[0]
    elif boxes := _BOXED.findall(text):
        text = boxes[-1].replace("{", "").replace("}", "")
    text = _DECORATION.sub("", _ARROW.sub(">", text.replace("\r\n", "\n").replace("</li>", "\n")))
    return _as_plain_lists(text)


def _as_plain_lists(text: str) -> str:
    """Lists as we read them: those of a Markdown table, those numbered within a line, and numbers in Chinese."""
    text = _TABLE.sub(lambda table: re.sub(r"(?m)^\| *([0-9]+) *\| *([^|]*?) *\|.*", r"\1. \2", table[1]), text)
    text = _NUMBERED_LINE.sub(lambda line: "\n" + re.sub(r"(?<=\D) (?=[0-9]{1,2}[.)] \D)", "\n", line[0]), text)
    return re.sub(r"[0-9]+(?: ?[，、] ?[0-9]+)+", lambda run: f" {re.sub('[，、]', ',', run[0])}", text)


def _quoted_stretch(line: str, own_words: str) -> tuple[int, ...]:
    """Where a line's first sentence from the text begins and its last ends, unless other items stand outside them."""
    blanked = [at for at, (char, own) in enumerate(zip(line, own_words, strict=True)) if char != own]
    if not blanked or "|" in line[: blanked[0]] + line[blanked[-1] :]:
        return ()
    return blanked[0], blanked[-1] + 1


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
