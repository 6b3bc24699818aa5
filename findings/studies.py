"""The two studies of the papers, and the 2004 paper's question about indirect realisation."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from findings.tables import Table, counts, p_value, ran, rate, share

# Karamanis, Mellish, Poesio & Oberlander (2009), on 200 texts
PUBLISHED_RATES = ("30.90", "64.60", "57.70", "37.90")
PUBLISHED_COUNTS = ("155 / 44 / 1", "131 / 68 / 1", "121 / 71 / 8")


def run(db: Database, corpora: Path) -> Iterator[Table]:
    yield _rates(db, corpora)
    yield _agreement(db, corpora)
    yield _realisation(db, corpora)


def _rates(db: Database, corpora: Path) -> Table:
    db.ingest(corpora / "grids/earthquakes", "earlier", skip_bad=True, ties="earlier")
    found = db.compare("earlier", start="fixed")
    rows = [
        ["average rate", *(rate(metric.average_rate) for metric in ran(found.metrics))],
        ["published", *PUBLISHED_RATES],
        ["M.NOCB lower / greater / ties", "", *map(counts, ran(found.sign_tests))],
        ["published", "", *PUBLISHED_COUNTS],
    ]
    for ties in ("frequent", "row"):
        db.ingest(corpora / "grids/earthquakes", ties, skip_bad=True, ties=ties)
        metrics = ran(db.compare(ties, start="fixed").metrics)
        rows.append([f"average rate with `--ties {ties}`", *(rate(metric.average_rate) for metric in metrics)])
    return Table(f"The {found.texts} earthquake grids", ["", *(metric.metric for metric in ran(found.metrics))], rows)


def _agreement(db: Database, corpora: Path) -> Table:
    db.ingest(corpora / "webnlg/train", "webnlg")
    found = db.agreement("webnlg", start="fixed", random_orders="all")
    anova, everyone = ran(found.anova), ran(found.all_texts)
    title = (
        f"WebNLG: τ on the {found.texts} texts that begin alike, F({anova.df1},{anova.df2}) = {anova.f:.2f}. "
        f"The writers' τ on all {everyone.texts:,} is {share(everyone.tau)}"
    )
    return Table(
        title, [each.name for each in ran(found.conditions)], [[share(each.tau) for each in ran(found.conditions)]]
    )


def _realisation(db: Database, corpora: Path) -> Table:
    db.ingest(corpora / "gum", "direct", split=8)
    db.ingest(corpora / "gum", "indirect", split=8, realisation="indirect")
    found = db.compare("indirect", against="direct", metrics="M.NOCB")
    rates = {metric.corpus: rate(metric.average_rate) for metric in ran(found.metrics)}
    [test] = ran(found.sign_tests)
    row = [rates["direct"], rates["indirect"], counts(test), p_value(test.p)]
    header = ["Direct", "Indirect", "Indirect is lower / greater / tied", "Sign test's p"]
    return Table("GUM in pieces of 8: M.NOCB's rate by realisation", header, [row])
