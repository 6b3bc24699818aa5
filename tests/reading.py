"""Reading files as `ingest` does, but into no database, which is a hundred times quicker."""

from pathlib import Path

from corpusdb.formats.intake import Intake, ReadOptions
from corpusdb.formats.reading import read_files, refuse_repeats
from corpusdb.services.corpus.ingest.merging import Merge, StoredCorpus

from helpers import ROOT

CASES = ROOT / "tests" / "cases"
WORDS = ["Ann rows.", "She rests.", "It rains."]
# A text with all that a corpus can hold, as `export` writes it.
EVERYTHING = {
    "id": "t",
    "meta": {"genre": "tale"},
    "source": "story.txt",
    "annotator": "a parser",
    "units": [{"id": str(at), "cf": ["ann"], "sentence": words} for at, words in enumerate(WORDS)],
    "relations": [{"a": "1", "b": "0", "relation": "result"}],
    "orderings": {"P": ["0", "2", "1"], "best": ["0", "1", "2"]},
    "orderers": {
        "P": {"kind": "human", "note": "unsure", "seconds": 12.5},
        "best": {
            "kind": "system",
            "provenance": {"start": "fixed", "metric": "m", "layers": ["cf"], "inputs": str(2**63 - 1), "fitted": True},
        },
    },
    "pair_scores": {
        "cosine": {
            "producer": "an encoder",
            "next": {"0": {"1": 0.1 + 0.2, "2": 0.0}, "1": {"0": -1e-7, "2": 3.0}, "2": {"0": 4.0, "1": 5.0}},
        }
    },
    "ratings": [{"rating": 4.5}, {"rating": 2.0, "rater": "P", "scale": "fluency"}],
}


def merged(*files, skip_bad=False, split=None, **options):
    intake = Intake({"split": split} if split else {}, skip_bad, options=ReadOptions(**options))
    read_files(list(map(Path, files)), intake, None, lambda: None)
    refuse_repeats(intake)
    return Merge(intake, StoredCorpus())


def texts(merge):
    return {text.id: text for text, _ in merge.changes.texts}


def sentences(merge):
    return {text.id: [unit.sentence for unit in text.units] for text, _ in merge.changes.texts}


def orders(merge):
    """Each orderer's units as one string, or None for a failure."""
    return {o.orderer: "".join(o.units) if o.valid else None for o in merge.changes.orderings}
