"""Small things that many tests need."""

import json
import random
import subprocess
import sys
from pathlib import Path

import brute

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "data" / "samples"
VIEWS = [
    "texts", "facts", "mentions", "cf_lists", "orderings", "transitions", "permutation_scores", "best_orders",
    "classification", "tau", "layers", "relations", "pair_scores", "ratings", "preferences", "attention_checks",
    "entities",
]  # fmt: skip
COMMAND = [sys.executable, "-m", "corpusdb"]
TORC = [["de374", "de375"], ["de376", "de374", "de377"], ["de374", "de379"], ["de380", "de381", "de382"]]
AMPHORA = [
    ["ex1", "amphora"], ["ex1", "painter"], ["painter", "story"], ["ex1", "scene"], ["ex1", "museum"],
    ["museum", "germany"],
]  # fmt: skip


def text(name, cfs, orderings=None, **more):
    """A line of JSON Lines whose units are called 0, 1, 2 and so on."""
    units = [{"id": str(at), "cf": cf} for at, cf in enumerate(cfs)]
    given = {who: list(map(str, order)) for who, order in (orderings or {}).items()}
    return {"id": name, "units": units, "orderings": given, **more}


def jsonl(*records, name="in.jsonl"):
    return put(name, "".join(json.dumps(record) + "\n" for record in records))


def put(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def random_texts(number, experts, sizes=(4, 5), seed=0, alike=True):
    chance, records = random.Random(seed), []
    for at in range(number):
        n = chance.choice(sizes)
        orders = {f"E{e}": [0] * alike + chance.sample(range(alike, n), n - alike) for e in range(experts)}
        records.append(text(f"t{at:03d}", brute.random_cfs(chance, n), orders))
    return records


def cfs_of(record):
    return [unit["cf"] for unit in record["units"]]


def orders_of(record):
    return {who: tuple(map(int, order)) for who, order in record["orderings"].items()}


def column(db, query, **parameters):
    return [next(iter(row.values())) for row in db.sql(query, parameters).rows]


def cf_lists(db, corpus="c"):
    return column(db, "SELECT cf FROM cf_lists WHERE corpus = $c ORDER BY text, position", c=corpus)


def content_hash(db, corpus="c"):
    return db.show(corpus).signature.split()[0]


def dump(db):
    """Every row of every view."""
    return {view: db.sql(f"SELECT * FROM {view} ORDER BY ALL").rows for view in VIEWS}


def spawn(*arguments, **options):
    """Run a command as a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=200, **options)
