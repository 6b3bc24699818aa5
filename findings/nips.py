"""Ordering plain sentences with no model, on the NIPS abstracts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpusdb import Database
from corpusdb.services.studies.fit.result import Fitted
from findings.tables import Table, estimate, of_kind, ran, share

FITS: dict[str, dict[str, Any]] = {
    "objective tau": {"objective": "tau"},
    "objective rate": {},
    "words alone": {"features": "words"},
}


def run(db: Database, corpora: Path) -> Iterator[Table]:
    for part in ("train", "test"):
        db.ingest(corpora / f"nips/{part}.txt", part, separator="<eos>")
    formulas = {"word overlap": "-word_overlap"}
    db.order_all("test", "word overlap", metrics="-word_overlap", start="free")
    for system, options in FITS.items():
        fitted = of_kind(Fitted, db.fit("train", "learnt", start="free", **options))
        db.order_all("test", system, metrics="learnt", start="free")
        formulas[system] = fitted.formula

    found = ran(db.evaluate("test", start="free").all)
    rows = [
        [row.name, formulas.get(row.name, ""), estimate(row.tau), share(row.perfect_match.mean)]
        for row in sorted(found.rows, key=lambda row: -row.tau.mean)
    ]
    title = (
        f"The {found.texts} test texts, start free. Earliest words: "
        f"{', '.join(fitted.earliest_words)}. Latest: {', '.join(fitted.latest_words)}"
    )
    yield Table(title, ["System", "Formula", "τ", "Perfect match"], rows)
