"""The texts that the metrics explain worst, and those that each system ordered worst, for the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from corpusdb.coherence import layers
from corpusdb.model import FAILURE_CAUSES, Text
from corpusdb.render.phrases import unit
from corpusdb.scoring.single_text import Step, steps
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.services.studies.show.beside import Beside, beside
from corpusdb.store import contents
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import natural

_MOST = 5
_FAILURES = 3  # of each system and cause


@dataclass(frozen=True)
class WorstText:
    """`rates` are by metric, and means over the text's references. `steps` are those of the first, by `orderer`."""

    text: str
    mean_rate: float
    rates: dict[str, float]
    orderer: str
    steps: Sequence[Step] = field(repr=False)
    content: Text = field(repr=False)
    labels: dict[str, str] = field(repr=False)


@dataclass(frozen=True)
class WorstAnswer:
    """A system's `runs` on one text. `fault` says in a few words why it is among the worst."""

    system: str
    text: str
    fault: str
    runs: list[Beside]
    content: Text


def worst_texts(session: Session, corpus: Corpus, comparison: Comparison) -> list[WorstText]:
    """Those with the highest mean rate over the metrics, the worst first."""
    rates: dict[str, dict[str, float]] = {}
    for rate in comparison.rates:
        rates.setdefault(rate.text, {})[rate.metric] = rate.rate
    means = {name: fmean(own.values()) for name, own in rates.items()}
    worst = []
    for name in sorted(means, key=lambda name: (-round(means[name], 9), natural(name)))[:_MOST]:
        text, _, orderings = contents.load_one(session, corpus, name)
        references = [each for each in orderings if each.valid and each.orderer in comparison.references]
        first = min(references, key=lambda ordering: natural(ordering.orderer))
        own = steps(text, first.units, layers.page_focus(text))
        labels = contents.labels_of(session, corpus, name)
        worst.append(WorstText(name, means[name], rates[name], first.orderer, own, text, labels))
    return worst


def worst_answers(session: Session, corpus: Corpus, evaluation: Evaluation) -> list[WorstAnswer]:
    """For each system, its first failures of each cause, and then the texts that it ordered worst."""
    faults: dict[str, dict[str, str]] = {system.name: {} for system in evaluation.systems}
    seen: Counter[tuple[str, str]] = Counter()
    for failure in evaluation.failures:
        seen[failure.system, failure.cause] += 1
        if seen[failure.system, failure.cause] <= _FAILURES:
            answer = "the answer" if failure.run is None else f"the answer of run {failure.run}"
            faults[failure.system].setdefault(failure.text, f"{answer} {FAILURE_CAUSES[failure.cause]}")
    for each in evaluation.worst:
        faults[each.system].setdefault(each.text, f"τ {unit(each.tau)}")
    answers = []
    for system, own in faults.items():
        for name, fault in own.items():
            text, _, orderings = contents.load_one(session, corpus, name)
            references = [each for each in orderings if each.orderer in evaluation.references]
            runs = [each for each in orderings if each.orderer == system]
            runs.sort(key=lambda run: natural(run.run or ""))
            answers.append(WorstAnswer(system, name, fault, [beside(text, run, references) for run in runs], text))
    return answers
