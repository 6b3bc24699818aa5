"""The rows that a query gave, and the list of named queries."""

from corpusdb.command.result import layout
from corpusdb.render.document import Column, Document, label, plain_table
from corpusdb.services.corpus.sql.command import QueryList, Rows


@layout(Rows)
def rows(finding: Rows) -> Document:
    document = Document("", finding.signature, [plain_table("rows", finding.rows, finding.columns)])
    document.data["rows"], document.columns["rows"] = finding.rows, finding.columns
    if not finding.complete:
        document.say(f"Cut after {len(finding.rows):,} rows. A file or a pipe gets them all.", "note")
    return document.close(finding)


@layout(QueryList)
def query_list(finding: QueryList) -> Document:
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
