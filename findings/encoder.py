"""What a fine-tuned encoder adds to `fit`, on abstracts, stories and news, and how it follows ratings of summaries."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corpusdb import Database
from corpusdb.services.studies.fit.result import Fitted
from findings import summeval
from findings.tables import Table, estimate, of_kind, p_value, ran, rate

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EVERY_FIFTH = "CAST(text AS INTEGER) % 5 = 0"  # the stories have no test part of their own


class Tuned(NamedTuple):
    """`metric` names the folder, and `alone` is the encoder without the rest of the formula."""

    metric: str
    alone: str
    summary: str


def run(db: Database, corpora: Path) -> Iterator[Table]:
    for part in ("train", "test"):
        db.ingest(corpora / "earthquakes-text" / part, f"news {part}", layout="sentences")
        db.ingest(corpora / f"nips/{part}.txt", f"abstracts {part}", separator="<eos>")
    columns = {"id": "story_id", "sentences": "gold"}
    db.ingest(corpora / "roc-llm/gpt5_nano.csv", "stories", columns=columns, separator=" | ")

    news = _fit(db, "news train", "news", start="fixed")
    found = db.compare("news test", metrics=[news.metric, news.alone], start="fixed")
    rows = [[f"`{row.formula}`", rate(row.average_rate)] for row in ran(found.metrics)]
    yield Table(f"{news.summary} The {found.texts} test texts", ["Metric", "Rate"], rows)

    stories = _fit(db, "stories", "stories", start="free", objective="tau", where=f"NOT ({EVERY_FIFTH})")
    db.fit("stories", "plain", start="free", objective="tau", where=f"NOT ({EVERY_FIFTH})")
    yield _ordering(db, "stories", stories, EVERY_FIFTH)

    abstracts = _fit(db, "abstracts train", "abstracts", start="free", objective="tau")
    db.fit("abstracts train", "plain", start="free", objective="tau")
    yield _ordering(db, "abstracts test", abstracts, None)

    summeval.ingest(db, corpora)
    encoders = [news, stories, abstracts]
    db.score("summeval", metrics=[tuned.metric for tuned in encoders])
    yield summeval.correlations(db, "Each encoder alone", [tuned.alone for tuned in encoders])


def _fit(db: Database, corpus: str, name: str, **options: Any) -> Tuned:
    folder, start = Path(db.path).parent / name, time.monotonic()
    fitted = of_kind(Fitted, db.fit(corpus, name, model=MODEL, export=folder, **options))
    encoder = fitted.encoder
    assert encoder
    summary = (
        f"{name} = {fitted.formula}. Fine-tuned on {encoder.training_texts:,} texts in "
        f"{(time.monotonic() - start) / 60:.0f} minutes; epoch {encoder.epoch} of {len(encoder.accuracies)}."
    )
    return Tuned(f"@{folder}", f"{name} encoder=-{encoder.feature}", summary)


def _ordering(db: Database, corpus: str, tuned: Tuned, where: str | None) -> Table:
    """The metric `plain` must have been fitted on the same texts as `tuned`."""
    systems = {"with the encoder": tuned.metric, "the encoder alone": tuned.alone, "without a model": "plain"}
    for system, metric in systems.items():
        db.order_all(corpus, system, metrics=metric, start="free", where=where)
    found = ran(db.evaluate(corpus, start="free", where=where, cluster="none").all)
    rows = [[row.name, estimate(row.tau), estimate(row.perfect_match)] for row in found.rows if row.name in systems]
    gains = [
        f"{test.measure}, p {p_value(test.verdict.p_holm)}"
        for test in found.tests
        if {test.a, test.b} == {"with the encoder", "without a model"} and test.measure in ("tau", "perfect_match")
    ]
    title = f"{tuned.summary} The {found.texts} test texts, start free. With against without: {'; '.join(gains)}"
    return Table(title, ["System", "τ", "Perfect match"], rows)
