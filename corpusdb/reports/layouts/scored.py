"""What `score` says when it is done."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import left_out, whole
from corpusdb.services.scoring.score import Scored
from corpusdb.words import count, listing


def scored(found: Scored) -> Document:
    document = Document(f"Scores of {found.corpus}", found.signature)
    document.say(
        f"{count(found.texts, 'text')}; {listing(found.metrics, 20)}.{left_out(found.left_out, 'Texts without counts')}"
    )
    rows = [{"result": name.replace("_", " "), "computed": number} for name, number in found.computed.items()]
    document.table("computed", "", rows, label("Result", "result"), Column("Computed now", "computed", whole))
    done = sum(found.computed.values())
    return document.close(
        found,
        f"Computed and stored {count(done, 'result')}." if done else "Nothing was missing, so nothing was computed.",
    )
