"""A record that holds a whole text: its units, and all that people and models have made of it."""

import json
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.found import NONE, Found, FoundDetails, FoundMeasures, FoundOrdering, FoundScores, Pair
from corpusdb.formats.intake import Intake
from corpusdb.formats.letter_case import warn_of_entities
from corpusdb.formats.names import clean, parse_fact
from corpusdb.formats.orderings.plans import parse_sizes
from corpusdb.formats.prose import sentences
from corpusdb.formats.records import judgements, values
from corpusdb.formats.records.columns import ANSWER_COLUMNS, ORDERING_DETAILS, OUTPUT_COLUMNS, RATED_COLUMNS, cell_of
from corpusdb.formats.records.rows import Row
from corpusdb.formats.records.texts import sentence_units
from corpusdb.formats.records.values import name, optional, typed
from corpusdb.formats.tables import cells
from corpusdb.judgements import KINDS, Kind
from corpusdb.model import (
    BEFORE,
    CENTERING,
    FIXED,
    FREE,
    NEXT,
    ROLES,
    Fact,
    Mention,
    Provenance,
    Relation,
    Text,
    TextMeasures,
    Unit,
    is_split,
)  # fmt: skip
from corpusdb.words import article, listing, quoted

_CONTAINERS = ("units", "orderings", "meta", "relations", "pair_scores", "ratings")
_JUDGEMENTS = tuple(kind.name for kind in KINDS)
_OF_TEXTS = frozenset({"ordered", "first", "page_focus", "document", "centering", "annotator"})
_OF_EXPORTS = ("orderers", "runs", "source", "meta_raters", "text_measures")
KEYS = _OF_TEXTS | {*_CONTAINERS, "id", "sentences", *_JUDGEMENTS, *_OF_EXPORTS}
SIGNS = frozenset({*_CONTAINERS, *_JUDGEMENTS})  # a record with none of these keys is flat
_UNIT_KEYS = frozenset(Unit._fields)
_ONLY_META = frozenset({"meta"})
_FACT_KEYS = frozenset(Fact._fields)
_MENTION_KEYS = frozenset(Mention._fields)
_RELATION_KEYS = frozenset(Relation._fields)
_PROVENANCE_KEYS = frozenset(Provenance._fields)
_SCORES_KEYS = frozenset({NEXT, BEFORE, "producer", "producer_version"})
_RUN_KEYS = frozenset({"orderer", "run", "ordering"})
# A list under one of these names is ours only if each item has these keys. Anything else is a field like any other.
_LISTS = {"runs": _RUN_KEYS} | {kind.name: kind.needed for kind in KINDS if kind.name not in _CONTAINERS}
_ORDERER_KEYS = frozenset({*ORDERING_DETAILS, "provenance", *ANSWER_COLUMNS})
# Beside an `ordering` or a `rating`, these are read as they are in a table.
_ROW_KEYS = {"ordering": ("orderer", "shown", *ORDERING_DETAILS), "rating": ("rater", "scale", "note", "seconds")}


def is_nested(record: dict[str, Any]) -> bool:
    if "orderings" in record or any(isinstance(record.get(key), list | dict) for key in _CONTAINERS):
        return True
    return any(_listed(record, key) for key in _JUDGEMENTS if key in _LISTS)


def _listed(record: dict[str, Any], key: str) -> list[dict[str, Any]] | None:
    """The items under a key of `_LISTS`, or None if what stands there is not ours."""
    if not isinstance(items := record.get(key), list):
        return None
    return items if all(isinstance(item, dict) and item.keys() >= _LISTS[key] for item in items) else None


def read(record: dict[str, Any], default_id: str, intake: Intake, file: str, line: int) -> dict[str, Any]:
    """Read a record, and return the row that is left of it, which is mostly nothing."""
    record = dict(record)
    brings_text = record.get("sentences") is not None or record.get("units") is not None
    if isinstance(record.get("entity_labels"), dict) and record.get("units") is not None:
        del record["entity_labels"]  # `export` writes them for people to read, and they follow from the mentions
    row = {}
    for lead, followers in _ROW_KEYS.items():
        if lead in record:
            row.update({key: record.pop(key) for key in (lead, *followers) if key in record})
    if "ordering" in row:
        ours = [key for key in OUTPUT_COLUMNS if key in intake.options.columns or not brings_text]
        row.update({key: record.pop(key) for key in ours if key in record})
    if "rating" in row and "of" in record and (not brings_text or "of" in intake.options.columns):
        row.update({key: record.pop(key) for key in RATED_COLUMNS if key in record})
    if "id" not in record and "text" in record:
        record["id"] = record.pop("text")
    has_id = "id" in record or (record.get("sentences") is None and record.get("units") is None)
    text_id = name(record.get("id"), "the text's `id`") if has_id else default_id
    rater = name(row["rater"], "`rater`") if row.get("rater") not in (None, "") else None
    _Record(record, text_id, intake, file, line, rater).read(has_id)
    return {"id": text_id, **row} if row else {}


class _Record:
    def __init__(self, record: dict[str, Any], text_id: str, intake: Intake, file: str, line: int, rater: str | None):
        self.record, self.id, self.intake, self.file, self.line = record, text_id, intake, file, line
        self.rater = rater  # whose row the record is, if it has a rating of its own

    def read(self, has_id: bool) -> None:
        record = self.record
        if record.get("units") is not None or record.get("sentences") is not None:
            self._text(has_id)
        elif any(record.get(key) is not None for key in _OF_TEXTS) or not self._adds_anything():
            raise InputError(
                f"the text {quoted(self.id)} has no `units` or `sentences`. Add them; a record that adds to a known "
                "text has its `id` and `orderings`, `meta`, `relations`, `pair_scores` or `ratings`."
            )
        elif record.get("meta") is not None or record.get("relations") is not None:
            meta = self._meta()
            details = FoundDetails(self.id, self.file, self.line, meta, self._relations(), self._field_raters(meta))
            self.intake.details.append(details)
        else:
            self._known(record, KEYS, "a text")

        described = {clean(orderer): about for orderer, about in optional(record, "orderers", dict, {}).items()}
        for orderer, units in optional(record, "orderings", dict, {}).items():
            try:
                self._ordering(name(orderer, "an orderer's name"), units, described.get(clean(orderer), {}))
            except InputError as error:
                self.intake.reject("ordering", InputError(error.problem, self.file, self.line))
        for run in _listed(record, "runs") or ():
            with self.intake.record("ordering", self.file, self.line):
                about = {key: value for key, value in run.items() if key not in _RUN_KEYS}
                self._ordering(name(run["orderer"], "`orderer`"), run["ordering"], about, name(run["run"], "`run`"))
        for feature, scores in optional(record, "pair_scores", dict, {}).items():
            with self.intake.record("table of scores", self.file, self.line):
                self._scores(name(feature, "a feature's name"), scores)
        if isinstance(record.get("text_measures"), dict):
            with self.intake.record("set of measures", self.file, self.line):
                self._measures(record["text_measures"])
        for kind in KINDS:
            items = _listed(record, kind.name) if kind.name in _LISTS else optional(record, kind.name, list)
            for item in items or ():
                with self.intake.record(kind.noun, self.file, self.line):
                    self._judgement(kind, item)

    def _adds_anything(self) -> bool:
        return any(self.record.get(key) is not None for key in SIGNS)

    def _judgement(self, kind: Kind, item: Any) -> None:
        """Read an object as the row of a table, whose cells are text. Any other item is an answer alone."""
        answer, headings = kind.answer.heading, frozenset(column.heading for column in kind.columns)
        record = item if type(item) is dict else {answer: item}
        if answer not in record and not record.keys() <= headings:
            keys = listing(map(quoted, record), 4)
            raise InputError(f"{article(kind.noun)} has the keys {keys}. Put its number under `{answer}`.")
        self._known(record, headings, article(kind.noun))
        cells: dict[str, Any] = {"text": self.id}
        for column in kind.columns:
            value = record.get(column.heading)
            if type(value) is str:
                cells[cell_of(column)] = value if column.heading == "note" else clean(value)
            elif type(value) is list and column.type is tuple:
                cells[cell_of(column)] = value
            elif isinstance(value, list | dict):
                raise InputError(f"`{column.heading}` must be one value, and is {values.shown(value)}. Correct it.")
            elif value is not None:
                cells[cell_of(column)] = values.as_text(value)
        if self.record.keys() >= {"source", "units"} and type(record.get(answer)) is float:  # as `export` writes it
            self.intake.exports.add(self.file)
        judgements.read(kind, Row(self.line, cells, record, None), self.intake, self.file)

    def _known(self, record: Any, keys: frozenset[str], what: str) -> dict[str, Any]:
        if type(record) is dict and keys.issuperset(record):
            return record
        for key in sorted(typed(record, dict, what).keys() - keys):
            self.intake.left_out[f"unknown key {quoted(key)} in {what}"] += 1
        return record

    def _name(self, key: str) -> str | None:
        return None if self.record.get(key) is None else name(self.record[key], f"`{key}`")

    def _text(self, has_id: bool) -> None:
        record = self.record
        for parameter, value in optional(record, "centering", dict, {}).items():
            if not (is_split(value) if parameter == "split" else value in CENTERING.get(parameter, ())):
                problem = f"`centering` has {quoted(parameter)}: {values.shown(value)}, which is unknown. Remove it."
                raise InputError(problem)
            self.intake.apply(parameter, value)
        without_cf = NONE
        if record.get("units") is not None:
            units = self._units(typed(record["units"], list, "`units`"))
            silent = NONE if record.get("meta") is not None else _ONLY_META
            if self.intake.options.patch:
                silent |= {key for key in _OF_TEXTS if record.get(key) is None}
                silent |= {"unit" for given in record["units"] if "id" not in given}
                pairs = zip(units, record["units"], strict=True)
                without_cf = frozenset(unit.id for unit, given in pairs if given.get("cf") is None)
            source = optional(record, "source", str)
        else:
            units = sentence_units(record["sentences"], self.intake, self.file, self.line)
            silent, source = sentences.unsaid_by(*record), None
        meta = self._meta()
        text = Text(
            self.id,
            units,
            ordered=optional(record, "ordered", bool, True),
            first=self._name("first"),
            page_focus=self._name("page_focus"),
            meta=meta,
            document=self._name("document"),
            relations=self._relations(),
            annotator=self._name("annotator"),
            field_raters=self._field_raters(meta),
        )
        found = Found(text, self.file, self.line, has_id, source, silent, without_cf)
        warn_of_entities(found, self.intake)
        self.intake.add(found)

    def _meta(self) -> str:
        """`meta`, and the record's other scalar fields."""
        record = self.record
        fields = dict(optional(record, "meta", dict, {}))
        # `source` is ours only beside `units`, where `export` writes it.
        unused = "source" if record.get("units") is None else "sentences"
        for key in sorted(record):
            if key in KEYS and key != unused and (key not in _LISTS or _listed(record, key) is not None):
                continue
            value = record[key]
            if isinstance(value, list | dict | cells.Unreadable) or key in fields:
                self.intake.left_out[f"unknown key {quoted(key)} in a text"] += 1
            elif (kept := values.field(value)) is not None:
                fields[key] = kept
        return values.meta(fields)

    def _field_raters(self, meta: str) -> tuple[tuple[str, str], ...]:
        """The fields of `meta` that came from raters' rows, as this record is or as `export` has noted."""
        noted = optional(self.record, "meta_raters", dict, {})
        pairs = set()
        for field in json.loads(meta) if noted or self.rater else ():
            raters = values.names(noted.get(field, []), "a field's `meta_raters`") or [self.rater or ""]
            pairs |= {(field, rater) for rater in raters if rater}
        return tuple(sorted(pairs))

    def _relations(self) -> tuple[Relation, ...] | None:
        if self.record.get("relations") is None:
            return None
        relations = set()
        for given in typed(self.record["relations"], list, "`relations`"):
            self._known(given, _RELATION_KEYS, "a relation")
            relations.add(Relation(*(name(given.get(key), f"a relation's `{key}`") for key in Relation._fields)))
        return tuple(sorted(relations))

    def _units(self, records: list[Any]) -> tuple[Unit, ...]:
        if all(type(record) is dict and "id" not in record for record in records):
            records = [record | {"id": number} for number, record in enumerate(records)]
        return tuple(map(self._unit, records))

    def _unit(self, record: Any) -> Unit:
        self._known(record, _UNIT_KEYS, "a unit")
        unit_id = name(record.get("id"), "a unit's `id`")
        fact = None if record.get("fact") is None else self._fact(record["fact"])
        mentions = tuple(map(self._mention, optional(record, "mentions", list, ())))
        cf = fact.cf if fact else None
        if record.get("cf") is not None:
            cf = values.cf(record["cf"], self.intake, self.file)
        elif mentions and not fact:
            ranked = sorted(mentions, key=lambda mention: ROLES.index(mention.role or "X"))
            cf = tuple(dict.fromkeys(mention.entity for mention in ranked))
        return Unit(unit_id, cf, fact, optional(record, "sentence", str) or None, mentions)

    def _fact(self, value: Any) -> Fact:
        if isinstance(value, str):
            return parse_fact(value)
        self._known(value, _FACT_KEYS, "a fact")
        predicate = name(value.get("predicate"), "a fact's `predicate`")
        return Fact(predicate, tuple(values.names(value.get("args"), "a fact's `args`")))

    def _mention(self, record: Any) -> Mention:
        self._known(record, _MENTION_KEYS, "a mention")
        role = optional(record, "role", str)
        if role is not None and role not in ROLES:
            raise InputError(f"a mention has the role {quoted(role)}. Use {listing(ROLES, last='or')}.")
        entity = name(record.get("entity"), "a mention's `entity`")
        return Mention(entity, role, optional(record, "form", str), optional(record, "start", int))

    def _ordering(self, orderer: str, units: Any, about: Any, run: str | None = None) -> None:
        if isinstance(units, dict):
            units = values.ordering(units)
        elif not isinstance(units, str):
            units = values.ordering(typed([] if units is None else units, list, "each of `orderings`"))
        found = FoundOrdering(self.id, orderer, units, self.file, self.line, run=run)
        if self._known(about, _ORDERER_KEYS, "an orderer"):
            found = found._replace(
                kind=values.kind(optional(about, "kind", str)),
                anonymous=optional(about, "anonymous", bool),
                note=optional(about, "note", str) or None,
                seconds=values.seconds(about.get("seconds")),
                sentence_sizes=parse_sizes(about.get("sentence_sizes")),
                provenance=None if about.get("provenance") is None else self._provenance(about["provenance"]),
                partial=optional(about, "partial", bool, False),
                raw_answer=optional(about, "raw_answer", str),
                failure_cause=optional(about, "failure_cause", str),
            )
        self.intake.orderings.append(found)

    def _provenance(self, record: Any) -> Provenance:
        self._known(record, _PROVENANCE_KEYS, "`provenance`")
        inputs = name(record.get("inputs"), "`inputs`")
        if record.get("start") not in (FIXED, FREE) or not inputs.isdecimal() or len(inputs) > 19 or int(inputs) >> 63:
            raise InputError("`provenance` is not as `export` wrote it. Remove it.")
        return Provenance(
            start=record["start"],
            metric=typed(record.get("metric"), str, "`metric`"),
            layers=tuple(values.names(record.get("layers"), "`layers`")),
            inputs=int(inputs),
            fitted=typed(record.get("fitted"), bool, "`fitted`"),
            fitted_cuts=optional(record, "fitted_cuts", bool, False),
        )

    def _measures(self, record: dict[str, Any]) -> None:
        self._known(record, frozenset(TextMeasures._fields), "`text_measures`")
        wording = name(record.get("wording"), "`wording` in `text_measures`")
        if not wording.isdecimal() or len(wording) > 19:
            raise InputError("`text_measures` is not as `export` wrote it. Remove it.")
        given = typed(record.get("values"), dict, "`values` in `text_measures`")
        numbers = {key: values.number(value, f"the measure {quoted(key)}") for key, value in given.items()}
        made_by = name(record.get("producer"), "`producer`"), optional(record, "producer_version", str)
        measures = TextMeasures(self.id, numbers, int(wording), *made_by)
        self.intake.measures.append(FoundMeasures(self.id, measures, self.file, self.line))

    def _scores(self, feature: str, record: Any) -> None:
        self._known(record, _SCORES_KEYS, "`pair_scores`")
        scopes = [scope for scope in (NEXT, BEFORE) if record.get(scope) is not None]
        if len(scopes) != 1:
            raise InputError(f"the feature {quoted(feature)} needs its scores under either `next` or `before`.")
        pairs = []
        for a, row in typed(record[scopes[0]], dict, f"`{scopes[0]}`").items():
            for b, value in typed(row, dict, f"the scores of the unit {quoted(a)}").items():
                score = values.number(value, f"the score of {a!r} and {b!r}")
                pairs.append(Pair(clean(a), clean(b), score, self.line))
        made_by = (optional(record, key, str) or None for key in ("producer", "producer_version"))
        self.intake.scores.append(FoundScores(self.id, feature, scopes[0], pairs, self.file, self.line, *made_by))
