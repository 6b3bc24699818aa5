"""Learning a metric without each fold and judging it on that fold. Finished folds survive an interruption."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from corpusdb.features.feature import Feature
from corpusdb.learning import folds, held_out
from corpusdb.learning.examples import Example
from corpusdb.learning.learner import Learner
from corpusdb.metrics.metric import Metric
from corpusdb.services.scoring.runners import run_all
from corpusdb.services.workspace import Workspace
from corpusdb.settings import Settings
from corpusdb.store import checkpoints
from corpusdb.words import count

_SAVE_EVERY = 2  # seconds
_CHUNKS = 32  # of a fold's texts: enough to keep the cores busy, and few enough to cost nothing


class Fold(NamedTuple):
    """The formula learnt without a fold; and for each of its texts, that formula's figure and the baseline's."""

    formula: str
    figures: list[list[Fraction]]

    def to_record(self) -> list[Any]:
        return [self.formula, [[str(figure) for figure in pair] for pair in self.figures]]

    @classmethod
    def from_record(cls, record: list[Any]) -> Self:
        formula, figures = record
        return cls(formula, [[Fraction(figure) for figure in pair] for pair in figures])


class _Finished:
    """The folds that are done. They are stored every few seconds, and when the work is interrupted."""

    def __init__(self, workspace: Workspace, job: int) -> None:
        self._store, self._job = workspace.store, job
        with self._store.reading() as session:
            self.folds = {int(at): Fold.from_record(record) for at, record in checkpoints.load(session, job).items()}
        if self.folds:
            workspace.monitor.tell(f"Going on after {count(len(self.folds), 'fold')} that an earlier run finished.")
        self._unsaved: dict[str, Any] = {}
        self._saved_at = time.monotonic()

    def add(self, number: int, fold: Fold) -> None:
        self.folds[number] = fold
        self._unsaved[str(number)] = fold.to_record()
        if time.monotonic() - self._saved_at > _SAVE_EVERY:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        with self._store.writing() as session:
            checkpoints.save(session, self._job, unsaved)
        self._saved_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and self._unsaved:
            self._save()


@dataclass(frozen=True)
class CrossValidation:
    """`job` stands for all that the result depends on."""

    workspace: Workspace
    settings: Settings
    job: int
    objective: str
    baseline: Metric

    def run(self, examples: Sequence[Example], features: Sequence[Feature], name: str) -> tuple[Metric, list[Fold]]:
        """The metric that all texts teach, and the folds. Each fold repeats all of the learning."""
        parts = folds.split(examples)
        with _Finished(self.workspace, self.job) as finished:
            steps = 2 * (len(parts) - len(finished.folds)) + 2
            with self.workspace.monitor.progress("Learning", steps) as advance:
                learner = Learner(examples, features, self.objective, self.settings)
                learner.prepare(advance)
                for number, part in enumerate(parts):
                    if number not in finished.folds:
                        learnt = learner.learn([other for other in parts if other is not part], name, advance)
                        finished.add(number, Fold(learnt.formula, self._judge(learnt, part, advance)))
                metric = learner.learn(parts, name, advance)
        return metric, [finished.folds[number] for number in range(len(parts))]

    def _judge(
        self, metric: Metric, texts: Sequence[Example], advance: Callable[[float], None]
    ) -> list[list[Fraction]]:
        def judge(chunk: Sequence[Example]) -> list[list[Fraction]]:
            return [held_out.figures(text, [metric, self.baseline], self.objective, self.settings) for text in chunk]

        longest_first = sorted(texts, key=lambda text: -text.size)
        chunks = [longest_first[at::_CHUNKS] for at in range(min(_CHUNKS, len(texts)))]
        figures = []
        for finished in run_all(judge, chunks, self.settings, self.workspace.monitor):
            figures += [pair for found in finished.values() for pair in found]
            advance(len(finished) / len(chunks))
        return figures
