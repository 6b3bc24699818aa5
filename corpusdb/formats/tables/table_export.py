"""A corpus as the rows of our tables, and the blank sheet that an expert fills in."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from corpusdb.files import Content
from corpusdb.formats.blanks import Blank
from corpusdb.formats.names import clean, spell_cf, spell_fact, spell_ordering
from corpusdb.formats.orderings import ties
from corpusdb.formats.records import columns, judgements, metadata
from corpusdb.formats.tables import cells
from corpusdb.judgements import Judgement, Kind
from corpusdb.model import BEFORE, NEXT, Ordering, PairScores, Text, Unit

Rows = list[list[object]]  # a header, and the rows under it
_AT_ONCE = 10_000  # rows that are spelt together


def _cf_cell(unit: Unit) -> str | None:
    if unit.fact and unit.cf == unit.fact.cf:
        return None
    return columns.UNKNOWN_CF if unit.cf is None else spell_cf(unit.cf) or columns.EMPTY_CF


def _stripped(wording: str | None) -> str | None:
    """A sentence or note as `ingest` will read it. Spaces before a formula would get an apostrophe that stays."""
    return wording and wording.strip()


def meta_columns(
    texts: Iterable[Text], orderings: Iterable[Ordering] = ()
) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The fields of `meta` that a column can hold, each with its values by text; and the names of the others.

    `orderings` are those that will stand in the same table, whose columns are taken.
    """
    taken = columns.ALL.union(ordering_rows(orderings)[0])
    fields: dict[str, dict[str, Any]] = defaultdict(dict)
    for text in texts:
        for name, value in json.loads(text.meta).items():
            fields[name][text.id] = value
    same_name = Counter(map(columns.plain, fields))
    kept = {}
    for name, values in sorted(fields.items()):
        is_free = columns.plain(name) not in taken and same_name[columns.plain(name)] == 1
        if name and name == clean(name) and is_free and _reads_back(values):
            kept[name] = values
    return kept, sorted(fields.keys() - kept.keys())


def _reads_back(values: Mapping[str, Any]) -> bool:
    """Whether a column gives these values back unchanged. It changes lists, objects, and text such as "12"."""
    written = {text: clean(str(_meta_cell(value))) for text, value in values.items()}
    return all(cell and "\0" not in cell for cell in written.values()) and metadata.with_types(written) == values


def _meta_cell(value: Any) -> object:
    """A field's cell. A huge float is written as text, since a workbook would give it back as a whole number."""
    if isinstance(value, bool) or (isinstance(value, float) and abs(value) >= 1e15):
        return str(value).lower()
    return value


def unit_rows(
    texts: Iterable[Text], meta: Mapping[str, Mapping[str, Any]], labels: Mapping[str, Mapping[str, str]]
) -> Rows:
    """`labels` has those of the numbered entities, for each text that has any."""
    rows: Rows = [[*columns.UNIT_COLUMNS, *([columns.CF_LABELS] if labels else []), *meta]]
    for text in texts:
        text_cells = [text.page_focus, text.first, str(text.ordered).lower()]
        fields = [_meta_cell(values.get(text.id)) for values in meta.values()]
        own = labels.get(text.id, {})
        for unit in text.units:
            fact = spell_fact(unit.fact) if unit.fact else None
            labelled = [spell_cf(own.get(entity, entity) for entity in unit.cf or ()) or None] if labels else []
            rows.append(
                [text.id, unit.id, fact, _cf_cell(unit), _stripped(unit.sentence), *text_cells, *labelled, *fields]
            )
    return rows


def ordering_rows(orderings: Iterable[Ordering]) -> Rows:
    optional = ("sentence_sizes", "note", "seconds", "run", *columns.ANSWER_COLUMNS)
    rows: Rows = [[*columns.ORDERING_COLUMNS, *optional]]
    for o in orderings:
        cell = json.dumps(ties.nested(o), ensure_ascii=False) if o.is_partial else spell_ordering(o.units)
        sizes = "|".join(map(str, o.sentence_sizes or ())) or None
        more = [o.seconds, o.run, "true" if o.is_partial else None, _stripped(o.raw_answer), o.failure_cause]
        rows.append([o.text, o.orderer, o.kind, str(o.anonymous).lower(), cell, sizes, _stripped(o.note), *more])
    return _without_empty(rows, optional)


def relation_rows(texts: Iterable[Text]) -> Rows:
    rows: Rows = [["text", "a", "b", "relation"]]
    rows += [[text.id, one.a, one.b, one.relation] for text in texts for one in text.relations or ()]
    return rows


def score_rows(texts: Iterable[Text], scores: Iterable[PairScores]) -> Rows:
    unit_ids = {text.id: sorted(text.unit_ids) for text in texts}
    rows: Rows = [["text", "feature", "a", "b", NEXT, BEFORE, "producer", "producer_version"]]
    for table in scores:
        for (a, b), value in zip(itertools.product(unit_ids[table.text], repeat=2), table.values, strict=True):
            if a != b:
                by_scope = [float(value), None] if table.scope == NEXT else [None, float(value)]
                rows.append([table.text, table.feature, a, b, *by_scope, table.producer, table.producer_version])
    return _without_empty(rows, (NEXT, BEFORE, "producer", "producer_version")) if rows[1:] else rows


def judgement_rows(kind: Kind, judged: Iterable[tuple[Judgement, Text]]) -> Rows:
    headings = [column.heading for column in kind.columns]
    rows: Rows = [["text", *headings]]
    for judgement, text in judged:
        record = judgements.record(judgement._replace(note=_stripped(judgement.note)), text)
        rows.append([text.id, *(spell_ordering(cell) if type(cell) is tuple else cell for cell in record.values())])
    return _without_empty(rows, set(headings) - kind.needed)


def _without_empty(rows: Rows, optional: Collection[str]) -> Rows:
    """The table without those `optional` columns that no row fills."""
    header, *body = rows
    kept = [at for at, name in enumerate(header) if name not in optional or any(row[at] is not None for row in body)]
    return [[row[at] for at in kept] for row in rows]


def sheet_rows(handed: Mapping[str, Iterable[Blank]]) -> Rows:
    """The sheet on which each of these people numbers the units of their texts."""
    rows: Rows = [list(columns.SHEET_COLUMNS)]
    for orderer, blanks in handed.items():
        for blank in blanks:
            for place, card in enumerate(blank.cards):
                fixed = [1, columns.STAYS_FIRST] if blank.pinned and place == 0 else [None, None]
                rows.append([blank.text, orderer, card.code, card.wording, *fixed])
    return rows


def _joined(units: Rows, orderings: Rows) -> Iterator[list[object]]:
    """Both tables under one header. They share only the first column, and metadata comes last."""
    cut = len(columns.UNIT_COLUMNS)

    def row(of_unit: Sequence[object], of_ordering: Sequence[object]) -> list[object]:
        return [*of_unit[:cut], *of_ordering, *of_unit[cut:]]

    no_unit, no_ordering = [None] * (len(units[0]) - 1), [None] * (len(orderings[0]) - 1)
    yield row(units[0], orderings[0][1:])
    yield from (row(unit, no_ordering) for unit in units[1:])
    yield from (row([text, *no_unit], rest) for text, *rest in orderings[1:])


def write(tables: Mapping[str, Rows], to: str) -> Content:
    """One file of the format `to`. A workbook takes any tables, and a CSV or TSV file one, or units and orderings."""
    if to == "xlsx":
        from corpusdb.formats.tables import workbooks

        return workbooks.write(tables)
    rows = _joined(tables["units"], tables["orderings"]) if len(tables) > 1 else itertools.chain(*tables.values())
    return _in_pieces(rows, "," if to == "csv" else "\t")


def _in_pieces(rows: Iterator[list[object]], delimiter: str) -> Iterator[str]:
    while piece := cells.write_delimited(itertools.islice(rows, _AT_ONCE), delimiter):
        yield piece
