"""A user's own SQL, and the named queries."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpusdb.errors import NotFoundError, UsageError
from corpusdb.files import StrPath, replacing
from corpusdb.services.signatures import signature
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import Settings, as_list
from corpusdb.store import corpora, queries, user_sql
from corpusdb.store.session import Session
from corpusdb.words import quoted, suggestion


@dataclass(frozen=True)
class Rows(Finding):
    """`complete` is false if a limit cut the rows short. Only a named query has a `signature`."""

    columns: list[str]
    rows: list[dict[str, Any]]
    complete: bool
    signature: str | None = None


@dataclass(frozen=True)
class QueryInfo:
    name: str
    about: str
    parameters: list[dict[str, Any]]
    sql: str


@dataclass(frozen=True)
class QueryList(Finding):
    queries: list[QueryInfo]


def describe(name: str | None = None) -> QueryList:
    found = [queries.named(each) for each in ([name] if name else queries.names())]
    return QueryList(
        [QueryInfo(q.name, q.about, [p._asdict() for p in q.parameters.values()], q.shown()) for q in found]
    )


def _answer(
    session: Session, sql: str, values: Mapping[str, object] | None, limit: int | None, parquet: StrPath | None
) -> user_sql.Answer:
    if parquet is None:
        return user_sql.run(session, sql, values, limit)
    with replacing(parquet) as scratch:
        user_sql.to_parquet(session, sql, values, scratch)
    return user_sql.Answer([], [], True)


def sql(
    workspace: Workspace, query: str, values: Mapping[str, object] | None, limit: int | None, parquet: StrPath | None
) -> Rows:
    with workspace.store.reading() as session:
        return Rows(*_answer(session, query, values, limit, parquet))


def query(
    workspace: Workspace, name: str, given: Mapping[str, object], limit: int | None, parquet: StrPath | None
) -> Rows:
    named = queries.named(name)
    for key in given:
        if key not in named.parameters:
            raise NotFoundError(
                f"The query {name} has no parameter {quoted(key)}. {suggestion(key, named.parameters, 12)}"
            )
    with workspace.store.reading() as session:
        if "corpus" not in given and len(names := corpora.names(session)) == 1:
            given = {"corpus": names[0], **given}
        values: dict[str, Any] = named.bind(named.sql(), given)
        study = _checked(session, values)
        answer = _answer(session, named.sql(), values, limit, parquet)
        options = {
            key: ",".join(value) if isinstance(value, list) else value
            for key, value in values.items()
            if key not in ("corpus", "against", "metrics") and value not in ("", [])
        }
        notes = study.notes(independence=False)
        if not answer.rows and parquet is None and "metrics" in values:
            notes.append(
                "Queries read what is stored. If scores are missing, run `corpusdb score` with the same options."
            )
        return Rows(
            *answer,
            signature(session, study.corpora, study.metrics, study.parameters["layers"], {"query": name, **options}),
            notes=notes,
        )


def _checked(session: Session, values: dict[str, Any]) -> Study:
    """Refuse a misspelt name or option, which would only give an empty table."""
    if any("=" in spec or spec.startswith("@") for spec in values.get("metrics", ())):
        raise UsageError("A query takes the names of stored metrics. Define one with `corpusdb score --metric`.")
    draws = values.get("random_orders", "all")
    options = {key: values[key] for key in ("metrics", "orderers", "start", "exact_up_to", "samples") if key in values}
    settings = Settings(**options, random_orders=int(draws) if draws.isdecimal() else draws)
    study = Study(session, values["corpus"], settings, [], values.get("against") or None)
    corpora.choose_orderers(session, study.corpus, as_list([*values.get("without", ()), *values.get("experts", ())]))
    if "metrics" in values:
        values["metrics"] = study.parameters["metrics"]
    return study


def read_query(origin: Path | bytes) -> str:
    """The SQL in a file, or from standard input."""
    from corpusdb.formats.source import Source

    return (Source.open(origin) if isinstance(origin, Path) else Source("standard input", origin)).text()
