"""Metrics against experts' ratings of the coherence of summaries."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from corpusdb.services.studies.fit.rating_result import FittedRatings
from findings.tables import Table, of_kind, share

# Kendall's τ over all summaries, recomputed from the scores that Steen & Markert (2022) released
PUBLISHED = {"entity graph": "−.08", "entity grid": ".04", "BARTScore": ".31", "a shuffle classifier": ".38"}


def run(db: Database, corpora: Path) -> Iterator[Table]:
    ingest(db, corpora)
    yield correlations(db, "Without a model", ["-word_overlap"])
    yield Table("Published: Kendall's τ over all summaries", list(PUBLISHED), [list(PUBLISHED.values())])
    yield learnt(db)
    db.annotate("summeval", "entities")
    yield correlations(db, "With model-labelled entities", ["M.NOCB", "M.KP", "-graph_w"])
    db.annotate("summeval", "embeddings", model="sentence-transformers/all-MiniLM-L6-v2")
    yield correlations(db, "With MiniLM's embeddings", ["-cosine"])


def ingest(db: Database, corpora: Path) -> None:
    db.ingest(corpora / "summeval/summaries.csv", "summeval", columns={"sentences": "summary", "rating": "coherence"})


def learnt(db: Database) -> Table:
    """Unlike the published scores, this learns from the ratings, of other systems and articles."""
    without_model = db.fit("summeval", "plain", objective="rating", features="plain,word_overlap")
    plain, shortness = of_kind(FittedRatings, without_model).cross_validated
    db.annotate("summeval", "fluency", model="distilbert/distilgpt2")
    found = of_kind(FittedRatings, db.fit("summeval", "fluent", objective="rating"))
    cells = [
        f"{share(c.value)} [{share(c.low)}, {share(c.high)}]" for c in (shortness, plain, found.cross_validated[0])
    ]
    title = f"Learnt from the ratings: Kendall's τ-b on {found.texts:,}, holding out {' and '.join(found.clusters)}"
    return Table(title, ["Shortness", "Without a model", "With `distilgpt2`'s fluency"], [cells])


def correlations(db: Database, title: str, metrics: list[str]) -> Table:
    designs = [
        db.correlate("summeval", metrics=metrics, cluster=["article", "system"]),
        db.correlate("summeval", metrics=metrics, within="article", cluster="system"),
        db.correlate("summeval", metrics=metrics, mean_by="system"),
    ]
    rows = [
        [
            f"`{each[0].metric}` by {each[0].by}",
            *(f"{share(c.kendall)} [{share(c.low)}, {share(c.high)}]" for c in each),
        ]
        for each in zip(*([*found.correlations, found.length] for found in designs), strict=True)
    ]
    overall = designs[0]
    significant = [f"{each.metric} by {each.by}" for each in overall.correlations if each.verdict.significant]
    title = (
        f"{title}: Kendall's τ-b on {overall.texts:,} summaries; {sum(overall.left_out.values())} have one sentence. "
        f"Significant over all summaries: {', '.join(significant) or 'none'}"
    )
    return Table(title, ["", "all summaries", "within an article", "systems' means"], rows)
