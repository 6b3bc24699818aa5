"""A text as the templates need it: sentences with their mentions marked, and entities by number."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from markupsafe import Markup, escape

from corpusdb.coherence.centering.transitions import NAMES, follow
from corpusdb.formats.blanks import wording
from corpusdb.model import Ordering, Text, Unit, sentence_starts
from corpusdb.render.document import printable
from corpusdb.render.marking import Mark, marks, names
from corpusdb.scoring.single_text import Step
from corpusdb.services.studies.show.beside import Beside
from corpusdb.services.studies.show.beside_tables import caption
from corpusdb.words import listing

_COLOURS = 6  # for the longest chains


class Chip(NamedTuple):
    """An entity. Pages know it by its `number`, so no id of a user's gets into a selector. `style` is its CSS class."""

    number: int
    label: str
    id: str
    style: str


class ShownUnit(NamedTuple):
    anchor: str
    name: str
    step: Step
    sentence: Markup | None
    cf: list[Chip] | None
    cb: Chip | None


class ShownPlace(NamedTuple):
    """A unit in an ordering. One that the text lacks has no `anchor`."""

    anchor: str | None
    name: str
    wording: str
    transition: str | None
    mark: str  # = if it is tied with the one before, or ¶ if it begins a sentence


class ShownOrdering(NamedTuple):
    ordering: Ordering
    places: list[ShownPlace]
    summary: str


class ShownAnswer(NamedTuple):
    """One run of a system. Each of the `rows` has its unit at one place, and the reference's."""

    run: Beside
    verdict: str
    rows: list[tuple[ShownPlace | None, ShownPlace | None]]


class ShownText:
    def __init__(self, text: Text, labels: Mapping[str, str]) -> None:
        self._labels = labels
        self._units = {unit.id: unit for unit in text.units}
        self._anchors = {unit.id: f"u{number}" for number, unit in enumerate(text.units, 1)}
        self._lengths = Counter(entity for unit in text.units for entity in _entities(unit))  # of the chains
        self._numbers = {entity: number for number, (entity, _) in enumerate(self._lengths.most_common())}
        # A unit chao-12 of the text chao is shown as 12.
        self._prefix = f"{text.document or text.id}-"

    def chip(self, entity: str) -> Chip:
        number = self._numbers.setdefault(entity, len(self._numbers))
        style = "once" if self._lengths[entity] < 2 else f"c{number}" if number < _COLOURS else "chain"
        return Chip(number, self._labels.get(entity, entity), entity, style)

    def units(self, steps: Sequence[Step]) -> list[ShownUnit]:
        return [
            ShownUnit(
                self._anchors[step.unit],
                step.unit.removeprefix(self._prefix),
                step,
                self._marked(step) if step.sentence else None,
                None if step.cf is None else list(map(self.chip, step.cf)),
                self.chip(step.cb) if step.cb else None,
            )
            for step in steps
        ]

    def ordering(self, ordering: Ordering) -> ShownOrdering:
        transitions: dict[str, str] = {}
        if ordering.valid and all(unit.cf is not None for unit in self._units.values()):
            steps = follow([self._units[unit].cf or () for unit in ordering.units], None)
            transitions = {unit: step.name for unit, step in zip(ordering.units[1:], steps, strict=True)}
        times = Counter(transitions.values())
        summary = listing(
            f"{times[name]:,} {name.replace('_', ' ').replace('nocb', 'NOCB')}" for name in NAMES if times[name]
        )
        if not ordering.valid:
            summary = "omits or ties units" if ordering.is_partial else "a failure"
        return ShownOrdering(ordering, self.places(ordering.groups, ordering.sentence_sizes, transitions), summary)

    def places(
        self, groups: Sequence[str | list[str]], sizes: Sequence[int] | None, transitions: Mapping[str, str] = {}
    ) -> list[ShownPlace]:
        """The units of an ordering, in which an inner list has those that are tied."""
        starts = sentence_starts(sizes)
        return [
            ShownPlace(
                self._anchors.get(unit),
                unit.removeprefix(self._prefix),
                wording(self._units[unit]) if unit in self._units else "The text has no such unit.",
                transitions.get(unit),
                "= " if at else "¶ " if place in starts else "",
            )
            for place, tied in enumerate(groups)
            for at, unit in enumerate([tied] if isinstance(tied, str) else tied)
        ]

    def answers(self, runs: Sequence[Beside]) -> list[ShownAnswer]:
        shown = []
        for run in runs:
            own = self.places(run.ordering, run.sentence_sizes)
            rows = zip_longest(own, self.places(run.reference_ordering, run.reference_sentence_sizes))
            shown.append(ShownAnswer(run, caption(run), list(rows)))
        return shown

    def _marks(self, unit: Unit, sentence: str) -> list[Mark]:
        if unit.mentions and unit.sentence:
            return marks(sentence, unit.mentions)
        return names(sentence, unit.cf or (), self._lengths)

    def _marked(self, step: Step) -> Markup:
        sentence = step.sentence or ""
        tags = []
        for mark in self._marks(self._units[step.unit], sentence):
            chip = self.chip(mark.entity)
            style = chip.style + (" cb" if mark.entity == step.cb else "")
            opening = Markup('<span class="mention {}" data-entity="{}" title="{}">')
            tags.append((mark.start, True, opening.format(style, chip.number, printable(chip.label))))
            tags.append((mark.end, False, Markup("</span>")))
        pieces, done = [], 0
        for at, _, tag in sorted(tags, key=lambda tag: tag[:2]):
            pieces += [escape(printable(sentence[done:at])), tag]
            done = at
        return Markup("").join([*pieces, printable(sentence[done:])])


def _entities(unit: Unit) -> list[str]:
    return list(dict.fromkeys([*(unit.cf or ()), *(mention.entity for mention in unit.mentions)]))
