"""What `score`, `annotate`, `add_feature`, `export`, `collect` and `report` say when they are done."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, summary
from corpusdb.services.collecting.collect import Collected
from corpusdb.services.corpus.add_feature import FeatureAdded
from corpusdb.services.corpus.export import Exported
from corpusdb.words import count, listing


@layout(FeatureAdded)
def feature_added(finding: FeatureAdded) -> Document:
    document = summary(finding, "corpus", "feature", "scope", "texts", "pairs", "replaced")
    _say_left_out(document, finding.left_out)
    if finding.replaced:
        document.say(
            f"This takes the place of the earlier {finding.feature} of {count(finding.replaced, 'text')}.", "note"
        )
    verb = "Would store" if finding.dry_run else "Stored"
    size = f"{count(finding.pairs, 'pair')} in {count(finding.texts, 'text')}"
    return document.close(
        finding,
        f"{verb} {finding.feature}, of scope {finding.scope}, for {size} of {finding.corpus}. Lower is better: if high "
        f"values are good, the metric is -{finding.feature}.",
    )


def _say_left_out(document: Document, left_out: dict[str, int]) -> None:
    document.keep("left_out", ({"cause": cause, "count": texts} for cause, texts in left_out.items()))
    document.columns["left_out"] = ["cause", "count"]
    for cause, texts in left_out.items():
        document.say(f"Left out {count(texts, 'text')}: {cause}.", "note")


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
