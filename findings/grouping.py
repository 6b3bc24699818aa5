"""Where WebNLG's writers end their sentences, and how well that can be learnt for a category that was not seen."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from findings.tables import Table, p_value, share

# A unit follows a cut if the sizes of the first few sentences add up to the number of units before it.
_CUTS = """
    SELECT if(transition LIKE '%shift', 'shift', transition) AS kind, count(*) AS joins,
           avg(list_contains([list_sum(sentence_sizes[:n]) FOR n IN range(1, len(sentence_sizes))],
                             position - 1)::INTEGER) AS cut
    FROM transitions JOIN orderings USING (corpus, text, orderer)
    WHERE position > 1 AND sentence_sizes IS NOT NULL GROUP BY 1 ORDER BY cut DESC"""


def run(db: Database, corpora: Path) -> Iterator[Table]:
    db.ingest(corpora / "webnlg/train", "webnlg", prefix="train/")
    db.ingest(corpora / "webnlg/dev", "webnlg", prefix="dev/")
    rows = [[row["kind"], f"{row['joins']:,}", share(row["cut"])] for row in db.sql(_CUTS).rows]
    yield Table("How often writers end a sentence between two facts", ["Transition", "Joins", "Cut"], rows)

    found = db.fit("webnlg", "cuts", objective="grouping", fold_by="category").to_dict()
    learnt, sizes = (share(row["value"]) for row in found["cross_validated"])
    row = [f"{found['orders']:,}", found["folds"], learnt, sizes, p_value(found["verdict"]["p"])]
    yield Table("Each category held out in turn", ["Orders", "Categories", "Learnt", "Sizes alone", "p"], [row])
