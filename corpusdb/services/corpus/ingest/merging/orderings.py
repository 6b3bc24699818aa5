"""The orderings of an ingest, and their orderers."""

import json
from collections import Counter

from corpusdb.coherence.metrics.built_in import RESERVED
from corpusdb.errors import InputError
from corpusdb.formats import blanks
from corpusdb.formats.found import FoundOrdering, place_of
from corpusdb.formats.orderings import ranks
from corpusdb.formats.orderings.matching import Matcher, Reading
from corpusdb.formats.records.orderings import not_filled_in
from corpusdb.model import (
    CUT_OFF,
    FAILURE_CAUSES,
    HUMAN,
    OMITTED_UNIT,
    SYSTEM,
    TIED_UNITS,
    Ordering,
    Sizes,
    Text,
    permutation_fault,
)
from corpusdb.services.corpus.ingest.merging import prompts
from corpusdb.services.corpus.ingest.merging.texts import BOTH_WAYS, REPLACE_ANSWER, TextMerge
from corpusdb.words import count, quoted

_TRY_PARTIAL = "--partial keeps orderings that omit or tie units."


class OrderingMerge:
    """`extracted` counts the orderings that stood in a longer answer, and `reworded` the sentences not retyped."""

    def __init__(self, texts: TextMerge) -> None:
        self.texts = texts
        self.intake, self.stored, self.changes = texts.intake, texts.stored, texts.changes
        self.states: Counter[str] = Counter()
        self.extracted = self.reworded = 0

        self._given: dict[tuple[str, str, str | None], tuple[Ordering, FoundOrdering]] = {}
        self._described: dict[str, FoundOrdering] = {}  # the first that says what its orderer is
        self._line_sizes: dict[tuple[str, str, str | None], Sizes] = {}
        finds = prompts.with_texts(self.intake.orderings, texts)
        finds = finds + ranks.orderings(self.intake.ranks, self._matcher_of, self.intake)
        for found in finds:
            if found.kind is not None or found.anonymous is not None:
                self._described.setdefault(found.orderer, found)
        for found in finds:
            try:
                self._take(found)
            except InputError as error:
                self._reject(error, found)
        planners = self._planners()
        for ordering, found in self._given.values():
            self._write(self._cut_by_lines(ordering, found) if ordering.orderer in planners else ordering)
        self._drop_the_rest()

    def forget(self) -> None:
        self._given.clear()
        self._line_sizes.clear()

    def _matcher_of(self, name: str) -> Matcher | None:
        text = self.texts.find(name)
        return None if text is None else self.texts.matcher(text)

    def _reject(self, error: InputError, found: FoundOrdering) -> None:
        self.intake.reject("ordering", InputError(error.problem, found.file, error.line or found.line))

    def _take(self, found: FoundOrdering) -> None:
        if self.texts.was_refused(found.file, found.text, "orderings"):
            return
        self.texts.check_corpus(found.corpus, found.file, found.line)
        name = self.texts.present_name(found.orderer, found.file, found.line)
        kind, anonymous = self._orderer(name, found)
        if kind != SYSTEM and found.units == "":
            not_filled_in(found, self.intake)
            return
        may_be_partial = found.partial or self.intake.options.partial
        if kind != SYSTEM and (faults := found.faults or (() if may_be_partial else found.gaps)):
            for fault in faults[:1] if self.intake.skip_bad else faults:
                self._reject(fault, found)
            return
        text = self.texts.get(found.text, "this ordering")
        reading = self._read(found, text, kind, may_be_partial)
        ordering = Ordering(
            text=text.id,
            orderer=name,
            units=reading.units,
            kind=kind,
            anonymous=anonymous,
            valid=reading.cause is None and reading.positions is None,
            note=found.note,
            seconds=found.seconds,
            provenance=found.provenance,
            run=self._run(found, kind),
            positions=reading.positions,
            raw_answer=_raw_answer(found, reading) if kind == SYSTEM else None,
            failure_cause=reading.cause,
            sentence_sizes=self._sizes(found, reading),
        )
        if ordering.key in self._given:
            self._take_again(ordering, found)
            return
        old = self.stored.orderings.get(ordering.key)
        if old and not (self.texts.update or _same_order(old, ordering) or _is_read_anew(old, ordering)):
            remedy = REPLACE_ANSWER if kind == HUMAN else BOTH_WAYS
            if old.is_partial and not may_be_partial and ordering.is_failure:
                remedy = _TRY_PARTIAL
            raise InputError(f"{_whose(*ordering.key)} differs from the stored one. {remedy}")
        if old and not self.texts.update and _is_cut_otherwise(ordering, old):
            remedy = REPLACE_ANSWER if kind == HUMAN else BOTH_WAYS
            raise InputError(f"{_whose(*ordering.key)} has other `sentence_sizes` than the stored one. {remedy}")
        if old and kind == HUMAN and not self.texts.update and _replaces_note(ordering, old):
            raise InputError(
                f"{_whose(*ordering.key)} has another note than the stored one. Give --update to replace that."
            )
        self._given[ordering.key] = ordering, found
        self.changes.orderers[name] = kind, anonymous
        if reading.line_sizes:
            self._line_sizes[ordering.key] = reading.line_sizes
        if not ordering.is_failure:
            self.extracted += reading.is_extracted
            self.reworded += reading.reworded

    def _sizes(self, found: FoundOrdering, reading: Reading) -> Sizes | None:
        sizes = found.sentence_sizes or reading.sentence_sizes
        if sizes is None:
            return None
        if reading.cause or (reading.positions and len(set(reading.positions)) < len(reading.units)):
            self.intake.left_out["`sentence_sizes` of failures and of orderings with ties"] += 1
            return None
        given = f"{_whose(found.text, found.orderer)} has the `sentence_sizes` {list(sizes)}"
        if sum(sizes) != len(reading.units):
            units = count(len(reading.units), "unit")
            raise InputError(f"{given}, which add up to {sum(sizes):,}, and {units}. Put each unit in one sentence.")
        if reading.sentence_sizes not in (None, sizes):
            raise InputError(f"{given}, and is written as a plan of {list(reading.sentence_sizes)}. Keep one of them.")
        return sizes

    def _planners(self) -> set[str]:
        """The orderers that write a line a sentence: a tenth of their orderings can be nothing but such plans."""
        plans = Counter(key[1] for key, sizes in self._line_sizes.items() if 1 < len(sizes) < sum(sizes))
        given = Counter(orderer for _, orderer, _ in self._given)
        return {orderer for orderer in plans if 10 * plans[orderer] >= given[orderer]}

    def _cut_by_lines(self, ordering: Ordering, found: FoundOrdering) -> Ordering:
        """A planner's single line is one sentence, and a line for each unit is a sentence for each."""
        old, sizes = self.stored.orderings.get(ordering.key), self._line_sizes.get(ordering.key)
        if not sizes and isinstance(found.units, str) and "\n" not in found.units.strip():
            sizes = (len(ordering.units),)
        is_stored = old and old.sentence_sizes and not self.texts.update
        if ordering.sentence_sizes or is_stored or ordering.is_failure or ordering.has_ties:
            return ordering
        return ordering._replace(sentence_sizes=sizes)

    def _run(self, found: FoundOrdering, kind: str) -> str | None:
        if kind == SYSTEM:
            return found.run or self.intake.options.run
        if found.run:
            self.intake.left_out["runs beside a person's ordering"] += 1
        return None

    def _orderer(self, name: str, found: FoundOrdering) -> tuple[str, bool]:
        """The orderer's kind and anonymity: as the files say, else as --kind does, else as stored."""
        if name in RESERVED or name in self.stored.metrics:
            raise InputError(f"the orderer's name {quoted(name)} is reserved, or is a metric's. Rename the orderer.")
        old, first = self.stored.orderers.get(name), self._described.get(found.orderer, found)
        # --as is for a model's output, and a model must not become a reference by an oversight.
        usual = SYSTEM if name == self.intake.options.orderer else HUMAN
        kind = first.kind or self.intake.options.kind or (old.kind if old else usual)
        anonymous = first.anonymous if first.anonymous is not None else bool(old and old.anonymous)
        if found.kind not in (None, kind) or found.anonymous not in (None, anonymous):
            raise InputError(
                f"the orderer {quoted(name)} is described otherwise {place_of(first)}. Make the two agree."
            )
        if old and (kind, anonymous) != (old.kind, old.anonymous) and not self.texts.replace:
            was = f"{'anonymous and ' if old.anonymous else ''}of the kind {old.kind}"
            if not self.texts.update or ((old.failures or old.runs) and kind == HUMAN):
                remedy = "remove it first" if self.texts.update else "give --update to change that"
                raise InputError(f"the orderer {quoted(name)} is stored as {was}. Rename this one, or {remedy}.")
        return kind, anonymous

    def _read(self, found: FoundOrdering, text: Text, kind: str, may_be_partial: bool) -> Reading:
        """What an ordering says. If it is a failure, only a system's is kept."""
        matcher = self.texts.matcher(text)
        reading = matcher.read(found if found.shown is None else found._replace(kind=kind), may_be_partial)
        if reading.cause is None:
            return reading
        fault = FAILURE_CAUSES[reading.cause]
        if reading.units and reading.cause != TIED_UNITS and not found.prompt:  # a prompt has other numbers
            fault = permutation_fault(reading.units, matcher.ids) or fault
        whose, hint = _whose(text.id, found.orderer), matcher.index_hint(found)
        remedy = hint or (_TRY_PARTIAL if reading.cause in (OMITTED_UNIT, TIED_UNITS) and not may_be_partial else "")
        if kind != SYSTEM:
            if any(blanks.is_code(unit) for unit in reading.units if unit not in matcher.known):
                raise InputError(blanks.mismatch_message(text.id))
            raise InputError(f"{whose} {fault}. {hint or f'List each unit once. {remedy}'.strip()}")
        message = f"{whose} {fault}, and counts as a failure. {remedy}".rstrip()
        self.intake.warn("index base" if hint else f"failure: {reading.cause}", message, found.file, found.line)
        return reading

    def _take_again(self, ordering: Ordering, found: FoundOrdering) -> None:
        """A person may send a file that is half done, and later the whole."""
        key = ordering.key
        other, place = self._given[key]
        if not _same_order(other, ordering) or _is_cut_otherwise(other, ordering):
            runs = ", or tell them apart with --column run=THEIRS" if ordering.kind == SYSTEM else ""
            runs = ", or ask for several answers with `export --runs`" if found.prompt else runs
            raise InputError(f"{_whose(*key)} is given otherwise {place_of(place)}. Keep one of them{runs}.")
        shorter, longer = sorted((other, ordering), key=lambda copy: (copy.seconds or 0, len(copy.note or "")))
        self._given[key] = _completed(longer, shorter), place
        self.intake.left_out["second copies of an ordering"] += 1

    def _write(self, ordering: Ordering) -> None:
        key = ordering.key
        old = self.stored.orderings.get(key)
        if old is None:
            self.states["added"] += 1
            self.changes.orderings.append(ordering)
            return
        carried = self._carried(old)
        if carried and _same_order(carried, ordering):
            # Most files have no place for the cuts, so not even --replace takes their silence for a deletion.
            cut = ordering._replace(sentence_sizes=ordering.sentence_sizes or old.sentence_sizes)
            ordering = cut if self.texts.replace else _completed(ordering, old)
        if ordering == old:
            self.states["unchanged"] += 1
        else:
            self.states["updated"] += 1
            self.changes.removed_orderings.append(key)
            self.changes.orderings.append(ordering)

    def _drop_the_rest(self) -> None:
        for key, old in self.stored.orderings.items():
            if key in self._given:
                continue
            carried = None if self.texts.replace else self._carried(old)
            if carried is None:
                self.changes.removed_orderings.append(key)
                self.states["removed"] += 1
            elif carried != old:
                self._write(carried)

    def _carried(self, old: Ordering) -> Ordering | None:
        """A stored ordering under its units' new ids, or None unless its text has the same units as before."""
        return old._replace(units=self.texts.carried(old.text, old.units)) if self.texts.keeps(old.text) else None


def _whose(text: str, orderer: str, run: str | None = None) -> str:
    return f"the ordering of {quoted(text)} by {quoted(orderer)}" + (f" in the run {quoted(run)}" if run else "")


def _raw_answer(found: FoundOrdering, reading: Reading) -> str | None:
    """What a system wrote, unless that is a plain ordering and so says no more than its units."""
    if found.raw_answer or found.failure_cause:
        return found.raw_answer
    if found.resolve or found.positions or not (reading.cause or reading.is_extracted or reading.reworded):
        return None
    if isinstance(found.units, str):
        return found.units or None
    return None if found.units == reading.units else json.dumps(found.units, ensure_ascii=False)


def _is_read_anew(old: Ordering, new: Ordering) -> bool:
    """A failure gives way to an ordering, or to another reading of the same answer. A cut-off one gives way to any."""
    # A stored failure without a cause has no answer to compare with.
    is_same_answer = old.failure_cause is None or (old.raw_answer is not None and old.raw_answer == new.raw_answer)
    return old.is_failure and (not new.is_failure or is_same_answer or old.failure_cause == CUT_OFF)


def _replaces_note(new: Ordering, old: Ordering) -> bool:
    return bool(new.note and old.note and new.note.strip() != old.note.strip())  # a table trims its cells


def _same_order(a: Ordering, b: Ordering) -> bool:
    return (a.units, a.valid, a.positions) == (b.units, b.valid, b.positions)


def _is_cut_otherwise(a: Ordering, b: Ordering) -> bool:
    return bool(a.sentence_sizes and b.sentence_sizes and a.sentence_sizes != b.sentence_sizes)


def _completed(ordering: Ordering, other: Ordering) -> Ordering:
    """An ordering with what only the other copy says about it."""
    return Ordering._make([theirs if own in (None, "") else own for own, theirs in zip(ordering, other, strict=True)])
