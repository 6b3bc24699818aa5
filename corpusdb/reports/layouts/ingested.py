"""What `ingest` says when it is done."""

from corpusdb.errors import InputError
from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import whole
from corpusdb.services.corpus.ingest import Ingested
from corpusdb.words import count, listing


def ingested(found: Ingested) -> Document:
    document = Document(f"Ingested into {found.corpus}")
    files = listing(f"{count(number, 'file')} ({name})" for name, number in found.files.items())
    parameters = ", ".join(f"{name} {value}" for name, value in found.centering.items())
    document.say(f"Read {files}." + f" Centering parameters: {parameters}." * bool(parameters))
    rows = [{"what": "texts", **found.texts}, {"what": "orderings", **found.orderings}]
    document.table(
        "summary", "", rows, label("", "what"), *(Column(key.capitalize(), key, whole) for key in found.texts)
    )
    causes = document.keep("left_out", ({"cause": cause, "count": n} for cause, n in found.left_out.items()))
    if causes:
        document.show("left_out", "", causes, label("Left out", "cause"), Column("Count", "count", whole))
    document.keep("skipped", found.skipped)
    for bad in found.skipped:
        document.say(f"Skipped {bad.record}: {InputError(bad.cause, bad.file, bad.line)}", "note")
    if found.passed_over:
        document.say(f"Passed over, as not data: {listing(found.passed_over, 20)}.", "note")
    if found.failures:
        document.say(
            f"Systems' orderings that drop, repeat or invent a unit, stored as failures: {found.failures:,}.", "note"
        )
    if found.outdated_scores:
        document.say(
            f"Stored scores that depended on what changed, and were dropped: {found.outdated_scores:,}.", "note"
        )
    return document.close(found)
