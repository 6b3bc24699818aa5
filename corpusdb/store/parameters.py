"""Quoting strings and names for SQL, and giving values to a statement's $names.

Binding any value from Python makes DuckDB import pandas, which takes longer than all the rest of a short
command. So plain values are given to a prepared statement as SQL literals.
"""

import re
from collections.abc import Mapping

import duckdb

_LONGEST = 10_000  # characters; binding is quicker than parsing for more


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def execute(
    connection: duckdb.DuckDBPyConnection, sql: str, parameters: Mapping[str, object]
) -> duckdb.DuckDBPyConnection:
    """Run one statement of our own. The names of its parameters are never a user's."""
    if not parameters:
        return connection.execute(sql)
    literals = {name: _literal(value) for name, value in parameters.items()}
    if None in literals.values():
        return connection.execute(sql, parameters)
    arguments = ", ".join(f'"{name}" := {literal}' for name, literal in literals.items())
    connection.execute(f"PREPARE statement AS {sql}")
    return connection.execute(f"EXECUTE statement({arguments})")


def create_table(connection: duckdb.DuckDBPyConnection, name: str, sql: str, parameters: Mapping[str, object]) -> None:
    """Keep a query's rows as a temporary table. CREATE cannot be prepared, so the literals are written into it."""
    statement = f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}"
    literals = {key: _literal(value) for key, value in parameters.items()}
    if None in literals.values():
        connection.execute(statement, parameters)
    else:
        connection.execute(re.sub(r"\$(\w+)", lambda match: f"({literals[match[1]]})", statement))


def _literal(value: object) -> str | None:
    """None for a value that is left to DuckDB to bind."""
    if value is None:
        return "NULL"
    if type(value) in (bool, int):
        return str(value)
    if type(value) is float:
        return f"'{value!r}'::DOUBLE"
    if type(value) is str and value.isprintable() and len(value) <= _LONGEST:
        return string(value)
    if type(value) is list and len(value) <= 100:
        items = [literal for literal in map(_literal, value) if literal is not None]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    return None
