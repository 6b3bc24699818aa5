"""Filling the gaps that earlier people have left, one person at a time."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from corpusdb.arrays import Array
from corpusdb.model import digest
from corpusdb.services.collecting.design import Cell

_CHOICE = 6  # how many of the neediest texts are weighed for each seat


class Tally:
    """How often each text has been given out in each cell, for people who come one by one."""

    def __init__(self, texts: Iterable[str], cells: Sequence[Cell], seed: int) -> None:
        self.texts = sorted(texts, key=lambda text: digest(seed, text))  # so that names decide nothing
        self.cells, self.seed = list(cells), seed
        self._row = {text: row for row, text in enumerate(self.texts)}
        self._column = {cell: column for column, cell in enumerate(self.cells)}
        self.counts = np.zeros((len(self.texts), len(self.cells)), dtype=np.int64)

    def add(self, seats: Iterable[tuple[str, Cell]], times: int = 1) -> None:
        """Count each text in its cell. Those of another design are passed over."""
        for text, cell in seats:
            if text in self._row and cell in self._column:
                self.counts[self._row[text], self._column[cell]] += times

    def choose(self, number: int, without: Iterable[str] = ()) -> dict[str, Cell]:
        """One more person's texts, each with its cell, found as an assignment problem.

        They get texts that the fewest have had, and every cell equally often, with the odd ones from the rarest cells.
        Within that, the texts get the cells that they have had least, and then the plan decides.
        """
        turns, planned = self._plan()
        rows = np.argsort(turns)
        rows = rows[~np.isin(rows, [self._row[text] for text in without])]
        number, cells = min(number, len(rows)), len(self.cells)
        rows = rows[: _CHOICE * (number + cells)]
        seen = self.counts[rows]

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
        return {
            self.texts[rows[row]]: self.cells[seats[seat]]
            for row, seat in zip(chosen, seated, strict=True)
            if row < len(rows)
        }

    def _plan(self) -> tuple[Array, Array]:
        """Each text's next turn and cell in a Latin square. Without a plan, a round's last texts may all lack one cell.

        The cells alternate over the texts, round after round. Where a round would repeat the first, one is skipped.
        In each round the texts of a cell take their turns in a new order, so that people do not fall into groups.
        """
        texts, cells = self.counts.shape
        rounds, turns = self.counts.sum(axis=1), np.empty(texts, np.int64)
        for number in np.unique(rounds):
            random, places = np.random.default_rng(digest(self.seed, int(number))), np.arange(texts)
            for first in range(cells):
                random.shuffle(places[first::cells])
            turns[rounds == number] = number * texts + places[rounds == number]
        return turns, (turns + turns // math.lcm(texts, cells)) % cells
