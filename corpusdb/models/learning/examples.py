"""A text with its references, ready to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.model import FIXED, Evidence, digest
from corpusdb.search.space import Space
from corpusdb.store.contents import Scorable


@dataclass(frozen=True, eq=False)
class Example:
    """Its units are numbered by content, so that nothing learnt can depend on their ids or on how they were listed.

    `references` has a row for each. Folds keep the texts of a `group` together. A group holds whole `sources`:
    a source is a text with its copies and the other pieces of its document.
    """

    name: str
    evidence: Evidence
    references: Array
    source: int
    group: int

    @classmethod
    def of(cls, text: Scorable, references: Sequence[Sequence[str]], given: Metric, source: int, group: int) -> Self:
        """`given` has the features that need no learning, which may tell apart units that read alike."""
        number = {unit: at for at, unit in enumerate(text.unit_ids)}
        orders = np.array([[number[unit] for unit in order] for order in references])
        # Units that nothing tells apart are left in the first reference's order, and not in that of their ids.
        by_content = orders[0][Space(_renumbered(text.evidence, orders[0].tolist())).by_content(given)]
        evidence = _renumbered(text.evidence, by_content.tolist())
        return cls(text.name, evidence, np.argsort(by_content)[orders], source, group)

    @property
    def size(self) -> int:
        return self.evidence.size

    @property
    def content(self) -> int:
        """A digest, by which to sort the texts of one source."""
        text = self.evidence
        return digest(text.cf_lists, text.predicates, text.sentences, self.references.tolist())

    def search_spaces(self, start: str) -> dict[int | None, Array]:
        """The references by the unit that stays first, which is None if the start is free."""
        if start != FIXED:
            return {None: self.references}
        firsts = self.references[:, 0]
        return {first: self.references[firsts == first] for first in sorted(set(firsts.tolist()))}

    def pairs(self, per_unit: int) -> tuple[Array, Array, Array]:
        """Pairs of units a and b, and the share of references that put a first.

        Beyond `per_unit` pairs for each unit they are sampled, so that work grows no faster than a text's length.
        """
        a, b = np.triu_indices(self.size, 1)
        if len(a) > per_unit * self.size:
            chosen = np.random.default_rng(self.size).choice(len(a), per_unit * self.size, replace=False)
            a, b = a[chosen], b[chosen]
        places = np.argsort(self.references, axis=1)
        return a, b, (places[:, a] < places[:, b]).mean(axis=0)


def _renumbered(text: Evidence, units: list[int]) -> Evidence:
    """The same text with `units[0]` as unit 0, and so on."""
    changed: dict[str, Any] = {}
    for field in ("cf_lists", "roles", "predicates", "arguments", "sentences"):
        if (values := getattr(text, field)) is not None:
            changed[field] = [values[unit] for unit in units]
    text = text._replace(**changed)
    if text.relations:
        number = {unit: at for at, unit in enumerate(units)}
        text = text._replace(relations=sorted((number[a], number[b]) for a, b in text.relations))
    scores = {}
    for name, table in (text.scores or {}).items():
        square = np.reshape(table.values, (text.size, text.size))
        scores[name] = table._replace(values=square[np.ix_(units, units)].ravel().tolist())
    return text._replace(scores=scores)
