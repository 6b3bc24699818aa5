"""What `report` says when it is done."""

from corpusdb.reports.document import Document, summary
from corpusdb.services.studies.overview import Overview
from corpusdb.words import listing


def reported(found: Overview) -> Document:
    return summary(found, "output", "figures").close(found, f"Wrote {listing([found.output, *found.figures])}.")
