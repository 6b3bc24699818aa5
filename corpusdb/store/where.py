"""`--where` and `--by`: choosing texts by the columns of the view `texts` and the fields of `meta`."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import duckdb

from corpusdb.errors import DatabaseError, InputError, LimitError, NotFoundError
from corpusdb.store import user_sql
from corpusdb.store.corpora import TEXTS, Corpus, id_list
from corpusdb.store.quoting import identifier, string
from corpusdb.store.session import Session
from corpusdb.words import count, listing, natural, quoted, suggestion

COLUMNS = ("text", "units", "first", "page_focus", "source", "ordered", "annotated", "document")
MOST_GROUPS = 100
_ID = '"text id"'
_VALUES_SHOWN = 8
_EXACT_DIGITS = 15  # DuckDB turns a longer decimal literal into a double that may not be the nearest one

_VALUES = f"""(SELECT unnest(json_keys(meta)) AS field, unnest(json_extract_string(meta, '$.*')) AS value
               FROM (SELECT DISTINCT meta FROM {TEXTS}))"""

# Tables give all their cells as text, so a field is a number wherever all of its values read as one.
_FIELDS = f"""
    SELECT field,
           CASE WHEN bool_and(regexp_full_match(value, '-?(0|[1-9][0-9]{{0,17}})')) THEN 'BIGINT'
                WHEN bool_and(regexp_full_match(value, '-?(0|[1-9][0-9]{{0,14}})([.][0-9]+)?(e-?[0-9]+)?'))
                THEN 'DOUBLE'
                WHEN bool_and(value IN ('true', 'false')) THEN 'BOOLEAN'
                ELSE 'VARCHAR' END
    FROM {_VALUES} GROUP BY field ORDER BY field"""

# A program that pads decimals with zeros gives them all one length. So 3.10 beside 3.1 or 3.9 is a label, such as a
# version, and its spelling matters.
_VERSIONS = f"""
    SELECT field, list(DISTINCT value) FROM {_VALUES} WHERE regexp_full_match(value, '[0-9]+[.][0-9]+') GROUP BY field
    HAVING bool_or(regexp_matches(value, '[.][0-9]+0$')) AND count(DISTINCT len(split_part(value, '.', 2))) > 1"""

_REPEATED = f"""
    SELECT field, value, list(text_id)
    FROM (SELECT text_id, unnest(json_keys(meta)) AS field, unnest(json_extract_string(meta, '$.*')) AS value
          FROM {TEXTS})
    WHERE value <> '' GROUP BY field, value QUALIFY max(count(*)) OVER (PARTITION BY field) > 1 ORDER BY field"""

# This only finds the names and numbers in a condition. It is no guard: `sql_guard` checks whatever is run.
_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|"(?P<quoted>(?:[^"]|"")*)"|(?P<decimal>\d+\.\d+(?!\w))|(?P<word>\w+)""",
    re.DOTALL,
)


class Resolved(str):
    """A condition, with the `ids` of the texts that it kept.

    A study opens the database several times. Each time it takes these texts, and does not run the condition again.
    The string itself is for signatures and notes.
    """

    ids: tuple[int, ...]
    checksum: int


def resolved(session: Session, part: Corpus, condition: str) -> Resolved:
    """A condition that stands for this part of a corpus."""
    pinned = Resolved(condition)
    pinned.ids, pinned.checksum = part.only or (), _checksum(session, part)
    return pinned


def _checksum(session: Session, part: Corpus) -> int:
    return session.value(f"SELECT bit_xor(hash(text_id, name)) FROM {TEXTS}", **part.parameters)


def _as_typed(value: object) -> str:
    """A value as a user would type it in a condition."""
    return string(value) if isinstance(value, str) else str(value).lower()


def meta_fields(session: Session, corpus: Corpus) -> dict[str, str]:
    """The SQL type of each field."""
    return dict(session.rows(_FIELDS, **corpus.parameters))


def _versions(session: Session, corpus: Corpus, types: Mapping[str, str]) -> dict[str, list[str]]:
    """Those of these fields that read as decimals but are labels, with their values in the whole corpus."""
    if "DOUBLE" not in types.values():
        return {}
    rows = session.rows(_VERSIONS, **corpus._replace(only=None).parameters)
    return {field: values for field, values in rows if types.get(field) == "DOUBLE"}


def _source(corpus: Corpus, types: Mapping[str, str], aliases: Mapping[str, str]) -> str:
    """The tables `texts` and `meta`. A name that both have is ambiguous, and SQL then asks which is meant."""
    columns = [f"text_id AS {_ID}"]
    for field, kind in types.items():
        pointer = "/" + field.replace("~", "~0").replace("/", "~1")
        name = identifier(aliases.get(field, field))
        columns.append(f"json_extract_string(meta, {string(pointer)})::{kind} AS {name}")
    kept = "" if corpus.only is None else f"AND text_id IN (SELECT unnest('{id_list(corpus.only)}'::INTEGER[]))"
    return f"""(SELECT * EXCLUDE (text_id), text_id AS {_ID} FROM base_text_columns
                WHERE corpus = {string(corpus.name)} {kept}) texts
               JOIN (SELECT {", ".join(columns)} FROM base_texts WHERE corpus_id = {corpus.id}) meta USING ({_ID})"""


def _mentioned(names: Collection[str], condition: str) -> list[str]:
    spelt = condition.lower().replace('""', '"')
    return [name for name in names if name and re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", spelt)]


def _aliases(fields: Collection[str]) -> dict[str, str]:
    """SQL ignores case, so fields that differ only in case get columns of other names."""
    spellings = Counter(field.lower() for field in fields)
    return {field: f"{field} #{at}" for at, field in enumerate(fields) if spellings[field.lower()] > 1}


def _as_sql(condition: str, aliases: Mapping[str, str]) -> str:
    """The condition with those aliases in it, and with its long decimals written as doubles."""

    def rewritten(token: re.Match[str]) -> str:
        name = token["word"] or (token["quoted"] or "").replace('""', '"')
        if name in aliases and not condition[token.end() :].lstrip().startswith("("):
            return identifier(aliases[name])
        if len(token["decimal"] or "") > _EXACT_DIGITS + 1:
            return f"{token[0]}e0"
        return token[0]

    return _TOKEN.sub(rewritten, condition)


def _quote_versions(condition: str, versions: Mapping[str, Sequence[str]]) -> str:
    """Make `version = 3.1` and `version IN (3.1, 3.2)` mean those spellings, and not 3.10 too."""
    for field, values in versions.items():

        def quote(comparison: re.Match[str], values: Sequence[str] = values) -> str:
            numbers = re.findall(r"[\d.]+", comparison["numbers"])
            if not set(numbers) <= set(values):
                return comparison[0]
            return comparison["test"] + re.sub(r"[\d.]+", r"'\g<0>'", comparison["numbers"])

        test = rf'(?<!\w){re.escape(field)}"?\s*(?:==?|<>|!=|(?:not\s+)?in)\s*'
        pattern = rf"(?P<test>{test})(?P<numbers>\d+\.\d+(?!\w)|\([\d.,\s]+\))"
        condition = re.sub(pattern, quote, condition, flags=re.IGNORECASE)
    return condition


def _refuse_ambiguous(condition: str, numbers: Collection[str], versions: Mapping[str, Sequence[str]]) -> None:
    """Refuse to take 3.1 as a number where a field has both 3.1 and 3.10, unless the condition casts that field."""
    for field, values in versions.items():
        if re.search(rf'{re.escape(field)}"?\s*::', condition, re.IGNORECASE):
            continue
        for number in numbers:
            if len(alike := sorted(value for value in values if float(value) == float(number))) > 1:
                raise InputError(
                    f"--where {quoted(condition)} would take the {field} {listing(alike)} for one number. Choose "
                    f"spellings with = or IN, or write {field}::DOUBLE to compare numbers."
                )


def _matching(session: Session, corpus: Corpus, condition: str, types: Mapping[str, str]) -> set[int]:
    aliases = _aliases(types)
    # The condition goes inside an expression, so that whatever follows it cannot add rows.
    kept = f"(\n{_as_sql(condition, aliases)}\n)::BOOLEAN"
    sql = f"SELECT {_ID} AS id, {kept} AS kept FROM {_source(corpus, types, aliases)}"
    if len(session.connection.extract_statements(sql)) > 1:
        raise InputError("it must be one condition")
    return {row["id"] for row in user_sql.run(session, sql, None, None).rows if row["kept"]}


def keep(session: Session, corpus: Corpus, condition: str) -> Corpus:
    """The part of a corpus for which a condition holds."""
    if isinstance(condition, Resolved):
        part = corpus._replace(only=condition.ids)
        if _checksum(session, part) != condition.checksum:
            raise DatabaseError("The corpus was changed while it was being studied. Run this again.")
        return part
    fields = meta_fields(session, corpus)
    types = {field: fields[field] for field in _mentioned(fields, condition)}
    versions = _versions(session, corpus, types)
    sql = _quote_versions(condition, versions)
    _refuse_ambiguous(condition, [token["decimal"] for token in _TOKEN.finditer(sql) if token["decimal"]], versions)
    ids = None
    if versions:
        with suppress(InputError, duckdb.ParserException, KeyError):  # `version > 3` needs them as numbers
            ids = _matching(session, corpus, sql, types | dict.fromkeys(versions, "VARCHAR"))
    if ids is None:
        _refuse_ambiguous(condition, re.findall(r"'(\d+\.\d+)'", sql), versions)
        try:
            ids = _matching(session, corpus, sql, types)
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
        values = [_as_typed(value) for value in groups(session, corpus, name) if value is not None]
        if len(values) > _VALUES_SHOWN:
            sentences.append(f"{name} has {count(len(values), 'value')}, from {values[0]} to {values[-1]}.")
        else:
            sentences.append(f"{name} is {listing(values, last='or') or 'never given'}.")
    return sentences


def _field_named(fields: Collection[str], name: str) -> str | None:
    """The field with this spelling, or else the one that differs from it only in case."""
    alike = [name] if name in fields else [field for field in fields if field.lower() == name.lower()]
    if len(alike) > 1:
        raise NotFoundError(f"{quoted(name)} could be the field {listing(alike, last='or')}. Give one as it is spelt.")
    return alike[0] if alike else None


def find_field(session: Session, corpus: Corpus, name: str) -> str:
    """The field of `meta` that a user means by this name."""
    fields = meta_fields(session, corpus)
    if found := _field_named(fields, name):
        return found
    raise NotFoundError(
        f"The texts of {quoted(corpus.name)} have no field {quoted(name)}. {suggestion(name, fields, 30)}"
    )


def groups(session: Session, corpus: Corpus, name: str) -> dict[object, list[int]]:
    """The ids of the texts with each value of a field, or else of a column. Those without one come last, under None."""
    fields = meta_fields(session, corpus)
    if field := _field_named(fields, name):
        column, types = f"meta.{identifier(field)}", {field: fields[field]}
    elif name.lower() in COLUMNS:
        column, types = f"texts.{identifier(name.lower())}", {}
    else:
        advice = suggestion(name, [*fields, *COLUMNS], 30)
        raise NotFoundError(f"The texts of {quoted(corpus.name)} have no field {quoted(name)}. {advice}")
    versions = _versions(session, corpus, types)
    source = _source(corpus, types | dict.fromkeys(versions, "VARCHAR"), {})
    rows = session.rows(f"SELECT {column}, list({_ID}) FROM {source} GROUP BY 1 ORDER BY 1 NULLS LAST")
    if versions:  # 3.9 comes before 3.10
        rows.sort(key=lambda row: (row[0] is None, natural(row[0] or "")))
    return dict(rows)


def label_fields(session: Session, corpus: Corpus) -> dict[str, dict[str, list[int]]]:
    """The ids of the texts with each value, for `source` and each field whose values repeat."""
    types = meta_fields(session, corpus)
    fields: dict[str, dict[str, list[int]]] = {}
    for field, value, ids in session.rows(_REPEATED, **corpus.parameters):
        fields.setdefault(field, {})[value] = ids
    if "source" not in map(str.lower, types):
        fields["source"] = {str(name): ids for name, ids in groups(session, corpus, "source").items() if name}
    return fields


def few_groups(session: Session, corpus: Corpus, field: str) -> dict[object, list[int]]:
    """The groups for `--by`, which sets them side by side."""
    by_value = groups(session, corpus, field)
    if len(by_value) > MOST_GROUPS:
        raise LimitError(
            f"{quoted(field)} has {len(by_value):,} values, and --by takes at most {MOST_GROUPS}. Choose a coarser "
            "field, or fewer texts with --where."
        )
    return by_value


def group_conditions(session: Session, corpus: Corpus, name: str, condition: str | None) -> dict[object, Resolved]:
    """For each value of a field, its texts among those that a condition has kept.

    Each is worded so that giving it as --where would choose the same texts.
    """
    field = _field_named(meta_fields(session, corpus), name)
    column = f"meta.{identifier(field)}" if field else f"texts.{identifier(name.lower())}"
    if condition is not None:  # a signature is one line, in which a comment would hide what follows it
        condition = _TOKEN.sub(lambda token: "" if token[0].startswith("--") else token[0], condition)
    conditions = {}
    for value, ids in few_groups(session, corpus, name).items():
        own = f"{column} IS NULL" if value is None else f"{column} = {_as_typed(value)}"
        wording = own if condition is None else f"({condition}\n) AND {own}"
        conditions[value] = resolved(session, corpus._replace(only=tuple(sorted(ids))), wording)
    return conditions
