"""python -m findings [PART ...]

A part is a module of this package with `run(db, corpora)`, which yields tables. Each gets an empty database.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

import corpusdb

PARTS = (
    "studies", "relations", "grids", "genres", "webnlg", "grouping", "nips", "earthquakes", "scorers", "summeval",
    "models", "encoder",
)  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m findings", description="Reproduce docs/findings.md.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    for part in parts:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}. Give any of {', '.join(PARTS)}.")
    folder = os.environ.get("CORPUSDB_TEST_CORPORA", "")
    if not os.path.isdir(folder):
        parser.error("set CORPUSDB_TEST_CORPORA to the folder of public corpora that docs/findings.md describes.")

    failed = []
    for part in parts:
        print(f"## {part}\n", flush=True)
        try:
            _run(part, Path(folder))
        except corpusdb.CorpusDBError as error:  # a missing corpus or model need not stop the other parts
            print(f"{part} could not run: {error}\n", file=sys.stderr)
            failed.append(part)
    return 1 if failed else 0


def _run(part: str, corpora: Path) -> None:
    module = importlib.import_module(f"findings.{part}")
    with tempfile.TemporaryDirectory() as scratch:
        db = corpusdb.connect(Path(scratch) / "findings.duckdb", progress=sys.stderr.isatty())
        for table in module.run(db, corpora):
            print(table.markdown(), end="\n\n", flush=True)


if __name__ == "__main__":
    sys.exit(main())
