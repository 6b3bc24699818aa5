"""The insertion task: each metric's accuracy beside chance, then sign tests."""

from corpusdb.command.result import layout
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import FORMULA, about_texts, left_out, unit
from corpusdb.services.studies.compare import sign_tests
from corpusdb.services.studies.compare.insertion import Accuracy, Insertion
from corpusdb.words import listing


@layout(Insertion)
def insertion(finding: Insertion) -> Document:
    subject = finding.corpus if finding.against is None else f"{finding.corpus} against {finding.against}"
    document = Document(f"Insertion: {subject}", finding.signature)
    document.say(about_texts(finding, start=False) + left_out(finding.left_out))
    document.keep("metrics", finding.metrics or [])
    document.keep("sign_tests", finding.sign_tests or [])
    if not finding.metrics or finding.chance is None:
        return document.close(finding, "The task could not run: no text has a reference that the metrics can score.")

    columns = [label("Metric", "metric"), Column("Accuracy", "accuracy", unit), FORMULA]
    if finding.against:
        columns.insert(1, label("Corpus", "corpus"))
    caption = f"How often a unit is put back in its own place; higher is better, and chance is {unit(finding.chance)}."
    document.table("metrics", caption, finding.metrics, *columns)
    if finding.sign_tests:
        sign_tests.show_tests(document, finding.sign_tests, "accuracy")
    return document.close(
        finding, _conclusion(finding, finding.metrics, finding.chance) + sign_tests.leak(finding.leaky)
    )


def _conclusion(finding: Insertion, rows: list[Accuracy], chance: float) -> str:
    if finding.sign_tests and finding.against:
        return sign_tests.between_corpora(finding.sign_tests, "higher")
    highest = max(row.accuracy for row in rows)
    leaders = [row.metric for row in rows if row.accuracy == highest]
    figures = f"{unit(highest)}, where chance is {unit(chance)}"
    if not finding.sign_tests:
        return f"{leaders[0]} has an accuracy of {figures}. A sign test needs a second metric."
    verdict = sign_tests.between_metrics([row.metric for row in rows], leaders[0], finding.sign_tests)
    verb = "has" if len(leaders) == 1 else "share"
    return f"{listing(leaders)} {verb} the highest accuracy ({figures}). {verdict}"
