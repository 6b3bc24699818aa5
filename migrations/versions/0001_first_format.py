"""The first format: corpora, orderings, metrics, stored scores, and the views over them."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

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
TABLES = {
    "base_corpora": "corpus_id:int name:text centering:text",
    "base_texts": """
        text_id:int corpus_id:int name:text units:int ordered:flag first:text? named_focus:text?
        page_focus:text? meta:text document:text? source:text? annotated:flag has_roles:flag has_facts:flag
        digest:long id_digest:long cf_digest:long focus_digest:long role_digest:long fact_digest:long""",
    "base_units": "text_id:int unit:text position:int sentence:text?",
    "base_entities": "text_id:int entity:text",
    "base_facts": "text_id:int unit:text predicate:text",
    "base_arguments": "text_id:int unit:text position:int entity:text",
    "base_mentions": "text_id:int unit:text position:int entity:text role:text? form:text?",
    "base_cf_lists": "text_id:int unit:text cf:texts roles:texts?",
    "base_orderers": "orderer_id:int corpus_id:int name:text kind:text anonymous:flag",
    "base_orderings": "text_id:int orderer_id:int units:texts valid:flag digest:long",
    "base_metrics": """
        metric_id:int name:text formula:text learnt:text? is_current:flag uses_focus:flag uses_roles:flag
        uses_facts:flag""",
    "base_counts": """
        text_id:int metric_id:int orderer_id:int first:text? samples:long seed:long better:long equal:long
        worse:long rate_low:real? rate_high:real? basis:long""",
    "base_best_orders": "text_id:int metric_id:int first:text? score:longs orders:long leans:reals basis:long",
    "base_baselines": "text_id:int first:text? random_orders:long seed:long leans:reals basis:long",
    "base_permutation_scores": """
        text_id:int metric_id:int first:text? scores:longs scales:longs floors:longs basis:long""",
}


def upgrade() -> None:
    for table, columns in TABLES.items():
        pairs = (column.split(":") for column in columns.split())
        op.create_table(
            table, *(sa.Column(name, TYPES[kind.rstrip("?")], nullable="?" in kind) for name, kind in pairs)
        )
    views = Path(__file__).with_name("0001_views.sql").read_text(encoding="utf-8")
    for statement in views.split(";\n")[:-1]:
        op.get_bind().exec_driver_sql(statement)
