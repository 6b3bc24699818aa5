"""What `score`, `annotate`, `add_feature`, `export`, `collect` and `report` say when they are done."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, summary
from corpusdb.services.collecting.collect import Collected
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing


@layout(Exported)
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
