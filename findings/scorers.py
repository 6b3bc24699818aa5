"""Other people's models: a classifier's scores of pairs, and a language model's orderings."""

from collections.abc import Iterator
from pathlib import Path

from corpusdb import Database
from findings.tables import Table, ran, share


def run(db: Database, corpora: Path) -> Iterator[Table]:
    db.ingest([corpora / "btsort/texts.jsonl", corpora / "btsort/pairs.csv"], "btsort")
    db.order_all("btsort", "best orderings", metrics="-bert", start="free")
    columns = {"id": "story_id", "sentences": "gold", "ordering": "model_reordered"}
    db.ingest(corpora / "roc-llm/gpt5_nano.csv", "roc-llm", columns=columns, separator=" | ", name="model")

    rows = []
    for corpus, published in (("btsort", [".807", ".323"]), ("roc-llm", [".7253", ".4321"])):
        found = ran(db.evaluate(corpus, start="free").all)
        system = found.rows[0]
        rows.append([corpus, f"{found.texts:,}", share(system.tau.mean), share(system.perfect_match.mean), *published])
    header = ["Corpus", "Texts", "τ", "Perfect match", "Published τ", "Published perfect match"]
    yield Table("Start free", header, rows)
