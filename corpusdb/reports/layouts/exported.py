"""What `export` says when it is done."""

from corpusdb.reports.document import Document, summary
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing


def exported(found: Exported) -> Document:
    what = count(found.texts, "text") + f" and {count(found.orderings, 'ordering')}" * bool(found.orderings)
    sentence = f"Exported {what} as {found.format}" + (f" to {listing(found.files)}." if found.files else ".")
    return summary(found, "corpus", "format", "texts", "orderings", "files").close(found, sentence)
