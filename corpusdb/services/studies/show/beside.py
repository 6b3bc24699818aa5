"""A system's ordering of one text beside the references."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from corpusdb.formats.orderings.ties import nested
from corpusdb.model import Ordering, Text, failure_cause
from corpusdb.stats import partial


@dataclass(frozen=True)
class Beside:
    """One run's `ordering`, and that of the `reference` which is nearest to it. An inner list is a tie.

    `taus` has its τ with each reference with which it has one, and `tau` is their mean. A failure has none.
    """

    run: str | None
    ordering: list[str | list[str]]
    reference: str | None
    reference_ordering: list[str | list[str]]
    tau: float | None
    taus: dict[str, float]
    failure_cause: str | None
    raw_answer: str | None
    sentence_sizes: tuple[int, ...] | None
    reference_sentence_sizes: tuple[int, ...] | None


def beside(text: Text, ordering: Ordering, references: Sequence[Ordering]) -> Beside:
    taus = {} if ordering.is_failure else _taus(text, ordering, references)

    def nearness(reference: Ordering) -> tuple[float, bool]:
        return taus.get(reference.orderer, -math.inf), reference.sentence_sizes == ordering.sentence_sizes

    nearest = max(references, key=nearness, default=None)
    cause = ordering.failure_cause or failure_cause(ordering.units, text.unit_ids)
    return Beside(
        run=ordering.run,
        ordering=nested(ordering),
        reference=nearest.orderer if nearest else None,
        reference_ordering=nested(nearest) if nearest else [],
        tau=_mean(list(taus.values())),
        taus=taus,
        failure_cause=cause if ordering.is_failure else None,
        raw_answer=ordering.raw_answer,
        sentence_sizes=ordering.sentence_sizes,
        reference_sentence_sizes=nearest.sentence_sizes if nearest else None,
    )


def mean_tau(runs: Sequence[Beside]) -> float | None:
    """Over the runs that have one."""
    return _mean([run.tau for run in runs if run.tau is not None])


def _taus(text: Text, ordering: Ordering, references: Sequence[Ordering]) -> dict[str, float]:
    own = partial.places_of(ordering.groups, text.unit_ids)[None]
    taus = {
        reference.orderer: float(partial.tau_b(own, partial.places_of(reference.groups, text.unit_ids))[0])
        for reference in references
    }
    return {name: tau for name, tau in taus.items() if not math.isnan(tau)}


def _mean(values: list[float]) -> float | None:
    return math.fsum(values) / len(values) if values else None
