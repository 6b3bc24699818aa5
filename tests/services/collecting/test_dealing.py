"""The design is balanced for any numbers of people and texts."""

import itertools
from collections import Counter

import pytest
from scipy.cluster.hierarchy import DisjointSet

from corpusdb.services.collecting.dealing import Dealer


def widest_gap(seats, cells):
    """Among groups of seats, each a group and a cell: the most by which two cells' counts differ."""
    counts = Counter(seats)
    rows = [[counts[group, cell] for cell in cells] for group in {group for group, _ in counts}]
    return max(max(row) - min(row) for row in rows)


def gaps(seats, cells):
    """For a person, for a text, and overall."""
    groups = (lambda person, text: person, lambda person, text: text, lambda person, text: None)
    return [widest_gap([(group(person, text), cell) for person, text, cell in seats], cells) for group in groups]


def test_people_who_come_one_by_one_are_balanced_at_every_moment():
    for texts, number, each in [*itertools.product([1, 4, 7, 12], [1, 2, 3, 6], [1, 2, 5, 12]), (15, 10, 9)]:
        cells = [(str(cell),) for cell in range(number)]
        dealer, seats = Dealer(map(str, range(texts)), cells, seed=0), []
        for person in map(str, range(20)):
            own = dealer.choose(each)
            dealer.add(own.items())
            seats += [(person, *seat) for seat in own.items()]
            assert len(own) == min(each, texts) and max(gaps(seats, cells)) <= 1
            assert widest_gap([(None, text) for _, text, _ in seats], dealer.texts) <= 1


def test_people_do_not_fall_into_groups_that_share_all_their_texts():
    dealer, shares = Dealer(map(str, range(24)), [("a",), ("b",)], seed=0), set()
    for _ in range(24):
        own = dealer.choose(4)
        dealer.add(own.items())
        shares.add(frozenset(own))
    assert len(shares) > 20


@pytest.mark.slow
def test_people_with_more_texts_than_are_seated_at_once_are_balanced():
    cells = [(name,) for name in "abc"]
    dealer, seats = Dealer(map(str, range(700)), cells, seed=0), []
    for person in "PQRS":
        dealer.add(own := dealer.choose(601).items())
        seats += [(person, *seat) for seat in own]
        assert len(own) == 601 and max(gaps(seats, cells)) <= 1


@pytest.mark.parametrize(("texts", "number", "each"), [(6, 2, 2), (8, 4, 2), (24, 4, 2), (12, 3, 3), (6, 10, 3)])
def test_a_chain_of_shared_texts_links_everybody(texts, number, each):
    for seed in range(5):
        dealer = Dealer(map(str, range(texts)), [(str(cell),) for cell in range(number)], seed)
        groups = DisjointSet(dealer.texts)
        for _ in range(3 * texts // each):
            dealer.add((own := dealer.choose(each)).items())
            for pair in itertools.pairwise(own):
                groups.merge(*pair)
        assert groups.n_subsets == 1
