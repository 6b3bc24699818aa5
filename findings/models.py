"""What models add on GUM: spaCy's entities against people's, and ordering with embeddings and a language model."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from sklearn.metrics import cohen_kappa_score

from corpusdb import Database
from findings.tables import Table, rate, share

GENRES = ("bio", "news", "voyage")
MODELS = {"embeddings": "sentence-transformers/all-MiniLM-L6-v2", "lm": "distilbert/distilgpt2"}
METRICS = ("M.NOCB", "-word_overlap", "-cosine", "surprisal")


def run(db: Database, corpora: Path) -> Iterator[Table]:
    yield entities(db, corpora)
    db.ingest(corpora / "gum", "pieces", split=6)
    for annotator, model in MODELS.items():
        db.annotate("pieces", annotator, model=model)
    yield ordering(db)


def entities(db: Database, corpora: Path) -> Table:
    db.ingest(corpora / "gum", "people")
    db.ingest(corpora / "gum", "model")
    model = db.annotate("model", "entities", yes=True).model
    by_people, by_model = _sharing(db, "people"), _sharing(db, "model")
    documents = sorted(by_people)
    parts = {
        "every other one, on which the rules were chosen": documents[0::2],
        "the rest": documents[1::2],
        "all": documents,
        **{genre: [name for name in documents if name.startswith(f"GUM_{genre}_")] for genre in GENRES},
    }
    rows = []
    for part, names in parts.items():
        gold = [shares for name in names for shares in by_people[name]]
        found = [shares for name in names for shares in by_model[name]]
        kappa = cohen_kappa_score(gold, found)
        rows.append([part, f"{len(gold):,}", share(fmean(gold)), share(fmean(found)), share(kappa)])
    header = ["Documents", "Pairs", "Sharing, in GUM", "Sharing, model-labelled", "κ"]
    return Table(f"Whether neighbouring sentences share an entity: {model} against GUM", header, rows)


def _sharing(db: Database, corpus: str) -> dict[str, list[bool]]:
    """For each document, whether each sentence shares an entity with the next."""
    cf_lists = defaultdict(list)
    for row in db.sql("SELECT text, cf FROM cf_lists WHERE corpus = $name ORDER BY position", {"name": corpus}).rows:
        cf_lists[row["text"]].append(set(row["cf"]))
    return {name: [bool(a & b) for a, b in itertools.pairwise(lists)] for name, lists in cf_lists.items()}


def ordering(db: Database) -> Table:
    """Each genre is scored by a metric that was fitted on the other two."""
    rows, rates, sizes = [], [], []
    for genre in GENRES:
        fitted = f"without_{genre}"
        db.fit("pieces", fitted, where=f"genre <> '{genre}'")
        found = db.compare("pieces", metrics=[*METRICS, fitted], where=f"genre = '{genre}'")
        rates.append([metric.average_rate for metric in found.metrics])
        sizes.append(found.texts)
        rows.append([genre, found.texts, *map(rate, rates[-1])])
    rows.append(["all", sum(sizes), *(rate(fmean(column, sizes)) for column in zip(*rates, strict=True))])
    title = f"Rates on GUM in pieces of six sentences, start fixed, with {' and '.join(MODELS.values())}"
    return Table(title, ["Genre", "Pieces", *(f"`{metric}`" for metric in METRICS), "fitted on the other two"], rows)
