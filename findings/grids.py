"""What `fit` gains from entities alone, on the earthquake grids."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from corpusdb.services.studies.fit.result import Fitted
from findings.tables import Table, of_kind, p_value, ran, rate


def run(db: Database, corpora: Path) -> Iterator[Table]:
    for part in ("train", "test"):
        db.ingest(corpora / "grids/earthquakes" / part, part, skip_bad=True, ties="row")
    fitted = of_kind(Fitted, db.fit("train", "learnt"))
    db.fit("train", "entity grid", features="grid")
    metrics = ["M.NOCB", "learnt", "entity grid", "entity overlap=-shared"]
    found = db.compare("test", metrics=metrics)
    discrimination = db.compare("test", metrics=metrics, task="discrimination")

    p_values = ["", *(p_value(test.verdict.p_holm) for test in ran(found.sign_tests))]
    rows = [
        [own.metric, rate(own.average_rate), p, f"{shuffled.worse:.1f}, {shuffled.tied:.1f}"]
        for own, p, shuffled in zip(ran(found.metrics), p_values, ran(discrimination.metrics), strict=True)
    ]
    learnt, baseline = (rate(row.value) for row in fitted.cross_validated)
    title = (
        f"learnt = {fitted.formula}. Cross-validated on the {fitted.texts} training texts: {learnt} against "
        f"{fitted.sign_test.b}'s {baseline}, one-sided p = {p_value(fitted.verdict.p)}"
    )
    yield Table(title, ["Metric", "Rate on `test`", "p against M.NOCB, by Holm", "Discrimination: worse, tied"], rows)
