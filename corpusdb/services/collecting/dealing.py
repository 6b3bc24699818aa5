"""Dealing texts to people, one person at a time: who gets which text, and in which condition."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import digest

# What a person judges of a text: one condition for a rating, two for a preference, and none if they order it.
Cell = tuple[str, ...]

_CHOICE = 6  # how many of the neediest texts are weighed for each seat
_SEATS_AT_ONCE = 500  # the memory of an assignment problem grows with their square


class Dealer:
    """`counts` says how often each text has been given out in each cell. A seat is one text, for one person."""

    def __init__(self, texts: Iterable[str], cells: Sequence[Cell], seed: int) -> None:
        self.texts = sorted(texts, key=lambda text: digest(seed, text))  # so that names decide nothing
        self.cells, self.seed = list(cells), seed
        self._row = {text: row for row, text in enumerate(self.texts)}
        self._column = {cell: column for column, cell in enumerate(self.cells)}
        self.counts = np.zeros((len(self.texts), len(self.cells)), dtype=np.int64)
        self._parents = np.arange(len(self.texts))  # a union-find forest, which joins the texts that share a person

    def add(self, seats: Iterable[tuple[str, Cell]], times: int = 1) -> None:
        """Count one person's texts, each in its cell. Those of another design are passed over."""
        rows = []
        for text, cell in seats:
            if text in self._row and cell in self._column:
                self.counts[self._row[text], self._column[cell]] += times
                rows.append(self._row[text])
        if roots := [self._root(row) for row in rows]:
            self._parents[roots] = min(roots)

    def _root(self, row: int) -> int:
        while self._parents[row] != row:
            row = self._parents[row]
        return row

    def choose(self, number: int, without: Iterable[str] = ()) -> dict[str, Cell]:
        """One more person's texts, each with its cell. They count only once they are added.

        The person gets texts that the fewest have had, and every cell equally often, with the odd ones from the rarest
        cells. Within that, the texts get the cells that they have had least, and then the plan decides.
        """
        turns, planned = self._plan()
        # Any order will do within one turn of the cells. The plan's own would pair the same texts for ever, so those
        # that no chain links to the first text come before the others.
        is_linked = (self._parents == self._parents[turns.argmin()]) & (turns > turns.min())
        rows = np.lexsort((turns, is_linked, turns // len(self.cells), turns // len(self.texts)))
        rows = rows[~np.isin(rows, [self._row[text] for text in without])]
        number, chosen = min(number, len(rows)), dict[int, int]()
        at_once = _SEATS_AT_ONCE - _SEATS_AT_ONCE % len(self.cells)
        while len(chosen) < number:
            seats = min(number - len(chosen), at_once)
            offered = _CHOICE * (seats + len(self.cells))
            seated = self._seat(rows[:offered], seats, planned)
            rows = np.concatenate([rows[:offered][~np.isin(rows[:offered], list(seated))], rows[offered:]])
            chosen |= seated
        return {self.texts[row]: self.cells[column] for row, column in chosen.items()}

    def _seat(self, rows: Array, number: int, planned: Array) -> Mapping[int, int]:
        """The column for `number` of these rows, found as an assignment problem."""
        from scipy.optimize import linear_sum_assignment

        cells, seen = len(self.cells), self.counts[rows]
        if cells == 1:
            return dict.fromkeys(rows[:number].tolist(), 0)
        # A column for each seat that the person could have. The last of each cell is spare, and rows of their own
        # use up the spare seats that the person does not need, first those of the commonest cells.
        seats = np.tile(np.arange(cells), number // cells + 1)
        lateness = np.arange(len(rows))[:, None] / (len(rows) * number + 1)
        off_plan = ((planned[rows, None] != seats) + lateness) / (number + 1)  # less than 1 in all
        weight = float(self.counts.max() + 2) * (number + 1)
        of_texts = seen.sum(axis=1, keepdims=True) * weight + seen[:, seats] + off_plan
        of_spares = np.full((cells - number % cells, len(seats)), np.inf)
        of_spares[:, -cells:] = -(self.counts.sum(axis=0) + 1) * weight
        chosen, seated = linear_sum_assignment(np.vstack([of_texts, of_spares]))
        return {int(rows[at]): int(seats[seat]) for at, seat in zip(chosen, seated, strict=True) if at < len(rows)}

    def _plan(self) -> tuple[Array, Array]:
        """Each text's next turn and cell in a Latin square. Without a plan, a round's last texts may all lack one cell.

        The cells alternate over the texts, round after round. Where a round would repeat the first, one is skipped.
        """
        texts, cells = self.counts.shape
        rounds, turns = self.counts.sum(axis=1), np.empty(texts, np.int64)
        for number in np.unique(rounds):
            waiting = self._queue(np.flatnonzero(rounds == number), int(number))
            for first in range(cells):
                own, places = waiting[waiting % cells == first], np.arange(first, texts, cells)
                taken = len(places) - len(own) if number == rounds.min() else 0  # only the present round has begun
                turns[own] = number * texts + places[taken : taken + len(own)]
        return turns, (turns + turns // math.lcm(texts, cells)) % cells

    def _queue(self, rows: Array, round_number: int) -> Array:
        """These texts in an order that is new in each round, so that people do not fall into groups.

        One text of each group that no chain of shared texts links yet comes first, so the next person links them.
        Their groups' other texts follow in reverse, since a person who draws from both parts must meet two groups too.
        """
        lots = np.random.default_rng(digest(self.seed, round_number)).random(len(self.texts))
        rows = rows[np.argsort(lots[rows])]
        while (self._parents != self._parents[self._parents]).any():
            self._parents = self._parents[self._parents]
        _, leaders, group = np.unique(self._parents[rows], return_index=True, return_inverse=True)
        others = np.setdiff1d(np.argsort(-leaders[group], kind="stable"), leaders, assume_unique=True)
        return rows[np.concatenate([np.sort(leaders), others])]
