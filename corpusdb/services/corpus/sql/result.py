"""What `sql` and `query` return and print."""

from dataclasses import dataclass
from typing import Any

from corpusdb.command.result import Result, layout
from corpusdb.render.document import Column, Document, label, plain_table


@dataclass(frozen=True)
class Rows(Result):
    """`complete` is false if a limit cut the rows short. Only a named query has a `signature`."""

    columns: list[str]
    rows: list[dict[str, Any]]
    complete: bool
    signature: str | None = None

    _is_wide = True

    def _json(self) -> Any:
        return self.rows


@dataclass(frozen=True)
class QueryInfo:
    """`summary` is None for an internal query, which is a step toward others."""

    name: str
    about: str
    parameters: list[dict[str, Any]]
    sql: str
    summary: str | None


@dataclass(frozen=True)
class QueryList(Result):
    queries: list[QueryInfo]


@layout(Rows)
def _table(finding: Rows) -> Document:
    document = Document("", finding.signature, [plain_table("rows", finding.rows, finding.columns)])
    document.data["rows"], document.columns["rows"] = finding.rows, finding.columns
    if not finding.complete:
        document.say(f"Cut after {len(finding.rows):,} rows. A file or a pipe gets them all.", "note")
    return document.close(finding)


@layout(QueryList)
def _table_of_queries(finding: QueryList) -> Document:
    document = Document()
    records = [
        {"name": query.name, "about": query.about, "parameters": [p["name"] for p in query.parameters]}
        for query in finding.queries
    ]
    document.keep("queries", records)
    listed = [vars(query) for query in finding.queries if query.summary]
    document.show("queries", "", listed, Column("Query", "name", align="l"), label("Gives", "summary"))
    document.advise(
        "`query NAME --param KEY=VALUE` runs a query, and `query NAME --show` prints its parameters and SQL. "
        "`query --format csv` also lists the internal queries that these build on."
    )
    return document.close(finding)
