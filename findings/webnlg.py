"""Learnt orders of facts, on WebNLG's texts of 5 to 7: in the training categories, and in one that was not seen."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from corpusdb import Database
from corpusdb.services.studies.fit.result import Fitted
from findings.tables import Table, of_kind, ran, share

CATEGORIES = (
    "Airport", "Astronaut", "Building", "ComicsCharacter", "Food", "Monument", "SportsTeam", "University",
    "WrittenWork",
)  # fmt: skip


def run(db: Database, corpora: Path) -> Iterator[Table]:
    db.ingest(corpora / "webnlg/train", "train")
    db.ingest([corpora / f"webnlg/dev/{size}triples" for size in (5, 6, 7)], "dev")
    yield _seen_categories(db)
    yield _unseen_categories(db)


def _seen_categories(db: Database) -> Table:
    rows = []
    for start in ("fixed", "free"):
        fitted = of_kind(Fitted, db.fit("train", "learnt", start=start))
        found = db.agreement("dev", metrics=["learnt", "all"], start=start, random_orders="all")
        taus = {condition.name: condition.tau for condition in ran(found.conditions)}
        learnt, experts, chance = (share(taus.pop(name)) for name in ("learnt", "EXP", "RB"))
        best = max(taus, key=taus.__getitem__)
        rows.append(
            [start, found.texts, f"`{fitted.formula}`", learnt, f"{share(taus[best])} ({best})", experts, chance]
        )
    return Table(
        "Mean τ with the writers on dev", ["Start", "Texts", "Formula", "Learnt", "Best built-in", "EXP", "RB"], rows
    )


def _unseen_categories(db: Database) -> Table:
    texts, figures = [], []
    for category in CATEGORIES:
        held_out = f"category = '{category}'"
        db.fit("train", "learnt", start="free", where=f"NOT {held_out}")
        db.order_all("train", "system", metrics="learnt", start="free", where=held_out, update=True)
        found = ran(db.evaluate("train", start="free", where=held_out).all)
        system, chance = found.rows
        texts.append(found.texts)
        figures.append([chance.perfect_match.mean, system.perfect_match.mean, system.tau.mean])

    rows = [[name, size, *map(share, own)] for name, size, own in zip(CATEGORIES, texts, figures, strict=True)]
    columns = list(zip(*figures, strict=True))
    rows.append(["all texts", f"{sum(texts):,}", *(share(fmean(column, texts)) for column in columns)])
    rows.append(["mean of categories", "", *(share(fmean(column)) for column in columns)])
    header = ["Held out", "Texts", "Chance", "Perfect match", "τ"]
    return Table("Each category of train held out in turn, start free", header, rows)
