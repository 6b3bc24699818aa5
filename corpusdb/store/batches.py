"""Texts and orderings as the rows of their tables, in Arrow batches that DuckDB loads in bulk.

Making the rows needs no database: a batch names its orderers, and leaves out its corpus.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from corpusdb.coherence import layers
from corpusdb.model import ORIGINAL, Ordering, Text
from corpusdb.store.digests import id_digest, of_bare_sentences, ordering_digest, text_digest
from corpusdb.store.session import Row, Session, arrow_table

if TYPE_CHECKING:
    import pyarrow

AT_ONCE = 5_000  # texts or orderings whose rows are in memory together
# The tables that hold a `Text`.
COLUMNS = {
    "base_texts": """text_id name units ordered first named_focus page_focus meta document source digest id_digest
                     annotator""",
    "base_layers": "text_id layer digest",
    "base_field_raters": "text_id field rater",
    "base_relations": "text_id a b relation",
    "base_units": "text_id unit position sentence",
    "base_entities": "text_id entity",
    "base_facts": "text_id unit predicate",
    "base_arguments": "text_id unit position entity",
    "base_mentions": "text_id unit position entity role form start",
    "base_cf_lists": "text_id unit cf roles",
}
_ORIGINAL_COLUMNS = "text_id orderer units valid digest"
_OF_ORDERINGS = [name for name in Ordering._fields if name not in ("text", "kind", "anonymous", "provenance")]
_ORDERING_COLUMNS = " ".join(["text_id", "digest", "provenance", *_OF_ORDERINGS])


class TableRows(NamedTuple):
    table: str
    rows: "pyarrow.Table"


def load(session: Session, batches: Iterable[TableRows], corpus_id: int, first_id: int = 0) -> None:
    """Insert the batches, whose orderers must be stored. `first_id` is added to the numbers of their texts."""
    for table, rows in batches:
        select = f"SELECT * REPLACE (text_id + {first_id} AS text_id) FROM batch"
        if table == "base_texts":
            select = f"SELECT *, {corpus_id} AS corpus_id FROM ({select})"
        elif table == "base_orderings":
            orderers = f"SELECT orderer_id, name AS orderer FROM base_orderers WHERE corpus_id = {corpus_id}"
            select = f"SELECT * EXCLUDE (orderer) FROM ({select}) JOIN ({orderers}) USING (orderer)"
        with session.registered(rows):
            session.rows(f"INSERT INTO {table} BY NAME {select}")


def of_texts(texts: Sequence[tuple[Text, str | None]], numbers: Mapping[str, int]) -> Iterator[TableRows]:
    """The rows of texts, each given with its source, and of their `original` orderings."""
    for start in range(0, len(texts), AT_ONCE):
        rows = _TextRows()
        for text, source in texts[start : start + AT_ONCE]:
            rows.add(numbers[text.id], text, source)
        yield from rows.batches()


def of_orderings(orderings: Sequence[Ordering], numbers: Mapping[str, int]) -> Iterator[TableRows]:
    as_stored = attrgetter(*_OF_ORDERINGS)
    for start in range(0, len(orderings), AT_ONCE):
        rows = []
        for o in orderings[start : start + AT_ONCE]:
            provenance = json.dumps(o.provenance._asdict()) if o.provenance else None
            rows.append((numbers[o.text], ordering_digest(o.units, o.positions, o.run), provenance, *as_stored(o)))
        yield TableRows("base_orderings", arrow_table(_ORDERING_COLUMNS, rows))


class _TextRows:
    def __init__(self) -> None:
        self.rows: dict[str, list[Row]] = {table: [] for table in COLUMNS}
        self.originals: list[Row] = []
        # There are many more units than texts, so theirs are kept as columns from the start.
        self.text_ids: list[int] = []
        self.unit_ids: list[str] = []
        self.positions: list[int] = []
        self.sentences: list[str | None] = []

    def add(self, number: int, text: Text, source: str | None) -> None:
        ids, cf_lists, facts, sentences, mentions = zip(*text.units, strict=True)
        is_bare = cf_lists.count(None) == len(ids) and not (any(facts) or any(mentions)) and text.relations is None
        if is_bare and all(sentences):
            whole, of_ids, of_layers = of_bare_sentences(text, ids, sentences)
            focus = text.page_focus or None
        else:
            whole, of_ids, of_layers = text_digest(text), id_digest(text), layers.digests(text)
            focus = layers.page_focus(text)
            self._add_annotation(number, text)
        name, _, ordered, first, named_focus, meta, document, _, annotator, field_raters = text
        size = len(ids)
        row = (number, name, size, ordered, first, named_focus, focus, meta, document, source, whole, of_ids, annotator)
        self.rows["base_texts"].append(row)
        for field, rater in field_raters:
            self.rows["base_field_raters"].append((number, field, rater))
        for layer, value in of_layers.items():
            self.rows["base_layers"].append((number, layer, value))
        if ordered:
            self.originals.append((number, ORIGINAL, ids, True, ordering_digest(ids, None, None)))
        self.text_ids += [number] * size
        self.unit_ids += ids
        self.positions += range(1, size + 1)
        self.sentences += sentences

    def _add_annotation(self, number: int, text: Text) -> None:
        rows = self.rows
        entities: set[str] = set()
        for unit in text.units:
            if unit.cf is not None:
                rows["base_cf_lists"].append((number, unit.id, unit.cf, unit.roles))
                entities.update(unit.cf)
            if fact := unit.fact:
                rows["base_facts"].append((number, unit.id, fact.predicate))
                rows["base_arguments"] += [(number, unit.id, at, entity) for at, entity in enumerate(fact.args, 1)]
                entities.update(fact.args)
            for at, mention in enumerate(unit.mentions, 1):
                rows["base_mentions"].append((number, unit.id, at, *mention))
                entities.add(mention.entity)
        rows["base_entities"] += [(number, entity) for entity in sorted(entities)]
        rows["base_relations"] += [(number, link.a, link.b, link.relation) for link in text.relations or ()]

    def batches(self) -> Iterator[TableRows]:
        import pyarrow

        units = [self.text_ids, self.unit_ids, self.positions, self.sentences]
        yield TableRows("base_units", pyarrow.table(units, COLUMNS["base_units"].split()))
        for table, rows in self.rows.items():
            if rows:
                yield TableRows(table, arrow_table(COLUMNS[table], rows))
        if self.originals:
            yield TableRows("base_orderings", arrow_table(_ORIGINAL_COLUMNS, self.originals))
