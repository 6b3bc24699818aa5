"""The second format: layers, relations, pair scores, ratings, comments on orderings, and a history of changes.

Every stored result stays valid. The digests that were columns of a text become its layers, bit for bit.
"""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

from corpusdb.model import digest

revision = "0002"
down_revision = "0001"

TYPES: dict[str, sa.types.TypeEngine] = {
    "int": sa.Integer(),
    "long": sa.BigInteger(),
    "real": sa.Double(),
    "flag": sa.Boolean(),
    "text": sa.String(),
    "longs": sa.ARRAY(sa.BigInteger()),
    "reals": sa.ARRAY(sa.Double()),
    "texts": sa.ARRAY(sa.String()),
}

# name:type, with ? after a column that may be NULL.
NEW_TABLES = {
    "base_layers": "text_id:int layer:text digest:long",
    "base_relations": "text_id:int a:text b:text relation:text",
    "base_pair_scores": "text_id:int feature:text scope:text scores:reals producer:text? digest:long units_digest:long",
    "base_ratings": "text_id:int rater:text scale:text rating:real",
    "base_checkpoints": "job:long item:text result:text",
    "base_changes": """
        change_id:int corpus_id:int corpus:text time:text command:text files:texts orderers:texts added:text
        changed:text removed:text run:text? undone:flag""",
    "base_undo": "change_id:int table_name:text owner_id:int part:text saved:text?",
    "base_former_names": "corpus_id:int kind:text former:text name:text",
}

# DuckDB cannot add a NOT NULL column, so these tables are made anew: their columns, and what fills them.
REBUILT = {
    "base_metrics": (
        """metric_id:int name:text formula:text learnt:text? is_current:flag needs:texts divisors:longs
           counted_up_to:int searched_up_to:int""",
        """metric_id, name, formula, learnt, is_current,
           ['cf'] || if(uses_focus, ['focus'], []) || if(uses_roles, ['roles'], []) || if(uses_facts, ['facts'], []),
           list_transform(string_split(formula, ','), lambda part: 1), 21, 21""",
    ),
    "base_counts": (
        """text_id:int metric_id:int orderer_id:int first:text? method:text samples:long? seed:long?
           relative_error:real? better:long? equal:long? worse:long? rate:real? tied:real? reached_error:real?
           rate_low:real? rate_high:real? score:reals? inputs:long""",
        """text_id, metric_id, orderer_id, first, if(samples = 0, 'exact', 'sampled'), nullif(samples, 0),
           if(samples = 0, NULL, seed), NULL, better, equal, worse, NULL, NULL, NULL, rate_low, rate_high,
           NULL, basis""",
    ),
    "base_texts": (
        """text_id:int corpus_id:int name:text units:int ordered:flag first:text? named_focus:text? page_focus:text?
           meta:text document:text? source:text? digest:long id_digest:long annotator:text?""",
        """text_id, corpus_id, name, units, ordered, first, named_focus, page_focus, meta, document, source, digest,
           id_digest, NULL""",
    ),
}

OLD_LAYERS = """
    INSERT INTO base_layers
    SELECT text_id, 'cf', cf_digest FROM base_texts WHERE annotated
    UNION ALL SELECT text_id, 'focus', focus_digest FROM base_texts WHERE annotated
    UNION ALL SELECT text_id, 'roles', role_digest FROM base_texts WHERE has_roles
    UNION ALL SELECT text_id, 'facts', fact_digest FROM base_texts WHERE has_facts"""
UNITS = """
    SELECT text_id, unit, sentence, predicate, coalesce(args, []), cf
    FROM base_units
    LEFT JOIN base_facts USING (text_id, unit)
    LEFT JOIN base_cf_lists USING (text_id, unit)
    LEFT JOIN (SELECT text_id, unit, list_transform(list_sort(list((position, entity))), lambda a: a[2]) AS args
               FROM base_arguments GROUP BY text_id, unit) USING (text_id, unit)
    WHERE text_id BETWEEN ? AND ? ORDER BY text_id, unit"""
# The random baseline of plain text now follows its sentences. Those that are stored are as random, and are kept.
BASELINES = """
    UPDATE base_baselines SET inputs = now.inputs
    FROM base_baseline_inputs now JOIN base_texts t USING (text_id)
    WHERE base_baselines.text_id = now.text_id AND base_baselines.inputs = t.id_digest AND now.inputs <> t.id_digest"""
TEXTS_AT_ONCE = 20_000


def run(statement: str, *values: object) -> Any:
    return op.get_bind().exec_driver_sql(statement, values or None)


def create(table: str, columns: str) -> None:
    pairs = (column.split(":") for column in columns.split())
    op.create_table(table, *(sa.Column(name, TYPES[kind.rstrip("?")], nullable="?" in kind) for name, kind in pairs))


def new_layers(rows: list[Any]) -> Iterator[tuple[int, str, int]]:
    for text_id, units in itertools.groupby(rows, lambda row: row[0]):
        _, ids, sentences, predicates, arguments, cf_lists = zip(*units, strict=True)
        wordings = [
            sentence or (cf if predicate is None else [predicate, args])
            for sentence, predicate, args, cf in zip(sentences, predicates, arguments, cf_lists, strict=True)
        ]
        yield text_id, "units", digest("units", ids, wordings)
        if None not in predicates:
            yield text_id, "arguments", digest("arguments", ids, arguments)
        if all(sentences):
            yield text_id, "sentences", digest("sentences", ids, sentences)


def fill_layers() -> None:
    run(OLD_LAYERS)
    last = run("SELECT coalesce(max(text_id), 0) FROM base_texts").scalar()
    for start in range(0, last + 1, TEXTS_AT_ONCE):
        if rows := list(new_layers(run(UNITS, start, start + TEXTS_AT_ONCE - 1).fetchall())):
            run(
                """INSERT INTO base_layers
                   SELECT unnest(?::JSON::INTEGER[]), unnest(?::JSON::VARCHAR[]), unnest(?::JSON::BIGINT[])""",
                *map(json.dumps, zip(*rows, strict=True)),
            )


def upgrade() -> None:
    for table, columns in NEW_TABLES.items():
        create(table, columns)
    fill_layers()
    for table, (columns, values) in REBUILT.items():
        create("base_rebuilt", columns)
        run(f"INSERT INTO base_rebuilt SELECT {values} FROM {table}")
        op.drop_table(table)
        op.rename_table("base_rebuilt", table)
    for name, kind in (("note", "text"), ("seconds", "real"), ("provenance", "text")):
        op.add_column("base_orderings", sa.Column(name, TYPES[kind]))
    for table in ("base_best_orders", "base_baselines", "base_permutation_scores"):
        run(f"ALTER TABLE {table} RENAME basis TO inputs")
    for table in ("base_best_orders", "base_baselines"):
        run(f"ALTER TABLE {table} RENAME leans TO mean_signs")
    views = Path(__file__).with_name("0002_views.sql").read_text(encoding="utf-8")
    for statement in views.split(";\n")[:-1]:
        run(statement)
    run(BASELINES)
