"""What `export` and `report` say when they are done."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Document, summary
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing

if TYPE_CHECKING:  # it imports every study, which `export` has no use for
    from corpusdb.services.studies.overview import Overview


def exported(finding: Exported) -> Document:
    document = summary(finding, "corpus", "format", "texts", "orderings", "files")
    what = count(finding.texts, "text")
    if finding.orderings:
        what += f" and {count(finding.orderings, 'ordering')}"
    if finding.assignments:
        rows = ({"orderer": person, "text": text} for person, texts in finding.assignments.items() for text in texts)
        document.keep("assignments", rows)
    if len(finding.assignments) > 1:
        what += f" for {len(finding.assignments):,} people"
    where = f" to {listing(finding.files, 5)}" if finding.files else ""
    return document.close(finding, f"Exported {what} as {finding.format}{where}.")


def reported(overview: "Overview") -> Document:
    written = listing([overview.output, *overview.figures])
    return summary(overview, "output", "figures").close(overview, f"Wrote {written}.")
