"""Keep a database of the current format, and what its views hold, for every later version to open.

Run once per new format: python tests/released.py
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

import corpusdb
from corpusdb.store.revisions import revisions

from helpers import ROOT, SAMPLES, dump, jsonl, random_texts, text

FOLDER = ROOT / "tests" / "releases"


def build(db):
    """Something of everything that a database can hold."""
    db.ingest(["texts.jsonl", "long.tsv", "webnlg.xml"], "mixed")
    db.ingest(["lighthouse.conllu", "storm.grid"], "parsed", unit="clause", split=4)
    scratch = db.path.with_name("in.jsonl")
    records = [*random_texts(10, 2, sizes=(3, 4)), text("failed", [["a"], ["b"]], {"gpt": [1, 1]})]
    for record in records:
        record["units"] = [unit | {"fact": f"p{unit['id']}(x, {record['id']})"} for unit in record["units"]]
    db.ingest(
        jsonl(*(r | {"source": "generated", "orderers": {"gpt": {"kind": "system"}}} for r in records), name=scratch),
        "facts",
    )
    db.fit("facts", "learnt")
    db.score("facts", metrics="learnt", start="free", store_permutations=3)
    db.score("mixed", metrics=["PF.BFP", "own=2*nocb - shared"])
    db.score("parsed", metrics="roles=-grid_ss", exact_up_to=0, samples=500, seed=3)

    db.ingest(os.path.join("..", "plain", "stories.txt"), "plain", layout="lines")
    story = "stories.txt:1"
    db.ingest([{"text": story, "rater": "A", "rating": 4}], "plain")
    db.ingest([{"text": story, "a": 1, "b": 0, "relation": "elaboration"}], "plain")
    db.add_feature("plain", "longer", lambda a, b: (len(b) - len(a)) / 7, scope="before")
    db.fit("plain", "worded", features="words,neighbours")
    db.order_all("plain", "sorter", metrics="worded")
    db.ingest([{"text": story, "orderer": "A", "ordering": "0 2 1 3", "note": "unsure", "seconds": 9.5}], "plain")
    db.score("plain", metrics="real=0.5*longer - word_overlap", store_permutations=4)
    db.score("plain", metrics="real", exact_up_to=0, samples=20, precision=0.3, start="free", store_permutations=0)
    db.rename("plain", "stories")
    db.remove("stories", texts="stories.txt:2")
    add_judgements(db)


def add_judgements(db):
    """Runs, raw answers, partial orderings and every kind of judgement. The history ends in an undone change."""
    sentences = {
        "kiln": ["The kiln is lit.", "It burns all night.", "The pots cool."],
        "net": ["A net tore.", "We sewed it."],
    }
    db.ingest([{"id": name, "sentences": told} for name, told in sentences.items()], "judged")
    answers = [
        {"text": "kiln", "run": run, "ordering": said} for run, said in enumerate(["Order: 1, 3, 2", "I cannot."])
    ]
    db.ingest(answers, "judged", name="model", index_base=1)
    db.ingest([{"text": "kiln", "orderer": "P1", "ordering": [["0", "1"], "2"]}], "judged", partial=True)
    db.ingest([{"text": "net", "orderer": "P2", "ordering": "1 0"}], "judged")
    rating = {"text": "kiln", "rater": "R1", "of": "original", "rating": 7, "note": "clear", "seconds": 4.5}
    db.ingest([rating, {"text": "net", "rater": "R1", "of": "P2", "rating": 2}], "judged")
    db.ingest([{"text": "net", "rater": "R2", "left": "original", "right": "P2", "preferred": "original"}], "judged")
    db.ingest([{"text": "net", "rater": "R2", "attention_check": "passed"}], "judged")
    db.ingest([rating | {"rating": 6}], "judged", update=True, yes=True)
    db.ingest([{"text": "net", "rater": "R3", "of": "original", "rating": 5}], "judged")
    db.undo("judged")


if __name__ == "__main__":
    target = FOLDER / f"{revisions()[-1]}.duckdb.gz"
    if target.exists():
        sys.exit(f"{target} exists, and a released format's database is never made again.")
    os.chdir(SAMPLES)
    with tempfile.TemporaryDirectory() as folder:
        build(database := corpusdb.connect(Path(folder) / "released.duckdb"))
        target.write_bytes(gzip.compress(database.path.read_bytes(), mtime=0))
        views = json.dumps(dump(database)).encode()
        target.with_name(f"{revisions()[-1]}.views.json.gz").write_bytes(gzip.compress(views, mtime=0))
