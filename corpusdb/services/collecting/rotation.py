"""Which condition, or pair of conditions, each person sees of each text, when all the people are known at once."""

from collections import Counter, defaultdict
from collections.abc import Sequence

Seat = tuple[str, str]  # a person and a text
_Group = tuple[int, str, int]  # a person (0) or a text (1), its name, and which round of its seats


def rotate(seats: Sequence[Seat], cells: int) -> list[int]:
    """A cell's number for each seat, as in a Latin square, for any numbers of people and texts.

    The counts of any two cells differ by at most one: for each person, for each text, and overall. This is de Werra's
    equitable edge colouring of a bipartite graph. A person's or a text's seats are cut into rounds of `cells`, and no
    round has a cell twice.
    """
    square = _Square(cells)
    taken: Counter[tuple[int, str]] = Counter()
    for person, text in seats:
        square.add((0, person, taken[0, person] // cells), (1, text, taken[1, text] // cells))
        taken.update([(0, person), (1, text)])
    square.even_out()
    return square.cell_of


class _Square:
    def __init__(self, cells: int) -> None:
        self.totals = [0] * cells
        self.cell_of: list[int] = []
        self.groups_of: list[tuple[_Group, _Group]] = []
        self.seat_in: dict[_Group, dict[int, int]] = defaultdict(dict)  # by its cell

    def add(self, of_person: _Group, of_text: _Group) -> None:
        rarest_first = sorted(range(len(self.totals)), key=self.totals.__getitem__)
        free = [cell for cell in rarest_first if cell not in self.seat_in[of_person]]
        cell = next((cell for cell in free if cell not in self.seat_in[of_text]), None)
        if cell is None:
            cell, spare = free[0], next(cell for cell in rarest_first if cell not in self.seat_in[of_text])
            self._exchange(self._chain(of_text, cell, spare), cell, spare)
        self.groups_of.append((of_person, of_text))
        self.cell_of.append(cell)
        self._enter(len(self.cell_of) - 1)

    def even_out(self) -> None:
        """A chain of odd length has one more seat of the cell that it begins with."""
        while max(self.totals) - min(self.totals) > 1:
            common, rare = self.totals.index(max(self.totals)), self.totals.index(min(self.totals))
            for group, seats in self.seat_in.items():
                if rare not in seats and len(chain := self._chain(group, common, rare)) % 2:
                    self._exchange(chain, common, rare)
                    if self.totals[common] - self.totals[rare] < 2:
                        break

    def _chain(self, group: _Group, cell: int, other: int) -> list[int]:
        """The seats that have the two cells in turn, from a group that lacks the `other`."""
        chain = []
        while (seat := self.seat_in[group].get(cell)) is not None:
            chain.append(seat)
            group, cell, other = self.groups_of[seat][1 - group[0]], other, cell
        return chain

    def _exchange(self, chain: list[int], cell: int, other: int) -> None:
        for seat in chain:
            self.totals[self.cell_of[seat]] -= 1
            for group in self.groups_of[seat]:
                del self.seat_in[group][self.cell_of[seat]]
        for seat in chain:
            self.cell_of[seat] = other if self.cell_of[seat] == cell else cell
            self._enter(seat)

    def _enter(self, seat: int) -> None:
        self.totals[self.cell_of[seat]] += 1
        for group in self.groups_of[seat]:
            self.seat_in[group][self.cell_of[seat]] = seat
