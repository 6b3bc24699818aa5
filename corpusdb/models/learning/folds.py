"""Folds for cross-validation, which never separate texts that would give each other away."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from corpusdb.coherence.metrics import fingerprints
from corpusdb.model import Text, digest

if TYPE_CHECKING:
    from corpusdb.models.learning.examples import Example

FOLDS = 5
_BOILERPLATE = 50  # texts; a sentence that stands in more does not make them versions of each other


class Sources:
    """Texts joined into sets: at first, each with its copies and the other pieces of its document."""

    def __init__(self, texts: Sequence[Text]) -> None:
        from scipy.cluster.hierarchy import DisjointSet

        self._texts = texts
        self._keys = [f"text {fingerprints.of_whole(text)}" for text in texts]
        self._sets = DisjointSet(self._keys)
        for key, text in zip(self._keys, texts, strict=True):
            if text.document is not None:
                self._join(key, f"document {text.document}")

    def __len__(self) -> int:
        return self._sets.n_subsets

    def _join(self, key: str, other: str) -> None:
        self._sets.add(other)
        self._sets.merge(key, other)

    def join_versions(self) -> None:
        """Join texts that share most of their sentences, as a news report does with its updates."""
        for one, other in _versions(self._texts):
            self._join(self._keys[one], self._keys[other])

    def join_by(self, values: Iterable[object]) -> None:
        """Join the texts that have the same value, given one for each. None joins nothing."""
        for key, value in zip(self._keys, values, strict=True):
            if value is not None:
                self._join(key, f"value {value!r}")

    def labels(self, seed: int) -> list[int]:
        """For each text, a number that it shares with the rest of its set. Their order is as good as random."""
        labels: dict[str, int] = {}
        for keys in self._sets.subsets():
            labels |= dict.fromkeys(keys, digest("fold", seed, min(keys)))
        return [labels[key] for key in self._keys]


def _versions(texts: Sequence[Text]) -> Iterator[tuple[int, int]]:
    sentences = [fingerprints.of_sentences(text) for text in texts]
    holders = defaultdict(list)
    for number, own in enumerate(sentences):
        for sentence in own:
            holders[sentence].append(number)
    shared = Counter(
        pair for numbers in holders.values() if len(numbers) <= _BOILERPLATE for pair in combinations(numbers, 2)
    )
    for (one, other), common in shared.items():
        if common > 1 and 2 * common > min(len(sentences[one]), len(sentences[other])):
            yield one, other


def numbers(groups: Sequence[int], most: int = FOLDS) -> list[int]:
    """Each text's fold, from its group. Groups go, the largest first, to the fold that has fewest texts."""
    sizes, loads, fold_of = Counter(groups), [0] * most, {}
    for group in sorted(sizes, key=lambda group: (-sizes[group], group)):
        fold_of[group] = loads.index(min(loads))
        loads[fold_of[group]] += sizes[group]
    return [fold_of[group] for group in groups]


def split(examples: Sequence["Example"]) -> list[list["Example"]]:
    """Up to FOLDS folds, each with its largest groups first. Texts that are all of one group are split by sources."""
    is_one_group = len({example.group for example in examples}) == 1
    groups = [example.source if is_one_group else example.group for example in examples]
    sizes, fold_of = Counter(groups), numbers(groups)
    ranked = sorted(range(len(examples)), key=lambda at: (-sizes[groups[at]], groups[at]))
    return [[examples[at] for at in ranked if fold_of[at] == fold] for fold in range(min(FOLDS, len(sizes)))]
