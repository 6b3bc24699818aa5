"""The 2004 paper's question, on GUM: do rhetorical relations help?"""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from findings.tables import Table, counts, ran, rate, share

METRICS = ["M.NOCB", "nocb, -related", "nocb - related", "-related", "satellite_first"]

# How often two units are related, by how far apart they stood for the annotator.
BY_DISTANCE = """
    WITH places AS (SELECT text, unit, position FROM cf_lists),
         linked AS (SELECT text, a, b FROM relations UNION SELECT text, b, a FROM relations)
    SELECT least(y.position - x.position, 4) AS distance, count(linked.a) AS related, count(*) AS pairs
    FROM places x JOIN places y ON x.text = y.text AND x.position < y.position
    LEFT JOIN linked ON linked.text = x.text AND linked.a = x.unit AND linked.b = y.unit
    GROUP BY 1 ORDER BY 1"""


def run(db: Database, corpora: Path) -> Iterator[Table]:
    db.ingest(corpora / "gum", "gum", split=8)
    found = db.compare("gum", metrics=METRICS)
    baseline, *others = ran(found.metrics)
    rows = [[baseline.metric, rate(baseline.average_rate), ""]]
    for metric, test in zip(others, ran(found.sign_tests), strict=True):
        rows.append([f"`{metric.formula}`", rate(metric.average_rate), counts(test)])
    header = ["Metric", "Average rate", "M.NOCB lower / greater / ties"]
    yield Table(f"GUM in {found.texts} pieces of up to 8 sentences", header, rows)

    related = [share(row["related"] / row["pairs"]) for row in db.sql(BY_DISTANCE).rows]
    yield Table("The leak", ["Sentences apart", "1", "2", "3", "4 or more"], [["Share related", *related]])
