"""The design is balanced for any numbers of people and texts."""

import itertools
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from corpusdb.services.collecting.rotation import rotate
from corpusdb.services.collecting.tally import Tally


def widest_gap(seats, cells):
    """Among groups of seats, each a group and a cell: the most by which two cells' counts differ."""
    counts = Counter(seats)
    rows = [[counts[group, cell] for cell in cells] for group in {group for group, _ in counts}]
    return max(max(row) - min(row) for row in rows)


def gaps(seats, cells):
    """For a person, for a text, and overall."""
    groups = (lambda person, text: person, lambda person, text: text, lambda person, text: None)
    return [widest_gap([(group(person, text), cell) for person, text, cell in seats], cells) for group in groups]


def rotated(seats, cells):
    return [(*seat, cell) for seat, cell in zip(seats, rotate(seats, cells), strict=True)]


def test_everybody_on_every_text_is_balanced():
    for people, texts, cells in itertools.product(range(1, 10), range(1, 10), [1, 2, 3, 4, 6, 10]):
        seats = list(itertools.product(map(str, range(people)), map(str, range(texts))))
        assert max(gaps(rotated(seats, cells), range(cells))) <= 1


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefghi")] * 2), min_size=1, unique=True), st.integers(2, 6))
def test_any_choice_of_texts_is_balanced(seats, cells):
    assert max(gaps(rotated(seats, cells), range(cells))) <= 1


def test_people_who_come_one_by_one_are_balanced_at_every_moment():
    for texts, number, each in [*itertools.product([1, 4, 7, 12], [1, 2, 3, 6], [1, 2, 5, 12]), (15, 10, 9)]:
        cells = [(str(cell),) for cell in range(number)]
        tally, seats = Tally(map(str, range(texts)), cells, seed=0), []
        for person in map(str, range(20)):
            own = tally.choose(each)
            tally.add(own.items())
            seats += [(person, *seat) for seat in own.items()]
            assert len(own) == min(each, texts) and max(gaps(seats, cells)) <= 1
            assert widest_gap([(None, text) for _, text, _ in seats], tally.texts) <= 1


def test_people_do_not_fall_into_groups_that_share_all_their_texts():
    tally, shares = Tally(map(str, range(24)), [("a",), ("b",)], seed=0), set()
    for _ in range(24):
        own = tally.choose(4)
        tally.add(own.items())
        shares.add(frozenset(own))
    assert len(shares) > 20
