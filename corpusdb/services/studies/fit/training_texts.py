"""The texts that `fit` learns from, and which of them must stay in one fold."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import layers
from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.built_in import FOR_PLAIN_TEXT
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.command.clustering import DOCUMENT
from corpusdb.command.study import Study
from corpusdb.errors import InputError
from corpusdb.model import FIXED, Text
from corpusdb.models.learning.folds import Sources
from corpusdb.stats.clusters import Clusters
from corpusdb.store import contents, where
from corpusdb.store.contents import Scorable
from corpusdb.store.selection import Purpose
from corpusdb.words import count, listing, quoted

if TYPE_CHECKING:
    from corpusdb.models.learning.examples import Example

FEWEST_SOURCES = 10


class TrainingTexts(NamedTuple):
    """Lists with an entry per text, and then what holds for all. `seen` has their fingerprints."""

    scorables: list[Scorable]
    references: list[list[tuple[str, ...]]]
    sources: list[int]
    groups: list[int]
    chance: Array  # the figure that a text would have if it were shuffled
    clusters: Clusters
    seen: frozenset[int]
    left_out: dict[str, int]
    notes: list[str]
    warnings: list[str]

    def examples(self, given: Metric) -> list["Example"]:
        """The texts as examples, in an order that owes nothing to the texts' ids."""
        from corpusdb.models.learning.examples import Example

        texts = zip(self.scorables, self.references, self.sources, self.groups, strict=True)
        examples = [Example.of(text, references, given, source, group) for text, references, source, group in texts]
        return sorted(examples, key=lambda example: (example.source, example.content))


def load_training_texts(
    study: Study, metric: Metric, needs_best_orders: bool, fold_by: str | None, also_needed: Sequence[str] = ()
) -> TrainingTexts:
    """Those texts of a study that `metric`, which has all the features, can be judged on."""
    needs = [layer for layer in metric.needs if layer != layers.FOCUS]  # which goes with the CF lists
    study.require([], [*needs, *also_needed])
    purpose = Purpose.BEST_ORDERS if needs_best_orders else Purpose.COMPARE
    ids, left_out = study.text_ids(purpose), study.left_out(purpose)
    scorables = contents.load_scorable(study.session, ids, {*metric.needs, *_of_baselines(study)})
    if needs_best_orders:
        ids = [number for number in ids if scorables[number].evidence.size <= metric.searched_up_to]
        if len(ids) < len(scorables):
            left_out["too_long"] = left_out.get("too_long", 0) + len(scorables) - len(ids)
    loaded, orderings = contents.load_texts(study.session, ids), contents.load_orderings(study.session, ids)
    texts = [loaded[number] for number in ids]

    apart = keep_apart(study, dict(zip(ids, texts, strict=True)), fold_by, left_out)
    chance = np.full(len(ids), 50.0)
    if needs_best_orders:  # with a fixed start, the first unit alone gives a τ of 2/n
        chance = np.array([2 / len(text.units) if study.settings.start == FIXED else 0.0 for text in texts])
    chosen = set(study.references)
    return TrainingTexts(
        scorables=[scorables[number] for number in ids],
        references=[[each.units for each in orderings[number] if each.orderer in chosen] for number in ids],
        sources=apart.sources,
        groups=apart.groups,
        chance=chance,
        clusters=apart.clusters,
        seen=fingerprints.of_all(texts),
        left_out=left_out,
        notes=apart.notes,
        warnings=apart.warnings,
    )


class Apart(NamedTuple):
    """A label for each text's source, and for its group, which no fold may divide; and what follows from those."""

    sources: list[int]
    groups: list[int]
    clusters: Clusters
    notes: list[str]
    warnings: list[str]


def keep_apart(study: Study, texts: Mapping[int, Text], fold_by: str | None, left_out: Mapping[str, int]) -> Apart:
    """Which of these texts, given by their ids, must stay in one fold."""
    joined, warnings = join_sources(list(texts.values()), study.corpus.name, dict(left_out))
    sources = groups = joined.labels(study.settings.seed)
    notes = []
    if fold_by is not None:
        values = _values(study, fold_by, list(texts))
        joined.join_by(values)
        groups = joined.labels(study.settings.seed)
        notes = _about_folds(fold_by, values, groups)
    # Texts that the folds keep together count as one, so a claim about new domains has a point for each domain.
    return Apart(sources, groups, study.clustering.of(texts).joined({fold_by or DOCUMENT: groups}), notes, warnings)


def _of_baselines(study: Study) -> list[str]:
    """The layers of the corpus that a built-in metric for plain text needs."""
    return [layer for metric in FOR_PLAIN_TEXT for layer in metric.needs if layer in study.layers[0]]


def join_sources(texts: Sequence[Text], corpus: str, left_out: dict[str, int]) -> tuple[Sources, list[str]]:
    """The texts that would give each other away, and a warning if they cannot all be kept together."""
    sources = Sources(texts)
    if len(sources) < FEWEST_SOURCES:
        unused = ""
        if left_out:
            unused = f" ({sum(left_out.values()):,} cannot be used: {listing(left_out).replace('_', ' ')})"
        raise InputError(
            f"The corpus {quoted(corpus)} is too small to cross-validate. It has "
            f"{count(len(sources), 'independent text')}{unused}, and `fit` needs {FEWEST_SOURCES}; copies, and "
            "pieces of one document, count once. Add texts."
        )
    sources.join_versions()
    if len(sources) >= FEWEST_SOURCES:
        return sources, []
    return Sources(texts), [
        "So many texts share most of their sentences with another that they cannot be kept in separate folds. The "
        "cross-validated figure may be better than new texts would give."
    ]


def _values(study: Study, field: str, ids: Sequence[int]) -> list[object]:
    groups = where.groups(study.session, study.corpus, field)
    value_of = {number: value for value, numbers in groups.items() for number in numbers}
    return [value_of[number] for number in ids]


def _about_folds(field: str, values: Sequence[object], groups: Sequence[int]) -> list[str]:
    different = set(values) - {None}
    if len(different) < 2:
        raise InputError(
            f"--fold-by needs two values to hold one out, and {quoted(field)} has {len(different)} among the texts "
            "that can be used. Give another field."
        )
    kept_apart = len({group for value, group in zip(values, groups, strict=True) if value is not None})
    if kept_apart < 2:
        raise InputError(
            f"Copies of a text, or pieces of a document, join all the values of {quoted(field)}, so none can be held "
            "out. Give another field."
        )
    notes = [f"Texts with the same {field} stay in one fold, so the figures are for values of it that were not seen."]
    if missing := values.count(None):
        notes.append(f"The field {field} is missing from {count(missing, 'text')}, which are spread over the folds.")
    return notes
