"""Runs every command once on the bundled data, and fails on an error, a Python warning or a traceback.

`make versions` runs this with the lowest and with the newest versions of the dependencies.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Each command line, with something that it must print. The figures are those of the manual's tutorial.
ROUND = [
    ("demo", "stands alone"),
    ("ingest data/plain/stories.txt --corpus stories --layout lines", "stories"),
    (
        "ingest data/plain/outputs.csv --corpus stories --as model --column text=story --column ordering=prediction",
        "model",
    ),
    ("ingest ratings.csv --corpus stories", "ratings"),
    ("ingest data/samples/workbook.xlsx --corpus town", "E1"),
    ("ingest data/samples/webnlg.xml data/samples/lighthouse.conllu --corpus annotated", "annotated"),
    ("annotate stories entities --dry-run", "12"),  # a dry run loads no model
    ("compare stories --samples 1000", "9.72"),
    ("compare town --metric M.NOCB --format latex", "18.40"),
    ("score town --scheduler {scheduler}", "town"),
    ("agreement town", ".578"),
    ("order stories --all --as overlap --start free", "12"),
    ("evaluate stories --start free", ".772"),
    ("consensus town", "mill"),
    ("correlate stories", "word_overlap"),
    ("ingest preferences.csv --corpus stories", "preferences"),
    ("experiment stories", "Strength"),
    ("fit stories --name mine --export mine.json", "mine"),
    ("metrics mine", "mine"),
    ("ingest plans.jsonl --corpus plans --as Ann --kind human", "Ann"),
    ("fit plans --name cuts --objective grouping", "sizes alone"),
    ("group plans --orderer original --metric cuts --as planner", "Stored 12"),
    ("show town mill --orderer E1 --metric M.NOCB", "39.58"),
    ("report town --output town.html --figures plots", "town.html"),
    ("export town --output town.xlsx", "town.xlsx"),
    ("export town --blank --orderer P1 --output P1.html", "P1.html"),
    ("collect town --output answers --task rate --port 0 --stop-after 0.01", "http://127.0.0.1:"),
    ("sql 'FROM history'", "ingest"),
    ("sql 'SELECT text, unit, cf FROM cf_lists WHERE corpus = $name' --param name=town --output town.parquet", ""),
    ("ingest town.parquet --corpus copy", "copy"),
    ("query transition_frequencies --param corpus=town", "nocb"),
    ("query concordance --param corpus=town --param transition=nocb", "The mill is now"),
    ("measure town --format csv", "word_overlap"),
    ("diff town copy", "No unit differs"),
    ("rename town --to village", "village"),
    ("remove copy --yes", "copy"),
    ("undo", "copy"),
    ("redo", "copy"),
    ("list", "village"),
    ("log", "rename"),
    ("check", ""),
    ("upgrade", ""),
    ("completion bash", "corpusdb"),
]

# Python prints a warning as "FILE:LINE: SomeWarning: ...". corpusdb's own warnings to its user begin "Warning:".
FAULT = re.compile(r":\d+: \w*Warning: |^Traceback \(most recent call last\)", re.MULTILINE)


def missing_commands() -> list[str]:
    from corpusdb.cli import cli

    return sorted(set(cli.commands) - {line.split()[0] for line, _ in ROUND})


def fault(line: str, expected: str, folder: Path) -> str | None:
    """Runs one command, and says what went wrong, if anything did."""
    # `-W default` also shows deprecations, which Python hides from users until they have become errors.
    command = [sys.executable, "-W", "default", "-m", "corpusdb", *shlex.split(line)]
    environment = {**os.environ, "CORPUSDB_DB": str(folder / "round.duckdb")}
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode or FAULT.search(done.stderr):
        return f"It exited with {done.returncode}, and printed:\n{done.stderr}"
    if expected not in done.stdout:
        return f"It should have printed {expected!r}, but printed:\n{done.stdout}"
    return None


def main() -> int:
    from distributed import LocalCluster

    if missing := missing_commands():
        print(f"Add these commands to ROUND in {__file__}: {', '.join(missing)}")
        return 1
    failures = 0
    cluster = LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", memory_limit=0)
    with cluster, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(Path(__file__).parents[1] / "data", folder / "data")
        ratings = [f"stories.txt:{number},{number % 5 + 1}\n" for number in range(1, 13)]
        (folder / "ratings.csv").write_text("text,rating\n" + "".join(ratings), encoding="utf-8")
        choices = [f"stories.txt:{n},P{n % 3},original,RB,{'original' if n % 4 else 'RB'}\n" for n in range(1, 13)]
        (folder / "preferences.csv").write_text("text,rater,left,right,preferred\n" + "".join(choices), "utf-8")
        plans = [{"units": [{"cf": [f"{n}{cp}"]} for cp in "aab"], "ordering": "0 1\n2"} for n in range(12)]
        (folder / "plans.jsonl").write_text("".join(json.dumps(plan) + "\n" for plan in plans), "utf-8")
        for line, expected in ROUND:
            found = fault(line.format(scheduler=cluster.scheduler_address), expected, folder)
            print(f"FAILED  corpusdb {line}\n{found}" if found else f"ok      corpusdb {line}", flush=True)
            failures += found is not None
    print(f"{failures} of {len(ROUND)} commands failed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
