"""The texts of an ingest, and the metadata and relations that come apart from them."""

import json
from collections import Counter
from functools import cached_property, lru_cache

from corpusdb.coherence import layers
from corpusdb.command.gate import Risk
from corpusdb.errors import InputError
from corpusdb.formats.found import Found, FoundDetails
from corpusdb.formats.intake import Intake, check_relations, check_text
from corpusdb.formats.names import without_decimals
from corpusdb.formats.orderings.matching import Matcher
from corpusdb.formats.records.columns import OTHER_LAYOUTS
from corpusdb.model import HUMAN, Relation, Text
from corpusdb.services.corpus.ingest.merging import labels, patching, successors, versions
from corpusdb.services.corpus.ingest.merging.stored import StoredCorpus, portable, spare_pieces
from corpusdb.store.changes import Changes
from corpusdb.words import count, listing, quoted

REPLACE_ANSWER = "Give --update --yes to replace the stored answer."  # a person's work goes only with consent
BOTH_WAYS = "Give --update to take the change, or --prefix to keep both."
TRY_PATCH = "--patch changes only the cells that the input fills, and keeps the other units"


class TextMerge:
    """`present` has each text that the files speak of, as it will be. The other parts of a merge build on it."""

    def __init__(self, intake: Intake, stored: StoredCorpus, changes: Changes) -> None:
        self.intake, self.stored, self.changes = intake, stored, changes
        self.patch, self.replace = intake.options.patch, intake.options.replace
        self.update = intake.options.may_change
        self.present: dict[str, Text] = {}
        self.states: Counter[str] = Counter()
        self.changed: dict[str, str] = {}  # what changed in each text that was updated
        self.came_from: dict[str, str] = {}  # the id that each text had before it moved
        self.shortened: list[str] = []  # the texts of which the input has only some of the units
        self.fields: set[str] = set()  # of the metadata that is new

        self._sources: dict[str, str | None] = {}  # of every text that was taken
        self._emptied: list[tuple[str, str]] = []  # units whose CF list a blank cell empties
        self._doubtful: dict[str, str] = {}  # an example for each text without wording whose CF lists seem to move
        self._refused: set[tuple[str, str]] = set()
        self._matcher: Matcher | None = None
        self._former_ids: dict[str, list[str]] = {}
        for former, name in stored.former_texts.items():
            self._former_ids.setdefault(name, []).append(former)

        self._take_texts()
        self._take_details()
        self._write()

    def forget(self) -> None:
        self.present.clear()
        self._sources.clear()

    @cached_property
    def _whole_ids(self) -> dict[str, str]:
        return {without_decimals(name): name for name in self.present}

    def find(self, name: str) -> Text | None:
        """The text that a file means by this id."""
        if name not in self.present:
            name = self._whole_ids.get(without_decimals(name)) or self.stored.former_texts.get(name, name)
        return self.present.get(name)

    def get(self, name: str, what: str) -> Text:
        text = self.find(name)
        if text is None:
            raise InputError(f"there is no text {quoted(name)} for {what}. Check the id, or ingest the text.")
        return text

    def matcher(self, text: Text) -> Matcher:
        """The last one is kept, since what is said of one text mostly stands together."""
        if self._matcher is None or self._matcher.text is not text:
            self._matcher = Matcher(text, self._former_ids.get(text.id, ()), self.intake)
        return self._matcher

    def was_refused(self, file: str, name: str, what: str) -> bool:
        """Whether this came with a version of its text that was left out, in which case it is left out too."""
        if (file, name) in self._refused:
            self.intake.left_out[f"{what} of texts that were left out"] += 1
        return (file, name) in self._refused

    def keeps(self, name: str, units: tuple[str, ...] | None = None) -> bool:
        """Whether a stored text stays with these of its units, or by default with all of them and no others."""
        if name not in self.changes.successors:
            return name in self.present
        kept = self.changes.successors[name]
        if units is None:
            return len(self.stored.texts[name].units) == len(kept) == len(self.present[name].units)
        return kept.keys() >= set(units)

    def carried(self, name: str, units: tuple[str, ...]) -> tuple[str, ...]:
        """The ids that these units of a stored text have now."""
        kept = self.changes.successors.get(name)
        return tuple(kept.get(unit, unit) for unit in units) if kept else units

    def keeps_content(self, name: str) -> bool:
        """Whether each unit of a text that stays is worded as before, which is all that pair scores rest on."""
        if name not in self.changed:
            return True
        return layers.digests(self.present[name])[layers.UNITS] == layers.digests(self.stored.texts[name])[layers.UNITS]

    def present_name(self, person: str, file: str, line: int | None) -> str:
        """The name of an orderer or rater, who may have been renamed since the file was handed out."""
        name = self.stored.former_orderers.get(person, person)
        if name != person:
            message = f"{quoted(person)} was renamed, so this is stored under {quoted(name)}."
            self.intake.warn(f"renamed {person}", message, file, line)
        return name

    def check_corpus(self, made_for: str | None, file: str, line: int | None) -> None:
        """Refuse answers to another corpus. One that this database lacks may be this one, after an export."""
        if made_for is None or made_for not in self.stored.other_corpora:
            return
        problem = f"these answers were made for the corpus {quoted(made_for)}"
        if other := self.stored.other_corpora[made_for]:
            raise InputError(f"{problem}. Ingest them with --corpus {quoted(other)}.")
        message = f"{problem}, and were taken because their texts have the same ids and wording here."
        self.intake.warn("other corpus", message, file, line)

    def emptied_cf_lists(self) -> Risk:
        """The rows cannot show this loss, since an empty list that the input spells out is a correction."""
        where = listing((f"unit {quoted(unit)} of {text}" for text, unit in self._emptied), 3)
        sentence = f"This would empty {count(len(self._emptied), 'CF list')} whose cells are blank ({where})."
        return Risk(sentence, self._emptied, TRY_PATCH)

    def moved_cf_lists(self) -> Risk:
        """Without wording, nothing shows whether units have other ids or their CF lists were corrected."""
        worked_on = {ordering.text for ordering in self.stored.orderings.values() if ordering.kind == HUMAN}
        worked_on |= {judgement.text for judgement in self.stored.judgements if judgement.sides}
        texts = [name for name in self._doubtful if name in worked_on and self.keeps(name)]
        examples = listing((f"{quoted(name)}: {self._doubtful[name]}" for name in texts), 3)
        sentence = (
            f"This would move content between the unit ids of {count(len(texts), 'text')} ({examples}), and so change "
            "the meaning of people's orderings and judgements."
        )
        return Risk(sentence, texts, "Give each unit the id that it had")

    def _follow_moves(self) -> set[str]:
        """Put each stored text under the id that the input gives it. Returns those that others have pushed out."""
        former = self.stored.former_texts
        texts = [
            found._replace(text=found.text._replace(id=former[found.text.id])) if found.text.id in former else found
            for found in self.intake.texts
        ]
        moves = self.stored.moves(texts, self.replace)
        self.came_from = {has: had for had, has in moves.items()}
        pushed_out = {
            name: f"the former {name}" for name in self.came_from if name in self.stored.texts and name not in moves
        }
        self.changes.moved_texts = moves | pushed_out
        if moves:
            self.stored = self.stored.renamed(self.changes.moved_texts)
        return set(pushed_out.values())

    def _take_texts(self) -> None:
        pushed_out = self._follow_moves() if self.update and not self.patch and self.stored.texts else set()
        if not self.replace:
            self.present = {name: text for name, text in self.stored.texts.items() if name not in pushed_out}
        sources: dict[str, str] = {}
        for found in self.intake.texts:
            file = found.source or found.file
            if file not in sources:
                sources[file] = portable(file)
            try:
                self._take_text(self._under_present_id(found), sources[file])
            except InputError as error:
                self.intake.reject("text", InputError(error.problem, found.file, found.line))
                self._refused.add((found.file, found.text.id))
        if self.replace or self.patch:
            return
        for name, found in spare_pieces(self.intake, self.stored.names).items():
            if self.update:
                del self.present[name]
            else:
                problem = f"the document no longer has its stored piece {quoted(name)}. {BOTH_WAYS}"
                self.intake.reject("text", InputError(problem, found.file, found.line))

    def _under_present_id(self, found: Found) -> Found:
        """A source file still calls a text what it was called before `rename`."""
        former = found.text.id
        name = self.stored.former_texts.get(former, former)
        if name in self._sources and name in self._former_ids:
            raise InputError(f"the text {quoted(name)} is given twice, once under a former id. Keep one of them.")
        if name == former:
            return found
        message = f"the text {quoted(former)} was renamed, so this is stored as {quoted(name)}."
        self.intake.warn("renamed text", message, found.file, found.line)
        return found._replace(text=found.text._replace(id=name))

    def _take_text(self, found: Found, source: str | None) -> None:
        old = self.stored.texts.get(found.text.id)
        if old and old.id in self.stored.labels and not self.replace:
            found = labels.resolved(found, old, self.stored.labels[old.id], self.intake)
        if found.text.field_raters:
            found = found._replace(text=found.text._replace(field_raters=self._present_raters(found.text.field_raters)))
        text = found.text
        if self.patch:
            if old is None:
                problem = f"there is no text {quoted(text.id)} to patch."
                raise InputError(f"{problem} Check the id, or ingest the text without --patch.")
            text, source = patching.patched(found, old), self.stored.sources[text.id]
            check_text(text)
        elif old and text != old and not self.replace:
            text = versions.completed(found, old, self.update)
            is_shorter = set(text.unit_ids) < set(old.unit_ids)
            if not self.update and (differences := versions.differences(text, old)):
                problem = f"the text {quoted(text.id)} differs from the stored one in {listing(differences, 3)}."
                raise InputError(f"{problem} {BOTH_WAYS}" + (f" {TRY_PATCH}." if is_shorter else ""))
            self.shortened += [text.id] if is_shorter else []
        if old and text != old:
            self._compare(text, old, found)
        self.present[text.id] = text
        self._sources[text.id] = source

    def _present_raters(self, pairs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted({(field, self.stored.former_orderers.get(rater, rater)) for field, rater in pairs}))

    def _compare(self, text: Text, old: Text, found: Found) -> None:
        if text.units != old.units:
            kept = successors.of_units(text, old)
            if kept != {unit: unit for unit in (*old.unit_ids, *text.unit_ids)}:
                self.changes.successors[text.id] = kept
        if not (self.patch or successors.shared_wording(text, old)) and (moved := versions.moved(text, old)):
            unit, other = next(iter(moved.items()))
            self._doubtful[text.id] = f"unit {quoted(unit)} has what {quoted(other)} had"
        if versions.is_annotated_by_people(old):
            had_entities = {unit.id for unit in old.units if unit.cf} & found.without_cf
            self._emptied += [(text.id, unit.id) for unit in text.units if unit.id in had_entities and unit.cf == ()]

    def _take_details(self) -> None:
        for found in self.intake.details:
            if not self.was_refused(found.file, found.text, "metadata or relations"):
                kind = "record of metadata" if found.relations is None else "set of relations"
                with self.intake.record(kind, found.file, found.line):
                    self._take_detail(found)

    def _take_detail(self, found: FoundDetails) -> None:
        before = self.find(found.text)
        if before is None:
            raise InputError(_no_text(found))
        text = versions.with_fields(before, before, found.meta, self._present_raters(found.field_raters))
        if found.relations is not None:
            unit = self.matcher(text).unit
            relations = {Relation(unit(a), unit(b), relation) for a, b, relation in found.relations}
            text = text._replace(relations=tuple(sorted(relations)))
            check_relations(text)
        if not self.update and (differences := versions.differences(text, before)):
            problem = f"the text {quoted(text.id)} already has another value for {listing(differences, 3)}."
            raise InputError(f"{problem} Give --update to take the change.")
        self.present[text.id] = text
        self._sources.setdefault(text.id, self.stored.sources.get(text.id))

    def _write(self) -> None:
        for name in self.came_from:  # it has moved even if --skip-bad left out its new version
            if name in self.present:
                self._sources.setdefault(name, self.stored.sources[name])
        for name, source in self._sources.items():
            text, old = self.present[name], self.stored.texts.get(name)
            if old and text._replace(field_raters=old.field_raters) == old and name not in self.came_from:
                self.states["unchanged"] += 1
                self.changes.texts += [(text, source)] if text != old else []
                continue
            self.states["updated" if old else "added"] += 1
            self.changes.texts.append((text, source))
            if text.meta != "{}":
                self.fields |= _fields(text.meta) - _fields(old.meta) if old else _fields(text.meta)
            if old:
                self._describe(text, old)
        self.changes.removed_texts = [name for name in self.stored.texts if name not in self.present]
        self.states["removed"] = len(self.changes.removed_texts)

    def _describe(self, text: Text, old: Text) -> None:
        moved = [f"moved from {self.came_from[text.id]}"] if text.id in self.came_from else []
        self.changed[text.id] = listing(moved + versions.differences(text, old) + versions.gains(text, old), 4)
        if moved:
            self.intake.remarks["Texts that moved to another id, together with their orderings and ratings: {n}."] += 1
        if any(had != has for had, has in self.changes.successors.get(text.id, {}).items()):
            self.intake.remarks["Texts whose units have other ids, in their orderings and ratings too: {n}."] += 1
        if old.annotator and all(unit.cf is None for unit in text.units):
            self.intake.remarks["Texts that lose a model's entities: {n}. `annotate entities` makes them anew."] += 1
        if old.relations and text.relations is None:
            self.intake.remarks["Texts that lose their relations: {n}."] += 1


@lru_cache(maxsize=256)  # many texts have the same
def _fields(meta: str) -> frozenset[str]:
    return frozenset(json.loads(meta))


def _no_text(found: FoundDetails) -> str:
    if found.relations is not None:
        return f"there is no text {quoted(found.text)} for these relations. Check the id, or ingest the text."
    fields = listing(map(quoted, json.loads(found.meta)), 5)
    metadata = f"this metadata ({fields})" if fields else "this record"
    return (
        f"there is no text {quoted(found.text)} for {metadata}, which has no `units` or `sentences`. If one of its "
        "columns holds the text, name it with --column sentences=THEIRS; else check the id. "
        f"{OTHER_LAYOUTS}"
    )
