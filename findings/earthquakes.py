"""The earthquake reports as plain text, with no model."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from corpusdb.services.studies.fit.result import Fitted
from findings.tables import Table, of_kind, ran, rate


def run(db: Database, corpora: Path) -> Iterator[Table]:
    for part in ("train", "test"):
        db.ingest(corpora / "earthquakes-text" / part, part, layout="sentences")
    fitted = of_kind(Fitted, db.fit("train", "learnt"))
    db.fit("train", "just words", features="words")
    metrics = ["learnt", "just words", "-word_overlap"]
    found = db.compare("test", metrics=metrics)
    discrimination = db.compare("test", metrics=metrics, task="discrimination")
    rows = [
        [f"`{own.formula}`", rate(own.average_rate), f"{shuffled.worse:.1f}, {shuffled.tied:.1f}"]
        for own, shuffled in zip(ran(found.metrics), ran(discrimination.metrics), strict=True)
    ]
    title = f"The {found.texts} test texts. Cross-validated on train: {rate(fitted.cross_validated[0].value)}"
    yield Table(" ".join([f"{title}.", *found.warnings]), ["Metric", "Rate", "Discrimination: worse, tied"], rows)
