"""What an export holds comes back, and what it cannot hold is named."""

import csv
import json
from pathlib import Path

import pytest

from helpers import jsonl, text

SCORES = {"0": {"1": 0.5, "2": -1.25}, "1": {"0": 3.0, "2": 0.0}, "2": {"0": 0.0001, "1": 7.0}}
FULL = text(
    "mill",
    [["a"], ["a", "b"], ["b"]],
    {"Ann": [0, 2, 1], "Bo": [2, 1, 0]},
    orderers={"Ann": {"note": "=odd; hard", "seconds": 12.5}},
    meta={"genre": "bio", "year": 1999, "checked": True},
    relations=[{"a": "1", "b": "0", "relation": "cause"}],
    pair_scores={"mine": {"next": SCORES}, "early": {"before": SCORES}, "cosine": {"producer": "m", "next": SCORES}},
    ratings=[{"rater": "Ann", "scale": "flow", "rating": 4}, {"rating": -2.5}],
)
BARE = text("gate", [["x"], ["y"]], meta={"genre": "news"})


def records(db, corpus, **options):
    lines = map(json.loads, db.export(corpus, **options).content.splitlines())
    return {record["id"]: record | {"source": None} for record in lines}


@pytest.fixture
def full(db):
    db.ingest(jsonl(FULL, BARE), "c")
    return db


@pytest.mark.slow
@pytest.mark.parametrize(("output", "to"), [("out.jsonl", None), ("out.xlsx", None), ("out/", "csv")])
def test_everything_comes_back(full, output, to):
    assert full.export("c", output, to=to).notes == []
    assert full.ingest(output, "again").warnings == []
    again = records(full, "again")
    assert again == records(full, "c")
    assert [key for key in ("meta", "relations", "pair_scores", "orderings") if again["mill"][key] != FULL[key]] == []
    assert again["mill"]["orderers"]["Ann"].items() >= FULL["orderers"]["Ann"].items()
    assert sorted(rating["rating"] for rating in again["mill"]["ratings"]) == [-2.5, 4]


@pytest.mark.slow
def test_one_table_names_what_it_lacks(db):
    odd = FULL | {"meta": {"genre": "bio", "tags": ["x"], "code": "12", "kind": "k"}}
    db.ingest(jsonl(odd, BARE | {"annotator": "a model"}), "c")
    first, second = db.export("c", "out.csv").notes
    assert "cannot hold the relations, scores and ratings" in first
    assert "model-labelled CF lists or meta such as 'code', 'kind' and 'tags'" in second
    db.ingest("out.csv", "again")
    again = records(db, "again")["mill"]
    assert again["meta"] == {"genre": "bio"} and again["orderers"]["Ann"]["note"] == "=odd; hard"
    assert db.ingest("out.csv", "c").texts["unchanged"] == 2


@pytest.mark.slow
def test_where_keeps_some_texts(full, run):
    assert records(full, "c", where="genre = 'bio'") == {"mill": records(full, "c")["mill"]}
    sheet = run("export", "c", "--blank", "--orderer", "Cy", "--where", "units = 2").stdout
    assert {row["text"] for row in csv.DictReader(sheet.splitlines())} == {"gate"}


@pytest.mark.parametrize("to", ["csv", "html"])
def test_no_person_becomes_a_file_name_that_windows_refuses(full, to):
    stems = {
        "Con": "Con_", "nul": "nul_", "con_": "con_-2", "Aux.Smith": "Aux_.Smith", "COM1.": "COM1_", "lpt²": "lpt²_",
        "a:b?": "a_b_", "Conrad": "Conrad", "Ali": "Ali", "ALI": "ALI-2", "Alı": "Alı-3",
    }  # fmt: skip
    files = full.export("c", "out/", to=to, blank=True, orderer=list(stems)).files
    assert [Path(file).name for file in files] == [f"{stem}.{to}" for stem in stems.values()]
