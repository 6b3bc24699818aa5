"""The tables, as SQLAlchemy metadata, each with its `TableDeclaration`. Only the migrations create them.

No key is ever emitted: DuckDB's foreign keys forbid ordinary deletions and renamings, and its indexes slow
bulk loads tenfold. The keys here drive cascading deletion and `check` instead.
"""

from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    UniqueConstraint,
)

from corpusdb.judgements import KINDS, NOTE, Kind
from corpusdb.model import CORRECTED, HUMAN, ORIGINAL
from corpusdb.store.declarations import Content, TableDeclaration

metadata = MetaData()
DECLARED: dict[str, TableDeclaration] = {}

_UNIT = ("text_id", "unit")
_BY_A_PERSON = f"orderer_id IN (SELECT orderer_id FROM old_base_orderers WHERE kind = '{HUMAN}')"
_NOT_THE_LISTED_ORDER = f"orderer_id NOT IN (SELECT orderer_id FROM old_base_orderers WHERE name = '{ORIGINAL}')"
_ANNOTATED_BY_PEOPLE = f"""text_id IN (SELECT text_id FROM old_base_texts
                                       WHERE annotator IS NULL OR ends_with(annotator, '{CORRECTED}'))"""
_HAS_PEOPLES_CF_LIST = f"{_ANNOTATED_BY_PEOPLE} AND (text_id, unit) IN (SELECT (text_id, unit) FROM old_base_cf_lists)"
# A mention goes with its entity when that leaves a corrected CF list, and gives way to the input's own mentions.
_MENTION_IS_REPLACED = """(
    EXISTS (FROM base_cf_lists l WHERE l.text_id = old.text_id AND l.unit = old.unit AND old.entity NOT IN l.cf)
    OR EXISTS (FROM base_mentions m WHERE m.text_id = old.text_id AND m.unit = old.unit))"""
_HAS_NEW_RELATIONS = "text_id IN (SELECT text_id FROM base_layers WHERE layer = 'relations')"
_DERIVED = TableDeclaration(owner=None, person=(), free_text={}, contents=(), derived=True)


def _table(name: str, declaration: TableDeclaration, *columns_and_keys: Any) -> Table:
    DECLARED[name] = declaration
    return Table(name, metadata, *columns_and_keys, info=vars(declaration))


def _of_a_text(*contents: Content, **free_text: str) -> TableDeclaration:
    """A table that holds a part of a text itself, and names no person."""
    return TableDeclaration(owner="text_id", person=(), free_text=free_text, contents=contents)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, autoincrement=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _within(parent: Table, **renamed: str) -> ForeignKeyConstraint:
    """A reference to the primary key of `parent`, by columns of the same names unless `renamed`."""
    key = list(parent.primary_key)
    return ForeignKeyConstraint([renamed.get(column.name, column.name) for column in key], key)


corpora = _table(
    "base_corpora",
    TableDeclaration(
        owner="corpus_id", person=(), free_text={"name": "the name of a corpus"}, contents=(), logged_as="corpora"
    ),
    *_required(Integer, "corpus_id"), *_required(String, "name", "centering"),
    PrimaryKeyConstraint("corpus_id"), UniqueConstraint("name"),
)  # fmt: skip

texts = _table(
    "base_texts",
    TableDeclaration(
        owner="text_id", person=(), contents=(Content("texts", "text", ("text_id",)),),
        free_text={
            "name": "a text's id", "document": "a document's id", "meta": "a text's metadata",
            "source": "the name of a text's file", "named_focus": "a page focus", "annotator": "a model's name",
        },
    ),
    *_required(Integer, "text_id", "corpus_id"), *_required(String, "name"), *_required(Integer, "units"),
    *_required(Boolean, "ordered"), *_optional(String, "first", "named_focus", "page_focus"),
    *_required(String, "meta"),
    *_optional(String, "document", "source"), *_required(BigInteger, "digest", "id_digest"),
    *_optional(String, "annotator"),
    PrimaryKeyConstraint("text_id"), UniqueConstraint("corpus_id", "name"), _within(corpora),
)  # fmt: skip

# The fields of a text's metadata that came from raters' rows and from nowhere else, with each of those raters.
field_raters = _table(
    "base_field_raters",
    TableDeclaration(owner="text_id", person=("rater",), free_text={"field": "a field of metadata"}, contents=()),
    *_required(Integer, "text_id"), *_required(String, "field", "rater"),
    PrimaryKeyConstraint("text_id", "field", "rater"), _within(texts),
)  # fmt: skip

units = _table(
    "base_units",
    _of_a_text(
        Content("units", "unit", _UNIT),
        Content("sentences", "annotated sentence", _UNIT, "sentence IS NOT NULL", is_peoples_work=_HAS_PEOPLES_CF_LIST),
        sentence="a sentence", unit="a unit's id",
    ),
    *_required(Integer, "text_id"), *_required(String, "unit"), *_required(Integer, "position"),
    *_optional(String, "sentence"),
    PrimaryKeyConstraint("text_id", "unit"), UniqueConstraint("text_id", "position"), _within(texts),
)  # fmt: skip

entities = _table(
    "base_entities",
    _of_a_text(entity="an entity"),
    *_required(Integer, "text_id"), *_required(String, "entity"),
    PrimaryKeyConstraint("text_id", "entity"), _within(texts),
)  # fmt: skip

facts = _table(
    "base_facts",
    _of_a_text(Content("facts", "fact", _UNIT, is_peoples_work="true"), predicate="a fact"),
    *_required(Integer, "text_id"), *_required(String, "unit", "predicate"),
    PrimaryKeyConstraint("text_id", "unit"), _within(units),
)  # fmt: skip

arguments = _table(
    "base_arguments",
    _of_a_text(),
    *_required(Integer, "text_id"), *_required(String, "unit"), *_required(Integer, "position"),
    *_required(String, "entity"),
    PrimaryKeyConstraint("text_id", "unit", "position"), _within(facts), _within(entities),
)  # fmt: skip

mentions = _table(
    "base_mentions",
    _of_a_text(
        Content(
            "mentions", "mention", (*_UNIT, "entity"),
            is_peoples_work=_ANNOTATED_BY_PEOPLE, is_replaced=_MENTION_IS_REPLACED,
        ),
        form="a mention",
    ),
    *_required(Integer, "text_id"), *_required(String, "unit"), *_required(Integer, "position"),
    *_required(String, "entity"),
    *_optional(String, "role", "form"), *_optional(Integer, "start"),
    PrimaryKeyConstraint("text_id", "unit", "position"), _within(units), _within(entities),
)  # fmt: skip

cf_lists = _table(
    "base_cf_lists",
    _of_a_text(Content("cf_lists", "CF list", _UNIT, is_peoples_work=_ANNOTATED_BY_PEOPLE)),
    *_required(Integer, "text_id"), *_required(String, "unit"), *_required(ARRAY(String), "cf"),
    *_optional(ARRAY(String), "roles"),
    PrimaryKeyConstraint("text_id", "unit"), _within(units),
)  # fmt: skip

relations = _table(
    "base_relations",
    _of_a_text(
        Content(
            "relations", "relation", ("text_id", "a", "b", "relation"),
            is_peoples_work="true", is_replaced=_HAS_NEW_RELATIONS,
        ),
        relation="a relation",
    ),
    *_required(Integer, "text_id"), *_required(String, "a", "b", "relation"),
    _within(units, unit="a"), _within(units, unit="b"),
)  # fmt: skip

# The layers of `layers.LAYERS` that each text has. The view base_all_layers adds the pair scores.
layers = _table(
    "base_layers",
    TableDeclaration(owner="text_id", slot=("layer",), person=(), free_text={}, contents=()),
    *_required(Integer, "text_id"), *_required(String, "layer"), *_required(BigInteger, "digest"),
    PrimaryKeyConstraint("text_id", "layer"), _within(texts),
)  # fmt: skip

# `scores` is the table [a, b], row after row, over the sorted unit ids. `units_digest` is that of the text's
# layer `units` when the scores were made: they are dropped once it changes.
pair_scores = _table(
    "base_pair_scores",
    TableDeclaration(
        owner="text_id", slot=("feature",), logged_as="pair_scores", person=(), contents=(),
        free_text={"feature": "a feature's name", "producer": "a model's name", "producer_version": "its version"},
    ),
    *_required(Integer, "text_id"), *_required(String, "feature", "scope"), *_required(ARRAY(Double), "scores"),
    *_optional(String, "producer"), *_required(BigInteger, "digest", "units_digest"),
    *_optional(String, "producer_version"),
    PrimaryKeyConstraint("text_id", "feature"), _within(texts),
)  # fmt: skip

# A model's measures of a text as a whole. `units_digest` stands for the wording and the order that the model read.
text_measures = _table(
    "base_text_measures",
    TableDeclaration(
        owner="text_id", slot=("measure",), logged_as="text_measures", person=(), contents=(),
        free_text={"measure": "a measure's name", "producer": "a model's name", "producer_version": "its version"},
    ),
    *_required(Integer, "text_id"), *_required(String, "measure"), *_required(Double, "value"),
    *_optional(String, "producer", "producer_version"), *_required(BigInteger, "digest", "units_digest"),
    PrimaryKeyConstraint("text_id", "measure"), _within(texts),
)  # fmt: skip


def _judgements(kind: Kind) -> Table:
    """The table of one kind of judgement. If raters may lack a name, they may judge a text twice, so it has no key."""
    types: dict[type, Any] = {str: String, float: Double, int: Integer, bool: Boolean, tuple: ARRAY(String)}
    slot = tuple(column.name for column in kind.slot)
    said = tuple(column.name for column in kind.columns if column not in kind.details)
    seen = tuple(side.units.name for side in kind.sides)
    contents = [Content(kind.name, kind.noun, ("text_id", *said), is_peoples_work="true", unit_lists=seen)]
    free_text = {kind.topic: f"the name of a {kind.topic}"}
    free_text |= {side.run.name: "the name of a run" for side in kind.sides if side.run}
    if NOTE in kind.details:
        contents.append(Content("notes", "note", ("text_id", *slot), "note IS NOT NULL", is_peoples_work="true"))
        free_text["note"] = "a note"
    person = ("rater", *(side.orderer.name for side in kind.sides))
    return _table(
        kind.table,
        TableDeclaration(
            owner="text_id", slot=slot, logged_as=kind.name, person=person, free_text=free_text,
            contents=tuple(contents),
        ),
        *_required(Integer, "text_id"),
        *(Column(c.name, types[c.type], nullable=c not in (*kind.slot, kind.answer)) for c in kind.columns),
        *([PrimaryKeyConstraint("text_id", *slot)] if kind.needs_rater else []), _within(texts),
    )  # fmt: skip


judgements = [_judgements(kind) for kind in KINDS]

orderers = _table(
    "base_orderers",
    TableDeclaration(owner="orderer_id", logged_as="orderers", person=("name",), free_text={}, contents=()),
    *_required(Integer, "orderer_id", "corpus_id"), *_required(String, "name", "kind"),
    *_required(Boolean, "anonymous"),
    PrimaryKeyConstraint("orderer_id"), UniqueConstraint("corpus_id", "name"), _within(corpora),
)  # fmt: skip

# The columns are those of `model.Ordering`, with `provenance` as JSON. So a partial ordering is not `valid` here, and
# whatever needs each unit once asks for that alone. All the runs of a system on a text share a slot.
orderings = _table(
    "base_orderings",
    TableDeclaration(
        owner="text_id", slot=("orderer_id",), logged_as="orderings", person=("orderer_id",),
        free_text={
            "note": "a note", "provenance": "the metric of an ordering", "run": "the name of a run",
            "raw_answer": "a system's raw answer",
        },
        contents=(
            Content(
                "orderings", "human ordering", ("text_id", "orderer_id", "run", "units", "positions"),
                _NOT_THE_LISTED_ORDER, is_peoples_work=_BY_A_PERSON, unit_lists=("units",),
            ),
            Content("notes", "note", ("text_id", "orderer_id"), "note IS NOT NULL", is_peoples_work=_BY_A_PERSON),
            Content(
                "groupings", "grouping", ("text_id", "orderer_id", "run", "sentence_sizes"),
                "sentence_sizes IS NOT NULL", is_peoples_work=_BY_A_PERSON,
            ),
        ),
    ),
    *_required(Integer, "text_id", "orderer_id"), *_required(ARRAY(String), "units"), *_required(Boolean, "valid"),
    *_required(BigInteger, "digest"), *_optional(String, "note"), *_optional(Double, "seconds"),
    *_optional(String, "provenance", "run"), *_optional(ARRAY(Integer), "positions"),
    *_optional(String, "raw_answer", "failure_cause"), *_optional(ARRAY(Integer), "sentence_sizes"),
    UniqueConstraint("text_id", "orderer_id", "run"), _within(texts), _within(orderers),
)  # fmt: skip

# A row for each definition that a name has had. The latest is `is_current`. The columns after that one
# repeat properties of `Metric`, for queries to read.
metrics = _table(
    "base_metrics",
    TableDeclaration(
        owner=None, person=(), contents=(),
        free_text={"name": "a metric's name", "formula": "a formula", "learnt": "a learnt metric"},
    ),
    *_required(Integer, "metric_id"), *_required(String, "name", "formula"), *_optional(String, "learnt"),
    *_required(Boolean, "is_current"), *_required(ARRAY(String), "needs"), *_required(ARRAY(BigInteger), "divisors"),
    *_required(Integer, "counted_up_to", "searched_up_to"),
    PrimaryKeyConstraint("metric_id"), UniqueConstraint("name", "formula", "learnt"),
)  # fmt: skip

# The next four tables are derived. A row's `inputs` is a digest of exactly the content that it was computed
# from, and a `first` of NULL means a free start.

# `samples`, `seed` and `relative_error` are the settings that the method used, and NULL where it used none.
# Splitting has no counts, but `rate` and `tied` in percent. `score` is the reference's.
counts = _table(
    "base_counts",
    _DERIVED,
    *_required(Integer, "text_id", "metric_id", "orderer_id"), *_optional(String, "first"),
    *_required(String, "method"), *_optional(BigInteger, "samples", "seed"), *_optional(Double, "relative_error"),
    *_optional(BigInteger, "better", "equal", "worse"), *_optional(Double, "rate", "tied", "reached_error"),
    *_optional(Double, "rate_low", "rate_high"),
    *_optional(ARRAY(Double), "score"), *_required(BigInteger, "inputs"),
    UniqueConstraint("text_id", "metric_id", "orderer_id", "first", "method", "samples", "seed", "relative_error"),
    ForeignKeyConstraint(["text_id", "orderer_id"], [orderings.c.text_id, orderings.c.orderer_id]), _within(metrics),
)  # fmt: skip

# `mean_signs` holds 2 P(a before b) - 1 for the pairs a < b of sorted unit ids. `score` is in whole numbers, which the
# metric's divisors turn into real ones. A metric with a user's scores has no fixed divisors, and stores `real_score`.
best_orders = _table(
    "base_best_orders",
    _DERIVED,
    *_required(Integer, "text_id", "metric_id"), *_optional(String, "first"), *_required(ARRAY(BigInteger), "score"),
    *_required(BigInteger, "orders"), *_required(ARRAY(Double), "mean_signs"), *_required(BigInteger, "inputs"),
    *_optional(ARRAY(Double), "real_score"),
    UniqueConstraint("text_id", "metric_id", "first"), _within(texts), _within(metrics),
)  # fmt: skip

# `random_orders` and `seed` are 0 for the whole search space.
baselines = _table(
    "base_baselines",
    _DERIVED,
    *_required(Integer, "text_id"), *_optional(String, "first"), *_required(BigInteger, "random_orders", "seed"),
    *_required(ARRAY(Double), "mean_signs"), *_required(BigInteger, "inputs"),
    UniqueConstraint("text_id", "first", "random_orders", "seed"), _within(texts),
)  # fmt: skip

# One packed score per ordering, in lexicographic order of unit ids. The view unpacks both. `real_scores` has each
# ordering's parts in turn, for a metric with a user's scores. With `bits`, each item of `scores` is a word of 63 bits
# that holds several scores of that width, the first one lowest.
permutation_scores = _table(
    "base_permutation_scores",
    _DERIVED,
    *_required(Integer, "text_id", "metric_id"), *_optional(String, "first"),
    *_required(ARRAY(BigInteger), "scores", "scales", "floors"), *_required(BigInteger, "inputs"),
    *_optional(ARRAY(Double), "real_scores"), *_optional(Integer, "bits"),
    UniqueConstraint("text_id", "metric_id", "first"), _within(texts), _within(metrics),
)  # fmt: skip

# A row for each change to a corpus, which outlives that corpus. `added`, `changed` and `removed` are JSON counts,
# and `time` is UTC. `step` rises each time that any change is made, undone or redone. An undone change `rests_on`
# the changes to its corpus that stood when it was undone.
changes = _table(
    "base_changes",
    TableDeclaration(
        owner=None, person=("orderers",), contents=(),
        free_text={
            "corpus": "the name of a corpus", "command": "a command in the log", "files": "a file or query in the log",
        },
    ),
    *_required(Integer, "change_id", "corpus_id"), *_required(String, "corpus", "time", "command"),
    *_required(ARRAY(String), "files", "orderers"), *_required(String, "added", "changed", "removed"),
    *_optional(String, "run"),
    *_required(Boolean, "undone"), *_optional(Integer, "step"), *_optional(ARRAY(Integer), "rests_on"),
    PrimaryKeyConstraint("change_id"),
)  # fmt: skip

# The changes that are older than `base_field_raters`, so that nobody knows whose rows gave their metadata.
untraced_changes = _table(
    "base_untraced_changes",
    TableDeclaration(owner=None, person=(), free_text={}, contents=()),
    *_required(Integer, "change_id"), _within(changes),
)  # fmt: skip

# The rows that a change overwrote, as JSON. While it is undone, they are the rows that it wrote.
undo = _table(
    "base_undo",
    TableDeclaration(owner=None, person=(), free_text={}, contents=()),
    *_required(Integer, "change_id"), *_required(String, "table_name"), *_required(Integer, "owner_id"),
    *_required(String, "part"),
    *_optional(String, "saved"),
    _within(changes),
)  # fmt: skip

# What a corpus, a text or an orderer was called before `rename`.
former_names = _table(
    "base_former_names",
    TableDeclaration(
        owner="corpus_id", slot=("kind", "former"), person=(), contents=(),
        free_text={"former": "a former name", "name": "a name given by `rename`"},
    ),
    *_required(Integer, "corpus_id"), *_required(String, "kind", "former", "name"),
    PrimaryKeyConstraint("corpus_id", "kind", "former"),
)  # fmt: skip

# What an interrupted command has finished so far. `job` is a digest of all that its work depends on.
checkpoints = _table(
    "base_checkpoints",
    _DERIVED,
    *_required(BigInteger, "job"), *_required(String, "item", "result"),
)  # fmt: skip

# The tables that the history covers, and among them those that say something about a text.
OF_CORPORA = {name: declaration for name, declaration in DECLARED.items() if declaration.owner}
OF_TEXTS = [name for name, declaration in OF_CORPORA.items() if declaration.owner == "text_id"]
ABOUT_TEXTS = [name for name in OF_TEXTS if DECLARED[name].is_about_a_text]
TEXT_ITSELF = [name for name in OF_TEXTS if name not in ABOUT_TEXTS]
