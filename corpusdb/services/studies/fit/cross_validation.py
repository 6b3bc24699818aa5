"""Learning a metric without each fold and judging it on that fold. Finished folds survive an interruption."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.workspace import Workspace
from corpusdb.models.learning import folds, held_out
from corpusdb.models.learning.examples import Example
from corpusdb.models.learning.learner import Learner
from corpusdb.scoring.checkpoint import Checkpoint
from corpusdb.scoring.runners import run_all
from corpusdb.settings import Settings
from corpusdb.words import count

_CHUNKS = 32  # of a fold's texts: enough to keep the cores busy, and few enough to cost nothing


class Fold(NamedTuple):
    """The formula learnt without a fold; and for each of its texts, that formula's figure and each baseline's."""

    formula: str
    figures: list[list[Fraction]]
    texts: list[str]

    def to_record(self) -> list[Any]:
        return [self.formula, [[str(figure) for figure in row] for row in self.figures], self.texts]

    @classmethod
    def from_record(cls, record: list[Any]) -> Self:
        formula, figures, texts = record
        return cls(formula, [[Fraction(figure) for figure in row] for row in figures], texts)


@dataclass(frozen=True)
class CrossValidation:
    """`job` stands for all that the result depends on."""

    workspace: Workspace
    settings: Settings
    job: int
    objective: str
    baselines: Sequence[Metric]

    def run(self, examples: Sequence[Example], features: Sequence[Feature], name: str) -> tuple[Metric, list[Fold]]:
        """The metric that all texts teach, and the folds. Each fold repeats all of the learning."""
        parts = folds.split(examples)
        with Checkpoint(self.workspace, self.job) as checkpoint:
            finished = checkpoint.results
            if finished:
                self.workspace.monitor.tell(
                    f"Going on after {count(len(finished), 'fold')} that an earlier run finished."
                )
            with self.workspace.monitor.progress("Learning", 2 * (len(parts) - len(finished)) + 2) as advance:
                learner = Learner(examples, features, self.objective, self.settings)
                learner.prepare(advance)
                for number, part in enumerate(parts):
                    if str(number) not in finished:
                        learnt = learner.learn([other for other in parts if other is not part], name, advance)
                        fold = Fold(learnt.formula, self.judge(learnt, part, advance), [text.name for text in part])
                        checkpoint.add({str(number): fold.to_record()})
                metric = learner.learn(parts, name, advance)
        return metric, [Fold.from_record(finished[str(number)]) for number in range(len(parts))]

    def judge(self, metric: Metric, texts: Sequence[Example], advance: Callable[[float], None]) -> list[list[Fraction]]:
        metrics = [metric, *self.baselines]

        def judge(chunk: Sequence[int]) -> dict[int, list[Fraction]]:
            return {at: held_out.figures(texts[at], metrics, self.objective, self.settings) for at in chunk}

        longest_first = sorted(range(len(texts)), key=lambda at: -texts[at].size)
        chunks = [longest_first[at::_CHUNKS] for at in range(min(_CHUNKS, len(texts)))]
        figures: dict[int, list[Fraction]] = {}
        for finished in run_all(judge, chunks, self.settings, self.workspace.monitor):
            for of_chunk in finished.values():
                figures |= of_chunk
            advance(len(finished) / len(chunks))
        return [figures[at] for at in range(len(texts))]
