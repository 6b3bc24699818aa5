"""One ordering of one text: its transitions, and where it stands in its search space under each metric."""

from collections import Counter
from dataclasses import dataclass, replace

from corpusdb import layers
from corpusdb.errors import NotFoundError
from corpusdb.metrics.metric import Metric
from corpusdb.model import FIXED, Ordering, permutation_fault
from corpusdb.search import loading
from corpusdb.services.scoring import single_text
from corpusdb.services.scoring.single_text import Step
from corpusdb.services.study import Study
from corpusdb.services.workspace import Finding, Workspace
from corpusdb.settings import COMPARE_METRICS, Settings
from corpusdb.store import contents
from corpusdb.store.contents import Scorable
from corpusdb.words import listing, natural, quoted, suggestion

HISTOGRAM_SAMPLES = 20_000


@dataclass(frozen=True)
class Bar:
    score: list[float]
    orderings: int


@dataclass(frozen=True)
class Rival:
    units: list[str]
    score: list[float]


@dataclass(frozen=True)
class Standing:
    """A sampled `histogram` holds only the first samples. `beaten_by` is None if nothing better was found."""

    metric: str
    formula: str
    score: list[float]
    method: str
    better: int
    equal: int
    worse: int
    rate: float
    histogram: list[Bar]
    beaten_by: Rival | None


@dataclass(frozen=True)
class Explained(Finding):
    """`orderer` is None for a text that nobody ordered, whose units are then merely listed."""

    corpus: str
    text: str
    signature: str
    orderer: str | None
    orderers: list[str]
    start: str
    page_focus: str | None
    units: list[Step]
    metrics: list[Standing] | None


def explain(workspace: Workspace, corpus: str, name: str, orderer: str | None, settings: Settings) -> Explained:
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, COMPARE_METRICS)
        text, scorable, orderings = contents.load_one(session, study.corpus, name)
        known = {ordering.orderer: ordering for ordering in orderings}
        names = sorted(known, key=lambda other: (other not in study.references, natural(other)))
        if orderer is not None and orderer not in known:
            raise NotFoundError(f"{quoted(orderer)} has not ordered {quoted(name)}. {suggestion(orderer, names)}")
        ordering = known.get(orderer or "".join(names[:1]))
        shown = ordering.orderer if ordering else None
        signature = study.signature("exact_up_to", "samples", "seed", text=name, orderer=shown)
        notes = study.notes(independence=False)

    focus = scorable.evidence.focus
    metrics = [metric for metric in study.metrics if not layers.first_missing(metric.needs, scorable.layers)]
    if len(metrics) < len(study.metrics):
        unable = listing(metric.name for metric in study.metrics if metric not in metrics)
        notes.append(f"The text lacks the annotation for {unable}.")
    standings = []
    if ordering and ordering.valid:
        units = single_text.steps(text, ordering.units, focus)
        if metrics:
            loading.load(workspace.monitor.tell)
        with workspace.monitor.progress("Scoring", len(metrics)) as advance:
            for metric in metrics:
                standings.append(_standing(scorable, ordering, metric, settings))
                advance(1)
    else:
        units = [
            replace(step, cb=None, transition=None, violations=[])
            for step in single_text.steps(text, text.unit_ids, focus)
        ]
        fault = ordering and permutation_fault(ordering.units, text.unit_ids)
        cause = f"The ordering by {shown} is a failure: it {fault}." if fault else "Nobody has ordered this text."
        notes.append(f"{cause} Its units are only listed.")
    return Explained(
        corpus, name, signature, shown, names, settings.start, focus, units, standings or None, notes=notes
    )


def _standing(text: Scorable, ordering: Ordering, metric: Metric, settings: Settings) -> Standing:
    from corpusdb.search import counting, sampled
    from corpusdb.search.merged_space import MergedSpace
    from corpusdb.search.space import Space

    space = Space(text.evidence)
    costs, order = space.costs(metric), [text.unit_ids.index(unit) for unit in ordering.units]
    first = order[0] if settings.start == FIXED else None
    own = int(costs.score([order])[0])
    rivals = []
    if is_exact := space.size <= settings.exact_up_to:
        histogram = counting.histogram(MergedSpace(costs, first))
        better, equal, worse = counting.split(histogram, own)
    else:
        [[(better, equal, worse)]] = sampled.classify(space, [costs], [[own]], first, settings.samples, settings.seed)
        drawn = sampled.draw(space, first, min(settings.samples, HISTOGRAM_SAMPLES), settings.seed)
        scores = costs.score(drawn)
        histogram = dict(sorted(Counter(scores.tolist()).items()))
        rivals.append((costs.parts(scores.min()), [text.unit_ids[unit] for unit in drawn[scores.argmin()]]))
    if better or not is_exact:
        rivals += single_text.search(text, metric, None if first is None else ordering.units[0], 1, settings).orderings
    score, units = min(rivals, default=(costs.parts(own), []))
    return Standing(
        metric.name,
        metric.formula,
        list(costs.parts(own)),
        "exact" if is_exact else "sampled",
        better,
        equal,
        worse,
        50 * (2 * better + equal) / (better + equal + worse),
        [Bar(list(costs.parts(value)), orderings) for value, orderings in histogram.items()],
        Rival(units, list(score)) if score < costs.parts(own) else None,
    )
