"""The insertion task: each metric's accuracy beside chance, then sign tests."""

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.layouts import sign_tests
from corpusdb.reports.phrases import left_out, unit
from corpusdb.services.studies.insertion import Accuracy, Insertion
from corpusdb.services.study import name_references
from corpusdb.words import count, listing


def insertion(found: Insertion) -> Document:
    subject = found.corpus if found.against is None else f"{found.corpus} against {found.against}"
    document = Document(f"Insertion: {subject}", found.signature)
    about = f"{count(found.texts, 'text')}. References: {name_references(found.references)}."
    document.say(about + left_out(found.left_out))
    document.keep("metrics", found.metrics or [])
    document.keep("sign_tests", found.sign_tests or [])
    if not found.metrics or found.chance is None:
        return document.close(found, "The task could not run: no text has a reference that the metrics can score.")

    columns = [label("Metric", "metric"), Column("Accuracy", "accuracy", unit), label("Formula", "formula")]
    if found.against:
        columns.insert(1, label("Corpus", "corpus"))
    caption = f"How often a unit is put back in its own place; higher is better, and chance is {unit(found.chance)}."
    document.table("metrics", caption, found.metrics, *columns)
    if found.sign_tests:
        sign_tests.show_tests(document, found.sign_tests, "accuracy")
    return document.close(found, _finding(found, found.metrics, found.chance) + sign_tests.leak(found.leaky))


def _finding(found: Insertion, rows: list[Accuracy], chance: float) -> str:
    if found.sign_tests and found.against:
        return sign_tests.between_corpora(found.sign_tests, "higher")
    highest = max(row.accuracy for row in rows)
    leaders = [row.metric for row in rows if row.accuracy == highest]
    figures = f"{unit(highest)}, where chance is {unit(chance)}"
    if not found.sign_tests:
        return f"{leaders[0]} has an accuracy of {figures}. A sign test needs a second metric."
    verdict = sign_tests.between_metrics([row.metric for row in rows], leaders[0], found.sign_tests)
    verb = "has" if len(leaders) == 1 else "share"
    return f"{listing(leaders)} {verb} the highest accuracy ({figures}). {verdict}"
