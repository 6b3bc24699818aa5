"""Systems between chance and the humans."""

from dataclasses import asdict

from corpusdb.reports.document import Column, Document, Table, label
from corpusdb.reports.phrases import interval, left_out, p_value, unit, whole
from corpusdb.services.studies.evaluate import Evaluation, Scope
from corpusdb.services.studies.measures import MEASURES
from corpusdb.services.study import name_references
from corpusdb.words import count, listing

_HEADERS = ("τ mean", "τ best", "Perfect", "Position", "LCS")


def evaluation(found: Evaluation) -> Document:
    document = Document(f"Systems against the references: {found.corpus}", found.signature)
    document.keep("all", [])
    about = f"{count(found.texts, 'text')}, start {found.start}. References: {name_references(found.references)}."
    document.say(about + left_out(found.left_out))
    if not found.all:
        return document.close(found, "The evaluation could not run: no text has a reference and a choice of orderings.")
    if found.systems:
        counts = (Column(key.capitalize(), key, whole) for key in ("valid", "failed", "missing"))
        share = Column("Share valid", "valid_share", unit)
        document.table(
            "systems",
            "A failure drops, repeats or invents a unit.",
            found.systems,
            label("System", "name"),
            *counts,
            share,
        )
    if found.valid == found.all:
        _scope(document, "all", "All texts", found.all)
        document.data["valid"] = document.data["all"]
    else:
        _scope(document, "all", "All texts, with failed and missing orderings scored as chance", found.all)
        if found.valid:
            _scope(document, "valid", "Texts that every system ordered validly", found.valid)
        else:
            document.say("No text was ordered validly by every system.")
    if found.leave_one_out:
        _scope(
            document, "leave_one_out", "Beside the humans, with each reference left out in turn", found.leave_one_out
        )
    else:
        document.say("There is no row for the humans: no text has two references.")
    return document.close(found, _finding(found, found.all))


def _scope(document: Document, name: str, title: str, scope: Scope) -> None:
    document.head(f"{title} ({scope.texts:,})")
    cells, records = [], []
    for row in scope.rows:
        estimates = {measure: asdict(getattr(row, measure)) for measure in MEASURES}
        cells.append([row.name, *(unit(estimate["mean"]) for estimate in estimates.values())])
        if scope.texts > 1:
            cells.append(["", *(interval(estimate).replace(" ", "") for estimate in estimates.values())])
        flat = {f"{m}_{end}".removesuffix("_mean"): value for m, e in estimates.items() for end, value in e.items()}
        records.append({"name": row.name, "kind": row.kind, "texts": scope.texts, **flat})
    document.keep(name, records)
    document.blocks.append(
        Table(name, "Means over texts, above their 95% intervals. RB is chance.", ["", *_HEADERS], "wrrrrr", cells)
    )
    tests = document.keep(f"{name}_tests", scope.tests)
    if shown := [t for t in tests if t["measure"] == "tau" and (t["family"] == "humans") == (name == "leave_one_out")]:
        document.show(
            f"{name}_tests",
            "Paired t-tests of mean τ.",
            shown,
            Column("Pair", None, lambda test: f"{test['a']} vs {test['b']}", "w"),
            Column("Difference", "difference", unit),
            Column("p", "p", p_value),
            Column("Holm", "p_holm", p_value),
            Column(
                "Winner",
                None,
                lambda test: test["winner"] or ("none" if test["p"] is not None else "no test: no variance"),
                "w",
            ),
        )


def _finding(found: Evaluation, scope: Scope) -> str:
    *systems, chance = scope.rows
    humans = ""
    if found.leave_one_out:
        humans = (
            f" The humans reach {unit(found.leave_one_out.rows[-1].tau.mean)} with each other, on "
            f"{count(found.leave_one_out.texts, 'text')}."
        )
    if not systems:
        return (
            "The corpus has no system yet: add one with `ingest --kind system` or `order --all`. Chance is τ "
            f"{unit(chance.tau.mean)}.{humans}"
        )
    top = max(systems, key=lambda row: row.tau.mean)
    beaten = [t.b if t.a == top.name else t.a for t in scope.tests if t.measure == "tau" and t.winner == top.name]
    verb = "reaches" if len(systems) == 1 else "leads with"
    verdict = f"significantly above {listing(beaten)}" if beaten else "significantly above no other row"
    return (
        f"{top.name} {verb} τ {unit(top.tau.mean)} on all texts, where chance is {unit(chance.tau.mean)}, and is "
        f"{verdict}.{humans}"
    )
