"""What `score` says when it is done."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import left_out, whole
from corpusdb.services.scoring.score import Scored
from corpusdb.words import count, listing


def scored(finding: Scored) -> Document:
    document = Document(f"Scores of {finding.corpus}", finding.signature)
    about = f"{count(finding.texts, 'text')}; {listing(finding.metrics, 20)}."
    document.say(about + left_out(finding.left_out, "Texts without counts"))
    rows = [{"result": name.replace("_", " "), "computed": number} for name, number in finding.computed.items()]
    document.table("computed", "", rows, label("Result", "result"), Column("Computed now", "computed", whole))
    done = sum(finding.computed.values())
    return document.close(
        finding,
        f"Computed and stored {count(done, 'result')}." if done else "Nothing was missing, so nothing was computed.",
    )
