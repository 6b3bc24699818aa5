"""The default ranking of a grid's entities gives nothing of the original order away."""

import itertools
import random

import pytest

from helpers import cf_lists, put

METRICS = ["M.NOCB", "M.CHEAP", "M.KP", "M.BFP", "PF.BFP"]
# A row for each sentence. Many entities have the same role and the same number of mentions.
SENTENCES = ["XX-X--S", "X-XX-X-", "-XX-OX-", "--XXX-S"]


def by_first_mention(sentences):
    """Each entity's name and roles, listed as toolkits list them."""
    entities = [(f"N{at}", "".join(cells)) for at, cells in enumerate(zip(*sentences, strict=True))]
    return sorted(entities, key=lambda entity: -len(entity[1].lstrip("-")))


def named(entities):
    return "".join(f"{name} {' '.join(cells)}\n" for name, cells in entities)


def nameless(entities):
    return "# id=t\n" + "\n".join(map("".join, zip(*(cells for _, cells in entities), strict=True)))


@pytest.mark.slow
@pytest.mark.parametrize("layout", [named, nameless])
def test_the_mean_rate_over_all_listings_is_exactly_chance(db, layout):
    for at, listing in enumerate(itertools.permutations(SENTENCES)):
        put(f"grids/{at}", layout(by_first_mention(listing)).replace("id=t", f"id={at}"))

    def rates(corpus, **options):
        db.ingest("grids", corpus, **options)
        return [metric.average_rate for metric in db.compare(corpus, metrics=METRICS, start="free").metrics]

    assert rates("default") == pytest.approx([50] * 5, abs=1e-9)
    assert max(abs(rate - 50) for rate in rates("papers", ties="earlier")) > 1


@pytest.mark.parametrize("layout", [named, nameless])
def test_neither_the_order_of_the_entities_nor_the_texts_id_matters(db, layout):
    entities = by_first_mention(SENTENCES)
    for at in range(6):
        put(f"grids/{at}", layout(random.Random(at).sample(entities, len(entities))).replace("id=t", f"id={at}"))
    db.ingest("grids", "c")
    found = cf_lists(db)
    assert found == found[:4] * 6


def test_role_ranks_first_and_then_the_number_of_sentences(db):
    db.ingest(put("g", "ONCE X - -\nTWICE X X -\nALWAYS X X X\nSUBJECT S - -\n"), "c")
    assert cf_lists(db)[0] == ["SUBJECT", "ALWAYS", "TWICE", "ONCE"]


@pytest.mark.slow
def test_a_corpus_and_its_export_keep_their_setting(db):
    grid = put("g", "NEW - X X X\nOLD S X - -\n")
    db.ingest(grid, "stored", ties="earlier")
    db.export("stored", output="stored.jsonl")
    db.ingest("stored.jsonl", "copy")
    for corpus in ("stored", "copy"):
        again = db.ingest(grid, corpus)
        assert (again.centering, again.texts["unchanged"]) == ({"ties": "earlier"}, 1)
        assert cf_lists(db, corpus)[1] == ["OLD", "NEW"]
