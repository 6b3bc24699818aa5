"""`show --by`: the transitions in each group of texts, and whether the groups differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from corpusdb.centering.transitions import NAMES
from corpusdb.services.study import Study
from corpusdb.stats import shares
from corpusdb.stats.verdict import Verdict
from corpusdb.store import where


@dataclass(frozen=True)
class TransitionGroup:
    """The transitions in the references of the texts that have one value of a field.

    `mean_shares` has each transition's share of a text, averaged over the texts that have any. A group
    `is_tested` if it has two independent ones.
    """

    value: Any
    texts: int
    transitions: dict[str, int]
    is_tested: bool
    mean_shares: dict[str, float]


@dataclass(frozen=True)
class TransitionTest:
    """Whether a transition's mean share differs between the groups. The estimate is the highest minus the lowest."""

    transition: str
    highest: Any
    lowest: Any
    verdict: Verdict


def transition_groups(study: Study, field: str) -> tuple[list[TransitionGroup], list[TransitionTest]]:
    by_text: dict[int, list[int]] = {}
    for row in study.query("text_transitions"):
        by_text.setdefault(row["text_id"], [0] * len(NAMES))[NAMES.index(row["transition"])] = row["count"]

    found, samples = [], []
    for value, ids in where.few_groups(study.session, study.corpus, field).items():
        tested = sorted(by_text.keys() & ids)
        counts = np.array([by_text[number] for number in tested], int).reshape(-1, len(NAMES))
        samples.append(sample := shares.Counts(counts, study.clustering.of(tested)))
        totals = {name: total for name, total in zip(NAMES, counts.sum(axis=0).tolist(), strict=True) if total}
        means = dict(zip(NAMES, sample.shares.mean(axis=0).tolist(), strict=True)) if tested else {}
        found.append(TransitionGroup(value, len(ids), totals, sample.clusters.fewest > 1, means))

    verdicts = shares.differ([sample for sample in samples if len(sample.counts)], len(NAMES))
    with_a_say = [group for group in found if group.is_tested]
    tests = []
    for name, verdict in zip(NAMES, verdicts, strict=True):
        ranked = [group.value for group in sorted(with_a_say, key=lambda group: group.mean_shares[name])]
        lowest, highest = (ranked[0], ranked[-1]) if verdict.estimate else (None, None)
        tests.append(TransitionTest(name, highest, lowest, verdict))
    return found, tests
