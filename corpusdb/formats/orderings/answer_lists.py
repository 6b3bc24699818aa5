"""The passages of a raw answer that list a text's units, however the model laid them out."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from corpusdb.formats.orderings import ties
from corpusdb.formats.orderings.wordings import Wordings

LIST_MARK = re.compile(r"^[ \t]*(?:(?:\*\*)?\(?[0-9]+[.):](?:\*\*)?|[-*•])[ \t]+", re.MULTILINE)
LABEL = re.compile(r"(?:\b(?:sentence|sent|unit|fact|triple|s)[ _]?#?|#)(?=\d+\b)|\bsentence (?=(?-i:[A-Z])\b)", re.I)
JOINED = re.compile(r"[0-9]{2,9}|[A-Z]{2,26}")  # digits or letters that could each name a unit, as in 2413 or BDAC
JOINING_WORD = re.compile(r"\b(?:and|und|et|(?-i:y)|then|next|followed by|finally|lastly|(?:comes|goes) first)\b", re.I)

_NAME = re.compile(r"[\[(\"']?+\b\w++(?:\.0\b)?+(?!%)[\])\"']?+")
_JOINT = re.compile(rf"(?:[ \t,;|>→=~-]|{JOINING_WORD.pattern})+", re.I)
_OWN_LABEL = re.compile(r"^[\[(]?(?:sentence |s)?[0-9A-Z]{1,3}[\]).:]*\s*[-–—:]?\s+", re.I)
_ORDINAL = re.compile(r"^(?:first|second|third|fourth|fifth|then|next|last|finally|(?:step|position) \d+)[:,]\s*", re.I)
_NAME_AND_REMARK = re.compile(rf"\s*\(?[0-9]+[.)] +(?:(?:{LABEL.pattern}|[\[(])(\w+)|(\w+)(?=:| [(–—-]))(.*)", re.I)
_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
_PLACE = re.compile(rf"\b(?:is|be|comes?|go|goes|position)(?: the)? ({'|'.join(_PLACES)}|[0-9])\b")
_GROUP = re.compile(r"(?:(?:sentence|step|group|paragraph) [0-9]+:|[0-9]+[.)]|[-*•]) +(.+)", re.I)
_COMMENT = re.compile(r"(?:  |\t)\s*[-*•]\s")  # indented under an item
# Square or curly brackets, nested up to six deep. Those in a JSON string do not count.
_BRACKETED = re.compile(r'[\[{](?:"(?:[^"\\\n]|\\.)*+"|[^\[\]{}]|' * 6 + "(?!)" + r")*+[\]}]" * 6)


class Listing(NamedTuple):
    """Where an answer lists units, and those as a `passage` that reads like a table's cell."""

    start: int
    end: int
    passage: str
    has_remarks: bool = False  # on each unit, as reasoning has too


class Lister(NamedTuple):
    """Finds lists of the units `ids`. `is_name` says whether a word could name one, and `units_of` reads a passage."""

    ids: frozenset[str]
    wordings: Wordings
    is_name: Callable[[str], bool]
    units_of: Callable[[str], Sequence[str]]

    def listings(self, text: str) -> Iterator[Listing]:
        rest = list(text)
        for bracketed in _BRACKETED.finditer(text):
            (start, end), value = bracketed.span(), ties.parse_value(bracketed[0])
            if isinstance(value, dict) and isinstance(member := ties.answer_in(value) or "", str):
                yield from (one._replace(start=start, end=end) for one in self.listings(member))
            elif self._is_list(bracketed[0]):
                yield Listing(start, end, bracketed[0])
            elif not isinstance(value, dict):
                continue
            rest[start:end] = "\0" * (end - start)
        lines = [line for line in re.finditer(r"[^\n\0]+", "".join(rest)) if line[0].strip()]
        for block in _blocks([line for line in lines if not _COMMENT.match(line[0]) or self._item(line[0])]):
            yield from self._as_plan(block) or self._with_remarks(block) or self._in_block(block)

    def _named(self, passage: str) -> list[str]:
        """The items that are meant as units. So is a number that is out of range, if it is not far out."""
        near = {str(len(self.ids)), "0"}
        return [unit for unit in self.units_of(passage) if unit in self.ids or unit.lstrip("#") in near]

    def _is_list(self, passage: str) -> bool:
        return 1 < len(self.units_of(passage)) <= 2 * len(self._named(passage))

    def _as_plan(self, block: list[re.Match[str]]) -> list[Listing]:
        """A planner may give a line to each sentence, with the facts that go into it. Together they are one list."""
        groups = [(line, group[1]) for line in block if (group := _GROUP.match(line[0]))]
        plan = "; ".join(facts for _, facts in groups if self.wordings.has_facts or not self.wordings)
        is_plan = 1 < len(groups) < len(self.units_of(plan)) == len(set(self._named(plan)))
        return [Listing(groups[0][0].start(), groups[-1][0].end(), plan)] if is_plan else []

    def _with_remarks(self, block: list[re.Match[str]]) -> list[Listing]:
        """Numbered lines such as "1. [2] sets the scene", unless a remark puts its unit in another place."""
        names = []
        for at, line in enumerate(block):
            found = _NAME_AND_REMARK.match(line[0])
            if not found or not self.is_name(found[1] or found[2]):
                return []
            claimed = (_PLACES[word] if word in _PLACES else int(word) - 1 for word in _PLACE.findall(found[3].lower()))
            if any(place % len(block) != at for place in claimed):
                return []
            names.append(found[1] or found[2])
        passage, items = ties.spell_list(names), [self._item(line[0]) for line in block]
        if all(items) or len(set(names)) < len(self.ids):
            return []
        # A remark that repeats another unit's sentence shows that the labels are only places.
        pairs = zip(items, self.units_of(passage), strict=False)
        is_agreed = all(self.units_of(ties.spell_list([item])) == (unit,) for item, unit in pairs if item)
        return [Listing(block[0].start(), block[-1].end(), passage, has_remarks=True)] if is_agreed else []

    def _in_block(self, block: list[re.Match[str]]) -> Iterator[Listing]:
        """Lines that each name one unit make a list. Any other line may hold a whole list."""
        items = [self._item(line[0]) for line in block]
        # A line that is numbered like the rest is an item of their list, though it names no unit.
        if LIST_MARK.match(block[0][0]) and 2 * sum(map(bool, items)) > len(items):
            if any(LABEL.search(line[0]) for item, line in zip(items, block, strict=True) if not item):
                return  # it does name one, in words that we cannot read
            items = [item or LIST_MARK.sub("", line[0]) for item, line in zip(items, block, strict=True)]
        for is_item, pairs in groupby(zip(items, block, strict=True), lambda pair: bool(pair[0])):
            names, lines = zip(*pairs, strict=True)
            if not is_item:
                for line in lines:
                    yield from self._runs_of_names(line) or self._units_in_a_row(line)
            elif len(lines) > 1 or (len(block) == 1 and LIST_MARK.match(lines[0][0])):
                yield Listing(lines[0].start(), lines[-1].end(), ties.spell_list(names))

    def _item(self, line: str) -> str | None:
        """The words by which a line names one unit, if it does."""
        bare = _ORDINAL.sub("", LIST_MARK.sub("", line).strip())
        name = LABEL.sub("", bare).rstrip(" >→-").strip("[]().,;\"' ")
        if self.is_name(name):
            return None if self._is_list(name) else name  # digits may be joined
        if re.fullmatch(r"_+[.!?]*", self.wordings.without_sentences(bare)):  # one sentence, word for word
            return bare
        for item in (_OWN_LABEL.sub("", bare), bare):
            for wording in (re.sub(r"\s[(–—-].*", "", item), item):  # without a comment after it
                if not self.is_name(wording) and self.wordings.find(wording):
                    return None if len(set(self._named(item))) > 1 and self._is_list(item) else wording
        return None

    def _runs_of_names(self, line: re.Match[str]) -> list[Listing]:
        """Ids, numbers or letters with only commas, arrows and the like between them, or with nothing."""
        words = self.wordings.without_sentences(line[0])
        words = LABEL.sub(lambda label: " " * len(label[0]), LIST_MARK.sub(lambda mark: " " * len(mark[0]), words))
        runs: list[tuple[int, int]] = []
        for name in _NAME.finditer(words):
            word = name[0].strip("[]()\"'")
            if self.is_name(word) or (len(word) == len(self.ids) and JOINED.fullmatch(word)):
                is_joined = runs and _JOINT.fullmatch(words, runs[-1][1], name.start())
                runs.append((runs.pop()[0] if is_joined else name.start(), name.end()))
        found = (Listing(line.start() + a, line.start() + b, JOINING_WORD.sub(",", words[a:b])) for a, b in runs)
        return [listing for listing in found if self._is_list(listing.passage)]

    def _units_in_a_row(self, line: re.Match[str]) -> list[Listing]:
        """Sentences or facts: the whole line, what follows a colon, or the stretch that quotes the text."""
        words = line[0]
        if self.wordings.count_in(words) < 2:
            return []
        spans = [(start.end(), len(words)) for start in re.finditer(r"^|:\s+", words)][:4]
        if "|" not in words and (quoted := re.search(r"_.*_", self.wordings.without_sentences(words))):
            spans.insert(0, quoted.span())
        start, end = max(spans, key=lambda span: self._fit(words[slice(*span)]))
        passage = words[start:end]
        return [Listing(line.start() + start, line.start() + end, passage)] if self._is_list(passage) else []

    def _fit(self, passage: str) -> tuple[int, int]:
        """A sort key: the best passage names most units, and least else."""
        return len(self._named(passage)), -len(self.units_of(passage))


def counts_up(words: str) -> bool:
    """Whether the small numbers and the ordinals in some words never go down."""
    found = re.findall(rf"\b(?:[0-9]{{1,2}}(?![0-9])|(?:{'|'.join(_PLACES)})\b)", words.lower())
    places = [int(word) if word.isdigit() else _PLACES[word] % 100 + 1 for word in found]
    return places == sorted(places)


def _blocks(lines: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Lines that belong together: a list ends where its marks do, or where its numbers begin again."""
    blocks: list[list[re.Match[str]]] = []
    first_mark = None
    for line in lines:
        mark = found[0] if (found := LIST_MARK.match(line[0])) else ""
        if not blocks or bool(mark) != bool(first_mark) or (mark == first_mark and re.search(r"\d", mark)):
            blocks.append([])
            first_mark = mark
        blocks[-1].append(line)
    return blocks
