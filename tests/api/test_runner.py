"""A study is one declaration, and its result is typed."""

import json
import subprocess
import sys
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Unpack, get_type_hints

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import corpusdb
from corpusdb.cli import command_line
from corpusdb.command.declaration import Field, Section, declarations, once, study
from corpusdb.command.result import Plot, Result
from corpusdb.command.study import Study
from corpusdb.render.document import Column, Document
from corpusdb.settings import OPTIONS, Options, Settings
from corpusdb.store import corpora

from helpers import ROOT, jsonl, put, text


@dataclass(frozen=True)
class Lengths(Result):
    signature: str
    texts: int
    longest: int
    left_out: dict[str, int] = field(default_factory=dict)
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)


def layout(lengths):
    document = Document("Lengths of texts", lengths.signature)
    document.table("lengths", "", [{"longest": lengths.longest}], Column("Longest", "longest"))
    return document.close(lengths)


def histogram(lengths):
    figure = Figure()
    figure.subplots().hist(lengths.text_values["length"])
    return figure


class LengthsResult(
    corpusdb.Result,
    layout=layout,
    figures=[Plot("sizes", histogram, "How long the texts are.")],
    methods=lambda lengths, _overview: [f"We measured {lengths.texts} texts."],
    measure="Length",
):
    pass


class Extended(corpusdb.Database):
    @study(Section.FURTHER, "where", "seed", in_report=once)
    def lengths(self, corpus: str, *, times: int = 1, by: Field = None, **options: Unpack[Options]) -> LengthsResult:
        """How long are the texts?

        Args:
            corpus: The corpus's name.
            times: Multiply each length by this.
        """
        with self._workspace.store.reading() as session:
            chosen = Study(session, corpus, Settings(**options), [])
            rows = session.rows(f"SELECT units FROM {corpora.TEXTS}", **chosen.corpus.parameters)
            sizes = [times * units for (units,) in rows]
            return LengthsResult(Lengths(chosen.signature("seed"), len(sizes), max(sizes), {}, {"length": sizes}))


@pytest.fixture
def db(tmp_path):
    db = Extended(tmp_path / "corpus.duckdb")
    db.ingest(jsonl(*(text(f"t{n}", [["a"]] * n, meta={"odd": n % 2}) for n in (2, 3, 4, 5))), "c")
    return db


def test_a_study_declared_in_one_file_has_a_method_with_checks_groups_and_a_figure(db):
    assert db.lengths("c", times=2, where="units < 5").longest == 8
    assert [(mean.value, mean.mean) for mean in db.lengths("c", by="odd").means] == [(0, 3), (1, 4)]
    assert "Length by odd" in str(db.lengths("c", by="odd")) and db.lengths("c").plot().axes
    with pytest.raises(corpusdb.UsageError, match="Give a valid integer"):
        db.lengths("c", times="2")
    with pytest.raises(corpusdb.UsageError, match="`samples` has no effect on lengths"):
        db.lengths("c", samples=5)


def test_it_has_a_command(db):
    def run(*arguments):
        return CliRunner().invoke(command_line(Extended), arguments, catch_exceptions=False).stdout

    assert json.loads(run("lengths", "c", "--times", "3", "--where", "odd = 0", "--format", "json"))["longest"] == 12
    assert "How long are the texts?" in run("--help")
    assert all(words in run("lengths", "--help") for words in ("Multiply each length", "--by FIELD", "--seed N"))


@pytest.mark.slow
def test_it_enters_the_report(db):
    [lengths] = db.report("c", "page.html", where="units > 2", seed=7).other_studies["lengths"]
    page = Path("page.html").read_text()
    assert lengths.texts == 3 and "seed:7" in lengths.signature
    assert all(words in page for words in ("Lengths of texts", "How long the texts are.", "We measured 3 texts."))


def test_the_options_for_type_checkers_are_those_of_the_settings():
    assert get_type_hints(Options) == {name: hint for name, hint in get_type_hints(Settings).items() if name in OPTIONS}
    assert {each.name for each in fields(Settings)} - OPTIONS.keys() == {"call"}


def test_no_method_returns_the_bare_result():
    for declaration in declarations(corpusdb.Database):
        assert declaration.method.__annotations__["return"] is not corpusdb.Result, declaration.name


SCRIPT = """\
import corpusdb

db = corpusdb.connect()
rate: float = db.compare("demo", seed=1).metrics[0].average_rate
tau: float = db.agreement("demo").conditions[0].tau
accuracy: float = db.compare("demo", task="insertion").metrics[0].accuracy
mean: float = db.evaluate("demo", by="genre").means[0].mean
result: corpusdb.Result = db.show("demo", "cup")
db.compare("demo").metrics[0].avrage_rate  # wrong
db.compare("demo").metrcs  # wrong
db.compare("demo", sead=1)  # wrong
name: str = db.show("demo").texts  # wrong
"""


@pytest.mark.slow
def test_mypy_catches_the_typos_in_a_script_and_nothing_else(tmp_path):
    script = put(tmp_path / "script.py", SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(script)]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    refused = {int(line.split(":")[1]) for line in lines if ": error:" in line}
    assert refused == {number for number, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
