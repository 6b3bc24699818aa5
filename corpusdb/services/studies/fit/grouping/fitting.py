"""`fit --objective grouping`: learning where the references end their sentences, and testing that on held-out texts."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.metric import GROUPING, Metric
from corpusdb.command.result import Result, layout
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.model import FREE, Sizes, Text, Unit
from corpusdb.models.learning import folds
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import left_out, name_references, p_phrase, unit
from corpusdb.services.studies.fit.gain import HeldOut
from corpusdb.services.studies.fit.grouping.cues import SIZE
from corpusdb.services.studies.fit.grouping.model import CueTable
from corpusdb.services.studies.fit.request import Request, store_metric
from corpusdb.services.studies.fit.tables import seen_clusters
from corpusdb.services.studies.fit.training_texts import keep_apart
from corpusdb.stats import means
from corpusdb.stats.verdict import Verdict
from corpusdb.store import contents
from corpusdb.store.selection import Purpose
from corpusdb.words import count, quoted

BASELINE = "sizes alone"
LONGEST_SENTENCE = 50  # units; time and memory grow with it
_MOST_FOLDS = 20  # up to so many values of --fold-by are each held out in turn


@dataclass(frozen=True, kw_only=True)
class FittedGrouping(Result):
    """`orders` counts the different orders in which the references put the texts.

    `cross_validated` has the share of those that the model, and one of sizes alone, cut as some reference with that
    order does. `verdict` is on the difference.
    """

    corpus: str
    signature: str
    name: str
    objective: str
    references: list[str]
    texts: int
    orders: int
    left_out: dict[str, int]
    fold_by: str | None
    folds: int
    cross_validated: list[HeldOut]
    significant_gain: bool
    verdict: Verdict
    clusters: dict[str, int]
    exported: str | None


class _Order(NamedTuple):
    """One order of the text with this number, and the grouping of each reference that has it."""

    text: int
    units: list[Unit]
    groupings: dict[str, Sizes]


def fit_grouping(workspace: Workspace, request: Request) -> FittedGrouping:
    with workspace.store.reading() as session:
        study = Study(session, request.corpus, replace(request.settings, start=FREE), [], partial=True)
        texts, orders, unused, notes = _load(study)
        apart = keep_apart(study, texts, request.fold_by, unused)
        signature = study.signature("seed", objective=GROUPING, fold_by=request.fold_by)
        notes = [*study.notes(), *notes, *apart.notes]
    workspace.store.check_writable()

    is_each_in_turn = request.fold_by is not None and len(set(apart.groups)) <= _MOST_FOLDS
    of_texts = folds.numbers(apart.groups, _MOST_FOLDS if is_each_in_turn else folds.FOLDS)
    text_of = np.array([order.text for order in orders])
    fold_of, fold_count = np.array(of_texts)[text_of], max(of_texts) + 1
    groupings = [list(order.groupings.values()) for order in orders]
    hits = np.zeros((2, len(orders)))
    with workspace.monitor.progress("Learning", fold_count + 1) as advance:
        table = CueTable([order.units for order in orders], max(max(sizes) for own in groupings for sizes in own))
        for fold in range(fold_count):
            for row, weights in zip(hits, table.learn(groupings, fold_of != fold), strict=True):
                is_right = [sizes in own for sizes, own in zip(table.best(weights), groupings, strict=True)]
                row[fold_of == fold] = np.array(is_right)[fold_of == fold]
            advance(1)
        weights, _ = table.learn(groupings, np.ones(len(orders), bool))

    # The cues of sizes are kept even at 0, since they say how long a sentence may be.
    named = sorted(zip(table.names, weights.tolist(), strict=True))
    learnt = {cue: weight for cue, weight in named if weight or cue.startswith(SIZE)}
    seen = fingerprints.of_all(list(texts.values()))
    metric = Metric(request.name, (), kind=GROUPING, weights=learnt, fitted_on=request.corpus, seen=seen)
    verdict = means.held_out_gain(hits[0] - hits[1], apart.clusters.keep(text_of).joined({"text": text_of}))
    return FittedGrouping(
        corpus=request.corpus,
        signature=signature,
        name=request.name,
        objective=GROUPING,
        references=[name for name in study.references if any(name in order.groupings for order in orders)],
        texts=len(texts),
        orders=len(orders),
        left_out=unused,
        fold_by=request.fold_by,
        folds=fold_count,
        cross_validated=[HeldOut(request.name, float(hits[0].mean())), HeldOut(BASELINE, float(hits[1].mean()))],
        significant_gain=verdict.is_above,
        verdict=verdict,
        clusters=verdict.clusters,
        exported=None if request.export is None else str(request.export),
        notes=notes + store_metric(workspace, metric, request.export),
        warnings=apart.warnings,
    )


def _load(study: Study) -> tuple[dict[int, Text], list[_Order], dict[str, int], list[str]]:
    """The texts that some reference has grouped, by their ids; their orders; the texts left out; and any note."""
    ids, unused = study.text_ids(Purpose.EVALUATE), Counter(study.left_out(Purpose.EVALUATE))
    orderings = contents.load_orderings(study.session, ids, partial=True)
    texts, orders, too_long = dict[int, Text](), [], 0
    for number, text in contents.load_texts(study.session, ids).items():
        by_order: dict[tuple[str, ...], dict[str, Sizes]] = {}
        for each in orderings[number]:
            if each.sentence_sizes and each.orderer in study.references and len(each.units) > 1:
                if max(each.sentence_sizes) > LONGEST_SENTENCE:
                    too_long += 1
                else:
                    by_order.setdefault(each.units, {})[each.orderer] = each.sentence_sizes
        if not by_order:
            unused["no_sizes"] += 1
            continue
        units = {each.id: each for each in text.units}
        orders += [_Order(len(texts), [units[name] for name in order], own) for order, own in by_order.items()]
        texts[number] = text
    notes = [f"Groupings left out for a sentence of over {LONGEST_SENTENCE} units: {too_long:,}."] if too_long else []
    if not texts:
        raise InputError(
            " ".join([f"No reference in {quoted(study.corpus.name)} has `sentence_sizes` to learn from.", *notes])
            + " Ingest orderings with that column, or ingest WebNLG's files again."
        )
    return texts, orders, dict(unused), notes


@layout(FittedGrouping)
def _tables(finding: FittedGrouping) -> Document:
    document = Document(f"Fitting {finding.name}: {finding.corpus}", finding.signature)
    sizes = f"{count(finding.orders, 'order')} of {count(finding.texts, 'text')}."
    document.say(f"{sizes} References: {name_references(finding.references)}.{left_out(finding.left_out)}")
    caption = f"The share of orders that are cut as some reference cuts them, held out in {finding.folds} folds."
    columns = label("Model", "metric"), Column("Accuracy", "value", unit)
    document.table("cross_validated", caption, finding.cross_validated, *columns)
    document.advise(f"`group` applies it to an orderer's orderings, and `metrics {finding.name}` prints its cues.")

    verdict, (own, baseline) = finding.verdict, (unit(row.value) for row in finding.cross_validated)
    claim = f"beats {BASELINE}" if finding.significant_gain else f"shows no significant gain over {BASELINE}"
    if verdict.withheld:
        claim = f"has no verdict against {BASELINE} ({claims.causes([verdict])})"
    p = "" if verdict.p is None else f"; one-sided {p_phrase(verdict.p)}"
    stored = f"It is stored, and written to {finding.exported}." if finding.exported else "It is stored."
    conclusion = f"{finding.name} {claim}: held-out accuracy {own} against {baseline}{p}."
    if finding.significant_gain:
        caveats = seen_clusters(finding.clusters, finding.fold_by)
    else:
        caveats = claims.power([(finding.name, BASELINE, verdict)])
    return document.conclude(
        finding, f"{conclusion}{claims.holds_for([verdict])} {stored}", claims.allowed_for([verdict]) + caveats
    )
