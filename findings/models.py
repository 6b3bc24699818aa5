"""What models add on GUM: spaCy's entities against people's, and ordering with embeddings and a language model."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from corpusdb import Database
from corpusdb.stats.verdict import Verdict
from findings.tables import Table, ran, rate, share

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
    documents = sorted(row["text"] for row in db.sql("SELECT text FROM texts WHERE corpus = 'people'").rows)
    parts = {
        "every other one, on which the rules were chosen": f"text IN {tuple(documents[0::2])}",
        "the rest": f"text IN {tuple(documents[1::2])}",
        "all": None,
        **{genre: f"genre = '{genre}'" for genre in GENRES},
    }
    rows = []
    for part, condition in parts.items():
        found = db.diff("people", "model", where=condition, cluster="none")
        nocbs = sum(found.confusion["nocb"].values()), sum(row["nocb"] for row in found.confusion.values())
        sharing = [share(1 - number / found.transitions) for number in nocbs]
        kappas = [_kappa(found.verdicts[name]) for name in ("nocb", "transition")]
        rows.append([part, f"{found.transitions:,}", *sharing, *kappas])
    header = ["Documents", "Pairs", "Sharing, in GUM", "Sharing, model-labelled", "κ", "κ on transitions"]
    return Table(f"Whether neighbouring sentences share an entity: {model} against GUM", header, rows)


def _kappa(verdict: Verdict) -> str:
    return f"{share(verdict.estimate)} [{share(verdict.low)}, {share(verdict.high)}]"


def ordering(db: Database) -> Table:
    """Each genre is scored by a metric that was fitted on the other two."""
    rows, rates, sizes = [], [], []
    for genre in GENRES:
        fitted = f"without_{genre}"
        db.fit("pieces", fitted, start="fixed", where=f"genre <> '{genre}'")
        found = db.compare("pieces", metrics=[*METRICS, fitted], start="fixed", where=f"genre = '{genre}'")
        rates.append([metric.average_rate for metric in ran(found.metrics)])
        sizes.append(found.texts)
        rows.append([genre, found.texts, *map(rate, rates[-1])])
    rows.append(["all", sum(sizes), *(rate(fmean(column, sizes)) for column in zip(*rates, strict=True))])
    title = f"Rates on GUM in pieces of six sentences, start fixed, with {' and '.join(MODELS.values())}"
    return Table(title, ["Genre", "Pieces", *(f"`{metric}`" for metric in METRICS), "fitted on the other two"], rows)
