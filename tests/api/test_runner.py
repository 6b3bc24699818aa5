"""A study is one declaration, and its result is typed."""

import json
import subprocess
import sys
from dataclasses import dataclass, field, fields
from typing import TypedDict, Unpack, get_type_hints

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import corpusdb
from corpusdb.cli import command_line
from corpusdb.command.declaration import Field, Section, declarations
from corpusdb.command.result import figure, layout
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.render.document import Column, Document
from corpusdb.services.studies.shared.groups.by_field import Grouped, TextMeasure
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Settings
from corpusdb.store import corpora

from helpers import ROOT, jsonl, put, text


@dataclass(frozen=True)
class Lengths(corpusdb.Result):
    signature: str
    texts: int
    longest: int
    left_out: dict[str, int] = field(default_factory=dict)
    text_values: dict[str, list[float]] = field(default_factory=dict, repr=False)

    _measure = TextMeasure("Length")


class LengthsOptions(TypedDict, total=False):
    where: str | None
    seed: int


@study(Section.FURTHER)
def lengths(
    workspace: Workspace, corpus: str, *, times: int = 1, by: Field = None, **options: Unpack[LengthsOptions]
) -> Lengths | Grouped:
    """How long are the texts?

    Args:
        corpus: The corpus's name.
        times: Multiply each length by this.
    """
    with workspace.store.reading() as session:
        chosen = Study(session, corpus, Settings(**options), [])
        rows = session.rows(f"SELECT units FROM {corpora.TEXTS}", **chosen.corpus.parameters)
        sizes = [times * units for (units,) in rows]
        return Lengths(chosen.signature("seed"), len(sizes), max(sizes), {}, {"length": sizes})


@layout(Lengths)
def table(result):
    document = Document("Lengths of texts", result.signature)
    document.table("lengths", "", [{"longest": result.longest}], Column("Longest", "longest"))
    return document.close(result)


@figure(Lengths, "sizes", "How long the texts are.")
def histogram(result):
    drawn = Figure()
    drawn.subplots().hist(result.text_values["length"])
    return drawn


class Extended(corpusdb.Database):
    lengths = lengths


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


def test_each_command_gives_a_shared_option_the_type_that_the_settings_do():
    settings = get_type_hints(Settings)
    for declaration in declarations(corpusdb.Database):
        assert declaration.options.items() <= settings.items(), declaration.name


def test_a_result_is_a_dataclass_whose_fields_are_its_json(db):
    for result in (db.show("c"), db.compare("c"), db.list(), db.log()):
        assert type(result) is not corpusdb.Result and isinstance(result, corpusdb.Result)
        assert {each.name for each in fields(result) if each.repr} == result.to_dict().keys() | {"command"}


SCRIPT = """\
import corpusdb

db = corpusdb.connect()
rate: float = (db.compare("demo", seed=1).metrics or [])[0].average_rate
tau: float = (db.agreement("demo").conditions or [])[0].tau
accuracy: float = (db.compare("demo", task="insertion").metrics or [])[0].accuracy
mean: float = db.evaluate("demo", by="genre").means[0].mean
result: corpusdb.Result = db.show("demo", "cup")
(db.compare("demo").metrics or [])[0].avrage_rate  # wrong
db.order("demo", "cup", samples=10)  # wrong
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
