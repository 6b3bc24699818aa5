"""`show --by`: tests between groups, with the text as the unit."""

import pytest

from annotated import random_annotated, steps
from helpers import jsonl, text

CHAIN, BROKEN = [["a"]] * 6, [[name] for name in "abcdef"]


@pytest.mark.slow
def test_the_shares_are_means_over_texts(db):
    records = random_annotated(30, sizes=(1, 3, 9))
    db.ingest(jsonl(*records), "c")
    found = db.show("c", by="genre")
    for test in found.transition_tests:
        shares = {"a": [], "b": []}
        for record in records:
            if names := [name for _, name in steps([unit["cf"] for unit in record["units"]])[1:]]:
                shares[record["meta"]["genre"]].append(names.count(test.transition) / len(names))
        means = {genre: sum(own) / len(own) for genre, own in shares.items()}
        assert test.verdict.estimate == pytest.approx(means[test.highest] - means[test.lowest])
        assert test.verdict.independent == {"text": 20}
    assert "do not differ significantly" in " ".join(found.render().split())


@pytest.mark.slow
def test_it_takes_texts_and_not_units_to_tell_groups_apart(db, run):
    def texts(number, times):
        for kind, cfs in {"chain": CHAIN, "broken": BROKEN}.items():
            for at in range(number):
                yield text(f"{kind}{at}", cfs * times, meta={"kind": kind, "author": f"{kind}{at % 2}"})

    db.ingest(jsonl(*texts(8, 1)), "many")
    db.ingest(jsonl(*texts(1, 50)), "long")
    assert "The groups differ significantly in continue and nocb." in run("show", "many", "--by", "kind").stdout
    assert db.show("many", by="kind", cluster="author").transition_tests[0].verdict.independent == {"author": 4}
    assert "No test could run" in run("show", "long", "--by", "kind").stdout
    assert "--by" in run("show", "many", "--cluster", "author", code=2).stderr
