"""GUM without any model: fitted on two genres, and tested on the third."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from findings.tables import Table, p_value, ran, rate

GENRES = ("bio", "news", "voyage")


def run(db: Database, corpora: Path) -> Iterator[Table]:
    rows = []
    for split, label in ((None, "documents"), (8, "pieces of 8")):
        db.ingest(corpora / "gum", label, split=split)
        for genre in GENRES:
            others = f"genre <> '{genre}'"
            db.fit(label, "entities", features="centering,shared,grid", where=others)
            db.fit(label, "with wording", where=others)
            found = db.compare(label, metrics=["M.NOCB", "entities", "with wording"], where=f"genre = '{genre}'")
            baseline, *learnt = (rate(metric.average_rate) for metric in ran(found.metrics))
            cells = [
                f"{own} ({p_value(test.verdict.p_holm)})"
                for own, test in zip(learnt, ran(found.sign_tests), strict=True)
            ]
            rows.append([genre, f"{found.texts} {label}", baseline, *cells])
    header = ["Test genre", "Texts", "M.NOCB", "Learnt from entities (p)", "With wording too (p)"]
    yield Table("Average rates, with tests against M.NOCB, after Holm's adjustment", header, rows)
