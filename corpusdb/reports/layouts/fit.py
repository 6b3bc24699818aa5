"""A learnt metric with its cross-validated figures, and the metrics that a database knows."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.phrases import left_out, p_phrase, percent, unit
from corpusdb.services.study import name_references
from corpusdb.words import count

if TYPE_CHECKING:
    from corpusdb.services.admin.metrics import MetricList
    from corpusdb.services.studies.fit import Fitted


def fitted(found: "Fitted") -> Document:
    document = Document(f"Fitting {found.name}: {found.corpus}", found.signature)
    about = (
        f"{count(found.texts, 'text')}, {count(len(found.features), 'feature')}. References: "
        f"{name_references(found.references)}."
    )
    document.say(about + left_out(found.left_out))
    document.say(f"{found.name} = {found.formula}", "finding")
    if found.precedence_pairs is not None:
        document.say(
            f"Its precedence table has {count(found.precedence_pairs, 'pair')} of predicates, and a back-off for the "
            f"rest. `corpusdb metrics {found.name}` prints it."
        )
    show, header, what = (
        (percent, "Rate", "rate; lower")
        if found.objective == "rate"
        else (unit, "τ", "τ of BestOrders with the references; higher")
    )
    caption = f"Cross-validated {what} is better. Each text is judged by a formula learnt without its fold."
    document.table(
        "cross_validated", caption, found.cross_validated, label("Metric", "metric"), Column(header, "value", show)
    )
    rows = [{"fold": number, "formula": formula} for number, formula in enumerate(found.fold_formulas, 1)]
    document.table("folds", "The formulas that were judged.", rows, Column("Fold", "fold"), label("Formula", "formula"))
    test = found.sign_test
    document.keep("sign_test", [test])
    wins, losses = (test.lower, test.greater) if found.objective == "rate" else (test.greater, test.lower)
    counts = (
        f"better on {count(wins, 'held-out text')}, worse on {losses:,} and tied on {test.ties:,}; sign test "
        f"{p_phrase(test.p)}"
    )
    where = "It is stored" + (f", and written to {found.exported}" if found.exported else "")
    if found.significant_gain:
        return document.close(found, f"{found.name} beats {test.b}: {counts}. {where}.")
    verdict = (
        f"is significantly worse than {test.b}" if test.winner == test.b else f"shows no significant gain over {test.b}"
    )
    return document.close(found, f"{found.name} {verdict}: {counts}. {where} all the same, as the best formula found.")


def metric_list(found: "MetricList") -> Document:
    document = Document()
    origin = Column("Origin", None, lambda m: f"learnt on {m['fitted_on']}" if m["fitted_on"] else m["origin"], "w")
    document.table("metrics", "", found.metrics, label("Metric", "metric"), label("Formula", "formula"), origin)
    if found.precedence:
        pairs = [(a, b, cost) if cost >= 0 else (b, a, -cost) for a, b, cost in found.precedence["pairs"]]
        rows = [{"before": a, "after": b, "cost": cost} for a, b, cost in sorted(pairs, key=lambda pair: -pair[2])]
        caption = "The cost of one predicate anywhere before another. The other way round is free."
        document.table(
            "pairs", caption, rows, label("Before", "before"), label("After", "after"), Column("Cost", "cost")
        )
        ranked = sorted(found.precedence["lateness"].items(), key=lambda item: item[1])
        rows = [{"predicate": predicate, "lateness": lateness} for predicate, lateness in ranked]
        caption = (
            "Any other pair costs the first's lateness minus the second's, if that is positive. Unlisted "
            "predicates have 0."
        )
        document.table("lateness", caption, rows, label("Predicate", "predicate"), Column("Lateness", "lateness"))
    return document.close(found, found.exported and f"Written to {found.exported}.")
