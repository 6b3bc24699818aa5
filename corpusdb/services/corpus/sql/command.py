"""A user's own SQL, and the named queries."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

from corpusdb.command.declaration import Section, command
from corpusdb.command.signatures import signature
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import NotFoundError, UsageError
from corpusdb.files import StrPath, replacing
from corpusdb.services.corpus.sql import concordance
from corpusdb.services.corpus.sql.result import QueryInfo, QueryList, Rows
from corpusdb.settings import Settings, as_list
from corpusdb.store import corpora, coverage, queries, user_sql, where
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion


@overload
def query(db: Any, /, name: None = None) -> QueryList: ...


@overload
def query(
    db: Any,
    /,
    name: str,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows: ...


@command(Section.DATA)
def query(
    workspace: Workspace,
    name: str | None = None,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows | QueryList:
    """Run a named query; or without a name, list them all with their parameters and SQL.

    A query computes nothing. It reads the scores that are stored, and warns of texts that lack them.

    Args:
        name: The query's name.
        parameters: Values for its parameters. `corpus` may be left out if there is only one.
        limit, parquet: as for `sql`.

    Example:
        >>> db.query("rates_by_length", {"corpus": "demo", "metrics": ["M.NOCB", "M.BFP"]}).rows
    """
    if name is None and (parameters or limit is not None or parquet is not None):
        raise UsageError("These arguments are for running a query. Give its name.")
    _check_limit(limit, parquet)
    if name is None:
        return describe()
    rows = _named_query(workspace, name, parameters or {}, limit, parquet)
    return concordance.Concordance(**vars(rows)) if name == concordance.NAME else rows


def describe(name: str | None = None) -> QueryList:
    described = []
    for named in map(queries.named, [name] if name else queries.names()):
        parameters = [parameter._asdict() for parameter in named.parameters.values()]
        described.append(QueryInfo(named.name, named.about, parameters, named.shown(), named.summary))
    return QueryList(described)


def _answer(
    session: Session, sql: str, values: Mapping[str, object] | None, limit: int | None, parquet: StrPath | None
) -> user_sql.Fetched:
    if parquet is None:
        return user_sql.run(session, sql, values, limit)
    with replacing(parquet) as scratch:
        user_sql.to_parquet(session, sql, values, scratch)
    return user_sql.Fetched([], [], True)


@command(Section.DATA)
def sql(
    workspace: Workspace,
    query: str,
    parameters: Mapping[str, object] | None = None,
    *,
    limit: int | None = None,
    parquet: StrPath | None = None,
) -> Rows:
    """Run read-only SQL over the views. The answer is in `result.rows`, a dict for each row.

    Args:
        query: The SQL.
        parameters: Values for its $names.
        limit: The most rows to fetch.
        parquet: Write the rows to this file instead.

    Example:
        >>> db.sql("SELECT text, units FROM texts WHERE corpus = $name", {"name": "demo"}).to_dataframe()
    """
    _check_limit(limit, parquet)
    with workspace.store.reading() as session:
        return Rows(*_answer(session, query, parameters, limit, parquet))


def _named_query(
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
        study = _checked_study(session, values)
        notes: list[str] = []
        warnings = _check_field(study, values, given)
        advice = ["Name another field with --param field=NAME."] if warnings else []
        if name == concordance.NAME:
            warnings += concordance.check(session, study.corpus, values)
        if source := coverage.source_of(name):
            defaults = dict(values)
            if "metrics" not in given:
                values["metrics"] = _stored_among(
                    values["metrics"], coverage.stored_metrics(session, study.corpus, source)
                )
            covered = coverage.fullest(session, study.corpus, source, values, given)
            values = covered.values
            study = _checked_study(session, values)
            if chosen := _as_params({key: value for key, value in values.items() if value != defaults[key]}):
                notes.append(f"Read from what is stored, which has {listing(f'{k}={v}' for k, v in chosen.items())}.")
            if covered.lacking:
                warnings.append(
                    f"The scores of {covered.lacking:,} of {count(covered.texts, 'text')} are not stored, so those "
                    "texts are left out."
                )
                advice.append("Queries read what is stored: run `corpusdb score` with the same options.")
        answer = _answer(session, named.sql(), values, limit, parquet)
        options = _as_params(
            {key: value for key, value in values.items() if key not in ("corpus", "against", "metrics")}
        )
        signed = signature(session, study.corpora, study.metrics, study.parameters["layers"], {"query": name} | options)
        return Rows(*answer, signed, notes=[*study.notes(), *notes], warnings=warnings, advice=advice)


def _as_params(values: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that are not empty, as --param would give them."""
    filled = {key: value for key, value in values.items() if value not in ("", []) and (value or key != "precision")}
    return {key: ",".join(value) if isinstance(value, list) else value for key, value in filled.items()}


def _stored_among(defaults: list[str], stored: list[str]) -> list[str]:
    return [name for name in defaults if name in stored] or stored or defaults


def _check_field(study: Study, values: Mapping[str, Any], given: Mapping[str, object]) -> list[str]:
    """Refuse a field of `meta` that no text has. If it is only the default, warn of it."""
    fields = where.meta_fields(study.session, study.corpus) if "field" in values else None
    if fields is None or values["field"] in fields:
        return []
    problem = f"No text has the field {quoted(values['field'])} in its meta."
    if "field" in given:
        raise NotFoundError(f"{problem} {suggestion(values['field'], fields, 30)}")
    return [problem]


def _checked_study(session: Session, values: dict[str, Any]) -> Study:
    """Refuse a misspelt name or option, which would only give an empty table."""
    if any("=" in spec or spec.startswith("@") for spec in values.get("metrics", ())):
        raise UsageError("A query takes the names of stored metrics. Define one with `corpusdb score --metric`.")
    draws = values.get("random_orders", "all")
    if not re.fullmatch(r"(\[ *[0-9]{1,9}( *, *[0-9]{1,9})* *\])?", values.get("text_ids", "")):
        raise UsageError(f"The parameter text_ids is {quoted(values['text_ids'])}. Give a list such as [1, 2].")
    options = {key: values[key] for key in ("metrics", "orderers", "start", "exact_up_to", "samples") if key in values}
    random_orders = int(draws) if draws.isdecimal() else draws
    settings = Settings(**options, without=values.get("excluded"), random_orders=random_orders)
    study = Study(session, values["corpus"], settings, [], values.get("against") or None)
    corpora.choose_orderers(session, study.corpus, as_list([*values.get("without", ()), *values.get("experts", ())]))
    if "metrics" in values:
        values["metrics"] = study.parameters["metrics"]
    return study


def read_query(origin: Path | bytes) -> str:
    """The SQL in a file, or from standard input."""
    from corpusdb.formats.source import Source

    return (Source.open(origin) if isinstance(origin, Path) else Source("standard input", origin)).text()


def _check_limit(limit: int | None, parquet: StrPath | None) -> None:
    if limit is not None and parquet is not None:
        raise UsageError("`limit` has no effect on a Parquet file. Put LIMIT in the query.")
    if limit is not None and limit < 0:
        raise UsageError(f"`limit` is {limit}. Give a number of rows from 0 up.")
