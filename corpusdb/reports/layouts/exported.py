"""What `export` says when it is done."""

from corpusdb.reports.document import Document, summary
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing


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
