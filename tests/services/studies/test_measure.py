"""`measure`, against brute force."""

import itertools
import json
import math
import random
import subprocess
import sys

import pytest

import corpusdb
from corpusdb.coherence.measures import PLAIN

import brute
from annotated import random_annotated
from helpers import TORC, jsonl, text


def by_brute_force(record, order):
    units = record["units"]
    cfs = [unit["cf"] for unit in units]
    roles = [
        [min((m["role"] for m in unit["mentions"] if m["entity"] == entity), key="SOX".index) for entity in unit["cf"]]
        for unit in units
    ]
    counts = brute.features(cfs, order, brute.page_focus(cfs), roles)
    row = {name: counts[name] for name in brute.FEATURES}

    content = {"ann", "bob", "old", "mill", "river", "cape", "town", "saw", "today", "twice"}
    words = [set(unit["sentence"][:-1].lower().split()) & content for unit in units]
    overlaps = (
        len(words[a] & words[b]) / math.sqrt(len(words[a]) * len(words[b])) for a, b in itertools.pairwise(order)
    )
    row["word_overlap"] = sum(round(overlap, 4) for overlap in overlaps)

    row |= {"graph_u": 0, "graph_w": 0, "graph_acc": 0}
    for (i, a), (j, b) in itertools.combinations(enumerate(order), 2):
        weights = [{e: 3 - "SOX".index(r) for e, r in zip(cfs[u], roles[u], strict=True)} for u in (a, b)]
        shared = [weights[0][e] * weights[1][e] for e in cfs[a] if e in cfs[b]]
        for name, weight in (("graph_u", bool(shared)), ("graph_w", len(shared)), ("graph_acc", sum(shared))):
            row[name] += weight / (j - i) / len(order)

    ids = [units[at]["id"] for at in order]
    links = {(link["a"], link["b"]) for link in record["relations"]}
    row["related"] = sum((a, b) in links or (b, a) in links for a, b in itertools.pairwise(ids))
    row["satellite_first"] = sum((a, b) in links and (b, a) not in links for a, b in itertools.combinations(ids, 2))
    scores = record.get("pair_scores", {}).get("mine")
    row["mine"] = scores and sum(scores["before"][a][b] for a, b in itertools.combinations(ids, 2))
    return row


@pytest.mark.slow
def test_every_feature_equals_brute_force(db):
    records, chance, orders = random_annotated(24), random.Random(1), {}
    for record in records:
        ids = [unit["id"] for unit in record["units"]]
        pairs = list(itertools.permutations(ids, 2))
        record["relations"] = [{"a": a, "b": b, "relation": "r"} for a, b in pairs if chance.random() < 0.3]
        if pairs:
            table = {a: {b: chance.randint(-99, 99) / 8 for b in ids if b != a} for a in ids}
            record["pair_scores"] = {"mine": {"before": table}}
        orders[record["id"]] = chance.sample(range(len(ids)), len(ids))
        record["orderings"] = {"E10": ids, "E2": [ids[at] for at in orders[record["id"]]]}
    db.ingest(jsonl(*records), "c")
    for orderer in (None, "original"):
        found = db.measure("c", orderer=orderer, metrics=["M.BFP", "own=2*nocb - 0.5*shared"])
        rows = [{key: row[key] for key in row if key not in found.measures + found.fields} for row in found.rows]
        for record, row in zip(records, rows, strict=True):
            size = len(record["units"])
            values = by_brute_force(record, range(size) if orderer else orders[record["id"]])
            values |= {f"M.BFP.{at}": part for at, part in enumerate(brute.score(brute.BFP, values), 1)}
            values |= {"own": 2 * values["nocb"] - 0.5 * values["shared"], "units": size}
            assert row == pytest.approx(values | {"text": record["id"], "orderer": orderer or "E2"}, abs=0.000051)


@pytest.mark.slow
def test_the_scores_are_those_of_show(db):
    db.ingest(jsonl(*random_annotated(12, sizes=(4, 6))), "c")
    db.fit("c", "learnt", features="words,neighbours,shared")
    scorer = corpusdb.Scorer("early", lambda orderings: [len(units[0]) / 7 for units in orderings])
    metrics = ["learnt", "a=graph_acc - graph_w", "b=0.3*word_overlap + page_focus", scorer]
    for row in db.measure("c", metrics=metrics).rows[:4]:
        for standing in db.show("c", row["text"], metrics=metrics).metrics:
            assert [row[standing.metric]] == pytest.approx(standing.score, rel=1e-11)  # a scorer keeps 13 digits


def test_texts_that_lack_something(db, run):
    plain = {"id": "plain", "sentences": ["A mill stood.", "The mill fell."]}
    db.ingest(jsonl(text("torc", TORC), plain, text("set", TORC, ordered=False)), "c")
    found = json.loads(run("measure", "c", "--format", "json").stdout)
    assert [(row["nocb"], row["word_overlap"]) for row in found["rows"]] == [(1, None), (None, 0.5)]
    assert found["left_out"] == {"no_reference": 1} and "grid_ss" not in found["columns"]
    assert "1 without a reference" in run("measure", "c").stdout
    frame = db.measure("c", where="text = 'plain'").to_dataframe()
    assert list(frame.columns) == ["text", "orderer", "units", "word_overlap", *PLAIN]
    assert "Did you mean 'original'" in run("measure", "c", "--orderer", "orignal", code=1).stderr


@pytest.mark.slow
def test_by_default_no_system_is_measured_and_a_mixture_is_pointed_out(db):
    db.ingest(jsonl(text("set", TORC, ordered=False), text("written", TORC)), "c")
    db.ingest([{"text": "set", "ordering": "0 1 2 3"}], "c", name="gpt")
    found = db.measure("c")
    assert [(row["text"], row["orderer"]) for row in found.rows] == [("written", "original")]
    assert (found.left_out, found.warnings) == ({"no_reference": 1}, [])

    db.ingest(jsonl(text("asked", TORC, {"E1": [0, 3, 1, 2]})), "c")
    found = db.measure("c")
    assert {row["text"]: row["orderer"] for row in found.rows} == {"asked": "E1", "written": "original"}
    assert "1 text that nobody ordered" in found.warnings[0]
    assert db.measure("c", orderer="original").warnings == []


def test_a_system_has_a_row_for_each_run_that_is_no_failure(db):
    db.ingest(jsonl(text("torc", TORC), text("other", TORC)), "c")
    orders = {"1": "0 1 2 3", "2": "0 3 1 2", "3": "0 0"}
    db.ingest([{"text": "torc", "run": run, "ordering": order} for run, order in orders.items()], "c", name="gpt")
    found = db.measure("c", orderer="gpt")
    assert [(row["run"], row["nocb"]) for row in found.rows] == [("1", 1), ("2", 2)]
    assert (found.texts, found.left_out) == (1, {"not_ordered": 1})


@pytest.mark.slow
def test_a_terminal_gets_the_columns_in_parts(db):
    from rich.console import Console

    db.ingest(jsonl(*random_annotated(60)), "c")
    result, console = db.measure("c"), Console(width=80)
    with console.capture() as printed:
        console.print(result)
    lines = printed.get().splitlines()
    headers = [line.split()[2:] for line in lines if line.startswith("text ")]
    assert list(itertools.chain(*headers)) == result.columns[2:] and max(map(len, lines)) <= 80
    assert "first 10 rows" in printed.get() and "t59" in result.render()


@pytest.mark.slow
def test_it_loads_no_search(db):
    db.ingest(jsonl(*random_annotated(4)), "c")
    script = "import corpusdb, sys; corpusdb.connect().measure('c').render('csv'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
