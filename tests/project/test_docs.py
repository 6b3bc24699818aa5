"""The manual's examples run, and nothing public is missing from it."""

import doctest
import re
import shlex
import shutil

import pytest

import corpusdb
from corpusdb.cli import cli
from corpusdb.features import FEATURES
from corpusdb.reports.phrases import CAUSES
from corpusdb.store import queries
from corpusdb.store.schema import metadata

from helpers import ROOT, VIEWS, column

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def section(source, title):
    found = re.search(rf"^#+ `{title}[` ].*?(?=^#|\Z)", source, re.M | re.S)
    assert found, f"{title} has no section"
    return found[0]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/tutorial-text.md",
        "docs/python.md",
        "docs/architecture.md",
        "docs/models.md",
    ],
)
def test_the_examples_print_what_the_page_shows(run, tmp_path, name):
    """In `console` and `pycon` blocks, three dots stand for anything."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    blocks = re.findall(r"```(console|pycon)\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.S)
    assert blocks
    runner, names = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE), {}
    for kind, block in blocks:
        if kind == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, name, name, 0)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
            continue
        for example in re.split(r"^\$ ", block.replace("\\\n    ", ""), flags=re.M)[1:]:
            command, _, expected = example.partition("\n")
            printed = run(*shlex.split(command)[1:]).stdout
            assert doctest.OutputChecker().check_output(expected, printed, runner.optionflags), printed


@pytest.mark.parametrize("name", cli.commands)
def test_every_command_and_option_is_documented(name):
    own, shared = section(page("commands"), name), page("commands").partition("\n## Studies")[0]
    flags = [flag for parameter in cli.commands[name].params for flag in parameter.opts if flag.startswith("--")]
    assert [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", own + shared)] == []


def test_every_view_and_column_is_documented(demo):
    public = "SELECT view_name FROM duckdb_views() WHERE NOT internal AND NOT starts_with(view_name, 'base_')"
    assert sorted(column(demo, public)) == sorted([*VIEWS, "history"])
    for view in [*VIEWS, "history"]:
        columns = set(demo.sql(f"FROM {view} LIMIT 0").columns) - {"corpus", "text"}
        assert [name for name in columns if f"`{name}`" not in section(page("schema"), view)] == []
    assert [table for table in metadata.tables if table not in page("schema")] == []


def test_every_query_feature_cause_and_python_name_is_documented():
    methods = [name for kind in (corpusdb.Database, corpusdb.Result) for name in dir(kind) if name[0] != "_"]
    wanted = {
        "schema": queries.names(),
        "methods": [*(name for name in FEATURES if not name.startswith("grid_")), *CAUSES],
        "python": [*corpusdb.__all__, *methods],
    }
    for name, words in wanted.items():
        assert [word for word in words if not re.search(rf"`(\w+\.)?{word}[`(]", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        other = path.parent / target if target else path
        assert other.exists()
        titles = re.findall(r"^#+ (.*)", other.read_text(encoding="utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
