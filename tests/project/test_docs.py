"""The manual's examples run, and nothing public is missing from it."""

import doctest
import re
import shlex
import shutil

import click
import pytest

import corpusdb
from corpusdb.cli import cli
from corpusdb.coherence.features import FEATURES
from corpusdb.render.phrases import CAUSES
from corpusdb.store.schema import metadata

from helpers import ROOT, VIEWS, column

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def paragraph_on(view):
    found = re.search(rf"^\*\*`{view}`\*\*.*?(?=\n\n|\Z)", page("schema"), re.M | re.S)
    assert found, f"schema.md does not describe the view {view}"
    return found[0]


def examples(path):
    return re.findall(r"```(console|pycon)\n(.*?)```", path.read_text(encoding="utf-8"), re.S)


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in PAGES if examples(path)], ids=lambda path: path.name)
def test_the_examples_print_what_the_page_shows(run, tmp_path, path):
    """In `console` and `pycon` blocks, three dots stand for anything."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    runner, names = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE), {}
    for kind, block in examples(path):
        if kind == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, path.name, path.name, 0)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
            continue
        for example in re.split(r"^\$ ", block.replace("\\\n    ", ""), flags=re.M)[1:]:
            command, _, expected = example.partition("\n")
            printed = run(*shlex.split(command)[1:]).stdout
            assert doctest.OutputChecker().check_output(expected, printed, runner.optionflags), printed


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_examples_that_cannot_run_use_real_commands_and_options(path):
    blocks = re.findall(r"```sh\n(.*?)```", path.read_text(encoding="utf-8"), re.S)
    for line in re.findall(r'^corpusdb ((?:"[^"]*"|.)*)', "".join(blocks).replace("\\\n", ""), re.M):
        name, *arguments = shlex.split(line, comments=True)
        command = cli.commands[name]
        command.make_parser(click.Context(command)).parse_args(arguments)


@pytest.mark.parametrize("name", cli.commands)
def test_every_command_and_option_is_documented(name):
    """commands.md links to each command. Its options are there, or on a page that it links to."""
    targets = re.findall(rf"\[`{name}\b[^]]*\]\(([\w-]*)", page("commands"))
    assert targets, f"commands.md does not list {name}"
    described = "".join(page(target) for target in ["commands", *targets] if target)
    flags = [flag for parameter in cli.commands[name].params for flag in parameter.opts if flag.startswith("--")]
    assert [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", described)] == []


def test_every_view_and_column_is_documented(demo):
    public = "SELECT view_name FROM duckdb_views() WHERE NOT internal AND NOT starts_with(view_name, 'base_')"
    assert sorted(column(demo, public)) == sorted([*VIEWS, "history"])
    for view in [*VIEWS, "history"]:
        columns = set(demo.sql(f"FROM {view} LIMIT 0").columns) - {"corpus", "text"}
        assert [name for name in columns if f"`{name}`" not in paragraph_on(view)] == []
    assert [table for table in metadata.tables if table not in page("schema")] == []


def test_every_feature_cause_and_python_name_is_documented():
    methods = [name for kind in (corpusdb.Database, corpusdb.Result) for name in dir(kind) if name[0] != "_"]
    methods = [name for name in methods if name not in cli.commands]
    wanted = {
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


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name}) |" not in readme] == []


def test_pages_that_the_source_names_exist():
    folders = ["corpusdb", "queries", "migrations", "benchmarks", "findings", "data"]
    sources = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in {".py", ".sql", ".md"}
    ]
    for source in [*sources, ROOT / "CITATION.cff"]:
        for name in re.findall(r"docs/[\w-]+\.md", source.read_text(encoding="utf-8")):
            assert (ROOT / name).exists(), f"{source} names {name}"
