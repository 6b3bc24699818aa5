"""`diff`: two annotations of the same texts."""

import copy
import json
import random
from collections import Counter

import pytest

import corpusdb

from annotated import POET, random_annotated, steps
from helpers import ROOT, TORC, jsonl, put, text


def renamed(records, seed):
    """The same annotation, with each text's entities under each other's names."""
    chance, records = random.Random(seed), copy.deepcopy(records)
    for record in records:
        names = dict(zip("01234", chance.sample("01234", 5), strict=True))
        for unit in record["units"]:
            unit["cf"] = [names[entity] for entity in unit["cf"]]
            unit["mentions"] = [mention | {"entity": names[mention["entity"]]} for mention in unit["mentions"]]
    return records


def careless(records):
    chance, records = random.Random(2), copy.deepcopy(records)
    for unit in (unit for record in records for unit in record["units"]):
        if chance.random() < 0.3:
            unit["cf"] = chance.sample("01234", chance.randint(0, 3))
    return records


def transitions(records):
    return [name for record in records for _, name in steps([unit["cf"] for unit in record["units"]])[1:]]


@pytest.mark.slow
def test_kappa_is_that_of_scikit_learn_whatever_the_entities_are_called(db):
    from sklearn.metrics import cohen_kappa_score

    first = random_annotated(40)
    second = careless(first)
    for name, records in {"a": first, "b": second, "a2": renamed(first, 3), "b2": renamed(second, 4)[::-1]}.items():
        db.ingest(jsonl(*records), name)
    found, a, b = db.diff("a", "b"), transitions(first), transitions(second)
    assert found.kappa.transition == pytest.approx(cohen_kappa_score(a, b))
    assert found.kappa.nocb == pytest.approx(cohen_kappa_score([x == "nocb" for x in a], [x == "nocb" for x in b]))
    assert found.kappa.nocb_low < found.kappa.nocb < found.kappa.nocb_high
    cells = {(x, y): n for x, row in found.confusion.items() for y, n in row.items() if n}
    assert cells == Counter(zip(a, b, strict=True))
    assert (found.texts, found.units, found.transitions) == (40, 150, 110)
    assert found.verdicts["nocb"].independent == {"text": 30}
    assert db.diff("a", "b", cluster="genre").verdicts["nocb"].independent == {"genre": 2}

    again = db.diff("a2", "b2")
    assert (again.kappa, again.confusion) == (found.kappa, found.confusion)
    assert [(c.text, c.unit, c.cf_differs) for c in again.changes] == [
        (c.text, c.unit, c.cf_differs) for c in found.changes
    ]
    same = db.diff("a", "a2")
    assert (same.changed_units, same.kappa.transition, same.kappa.transition_high) == (0, 1, 1)
    assert same.kappa.transition_low < 1
    assert found.render().count("\nt") < db.diff("a", "b", full=True).render().count("\nt")


@pytest.mark.slow
def test_it_shows_what_a_correction_changed(db, run):
    for name in ("before", "after"):
        db.ingest(jsonl(POET), name)
    db.ingest(put("fix.csv", "text,unit,cf\npoet,e,Elm\npoet,b,Elm\n"), "after", patch=True)
    found = json.loads(run("diff", "before", "after", "--format", "json").stdout)
    keys = ("unit", "transition", "other_transition", "cf", "other_cf")
    assert [[change[key] for key in keys] for change in found["changes"]] == [
        ["b", "continue", "continue", ["Elm", "the king"], ["Elm"]],
        ["e", "nocb", "continue", ["The poor man"], ["Elm"]],
    ]
    assert (found["changed_units"], found["changed_transitions"]) == (2, 1)
    assert found["kappa"]["transition"] == pytest.approx(5 / 9) and found["kappa"]["transition_low"] is None
    assert "without an interval from 1 text" in " ".join(run("diff", "before", "after").stdout.split())


@pytest.mark.slow
def test_texts_that_cannot_be_paired_are_counted(db):
    plain = {"id": "plain", "sentences": ["A.", "B."]}
    backwards = text("turned", TORC)
    backwards["units"].reverse()
    db.ingest(jsonl(*(text(name, TORC) for name in ("turned", "cut", "alone")), plain, POET), "a")
    reworded = json.loads(json.dumps(POET).replace("man left", "man stayed").replace("met Smith.", "met Smith ."))
    db.ingest(jsonl(backwards, text("cut", TORC[:3]), plain, reworded), "b")
    found = db.diff("a", "b")
    assert (found.texts, found.changed_units) == (1, 0)
    assert found.left_out == {"not_in_both": 1, "different_units": 2, "not_annotated": 1}
    assert "different orders (turned)" in found.warnings[0]
    with pytest.raises(corpusdb.InputError, match="different units"):
        db.diff("a", "b", where="text = 'cut'")
    with pytest.raises(corpusdb.InputError, match="no text id in common"):
        db.diff("a", "b", where="text = 'alone'")
    with pytest.raises(corpusdb.UsageError, match="two corpora"):
        db.diff("a", "a")


def test_facts_are_paired_by_their_wording_too(db):
    def facts(*predicates):
        units = [
            {"id": str(at), "fact": f"{name}(jug, {name})", "cf": ["jug", name]} for at, name in enumerate(predicates)
        ]
        return jsonl({"id": "t", "units": units})

    for name, predicates in {"a": "pqr", "renumbered": "rpq", "other": "pqs"}.items():
        db.ingest(facts(*predicates), name)
    assert db.diff("a", "renumbered").changed_units == 0
    with pytest.raises(corpusdb.InputError, match="have different units"):
        db.diff("a", "other")


def test_units_are_paired_by_their_wording_whatever_their_ids_and_tokens(db):
    ids = [unit["id"] for unit in POET["units"]]
    renumbered = [
        unit | {"id": new, "sentence": unit["sentence"].replace(".", " .")}
        for unit, new in zip(POET["units"], [*ids[1:], ids[0]], strict=True)
    ]
    db.ingest(jsonl(POET), "a")
    db.ingest(jsonl({"id": POET["id"], "units": renumbered}), "b")
    found = db.diff("a", "b")
    assert (found.units, found.changed_units, found.kappa.transition) == (len(ids), 0, 1)


@pytest.mark.parametrize(("cfs", "words"), [([["x"], ["x"]], "every unit is of one kind"), ([["x"]], "there are none")])
def test_kappa_may_be_undefined(db, cfs, words):
    for name in "ab":
        db.ingest(jsonl(text("t", cfs), text("u", cfs)), name)
    found = db.diff("a", "b")
    assert found.kappa.transition is None and words in " ".join(found.render().split())


def test_the_listed_order_of_a_set_of_units_is_no_ordering(db):
    for name, cfs in (("a", TORC), ("b", [*TORC[:3], ["de374"]])):
        db.ingest(jsonl(text("t", cfs, ordered=False), text("u", cfs, {"E1": [0, 3, 1, 2]}, ordered=False)), name)
    found = db.diff("a", "b")
    assert (found.transitions, found.changed_cf_lists, found.changed_transitions) == (3, 2, 2)
    assert "Nobody has ordered 1 text (t)" in found.warnings[0]


@pytest.mark.slow
def test_gum_against_a_model_gives_the_figures_of_the_findings(db, corpora):
    pytest.importorskip("en_core_web_sm")
    from sklearn.metrics import cohen_kappa_score

    from findings.models import entities

    rows = entities(db, corpora).rows
    assert [row[4].split()[0] for row in rows] == [".680", ".635", ".658", ".740", ".622", ".560"]
    overall = rows[2][4:]
    assert overall == [".658 [.611, .701]", ".578 [.531, .622]"]
    page = " ".join((ROOT / "docs" / "findings.md").read_text(encoding="utf-8").split())
    assert [figure for figure in overall if figure not in page] == []

    def by_brute_force(corpus):
        texts = db.sql(
            "SELECT list(cf ORDER BY position) AS cfs FROM cf_lists WHERE corpus = $name GROUP BY text ORDER BY text",
            {"name": corpus},
        )
        return [name for row in texts.rows for _, name in steps(row["cfs"])[1:]]

    kappa = cohen_kappa_score(by_brute_force("people"), by_brute_force("model"))
    assert db.diff("people", "model").kappa.transition == pytest.approx(kappa)
