"""Keeping SQL that is not ours from writing: a user's statements, and the views and macros that a database holds.

A read-only connection protects only the database. Statements such as COPY, and table functions such as
`enable_profiling`, still write files. So every statement must be a query, and may reach only the table functions that
are listed here, whether it calls them itself or through views and macros.

The guard follows names in DuckDB's parse trees. A query's plan would not do: DuckDB gives none for a PIVOT without IN
or for reading CSV, and `query_table(CASE ...)` can name one view while it is planned and another when it runs.
"""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import duckdb
from duckdb import StatementType

from corpusdb.errors import DatabaseError, InputError
from corpusdb.store import revisions
from corpusdb.store.locking import Connection
from corpusdb.words import quoted

# The table functions that only read. `query` is not among them, since it runs SQL that is made too late to be checked.
ALLOWED_FUNCTIONS = frozenset({
    "generate_series", "histogram", "histogram_values", "json_each", "json_tree", "query_table", "range", "repeat",
    "repeat_row", "summary", "test_all_types", "test_vector_types", "unnest",
    # Files
    "glob", "parquet_bloom_probe", "parquet_file_metadata", "parquet_full_metadata", "parquet_kv_metadata",
    "parquet_metadata", "parquet_scan", "parquet_schema", "read_blob", "read_csv", "read_csv_auto", "read_duckdb",
    "read_json", "read_json_auto", "read_json_objects", "read_json_objects_auto", "read_ndjson", "read_ndjson_auto",
    "read_ndjson_objects", "read_parquet", "read_text", "sniff_csv",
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
# These take the name of a view as a string, which a query can work out as it runs.
_TAKE_A_NAME = ("query_table", "histogram", "histogram_values")
# This scalar function plans the SQL in a string, and planning EXPORT DATABASE creates a folder.
_PLANNER = "json_serialize_plan"

# What follows the name in a call: a bracket, after any spaces and comments. Any character outside ASCII may be a space.
# Block comments nest, so a pattern cannot find the end of one, and its start has to count as a call.
_BEFORE_ARGUMENTS = r'"?(?:[^!-~]|--[^\r\n]*+)*+(?:\(|/\*)'
_HEAD_OF_VIEW = r'(?:"[^"]*"|[^"])*? AS '


class _Name(NamedTuple):
    """A function or macro, or else a view, in lower case."""

    name: str
    is_function: bool


class _Catalogue:
    """What DuckDB has `built_in`, and the SQL of each view and macro that the database has `stored`.

    A stored macro can stand in for any function or operator. So the SQL here names its functions in full.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.built_in: set[_Name] = set()
        self.stored: list[tuple[_Name, str]] = []
        self._forbidden = {_Name(_PLANNER, True): _PLANNER}
        functions = (
            "SELECT function_name, function_type, internal, macro_definition FROM system.main.duckdb_functions()"
        )
        for name, kind, is_internal, sql in connection.execute(functions).fetchall():
            function = _Name(name.lower(), True)
            if not is_internal:
                self.stored.append((function, sql if kind == "table_macro" else f"SELECT {sql}"))
                continue
            self.built_in.add(function)
            if kind.startswith("table") and name not in ALLOWED_FUNCTIONS:
                self._forbidden[function] = name
        views = "SELECT view_name, internal, sql FROM system.main.duckdb_views()"
        for name, is_internal, sql in connection.execute(views).fetchall():
            if is_internal:
                self.built_in.add(_Name(name.lower(), False))
            else:
                self.stored.append((_Name(name.lower(), False), re.sub(_HEAD_OF_VIEW, "", sql, count=1)))

    def unsafe(self) -> dict[_Name, str]:
        """Each function, macro and view that may write, with the forbidden function that it reaches."""
        unsafe = dict(self._forbidden)
        while True:
            before = len(unsafe)
            for name, sql in self.stored:
                if name not in unsafe and (used := self.used(sql, unsafe)):
                    unsafe[name] = unsafe[used]
                    unsafe |= {_Name(function, True): function for function in _TAKE_A_NAME}
            if len(unsafe) == before:
                return unsafe

    def used(self, sql: str, names: Collection[_Name]) -> _Name | None:
        """One of the names that `sql` uses. Without a parse tree, as for PIVOT, whatever looks like a use counts."""
        spelt = sql.lower().replace('""', '"')
        mentioned = sorted(name for name in names if name.name.replace('""', '"') in spelt)
        if not mentioned:
            return None
        in_tree = self._names_in_tree(sql)
        if in_tree is not None:
            return next((name for name in mentioned if name in in_tree), None)
        for name in mentioned:
            end = _BEFORE_ARGUMENTS if name.is_function else "(?![a-z0-9_])"
            if not name.name.isidentifier() or re.search(f"(?<![a-z_]){name.name}{end}", spelt):
                return name
        return None

    def _names_in_tree(self, sql: str) -> set[_Name] | None:
        names = set()

        def note(node: dict[str, Any]) -> dict[str, Any]:
            if "function_name" in node:
                names.add(_Name(node["function_name"].lower(), True))
            if "table_name" in node:
                names.add(_Name(node["table_name"].lower(), False))
            return node

        [(serialised,)] = self._connection.execute("SELECT system.main.json_serialize_sql($1)", [sql]).fetchall()
        try:
            tree = json.loads(serialised, object_hook=note)
        except RecursionError:
            return None
        return None if tree["error"] else names


def check_database(connection: Connection, shown: str) -> None:
    """Refuse a database in which our own SQL would run someone else's. `shown` is its name as the user gave it."""
    catalogue = _Catalogue(connection)
    unsafe = catalogue.unsafe()
    for name, sql in catalogue.stored:
        if name in catalogue.built_in:
            problem = "stands in for DuckDB's own of that name"
        elif _PLANNER in sql.lower() or (name in unsafe and _is_ours(name)):  # listing a view's columns plans it
            problem = f"calls {unsafe.get(name, _PLANNER)}(), and so could write files"
        else:
            continue
        kind = "macro" if name.is_function else "view"
        remedy = "Use a copy from before it was altered" if _is_ours(name) else "Drop or rename it with DuckDB"
        raise DatabaseError(f"{shown} was not opened, since its {kind} {quoted(name.name)} {problem}. {remedy}.")


def _is_ours(name: _Name) -> bool:
    migrations = "".join(path.read_text(encoding="utf-8") for path in revisions.MIGRATIONS.glob("versions/0*.*"))
    ours = re.findall(r"(?:VIEW|MACRO) (\w+)", migrations)
    return name.name.startswith(("base_", "alembic_")) or name.name in ours


def check_query(connection: Connection, sql: str) -> None:
    """Refuse `sql` unless all its statements only read. SQL that does not parse raises DuckDB's own error."""
    statements = connection.extract_statements(sql)
    if not statements:
        raise InputError("The query is empty. Try: SELECT * FROM texts")
    catalogue = _Catalogue(connection)
    unsafe = catalogue.unsafe()
    # A PRAGMA has by now become a query, and the statements of a PIVOT have lost some of their text.
    for text in (sql, *(statement.query for statement in statements)):
        if used := catalogue.used(text, unsafe):
            through = "" if unsafe[used] == used.name else f", which {quoted(used.name)} calls"
            raise _refusal(f"{unsafe[used]}(){through}")
    for statement in statements:
        _check_type(connection, statement)


def _check_type(connection: Connection, statement: duckdb.Statement) -> None:
    keyword, rest = _first_word(statement.query)
    if statement.type == StatementType.EXPLAIN:  # EXPLAIN ANALYZE runs what follows it
        if _first_word(rest)[0] in ("ANALYZE", "ANALYSE"):
            _, rest = _first_word(rest)
        try:
            check_query(connection, rest)
        except duckdb.ParserException:
            raise _refusal("EXPLAIN with options") from None
    elif statement.type == StatementType.CREATE and keyword != "CREATE":
        return  # the parser adds this statement to a PIVOT, to make a temporary type for its columns
    elif statement.type != StatementType.SELECT:
        raise _refusal(keyword or statement.type.name)


def _first_word(statement: str) -> tuple[str, str]:
    """The first word of a statement that the parser has returned, in capitals, and the text after it."""
    start = next((offset for offset, _ in duckdb.tokenize(statement)), 0)
    text = statement.encode()[start:].decode()
    word = re.split(r"\W", text, maxsplit=1)[0]
    return word.upper(), text[len(word) :]


def _refusal(what: str) -> InputError:
    return InputError(
        f"Your own SQL only reads, so corpusdb does not run {what}. To save a result use `sql --output`; to change a "
        "corpus use `ingest` or `remove`."
    )
