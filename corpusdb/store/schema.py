"""The tables, as SQLAlchemy metadata. Only the migrations create them.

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

metadata = MetaData()


def _need(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, autoincrement=False) for name in names]


def _may(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _in(parent: Table, **renamed: str) -> ForeignKeyConstraint:
    """A reference to the primary key of `parent`, by columns of the same names unless `renamed`."""
    key = list(parent.primary_key)
    return ForeignKeyConstraint([renamed.get(column.name, column.name) for column in key], key)


corpora = Table(
    "base_corpora", metadata,
    *_need(Integer, "corpus_id"), *_need(String, "name", "centering"),
    PrimaryKeyConstraint("corpus_id"), UniqueConstraint("name"),
)  # fmt: skip

texts = Table(
    "base_texts", metadata,
    *_need(Integer, "text_id", "corpus_id"), *_need(String, "name"), *_need(Integer, "units"),
    *_need(Boolean, "ordered"), *_may(String, "first", "named_focus", "page_focus"), *_need(String, "meta"),
    *_may(String, "document", "source"), *_need(BigInteger, "digest", "id_digest"), *_may(String, "annotator"),
    PrimaryKeyConstraint("text_id"), UniqueConstraint("corpus_id", "name"), _in(corpora),
)  # fmt: skip

units = Table(
    "base_units", metadata,
    *_need(Integer, "text_id"), *_need(String, "unit"), *_need(Integer, "position"), *_may(String, "sentence"),
    PrimaryKeyConstraint("text_id", "unit"), UniqueConstraint("text_id", "position"), _in(texts),
)  # fmt: skip

entities = Table(
    "base_entities", metadata,
    *_need(Integer, "text_id"), *_need(String, "entity"),
    PrimaryKeyConstraint("text_id", "entity"), _in(texts),
)  # fmt: skip

facts = Table(
    "base_facts", metadata,
    *_need(Integer, "text_id"), *_need(String, "unit", "predicate"),
    PrimaryKeyConstraint("text_id", "unit"), _in(units),
)  # fmt: skip

arguments = Table(
    "base_arguments", metadata,
    *_need(Integer, "text_id"), *_need(String, "unit"), *_need(Integer, "position"), *_need(String, "entity"),
    PrimaryKeyConstraint("text_id", "unit", "position"), _in(facts), _in(entities),
)  # fmt: skip

mentions = Table(
    "base_mentions", metadata,
    *_need(Integer, "text_id"), *_need(String, "unit"), *_need(Integer, "position"), *_need(String, "entity"),
    *_may(String, "role", "form"),
    PrimaryKeyConstraint("text_id", "unit", "position"), _in(units), _in(entities),
)  # fmt: skip

cf_lists = Table(
    "base_cf_lists", metadata,
    *_need(Integer, "text_id"), *_need(String, "unit"), *_need(ARRAY(String), "cf"), *_may(ARRAY(String), "roles"),
    PrimaryKeyConstraint("text_id", "unit"), _in(units),
)  # fmt: skip

relations = Table(
    "base_relations", metadata,
    *_need(Integer, "text_id"), *_need(String, "a", "b", "relation"),
    _in(units, unit="a"), _in(units, unit="b"),
)  # fmt: skip

# The layers of `layers.LAYERS` that each text has. The view base_all_layers adds the pair scores.
layers = Table(
    "base_layers", metadata,
    *_need(Integer, "text_id"), *_need(String, "layer"), *_need(BigInteger, "digest"),
    PrimaryKeyConstraint("text_id", "layer"), _in(texts),
)  # fmt: skip

# `scores` is the table [a, b], row after row, over the sorted unit ids. `units_digest` is that of the text's
# layer `units` when the scores were made: they are dropped once it changes.
pair_scores = Table(
    "base_pair_scores", metadata,
    *_need(Integer, "text_id"), *_need(String, "feature", "scope"), *_need(ARRAY(Double), "scores"),
    *_may(String, "producer"), *_need(BigInteger, "digest", "units_digest"),
    PrimaryKeyConstraint("text_id", "feature"), _in(texts),
)  # fmt: skip

# Raters without a name may rate a text several times, so there is no key.
ratings = Table(
    "base_ratings", metadata,
    *_need(Integer, "text_id"), *_need(String, "rater", "scale"), *_need(Double, "rating"),
    _in(texts),
)  # fmt: skip

orderers = Table(
    "base_orderers", metadata,
    *_need(Integer, "orderer_id", "corpus_id"), *_need(String, "name", "kind"), *_need(Boolean, "anonymous"),
    PrimaryKeyConstraint("orderer_id"), UniqueConstraint("corpus_id", "name"), _in(corpora),
)  # fmt: skip

# `provenance` is a `model.Provenance` as JSON.
orderings = Table(
    "base_orderings", metadata,
    *_need(Integer, "text_id", "orderer_id"), *_need(ARRAY(String), "units"), *_need(Boolean, "valid"),
    *_need(BigInteger, "digest"), *_may(String, "note"), *_may(Double, "seconds"), *_may(String, "provenance"),
    PrimaryKeyConstraint("text_id", "orderer_id"), _in(texts), _in(orderers),
)  # fmt: skip

# A row for each definition that a name has had. The latest is `is_current`. The columns after that one
# repeat properties of `Metric`, for queries to read.
metrics = Table(
    "base_metrics", metadata,
    *_need(Integer, "metric_id"), *_need(String, "name", "formula"), *_may(String, "learnt"),
    *_need(Boolean, "is_current"), *_need(ARRAY(String), "needs"), *_need(ARRAY(BigInteger), "divisors"),
    *_need(Integer, "counted_up_to", "searched_up_to"),
    PrimaryKeyConstraint("metric_id"), UniqueConstraint("name", "formula", "learnt"),
)  # fmt: skip

# The next four tables are derived. A row's `inputs` is a digest of exactly the content that it was computed
# from, and a `first` of NULL means a free start.

# `samples`, `seed` and `relative_error` are the settings that the method used, and NULL where it used none.
# Splitting has no counts, but `rate` and `tied` in percent. `score` is the reference's.
counts = Table(
    "base_counts", metadata,
    *_need(Integer, "text_id", "metric_id", "orderer_id"), *_may(String, "first"),
    *_need(String, "method"), *_may(BigInteger, "samples", "seed"), *_may(Double, "relative_error"),
    *_may(BigInteger, "better", "equal", "worse"), *_may(Double, "rate", "tied", "reached_error"),
    *_may(Double, "rate_low", "rate_high"),
    *_may(ARRAY(Double), "score"), *_need(BigInteger, "inputs"),
    UniqueConstraint("text_id", "metric_id", "orderer_id", "first", "method", "samples", "seed", "relative_error"),
    _in(orderings), _in(metrics),
    info={"derived": True},
)  # fmt: skip

# `mean_signs` holds 2 P(a before b) - 1 for the pairs a < b of sorted unit ids.
best_orders = Table(
    "base_best_orders", metadata,
    *_need(Integer, "text_id", "metric_id"), *_may(String, "first"), *_need(ARRAY(BigInteger), "score"),
    *_need(BigInteger, "orders"), *_need(ARRAY(Double), "mean_signs"), *_need(BigInteger, "inputs"),
    UniqueConstraint("text_id", "metric_id", "first"), _in(texts), _in(metrics),
    info={"derived": True},
)  # fmt: skip

# `random_orders` and `seed` are 0 for the whole search space.
baselines = Table(
    "base_baselines", metadata,
    *_need(Integer, "text_id"), *_may(String, "first"), *_need(BigInteger, "random_orders", "seed"),
    *_need(ARRAY(Double), "mean_signs"), *_need(BigInteger, "inputs"),
    UniqueConstraint("text_id", "first", "random_orders", "seed"), _in(texts),
    info={"derived": True},
)  # fmt: skip

# One packed score per ordering, in lexicographic order of unit ids. The view unpacks both.
permutation_scores = Table(
    "base_permutation_scores", metadata,
    *_need(Integer, "text_id", "metric_id"), *_may(String, "first"),
    *_need(ARRAY(BigInteger), "scores", "scales", "floors"), *_need(BigInteger, "inputs"),
    UniqueConstraint("text_id", "metric_id", "first"), _in(texts), _in(metrics),
    info={"derived": True},
)  # fmt: skip

# A row for each change to a corpus, which outlives that corpus. `added`, `changed` and `removed` are JSON counts,
# and `time` is UTC.
changes = Table(
    "base_changes", metadata,
    *_need(Integer, "change_id", "corpus_id"), *_need(String, "corpus", "time", "command"),
    *_need(ARRAY(String), "files", "orderers"), *_need(String, "added", "changed", "removed"), *_may(String, "run"),
    *_need(Boolean, "undone"),
    PrimaryKeyConstraint("change_id"),
)  # fmt: skip

# The rows that a change overwrote, as JSON.
undo = Table(
    "base_undo", metadata,
    *_need(Integer, "change_id"), *_need(String, "table_name"), *_need(Integer, "owner_id"), *_need(String, "part"),
    *_may(String, "saved"),
    _in(changes),
)  # fmt: skip

# What a corpus, a text or an orderer was called before `rename`.
former_names = Table(
    "base_former_names", metadata,
    *_need(Integer, "corpus_id"), *_need(String, "kind", "former", "name"),
    PrimaryKeyConstraint("corpus_id", "kind", "former"),
)  # fmt: skip

# What an interrupted command has finished so far. `job` is a digest of all that its work depends on.
checkpoints = Table(
    "base_checkpoints", metadata,
    *_need(BigInteger, "job"), *_need(String, "item", "result"),
    info={"derived": True},
)  # fmt: skip
