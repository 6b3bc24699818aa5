"""Telling which ordering a person rated, or saw on one side of a preference."""

from functools import cached_property

from corpusdb.errors import InputError
from corpusdb.formats.found import FoundJudgement, FoundOrdering, FoundSide
from corpusdb.judgements import Side
from corpusdb.model import OMITTED_UNIT, ORIGINAL, RB, SYSTEM, Ordering, Text, failure_cause, permutation_fault
from corpusdb.services.corpus.ingest.merging.texts import TextMerge
from corpusdb.words import listing, natural, quoted, suggestion


class Sides:
    """It looks at the orderings as they will be once the ingest is stored."""

    def __init__(self, texts: TextMerge) -> None:
        self.texts = texts
        self.intake, self.stored, self.changes = texts.intake, texts.stored, texts.changes

    def is_system(self, name: str) -> bool:
        name = self.stored.former_orderers.get(name, name)
        if name in self.changes.orderers:
            return self.changes.orderers[name][0] == SYSTEM
        return name in self.stored.orderers and self.stored.orderers[name].kind == SYSTEM

    def of(self, found: FoundJudgement, text: Text) -> tuple[tuple[Side, ...], list[bool]]:
        """The orderings that were judged, and for each whether it is only taken to be its orderer's present one."""
        sides, guessed = [], []
        for given, columns in zip(found.sides, found.kind.sides, strict=True):
            is_beside = not given.orderer and found.beside and self.is_system(found.beside.orderer)
            side, is_guessed = self._find(found.beside if found.beside and is_beside else given, text, found)
            sides.append(side if columns.run else side._replace(run=None))
            guessed.append(is_guessed and not (is_beside and (text.id, side.orderer) in self._given))
        if found.kind.is_choice:
            self._check_choice(found, sides[0].orderer, sides[1].orderer)
        return tuple(sides), guessed

    def _check_choice(self, found: FoundJudgement, left: str, right: str) -> None:
        if left == right:
            raise InputError(f"both sides are {quoted(left)}. Name two orderers.")
        word = (found.chosen_as or "").casefold()
        named = [name for name in self._names if name.casefold() == word]
        if named and word not in (left.casefold(), right.casefold()):
            problem = f"`{found.kind.answer.heading}` is {quoted(named[0])}, an orderer who is on neither side."
            raise InputError(f"{problem} Write {quoted(left)}, {quoted(right)} or 'tie'.")

    def _find(self, found: FoundSide, text: Text, place: FoundJudgement) -> tuple[Side, bool]:
        units = found.resolve(text) if found.resolve else None
        name = self._known(self.texts.present_name(found.orderer or ORIGINAL, place.file, place.line))
        if found.units is not None and units is None:
            units = self._seen(FoundOrdering(text.id, name, found.units, place.file, place.line), text)
        if name == ORIGINAL:
            return Side(ORIGINAL, units or text.unit_ids), units is None
        if units is not None or name == RB:
            return Side(name, units, found.run), units is None
        ordering = self._present_ordering(text, name, found.run)
        is_known = failure_cause(ordering.units, text.unit_ids) in (None, OMITTED_UNIT)
        return Side(name, ordering.units if is_known else None, ordering.run), True

    def _known(self, name: str) -> str:
        if name in self._names:
            return name
        alike = [known for known in self._names if known.casefold() == name.casefold()]
        if len(alike) == 1:
            return alike[0]
        raise InputError(
            f"there is no orderer {quoted(name)} whose ordering could be judged. "
            f"{suggestion(name, sorted(self._names, key=natural))} Ingest the orderings first, or with this."
        )

    def _seen(self, found: FoundOrdering, text: Text) -> tuple[str, ...]:
        """A person may be shown an ordering that omits units."""
        units = self.texts.matcher(text).read(found, may_be_partial=False).units
        if failure_cause(units, text.unit_ids) not in (None, OMITTED_UNIT):
            fault = permutation_fault(units, text.unit_ids)
            raise InputError(f"the ordering of {quoted(text.id)} that was judged {fault}. List each unit once.")
        return units

    def _present_ordering(self, text: Text, name: str, run: str | None) -> Ordering:
        runs = self._orderings.get((text.id, name), {})
        if run in runs:
            return runs[run]
        if run is None and len(runs) == 1:
            return next(iter(runs.values()))
        if not runs:
            raise InputError(f"{quoted(name)} has no ordering of {quoted(text.id)} to be judged. Ingest it first.")
        names = listing((quoted(each) for each in runs if each), 4)
        raise InputError(
            f"it is unclear which ordering of {quoted(text.id)} by {quoted(name)} was judged"
            f"{f', since it has the runs {names}' if names else ''}. Give the ordering, or a rating's `run`."
        )

    @cached_property
    def _given(self) -> set[tuple[str, str]]:
        """Each text and orderer for which this ingest brings a new ordering."""
        return {(ordering.text, ordering.orderer) for ordering in self.changes.orderings}

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset({ORIGINAL, RB, *self.stored.orderers, *self.changes.orderers})

    @cached_property
    def _orderings(self) -> dict[tuple[str, str], dict[str | None, Ordering]]:
        removed = set(self.changes.removed_orderings)
        kept = [ordering for key, ordering in self.stored.orderings.items() if key not in removed]
        by_orderer: dict[tuple[str, str], dict[str | None, Ordering]] = {}
        for ordering in (*kept, *self.changes.orderings):
            by_orderer.setdefault((ordering.text, ordering.orderer), {})[ordering.run] = ordering
        return by_orderer
