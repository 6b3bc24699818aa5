"""The features of each text."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, Table
from corpusdb.render.phrases import left_out, number
from corpusdb.services.annotation.measure import Measured


@layout(Measured)
def measured(finding: Measured) -> Document:
    names = finding.columns[: finding.columns.index("units")]
    figures = finding.columns[len(names) :]
    cells = [
        [*(row[key] or "" for key in names), *("" if row[key] is None else number(row[key]) for key in figures)]
        for row in finding.rows
    ]
    table = Table("rows", "", finding.columns, "l" * len(names) + "r" * len(figures), cells)
    document = Document("", finding.signature, [table], {"rows": finding.rows}, {"rows": finding.columns})
    if finding.left_out:
        document.say(left_out(finding.left_out).strip(), "note")
    return document.close(finding)
