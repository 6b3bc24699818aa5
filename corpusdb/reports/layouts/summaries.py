"""What `score`, `annotate`, `add_feature`, `export`, `collect` and `report` say when they are done."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, summary
from corpusdb.services.collecting.collect import Collected
from corpusdb.words import count, listing


@layout(Collected)
def collected(finding: Collected) -> Document:
    document = summary(finding, "corpus", "task", "output", "finished", "unfinished", "answers")
    document.keep("participants", finding.participants)
    if failed := [person.participant for person in finding.participants if person.failed_checks]:
        document.say(f"Failed an attention check: {listing(failed, len(failed))}. Their answers are kept.", "note")
    return document.close(
        finding,
        f"{finding.output} holds {count(finding.answers, 'answer')}. Participants who finished: {finding.finished:,}; "
        f"who did not: {finding.unfinished:,}. `ingest` takes the folder as it is.",
    )
