"""The tests of `--by`, where chance differs between the groups or texts are clustered."""

import random

import pytest
from scipy import stats

from helpers import jsonl, put, text


@pytest.fixture
def random_system(db):
    """A system that keeps the first unit and shuffles the rest, on 40 texts of each of three lengths."""
    chance, sizes = random.Random(0), [3, 5, 9] * 40
    db.ingest(
        jsonl(*(text(f"t{at}", [["a"]] * n, meta={"half": at % 2, "author": at % 8}) for at, n in enumerate(sizes))),
        "c",
    )
    rows = [f"t{at},S,0 {' '.join(map(str, chance.sample(range(1, n), n - 1)))}\n" for at, n in enumerate(sizes)]
    db.ingest(put("out.csv", "text,orderer,ordering\n" + "".join(rows)), "c", kind="system")


@pytest.mark.slow
def test_lengths_do_not_differ_merely_because_chance_does(db, random_system):
    found = db.evaluate("c", by="units", start="fixed")
    taus = [group.text_values["S"] for group in found.groups]
    assert stats.kruskal(*taus).pvalue < 0.001
    gains = [[round((tau - 2 / n) / (1 - 2 / n), 10) for tau in own] for own, n in zip(taus, (3, 5, 9), strict=True)]
    system, chance = found.tests
    assert found.above_chance and system.h == pytest.approx(stats.kruskal(*gains).statistic, rel=0.01)
    assert system.p_holm > 0.05 and not system.verdict.significant and chance.p is None
    assert "The groups do not differ significantly in" in " ".join(str(found).split())


@pytest.mark.slow
def test_groups_count_clusters_but_not_those_of_their_own_field(db, random_system):
    def independent(by):
        return db.evaluate("c", by=by, cluster="author").tests[0].verdict.independent

    assert (independent("half"), independent("author")) == ({"author": 8}, {"text": 120})
