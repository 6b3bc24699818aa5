"""What `export` and `report` say when they are done."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Document, summary
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing

if TYPE_CHECKING:  # it imports every study, which `export` has no use for
    from corpusdb.services.studies.overview import Overview


def exported(found: Exported) -> Document:
    document = summary(found, "corpus", "format", "texts", "orderings", "files")
    what = count(found.texts, "text")
    if found.orderings:
        what += f" and {count(found.orderings, 'ordering')}"
    if found.assignments:
        rows = ({"orderer": person, "text": text} for person, texts in found.assignments.items() for text in texts)
        document.keep("assignments", rows)
    if len(found.assignments) > 1:
        what += f" for {len(found.assignments):,} people"
    where = f" to {listing(found.files, 5)}" if found.files else ""
    return document.close(found, f"Exported {what} as {found.format}{where}.")


def reported(overview: "Overview") -> Document:
    written = listing([overview.output, *overview.figures])
    return summary(overview, "output", "figures").close(overview, f"Wrote {written}.")
