"""A user's own SQL, kept from changing the database or writing any file.

The connection is read-only, but that protects only the database. Statements such as COPY, and table functions such as
`enable_profiling`, still write files. So every statement must be a query, and may call only the table functions listed
here. Both are checked with DuckDB's parser. Its tokenizer reads some text differently: a no-break space is a letter to
the tokenizer, and a space to the parser.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb import StatementType

from corpusdb.errors import InputError
from corpusdb.store import failures
from corpusdb.store.session import Session
from corpusdb.words import quoted, suggestion

# The table functions that only read. `query` is not among them, since it runs SQL that is made too late to be checked.
ALLOWED_FUNCTIONS = frozenset({
    "generate_series", "histogram", "histogram_values", "json_each", "json_tree", "query_table", "range", "repeat",
    "repeat_row", "summary", "test_all_types", "test_vector_types", "unnest",
    # Files
    "glob", "parquet_bloom_probe", "parquet_file_metadata", "parquet_full_metadata", "parquet_kv_metadata",
    "parquet_metadata", "parquet_scan", "parquet_schema", "read_blob", "read_csv", "read_csv_auto", "read_duckdb",
    "read_json", "read_json_auto", "read_json_objects", "read_json_objects_auto", "read_ndjson", "read_ndjson_auto",
    "read_ndjson_objects", "read_parquet", "read_text", "read_xlsx", "sniff_csv",
    # The catalogue and the settings
    "duckdb_approx_database_count", "duckdb_columns", "duckdb_connection_count", "duckdb_constraints",
    "duckdb_coordinate_systems", "duckdb_databases", "duckdb_dependencies", "duckdb_extensions",
    "duckdb_external_file_cache", "duckdb_functions", "duckdb_indexes", "duckdb_keywords", "duckdb_log_contexts",
    "duckdb_logs", "duckdb_logs_parsed", "duckdb_memory", "duckdb_optimizers", "duckdb_prepared_statements",
    "duckdb_profiling_settings", "duckdb_schemas", "duckdb_secret_types", "duckdb_secrets", "duckdb_sequences",
    "duckdb_settings", "duckdb_table_sample", "duckdb_tables", "duckdb_temporary_files", "duckdb_types",
    "duckdb_variables", "duckdb_views", "icu_calendar_names", "pg_timezone_names", "pragma_collations",
    "pragma_database_size", "pragma_metadata_info", "pragma_platform", "pragma_show", "pragma_storage_info",
    "pragma_table_info", "pragma_user_agent", "pragma_version", "which_secret",
})  # fmt: skip
# This scalar function plans the SQL in a string, and planning EXPORT DATABASE creates a folder.
_PLANNER = "json_serialize_plan"

# What follows the name in a call: a bracket, after any spaces and comments. Any character outside ASCII may be a space.
# Block comments nest, so a pattern cannot find the end of one, and its start has to count as a call.
_BEFORE_ARGUMENTS = r"(?=(?:[^!-~]|--[^\r\n]*+)*+(?:\(|/\*))"


class Answer(NamedTuple):
    """`complete` is false if there are more rows than were asked for."""

    columns: list[str]
    rows: list[dict[str, Any]]
    complete: bool


def _refuse(what: str) -> InputError:
    return InputError(
        f"Your own SQL only reads, so corpusdb does not run {what}. To save a result use `sql --output`; to change a "
        "corpus use `ingest` or `remove`."
    )


def check(session: Session, sql: str) -> None:
    """Refuse `sql` unless all its statements only read. SQL that does not parse raises DuckDB's own error."""
    statements = session.connection.extract_statements(sql)
    if not statements:
        raise InputError("The query is empty. Try: SELECT * FROM texts")
    called = _functions_in_tree(session, sql)
    if called is None:
        called = _forbidden_functions_in_text(session, sql)
        for statement in statements:
            _check_statement_type(session, statement)
            called |= _functions_in_tree(session, statement.query) or set()  # a PRAGMA has by now become a query
    for name in sorted(called - ALLOWED_FUNCTIONS):
        _check_macro(session, name)


def _check_statement_type(session: Session, statement: duckdb.Statement) -> None:
    keyword, rest = _first_word(statement.query)
    if statement.type == StatementType.EXPLAIN:  # EXPLAIN ANALYZE runs what follows it
        if _first_word(rest)[0] in ("ANALYZE", "ANALYSE"):
            _, rest = _first_word(rest)
        try:
            check(session, rest)
        except duckdb.ParserException:
            raise _refuse("EXPLAIN with options") from None
    elif statement.type == StatementType.CREATE and keyword != "CREATE":
        return  # the parser adds this statement to a PIVOT, to make a temporary type for its columns
    elif statement.type != StatementType.SELECT:
        raise _refuse(keyword or statement.type.name)


def _first_word(statement: str) -> tuple[str, str]:
    """The first word of a statement that the parser has returned, in capitals, and the text after it."""
    start = next((offset for offset, _ in duckdb.tokenize(statement)), 0)
    text = statement.encode()[start:].decode()
    word = re.split(r"\W", text, maxsplit=1)[0]
    return word.upper(), text[len(word) :]


def _functions_in_tree(session: Session, sql: str) -> set[str] | None:
    """The table functions that `sql` calls at any depth. None unless DuckDB gives its tree, as it does for SELECT."""
    called = set()

    def note_call(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "TABLE_FUNCTION":
            called.add(node["function"]["function_name"].lower())
        elif node.get("function_name", "").lower() == _PLANNER:
            called.add(_PLANNER)
        return node

    serialised = session.value("SELECT json_serialize_sql($text::VARCHAR)", text=sql)
    try:
        tree = json.loads(serialised, object_hook=note_call)
    except RecursionError:
        return None
    return None if tree["error"] else called


def _forbidden_functions_in_text(session: Session, sql: str) -> set[str]:
    """The table functions outside our list that `sql` calls, for statements without a tree, such as PIVOT.

    Whatever looks like such a call gets two commas after its name. They do no harm in a string, a quoted name or a
    comment. Anywhere else the parser refuses them, and so it is still the parser that tells a call from mere text.
    The catalogue has every function that could run, since our connections load no extension on demand.
    """
    known = session.rows("SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE function_type ^@ 'table'")
    called = set()
    for name in {_PLANNER, *(name for (name,) in known)} - ALLOWED_FUNCTIONS:
        call = rf'(?<![a-z_]){re.escape(name)}"?{_BEFORE_ARGUMENTS}'
        marked, matches = re.subn(call, r"\g<0>,,", sql, flags=re.IGNORECASE)
        try:
            if matches:
                session.connection.extract_statements(marked)
        except duckdb.ParserException:
            called.add(name)
    return called


def _check_macro(session: Session, name: str, callers: frozenset[str] = frozenset()) -> None:
    """Refuse a function outside our list, unless it is a macro that the database's owner stored, and only reads."""
    definitions = session.rows(
        """SELECT CASE WHEN NOT internal THEN macro_definition END FROM duckdb_functions()
           WHERE lower(function_name) = $name""",
        name=name,
    )
    if not definitions:
        raise InputError(f"There is no table function {name}(). {suggestion(name, sorted(ALLOWED_FUNCTIONS))}")
    for (definition,) in definitions:
        called = _functions_in_tree(session, definition) if definition else None
        if called is None or name in callers:
            raise _refuse(f"{name}()")
        for inner in sorted(called - ALLOWED_FUNCTIONS):
            _check_macro(session, inner, callers | {name})


@contextmanager
def _own_mistakes() -> Iterator[None]:
    """DuckDB's message and hint, for whatever is the query's fault and not the database's."""
    try:
        yield
    except duckdb.Error as error:
        if failures.is_circumstantial(error):
            raise
        raise InputError(str(error).strip()) from None


def _fetch(result: duckdb.DuckDBPyConnection, limit: int | None) -> Answer:
    columns: list[str] = []
    for name, *_ in result.description:  # a join can give two columns one name, and JSON would keep only one
        free = (name if number == 1 else f"{name}_{number}" for number in range(1, len(columns) + 2))
        columns.append(next(candidate for candidate in free if candidate not in columns))
    rows = result.fetchall() if limit is None else result.fetchmany(limit + 1)
    records = [dict(zip(columns, row, strict=True)) for row in rows[:limit]]
    return Answer(columns, records, limit is None or len(rows) <= limit)


def run(session: Session, sql: str, parameters: Mapping[str, object] | None, limit: int | None) -> Answer:
    """The answer to the last statement in `sql`."""
    with _own_mistakes():
        check(session, sql)
        return _fetch(session.connection.execute(sql, parameters or None), limit)


def records(session: Session, sql: str, limit: int) -> list[dict[str, Any]]:
    """The rows of the last statement in `sql`, for `ingest`. A value of the type JSON is parsed."""
    with _own_mistakes():
        check(session, sql)
        result = session.connection.execute(sql)
        names, kinds = zip(*((name, str(kind)) for name, kind, *_ in result.description), strict=True)
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The query gives two columns the name {quoted(repeated[0])}. Rename one with AS.")
        rows = result.fetchmany(limit + 1)
    if len(rows) > limit:
        raise InputError(f"The query gives more than the limit of {limit:,} rows. Ingest them in parts, with WHERE.")
    found = [dict(zip(names, row, strict=True)) for row in rows]
    for name, kind in zip(names, kinds, strict=True):
        if kind.rstrip("[]") == "JSON":
            for record in found:
                record[name] = _parsed(record[name])
    return found


def _parsed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_parsed, value))
    try:
        return value and json.loads(value)
    except (ValueError, RecursionError):
        raise InputError(f"The query gives the JSON {quoted(value)}, which cannot be read. Cast it to text.") from None


def to_parquet(session: Session, sql: str, parameters: Mapping[str, object] | None, target: Path) -> None:
    import pyarrow.parquet

    with _own_mistakes():
        check(session, sql)
        batches = session.connection.execute(sql, parameters or None).to_arrow_reader(100_000)
        with target.open("wb") as file, pyarrow.parquet.ParquetWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
