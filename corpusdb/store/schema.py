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
    *_may(String, "document", "source"), *_need(Boolean, "annotated", "has_roles", "has_facts"),
    *_need(BigInteger, "digest", "id_digest", "cf_digest", "focus_digest", "role_digest", "fact_digest"),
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

orderers = Table(
    "base_orderers", metadata,
    *_need(Integer, "orderer_id", "corpus_id"), *_need(String, "name", "kind"), *_need(Boolean, "anonymous"),
    PrimaryKeyConstraint("orderer_id"), UniqueConstraint("corpus_id", "name"), _in(corpora),
)  # fmt: skip

orderings = Table(
    "base_orderings", metadata,
    *_need(Integer, "text_id", "orderer_id"), *_need(ARRAY(String), "units"), *_need(Boolean, "valid"),
    *_need(BigInteger, "digest"),
    PrimaryKeyConstraint("text_id", "orderer_id"), _in(texts), _in(orderers),
)  # fmt: skip

# A row for each definition that a name has had. The latest is `is_current`.
metrics = Table(
    "base_metrics", metadata,
    *_need(Integer, "metric_id"), *_need(String, "name", "formula"), *_may(String, "learnt"),
    *_need(Boolean, "is_current", "uses_focus", "uses_roles", "uses_facts"),
    PrimaryKeyConstraint("metric_id"), UniqueConstraint("name", "formula", "learnt"),
)  # fmt: skip

# The remaining tables are derived. A row's `basis` is a digest of exactly the content that it was computed
# from, and a `first` of NULL means a free start.

# `samples` and `seed` are 0 for an exact count.
counts = Table(
    "base_counts", metadata,
    *_need(Integer, "text_id", "metric_id", "orderer_id"), *_may(String, "first"),
    *_need(BigInteger, "samples", "seed", "better", "equal", "worse"), *_may(Double, "rate_low", "rate_high"),
    *_need(BigInteger, "basis"),
    UniqueConstraint("text_id", "metric_id", "orderer_id", "first", "samples", "seed"), _in(orderings), _in(metrics),
    info={"derived": True},
)  # fmt: skip

# `leans` holds 2 P(a before b) - 1 for the pairs a < b of sorted unit ids.
best_orders = Table(
    "base_best_orders", metadata,
    *_need(Integer, "text_id", "metric_id"), *_may(String, "first"), *_need(ARRAY(BigInteger), "score"),
    *_need(BigInteger, "orders"), *_need(ARRAY(Double), "leans"), *_need(BigInteger, "basis"),
    UniqueConstraint("text_id", "metric_id", "first"), _in(texts), _in(metrics),
    info={"derived": True},
)  # fmt: skip

# `random_orders` and `seed` are 0 for the whole search space.
baselines = Table(
    "base_baselines", metadata,
    *_need(Integer, "text_id"), *_may(String, "first"), *_need(BigInteger, "random_orders", "seed"),
    *_need(ARRAY(Double), "leans"), *_need(BigInteger, "basis"),
    UniqueConstraint("text_id", "first", "random_orders", "seed"), _in(texts),
    info={"derived": True},
)  # fmt: skip

# One packed score per ordering, in lexicographic order of unit ids. The view unpacks both.
permutation_scores = Table(
    "base_permutation_scores", metadata,
    *_need(Integer, "text_id", "metric_id"), *_may(String, "first"),
    *_need(ARRAY(BigInteger), "scores", "scales", "floors"), *_need(BigInteger, "basis"),
    UniqueConstraint("text_id", "metric_id", "first"), _in(texts), _in(metrics),
    info={"derived": True},
)  # fmt: skip
