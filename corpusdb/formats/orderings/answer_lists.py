"""The passages of a raw answer that list a text's units, however the model laid them out."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from corpusdb.formats.names import parse_loosely
from corpusdb.formats.orderings import ties
from corpusdb.formats.orderings.wordings import Wordings

LIST_MARK = re.compile(r"^[ \t]*(?:(?:\*\*)?\(?[0-9]+[.):](?:\*\*)?|[-*•])[ \t]+", re.MULTILINE)
LABEL = re.compile(
    r"(?:\b(?:sentence|sent|unit|fact|triple|s)[ _]?#?|#)(?=[0-9]+\b)|\bsentence (?=(?-i:[A-Z])\b)", re.I
)
JOINING_WORD = re.compile(r"\b(?:and|then|next|followed by|finally|lastly|(?:comes|goes) first)\b", re.I)

_NAME = re.compile(r"[\[(\"']?+\b\w++(?:\.0\b)?+(?!%)[\])\"']?+")
_JOINT = re.compile(rf"(?:[ \t,;|>→=~-]|{JOINING_WORD.pattern})+", re.I)
_INDENTED_BULLET = re.compile(r"(?:  |\t)\s*[-*•]\s")
_OWN_LABEL = re.compile(r"^[\[(]?(?:sentence |s)?[0-9A-Z]{1,3}[\]).:]*\s*[-–—:]?\s+", re.I)
_ORDINAL = re.compile(r"^(?:first|second|third|fourth|fifth|then|next|last|finally|(?:step|position) \d+)[:,]\s*", re.I)
_NAME_AND_REMARK = re.compile(rf"\s*\(?[0-9]+[.)] +(?:(?:{LABEL.pattern}|[\[(])(\w+)|(\w+)(?=:| [(–—-]))(.*)", re.I)
_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
_PLACE = re.compile(rf"\b(?:is|be|comes?|go|goes|position)(?: the)? ({'|'.join(_PLACES)}|[0-9])\b")
_GROUP_LABEL = re.compile(r"(?m:^)(?:(?:sentence|step|group|paragraph) [0-9]+:|[0-9]+[.)]|[-*•]) +", re.I)
_GROUPS = re.compile(rf"(?:{_GROUP_LABEL.pattern}.++\n*+){{2,}}", re.I)
_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\[\]{}]')
_SENTENCE_END = re.compile(r"[.!?]\s+")


class Count(NamedTuple):
    """How many items a passage has, how many of them name a unit, and how many `different` units those are."""

    items: int
    known: int
    different: int


class Listing(NamedTuple):
    """Where an answer lists units, and those as a `passage` that reads like a table's cell."""

    start: int
    end: int
    passage: str
    has_remarks: bool = False  # on each unit, as reasoning has too


class Lister(NamedTuple):
    """Finds the lists for a text of `size` units.

    `is_name` says whether a word could name a unit, and `tally` reads a passage.
    """

    size: int
    is_name: Callable[[str], bool]
    tally: Callable[[str], Count]
    wordings: Wordings

    def listings(self, text: str) -> Iterator[Listing]:
        rest = list(text)
        for plan in self._in_groups(text):
            yield plan
            rest[plan.start : plan.end] = "\0" * (plan.end - plan.start)
        for start, end in _outer_brackets("".join(rest)):
            value = ties.parse_value(text[start:end])
            member = ties.answer_in(value) if isinstance(value, dict) else None
            if isinstance(member, str):
                yield from (one._replace(start=start, end=end) for one in self.listings(member))
            elif self._is_list(text[start:end]):
                yield Listing(start, end, text[start:end])
            elif not isinstance(value, dict):
                continue
            rest[start:end] = "\0" * (end - start)
        lines = [line for line in re.finditer(r"[^\n\0]+", "".join(rest)) if line[0].strip()]
        for block in _paragraphs([line for line in lines if not self._is_comment(line[0])]):
            yield from self._in_block(block)

    def _in_groups(self, text: str) -> Iterator[Listing]:
        """A planner may give a line to each sentence, with the facts that go into it. Together they are one list."""
        for block in _GROUPS.finditer(text):
            lines = [line for line in _GROUP_LABEL.sub("", block[0]).split("\n") if line.strip()]
            passage = "; ".join(lines)
            items, _, different = self.tally(passage)
            may_be_ties = any(any(self._runs_of_names(self.wordings.without_sentences(line))) for line in lines)
            if len(lines) < items == different and not may_be_ties:
                yield Listing(block.start(), block.start() + len(block[0].rstrip()), passage)

    def _is_comment(self, line: str) -> bool:
        """Whether a line is indented under an item of a list, and names no units itself."""
        return bool(_INDENTED_BULLET.match(line)) and not self._item(line) and not any(self._in_line(line, 0))

    def _is_list(self, passage: str) -> bool:
        items, known, _ = self.tally(passage)
        return items > 1 and 2 * known >= items

    def _in_block(self, block: list[re.Match[str]]) -> Iterator[Listing]:
        """Lines that each name one unit make a list. Any other line may hold a whole list."""
        items = [self._item(line[0]) for line in block]
        if not all(items) and (names := self._with_remarks(block, items)):
            yield Listing(block[0].start(), block[-1].end(), ties.spell_list(names), has_remarks=True)
            return
        # A line that is numbered like the rest is an item of their list, though it names no unit.
        if LIST_MARK.match(block[0][0]) and 2 * sum(map(bool, items)) > len(items):
            if any(LABEL.search(line[0]) for item, line in zip(items, block, strict=True) if not item):
                return  # it does name one, in words that we cannot read
            items = [item or LIST_MARK.sub("", line[0]) for item, line in zip(items, block, strict=True)]
        for is_item, pairs in groupby(zip(items, block, strict=True), lambda pair: bool(pair[0])):
            own_names, own = zip(*pairs, strict=True)
            if not is_item:
                for line in own:
                    yield from self._in_line(line[0], line.start())
            elif len(own) > 1 or (len(block) == 1 and LIST_MARK.match(own[0][0])):
                yield Listing(own[0].start(), own[-1].end(), ties.spell_list(own_names))

    def _item(self, line: str) -> str | None:
        """The words by which a line names one unit, if it does."""
        bare = _ORDINAL.sub("", LIST_MARK.sub("", line).strip())
        name = LABEL.sub("", bare).rstrip(" >→-").strip("[]().,;\"' ")
        if self.is_name(name):
            return None if self._is_list(name) else name  # digits may be joined
        if re.fullmatch(
            r"_+[.!?]*", self.wordings.without_sentences(bare)
        ):  # one of the text's sentences, word for word
            return bare
        for item in (_OWN_LABEL.sub("", bare), bare):
            for wording in (re.sub(r"\s[(–—-].*", "", item), item):  # without a comment after it
                if not self.is_name(wording) and self.tally(ties.spell_list([wording])) == (1, 1, 1):
                    return None if self._is_list(item) and self.tally(item).different > 1 else wording
        return None

    def _with_remarks(self, block: list[re.Match[str]], items: list[str | None]) -> list[str]:
        """The units of numbered lines such as "1. [2] sets the scene", unless a remark puts one in another place."""
        names = []
        for at, (item, line) in enumerate(zip(items, block, strict=True)):
            found = _NAME_AND_REMARK.match(self.wordings.without_sentences(line[0]))
            if not found or not self.is_name(found[1] or found[2]):
                return []
            claimed = _PLACE.findall(found[3].lower())
            if any((_PLACES[word] if word in _PLACES else int(word) - 1) % len(block) != at for word in claimed):
                return []
            names.append(item or found[1] or found[2])
        return names if len(set(names)) == len(names) == self.size else []

    def _in_line(self, line: str, offset: int) -> Iterator[Listing]:
        own_words = self.wordings.without_sentences(line)
        if runs := list(self._runs_of_names(own_words)):
            yield from (Listing(offset + start, offset + end, names) for start, end, names in runs)
            return
        if self.wordings.count_in(line) < 2:
            return
        # Sentences or facts in a row: the stretch of the line that names most of them, and least else.
        quoted = _quoted_stretch(line, own_words)
        starts = [0, *(colon.end() for colon in re.finditer(r":\s*", line))][:4]
        starts += [stop.end() for stop in islice(_SENTENCE_END.finditer(line), 2)]
        ends = [len(line), *reversed([stop.end() for stop in _SENTENCE_END.finditer(line)])][:3]
        starts, ends = [*quoted[:1], *starts], [*quoted[1:], *ends]
        counts = {(start, end): self.tally(line[start:end]) for start in starts for end in ends if start < end}
        start, end = max(counts, key=lambda span: (counts[span].known, -counts[span].items))
        (items, known, different), words = counts[start, end], parse_loosely(line[start:end])
        is_prose = items == len(words) and any(map(self.is_name, words))  # such as "3 before 4"
        if different > 1 and 2 * known > items and not is_prose:
            yield Listing(offset + start, offset + end, line[start:end])

    def _runs_of_names(self, line: str) -> Iterator[tuple[int, int, str]]:
        """Ids, numbers or letters with only commas, arrows and the like between them, or with nothing, as in 2413."""
        line = LABEL.sub(lambda label: " " * len(label[0]), LIST_MARK.sub(lambda mark: " " * len(mark[0]), line))
        runs: list[list[re.Match[str]]] = []
        for name in _NAME.finditer(line):
            word = name[0].strip("[]()\"'")
            if len(word) == self.size and is_joined(word) and self._is_list(word):
                yield name.start(), name.end(), word
            elif self.is_name(word):
                if runs and _JOINT.fullmatch(line, runs[-1][-1].end(), name.start()):
                    runs[-1].append(name)
                else:
                    runs.append([name])
        for run in runs:
            start, end = run[0].start(), run[-1].end()
            passage = JOINING_WORD.sub(",", line[start:end])
            if len(run) > 1 and self._is_list(passage):
                yield start, end, passage


def is_joined(passage: str) -> bool:
    """Whether this could be digits or letters that each name a unit, as in 2413 or BDAC."""
    return bool(re.fullmatch(r"[0-9]{2,9}|[A-Z]{2,26}", passage))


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
