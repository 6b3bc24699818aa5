"""A kind of judgement that is declared in one place is read, merged, stored, exported, counted and guarded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT, put

DECLARATION = """
KINDS.append(Kind("verdicts", "verdict", "question", JudgementColumn("verdict", "verdict"), RATINGS.sides, (NOTE,)))
"""

# It creates the table as `alembic revision --autogenerate` would, from the metadata.
MIGRATION = """
import sqlalchemy as sa
from alembic import op
from corpusdb.store.schema import metadata

revision, down_revision = "9000", "{last}"

def upgrade():
    op.create_table("base_verdicts", *(sa.Column(c.name, c.type) for c in metadata.tables["base_verdicts"].columns))
"""

USE = """
import json, pytest, corpusdb

db, story = corpusdb.connect("corpus.duckdb"), ["Ann has a boat.", "It is red.", "She sails away."]
db.ingest([{"id": "t", "sentences": story}], "c")
given = {"rater": "Miriam", "question": "true?", "verdict": "doubtful", "note": "too red"}
summary = db.ingest([{"text": "t"} | given], "c")
assert summary.verdicts["added"] == 1 and "verdicts" in str(summary) and "1 verdict" in str(db.log())
with pytest.raises(corpusdb.InputError, match="verdict of 't' by 'Miriam'.*differs"):
    db.ingest([{"text": "t"} | given | {"verdict": "sound"}], "c")
with pytest.raises(corpusdb.InputError, match="would lose 1 verdict and 1 note"):
    db.remove("c", texts="t")

db.ingest([{"id": "t", "sentences": story[::-1]}], "c", update=True)
for output in ("all.jsonl", "all.xlsx"):
    db.export("c", output)
    db.ingest(output, output)
    [verdict] = json.loads(db.export(output).content)["verdicts"]
    assert verdict == given | {"of": "original", "ordering": ["2", "1", "0"]}
db.remove("c", orderers="Miriam", yes=True)
assert "verdicts" not in db.export("c").content
db.undo()
assert "doubtful" in db.export("c", table="verdicts").content and db.check().ok
"""


@pytest.mark.slow
def test_a_kind_needs_only_its_declaration_and_its_table():
    for folder in ("corpusdb", "migrations", "queries"):
        shutil.copytree(ROOT / folder, folder)
    with open("corpusdb/judgements.py", "a") as module:
        module.write(DECLARATION)
    last = max(Path("migrations/versions").glob("*.py")).name[:4]
    put("migrations/versions/9000_verdicts.py", MIGRATION.format(last=last))
    environment = os.environ | {"PYTHONPATH": os.getcwd()}
    done = subprocess.run([sys.executable, "-c", USE], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
