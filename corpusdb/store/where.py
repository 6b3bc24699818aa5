"""A user's `--where`: a condition on the columns of the view `texts` and the fields of `meta`."""

import re
from collections.abc import Mapping

import duckdb

from corpusdb.errors import InputError, LimitError, NotFoundError
from corpusdb.store import user_sql
from corpusdb.store.corpora import TEXTS, Corpus, id_list
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

COLUMNS = ("text", "units", "first", "page_focus", "source", "ordered", "annotated", "document")
MOST_GROUPS = 100
_ID = '"text id"'
_VALUES_SHOWN = 8

# Tables give all their cells as text, so a field is a number wherever all of its values read as one.
_FIELDS = f"""
    SELECT field,
           CASE WHEN bool_and(regexp_full_match(value, '-?(0|[1-9][0-9]{{0,17}})')) THEN 'BIGINT'
                WHEN bool_and(regexp_full_match(value, '-?(0|[1-9][0-9]{{0,14}})([.][0-9]+)?(e-?[0-9]+)?'))
                THEN 'DOUBLE'
                WHEN bool_and(value IN ('true', 'false')) THEN 'BOOLEAN'
                ELSE 'VARCHAR' END
    FROM (SELECT unnest(json_keys(meta)) AS field, unnest(json_extract_string(meta, '$.*')) AS value
          FROM (SELECT DISTINCT meta FROM {TEXTS}))
    GROUP BY field ORDER BY field"""


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).lower()


def meta_fields(session: Session, corpus: Corpus) -> dict[str, str]:
    """The SQL type of each field."""
    return dict(session.rows(_FIELDS, **corpus.parameters))


def _source(corpus: Corpus, fields: Mapping[str, str]) -> str:
    """The tables `texts` and `meta`. A name that both have is ambiguous, and SQL then asks which is meant."""
    columns = [f"text_id AS {_ID}"]
    for field, kind in fields.items():
        pointer = "/" + field.replace("~", "~0").replace("/", "~1")
        columns.append(f"json_extract_string(meta, {_literal(pointer)})::{kind} AS {_name(field)}")
    kept = "" if corpus.only is None else f"AND text_id IN (SELECT unnest('{id_list(corpus.only)}'::INTEGER[]))"
    return f"""(SELECT texts.*, text_id AS {_ID} FROM texts JOIN base_texts t ON t.name = texts.text
                WHERE corpus_id = {corpus.id} AND corpus = {_literal(corpus.name)} {kept}) texts
               JOIN (SELECT {", ".join(columns)} FROM base_texts WHERE corpus_id = {corpus.id}) meta USING ({_ID})"""


def _mentioned(names: Mapping[str, str] | tuple[str, ...], condition: str) -> list[str]:
    spelt = condition.lower().replace('""', '"')
    return [name for name in names if name and re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", spelt)]


def keep(session: Session, corpus: Corpus, condition: str) -> Corpus:
    """The part of a corpus for which a condition holds."""
    fields = meta_fields(session, corpus)
    source = _source(corpus, {field: fields[field] for field in _mentioned(fields, condition)})
    try:
        # The condition goes inside an expression, so that whatever follows it cannot add rows.
        sql = f"SELECT {_ID} AS id, (\n{condition}\n)::BOOLEAN AS kept FROM {source}"
        if len(session.connection.extract_statements(sql)) > 1:
            raise InputError("it must be one condition")
        rows = user_sql.run(session, sql, None, None).rows
        ids = {row["id"] for row in rows if row["kept"]}
    except (InputError, duckdb.ParserException, KeyError) as error:
        raise _not_understood(condition, str(error), fields) from None
    if not ids:
        raise NotFoundError(
            f"--where {quoted(condition)} keeps no text of {quoted(corpus.name)}. "
            + (" ".join(_examples(session, corpus, fields, condition)) or _offer(fields))
        )
    return corpus._replace(only=tuple(sorted(ids)))


def _offer(fields: Mapping[str, str]) -> str:
    own = f"the fields {listing(fields, 30)} of `meta`" if fields else "fields of `meta`, of which this corpus has none"
    return f"It can use the columns {listing(COLUMNS, 30)}, and {own}."


def _not_understood(condition: str, cause: str, fields: Mapping[str, str]) -> InputError:
    if unknown := re.search(r'column "(.*?)" not found|column named "(.*?)"', cause):
        problem = f"has the unknown field {quoted(unknown[1] or unknown[2])} (a value goes in single quotes)"
    elif both := re.search(r'Ambiguous reference to column name "(.*?)"', cause):
        problem = f"is ambiguous. Write meta.{both[1]} for the field, or texts.{both[1]} for the column"
    else:
        problem = f"is not one SQL condition that only reads ({cause.splitlines()[0].partition('. ')[0]})"
    return InputError(f"--where {quoted(condition)} {problem}. {_offer(fields)}")


def _examples(session: Session, corpus: Corpus, fields: Mapping[str, str], condition: str) -> list[str]:
    sentences = []
    for name in dict.fromkeys([*_mentioned(fields, condition), *_mentioned(COLUMNS, condition)]):
        values = [_literal(value) for value in groups(session, corpus, name) if value is not None]
        if len(values) > _VALUES_SHOWN:
            sentences.append(f"{name} has {count(len(values), 'value')}, from {values[0]} to {values[-1]}.")
        else:
            sentences.append(f"{name} is {listing(values, last='or') or 'never given'}.")
    return sentences


def _column(session: Session, corpus: Corpus, field: str) -> tuple[str, str]:
    """SQL for a field of `meta`, or else for a column of `texts`, and the tables that have it."""
    fields = meta_fields(session, corpus)
    for name in (field, *(name for name in fields if name.lower() == field.lower())):
        if name in fields:
            return f"meta.{_name(name)}", _source(corpus, {name: fields[name]})
    if field.lower() in COLUMNS:
        return f"texts.{_name(field.lower())}", _source(corpus, {})
    advice = suggestion(field, [*fields, *COLUMNS], 30)
    raise NotFoundError(f"The texts of {quoted(corpus.name)} have no field {quoted(field)}. {advice}")


def groups(session: Session, corpus: Corpus, field: str) -> dict[object, list[int]]:
    """The ids of the texts with each value of a field. Those without a value come last, under None."""
    column, source = _column(session, corpus, field)
    return dict(session.rows(f"SELECT {column}, list({_ID}) FROM {source} GROUP BY 1 ORDER BY 1 NULLS LAST"))


def few_groups(session: Session, corpus: Corpus, field: str) -> dict[object, list[int]]:
    """The groups for `--by`, which sets them side by side."""
    found = groups(session, corpus, field)
    if len(found) > MOST_GROUPS:
        raise LimitError(
            f"{quoted(field)} has {len(found):,} values, and --by takes at most {MOST_GROUPS}. Choose a coarser "
            "field, or fewer texts with --where."
        )
    return found


def group_conditions(session: Session, corpus: Corpus, field: str) -> dict[object, str]:
    """For each value of a field, the condition that keeps its texts."""
    column, _ = _column(session, corpus, field)
    values = few_groups(session, corpus, field)
    return {value: f"{column} IS NULL" if value is None else f"{column} = {_literal(value)}" for value in values}
