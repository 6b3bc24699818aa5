"""A learnt metric with its cross-validated figures, and the metrics that a database knows."""

from typing import Any

from corpusdb.command.clustering import DOCUMENT
from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.render.phrases import left_out, name_references, p_phrase, percent, unit
from corpusdb.services.admin.metrics import MetricList
from corpusdb.services.studies.fit import Fitted
from corpusdb.services.studies.fit_folder import FineTuning
from corpusdb.stats import NOISE
from corpusdb.words import advice, count, listing

_CUES_SHOWN = 15  # at each end
_CUE_CAPTIONS = {
    "words": "The cues of a sentence's lateness, from early to late. ^ is its start, and 0 any digit.",
    "neighbours": "The cues of a join between sentences 1 and 2, from good to bad. ^ is a sentence's start.",
    "precedence": "What is added to any fact's lateness, for its place in the graph and its predicate's words.",
}


@layout(Fitted)
def fitted(finding: Fitted) -> Document:
    document = Document(f"Fitting {finding.name}: {finding.corpus}", finding.signature)
    sizes = f"{count(finding.texts, 'text')}, {count(len(finding.features), 'feature')}."
    document.say(f"{sizes} References: {name_references(finding.references)}.{left_out(finding.left_out)}")
    document.say(f"{finding.name} = {finding.formula}", "finding")
    if len(finding.features) > 1 and finding.formula.removeprefix("-") in finding.features:
        document.say(f"No sum of features did clearly better than {finding.formula} alone.")
    _what_was_learnt(document, finding)
    if finding.encoder:
        _fine_tuning(document, finding.encoder)

    if finding.objective == "rate":
        figure, what = Column("Rate", "value", percent), "rate; lower"
    else:
        figure, what = Column("τ", "value", unit), "τ of BestOrders with the references; higher"
    caption = f"Cross-validated {what} is better. Each text is judged by a formula learnt without its fold."
    rows = document.keep("cross_validated", finding.cross_validated)
    if encoder := finding.encoder:
        caption = f"Held-out {what} is better. These are {count(encoder.reported_texts, 'text')} that chose nothing."
        parts = {"without the encoder": encoder.without_encoder, "the encoder alone": encoder.encoder_alone}
        rows = [rows[0], *({"metric": part, "value": value} for part, value in parts.items()), *rows[1:]]
    document.show("cross_validated", caption, rows, label("Metric", "metric"), figure)
    _baseline(document, finding)
    rows = [{"fold": number, "formula": formula} for number, formula in enumerate(finding.fold_formulas, 1)]
    document.keep("folds", rows)
    if finding.fold_formulas != [finding.formula]:
        columns = Column("Fold", "fold"), label("Formula", "formula")
        document.show("folds", "The formulas that were judged.", rows, *columns)
    document.keep("sign_test", [finding.sign_test])
    return document.close(finding, _verdict(finding))


def _what_was_learnt(document: Document, finding: Fitted) -> None:
    has_words = finding.earliest_words or finding.latest_words
    if has_words:
        document.say(f"Earliest words: {', '.join(finding.earliest_words) or 'none'}.")
        document.say(f"Latest words: {', '.join(finding.latest_words) or 'none'}.")
    if finding.precedence_pairs is not None:
        pairs = count(finding.precedence_pairs, "pair")
        document.say(f"Its precedence table has {pairs} of predicates, and a back-off for the rest.")
    if has_words or finding.precedence_pairs is not None:
        document.advise(f"`corpusdb metrics {finding.name}` prints what was learnt.")


def _fine_tuning(document: Document, encoder: FineTuning) -> None:
    accuracy = 100 * encoder.accuracies[encoder.epoch - 1]
    document.say(
        f"{encoder.feature} is {encoder.model}, fine-tuned on {count(encoder.training_texts, 'text')}. Texts were held "
        f"out once, and not in five folds. {encoder.choosing_texts:,} of them chose its weight, and epoch "
        f"{encoder.epoch} of {len(encoder.accuracies)}, which put {accuracy:.1f}% of their pairs in order."
    )
    if not encoder.is_used:
        document.say(
            "It gained nothing clear on those, so the formula does without it and was learnt from all texts."
            + advice(f" To try it alone, give --metric=-{encoder.feature}."),
            "note",
        )
    if encoder.too_long:
        sentences = count(encoder.too_long, "long sentence")
        document.say(f"Of {sentences}, the encoder read only the beginning and the end.", "note")


def _baseline(document: Document, finding: Fitted) -> None:
    baseline, tried = finding.cross_validated[1], len(document.keep("baselines", finding.baselines))
    if tried > 1:
        document.annotate("cross_validated", f"{baseline.metric} does best of the {tried} built-in metrics that apply.")
    if finding.objective == "tau" and abs(baseline.value) < NOISE and baseline.metric != "chance":
        document.annotate(
            "cross_validated",
            f"The τ of {baseline.metric} is 0, as it is for any metric that scores an ordering and its reverse alike. "
            "So to beat it is only to beat chance.",
        )


def _verdict(finding: Fitted) -> str:
    test, verdict = finding.sign_test, finding.verdict
    wins, losses = (test.lower, test.greater) if finding.objective == "rate" else (test.greater, test.lower)
    counts = f"better on {count(wins, 'held-out text')}, worse on {losses:,} and tied on {test.ties:,}"
    if verdict.p is not None:
        counts += f"; one-sided {p_phrase(verdict.p)}"
    stored = f"It is stored, and written to {finding.exported}" if finding.exported else "It is stored"
    if finding.significant_gain:
        return f"{finding.name} beats {test.b}: {counts}.{claims.scope([verdict])}{_seen(finding)} {stored}."
    if not wins and not losses:
        return f"{finding.name} shows no significant gain over {test.b}: they tie on every held-out text. {stored}."
    if verdict.withheld:
        return f"{finding.name} has no verdict against {test.b} ({claims.causes([verdict])}): {counts}. {stored}."
    doubts = claims.sensitivity_of_signs([verdict])
    if verdict.is_above:
        doubts = " It wins more often than it loses, but its mean is no better."
    return (
        f"{finding.name} shows no significant gain over {test.b}: {counts}.{doubts}{claims.scope([verdict])} {stored} "
        "all the same, as the best formula found."
    )


def _seen(finding: Fitted) -> str:
    """A learner profits from the habits of a cluster that is in every fold, and no test can take that out."""
    fields = [name for name in finding.clusters if name not in (finding.fold_by, DOCUMENT)]
    if not fields:
        return ""
    return f" The gain is for values of {listing(fields)} that were seen in learning; --fold-by holds them out."


@layout(MetricList)
def metric_list(finding: MetricList) -> Document:
    document = Document()
    origin = Column("Origin", None, lambda m: f"learnt on {m['fitted_on']}" if m["fitted_on"] else m["origin"], "w")
    document.table("metrics", "", finding.metrics, label("Metric", "metric"), label("Formula", "formula"), origin)
    if finding.precedence:
        _precedence(document, finding.precedence)
    if finding.cues:
        _cues(document, document.keep("cues", finding.cues))
    return document.close(finding, finding.exported and f"Written to {finding.exported}.")


def _precedence(document: Document, table: dict[str, Any]) -> None:
    pairs = [(a, b, cost) if cost >= 0 else (b, a, -cost) for a, b, cost in table["pairs"]]
    rows = [{"before": a, "after": b, "cost": cost} for a, b, cost in sorted(pairs, key=lambda pair: -pair[2])]
    caption = "The cost of one predicate anywhere before another. The other way round is free."
    document.table("pairs", caption, rows, label("Before", "before"), label("After", "after"), Column("Cost", "cost"))
    ranked = sorted(table["lateness"].items(), key=lambda item: item[1])
    rows = [{"predicate": predicate, "lateness": lateness} for predicate, lateness in ranked]
    caption = (
        "Any other pair costs the first's lateness minus the second's, if that is positive. Unlisted predicates have 0."
    )
    document.table("lateness", caption, rows, label("Predicate", "predicate"), Column("Lateness", "lateness"))


def _cues(document: Document, cues: list[Record]) -> None:
    shown = 0
    for feature, caption in _CUE_CAPTIONS.items():
        rows = [cue for cue in cues if cue["feature"] == feature]
        if len(rows) > 2 * _CUES_SHOWN:
            caption += f" These are the {2 * _CUES_SHOWN} most extreme of {len(rows):,}."
            rows = rows[:_CUES_SHOWN] + rows[-_CUES_SHOWN:]
        if rows:
            document.show("cues", caption, rows, label("Cue", "cue"), Column("Weight", "weight", "{:+.2f}".format))
        shown += len(rows)
    if shown < len(cues):
        document.advise("`--table cues --format csv` gives them all.")
