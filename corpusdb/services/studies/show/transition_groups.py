"""`show --by`: the transitions in each group of texts, and whether the groups differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.command.study import Study
from corpusdb.stats import shares
from corpusdb.stats.verdict import Tested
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


@dataclass(frozen=True, kw_only=True)
class TransitionTest(Tested):
    """Whether a transition's mean share differs between the groups. The estimate is the highest minus the lowest."""

    transition: str
    highest: Any
    lowest: Any


def transition_groups(study: Study, field: str) -> tuple[list[TransitionGroup], list[TransitionTest]]:
    by_text: dict[int, list[int]] = {}
    for row in study.query("text_transitions"):
        by_text.setdefault(row["text_id"], [0] * len(NAMES))[NAMES.index(row["transition"])] = row["count"]

    clustering = study.clustering.without(field)
    found, tables, all_tested = [], [], []
    for value, ids in where.few_groups(study.session, study.corpus, field).items():
        tested = sorted(by_text.keys() & ids)
        counts = np.array([by_text[number] for number in tested], int).reshape(-1, len(NAMES))
        totals = {name: total for name, total in zip(NAMES, counts.sum(axis=0).tolist(), strict=True) if total}
        means = {}
        if tested:
            means = dict(zip(NAMES, shares.of_texts(counts).mean(axis=0).tolist(), strict=True))
            tables.append(counts)
            all_tested += tested
        found.append(TransitionGroup(value, len(ids), totals, clustering.of(tested).fewest > 1, means))

    verdicts = shares.differ(tables, clustering.of(all_tested), len(NAMES))
    with_a_say = [group for group in found if group.is_tested]
    tests = []
    for name, verdict in zip(NAMES, verdicts, strict=True):
        ranked = [group.value for group in sorted(with_a_say, key=lambda group: group.mean_shares[name])]
        lowest, highest = (ranked[0], ranked[-1]) if verdict.estimate else (None, None)
        tests.append(TransitionTest(transition=name, highest=highest, lowest=lowest, verdict=verdict))
    return found, tests
