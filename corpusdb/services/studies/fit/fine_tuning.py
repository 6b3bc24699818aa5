"""`fit --model`: fine-tuning an encoder, weighing it against the other features, and judging the result.

Five folds would take five times as long. So one twentieth of the texts chooses the epoch and the weight, and another
gives the figure that is reported.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corpusdb.coherence.features.feature import Feature
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import InputError
from corpusdb.model import BEFORE, PairScores, digest
from corpusdb.models.annotators import loading
from corpusdb.models.encoder import folders
from corpusdb.models.encoder.network import Network
from corpusdb.models.encoder.training import Training
from corpusdb.models.learning import blending, folds
from corpusdb.models.learning.examples import Example
from corpusdb.models.learning.learner import Learner
from corpusdb.search import memory
from corpusdb.services.studies.fit.cross_validation import CrossValidation, Fold
from corpusdb.services.studies.fit.model_folder import UNFINISHED, FineTuning
from corpusdb.words import count

_SHARE, _FEWEST = 0.05, 5  # of the texts in each of the two held-out parts
_FEWEST_TRAINING = 10


class Tuned(NamedTuple):
    """`fold` judges the metric as it was before it met any held-out text. `files` are those of the encoder."""

    metric: Metric
    fold: Fold
    report: FineTuning
    network: Network
    files: dict[str, bytes]


@dataclass(frozen=True)
class Tuning:
    validation: CrossValidation
    model: str
    epochs: int | None
    folder: Path

    def run(self, examples: Sequence[Example], features: Sequence[Feature], name: str) -> Tuned:
        objective, settings = self.validation.objective, self.validation.settings
        choosing, reported, rest = hold_out(examples)
        learner = Learner(examples, features, objective, settings)  # it may refuse, so it comes before the training
        network = folders.pretrained(self.model, memory.available(), settings.seed, beside=learner.bytes_needed)
        version = loading.version(self.model, network.base.dtype)
        training = self._train(network, rest, choosing, version)
        files = folders.files_of(network)
        feature = folders.feature_of(files)
        alone = Metric(name, (((feature, -1),),))

        with self.validation.workspace.monitor.progress("Weighing", 7) as advance:
            choosing, reported = ([_scored(text, network, feature) for text in own] for own in (choosing, reported))
            learner.prepare(advance)
            others = learner.learn(folds.split(rest), name, advance)
            metric = blending.blend(others, alone, choosing, objective, settings, advance)
            fold = Fold(metric.formula, self.validation.judge(metric, reported, advance), [t.name for t in reported])
            apart = replace(self.validation, baselines=[alone]).judge(others, reported, advance)
            if feature not in metric.features:  # then nothing is gained by keeping any text from the learner
                metric = learner.learn(folds.split(examples), name, advance)
        report = FineTuning(
            model=loading.producer_name(self.model),
            version=version,
            feature=feature,
            is_used=feature in metric.features,
            training_texts=len(rest),
            choosing_texts=len(choosing),
            reported_texts=len(reported),
            epoch=training.best_epoch,
            accuracies=training.accuracies,
            without_encoder=fmean(without for without, _ in apart),
            encoder_alone=fmean(own for _, own in apart),
            too_long=training.too_long,
        )
        return Tuned(replace(metric, encoder=feature), fold, report, network, files)

    def _train(self, network: Network, texts: list[Example], choosing: list[Example], version: str) -> Training:
        monitor, job = self.validation.workspace.monitor, digest(self.validation.job, version, self.epochs)
        seed = self.validation.settings.seed
        self.folder.mkdir(exist_ok=True)
        training = Training(network, texts, choosing, self.epochs, seed, self.folder / UNFINISHED, job)
        if training.done:
            monitor.tell(f"Going on after {count(training.done, 'step')} that an earlier run finished.")
        if not training.is_finished:
            minutes = count(math.ceil(training.seconds_left() / 60), "minute")
            monitor.tell(
                f"Fine-tuning on {count(len(texts), 'text')} for up to {count(training.epochs, 'epoch')} will take "
                f"about {minutes} on the {'CPU' if network.device.type == 'cpu' else 'GPU'}. After Ctrl-C, the same "
                "command goes on from there."
            )
        with monitor.progress("Fine-tuning", training.steps - training.done) as advance:
            training.run(advance)
        return training


def hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example], list[Example]]:
    """The texts that choose, those that are reported on, and the rest. A group is never separated."""
    by_group = defaultdict(list)
    for example in examples:
        by_group[example.group].append(example)
    wanted = max(_FEWEST, round(_SHARE * len(examples)))

    def oversize(group: int) -> tuple[int, int]:
        """The labels are as good as random. A group that is larger than a whole part comes last."""
        return max(len(by_group[group]) - wanted, 0), group

    choosing: list[Example] = []
    reported: list[Example] = []
    rest: list[Example] = []
    for group in sorted(by_group, key=oversize):
        next((part for part in (reported, choosing) if len(part) < wanted), rest).extend(by_group[group])
    if len(rest) < _FEWEST_TRAINING:
        raise InputError(
            f"Holding out two parts of {wanted} texts leaves {len(rest)} to fine-tune on, and that needs at least "
            f"{_FEWEST_TRAINING}. Texts that must stay together are held out together. Add texts, or leave --model out."
        )
    return choosing, reported, rest


def _scored(text: Example, network: Network, feature: str) -> Example:
    tokens, _ = network.tokens(text.evidence.sentences or ())
    table = PairScores(text.name, feature, BEFORE, network.table(tokens).ravel().tolist())
    return replace(text, evidence=text.evidence._replace(scores={**(text.evidence.scores or {}), feature: table}))
