"""What the commands that change or write something say when they are done."""

from typing import TYPE_CHECKING, Any

from corpusdb.errors import InputError
from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import left_out, whole
from corpusdb.words import count, listing

if TYPE_CHECKING:
    from corpusdb.services.admin.maintenance import Checked, Upgraded
    from corpusdb.services.corpus.export import Exported
    from corpusdb.services.corpus.ingest import Ingested
    from corpusdb.services.corpus.remove import Removed
    from corpusdb.services.scoring.score import Scored
    from corpusdb.services.studies.overview import Overview


def _summary(found: Any, *keys: str) -> Document:
    return Document(data={"summary": [{key: getattr(found, key) for key in keys}]})


def ingested(found: "Ingested") -> Document:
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


def removed(found: "Removed") -> Document:
    what = (
        f"{count(found.texts, 'text')}, {count(found.orderings, 'ordering')} and {count(found.scores, 'stored score')}"
    )
    sentence = (
        f"Removed the corpus {found.corpus}, with {what}." if found.whole else f"Removed {what} from {found.corpus}."
    )
    return _summary(found, "corpus", "whole", "texts", "orderings", "scores").close(found, sentence)


def exported(found: "Exported") -> Document:
    what = count(found.texts, "text") + f" and {count(found.orderings, 'ordering')}" * bool(found.orderings)
    sentence = f"Exported {what} as {found.format}" + (f" to {listing(found.files)}." if found.files else ".")
    return _summary(found, "corpus", "format", "texts", "orderings", "files").close(found, sentence)


def scored(found: "Scored") -> Document:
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


def checked(found: "Checked") -> Document:
    document = Document()
    document.keep("problems", found.problems)
    for problem in found.problems:
        document.say(f"{problem.table}: rows that {problem.problem}: {problem.rows:,}, such as {problem.example}.")
    if found.dropped:
        document.say(f"Dropped {count(found.dropped, 'derived row')}, to be computed again when needed.")
    remedies = {
        True: "`check --repair` drops the derived rows.",
        False: (
            "Rows of the corpus itself are never dropped: restore a backup, or export it and ingest it "
            "under a new name."
        ),
    }
    advice = " ".join(remedies[repairable] for repairable in dict.fromkeys(p.repairable for p in found.problems))
    return document.close(
        found,
        f"{found.database} is sound."
        if found.ok
        else f"{found.database} has {count(len(found.problems), 'problem')}. {advice}",
    )


def upgraded(found: "Upgraded") -> Document:
    sentence = f"{found.database} has format {found.after}" + (
        " now." if found.backup else ", which is current. Nothing was changed."
    )
    return _summary(found, "database", "before", "after", "backup").close(found, sentence)


def reported(found: "Overview") -> Document:
    return _summary(found, "output", "figures").close(found, f"Wrote {listing([found.output, *found.figures])}.")
