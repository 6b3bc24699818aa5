"""The names that a program can rely on, as plain JSON.

Run once per release, to keep those that its manual shows: python tests/surface.py
"""

import inspect
import json
import re
import sys
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import corpusdb
from corpusdb.cli import cli

from helpers import ROOT, SAMPLES

FOLDER = ROOT / "tests" / "releases"
VIEW_COLUMNS = """
    SELECT table_name, column_name, data_type, column_index FROM duckdb_columns()
    WHERE NOT internal AND NOT starts_with(table_name, 'base_') AND table_name <> 'alembic_version'"""


def flags():
    found = {}
    for name, command in cli.commands.items():
        found[name] = {}
        for parameter in command.params:
            choices = dict.fromkeys(getattr(parameter.type, "choices", ()), True)
            for flag in parameter.opts:
                found[name][flag] = {"choices": choices, "is_flag": getattr(parameter, "is_flag", False)}
    return found


def signature(function):
    """Each parameter, with its place if it can be given by place, and whether it can be left out."""
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        found[parameter.name] = {}
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            found[parameter.name]["place"] = place
        if parameter.default is not parameter.empty:
            found[parameter.name]["optional"] = True
    return found


def python_names():
    found = {}
    for name in corpusdb.__all__:
        value = getattr(corpusdb, name)
        if inspect.isfunction(value):
            found[name] = signature(value)
        elif is_dataclass(value) and value is not corpusdb.Result:
            found[name] = {field.name: place for place, field in enumerate(fields(value))}
        elif hasattr(value, "_fields"):
            found[name] = {field: place for place, field in enumerate(value._fields)}
        elif isinstance(value, type) and issubclass(value, Exception):
            found[name] = {parent.__name__: True for parent in value.__mro__}
        elif isinstance(value, type):
            members = {key: member for key, member in inspect.getmembers(value) if not key.startswith("_")}
            found[name] = {key: signature(member) if callable(member) else {} for key, member in members.items()}
        else:
            found[name] = {}
    return found


def keys(value):
    """The keys of some JSON at every depth. A list has those of its first item."""
    if isinstance(value, dict):
        return {key: keys(item) for key, item in value.items()}
    if isinstance(value, list) and value:
        return keys(value[0])
    return {}


def results(db, folder):
    """A result of every command."""
    [first] = db.sql("SELECT min(text) AS id FROM texts").rows
    return {
        "list": db.list(),
        "show": db.show("demo"),
        "show TEXT": db.show("demo", first["id"]),
        "score": db.score("demo"),
        "compare": db.compare("demo"),
        "agreement": db.agreement("demo"),
        "order": db.order("demo", first["id"]),
        "order --all": db.order_all("demo", "system"),
        "evaluate": db.evaluate("demo"),
        "fit": db.fit("demo", "learnt"),
        "metrics": db.metrics("learnt"),
        "query": db.query(),
        "export": db.export("demo"),
        "report": db.report("demo", folder / "report.html"),
        "ingest": db.ingest(SAMPLES / "texts.jsonl", "other"),
        "remove": db.remove("other", yes=True),
        "check": db.check(),
        "upgrade": db.upgrade(),
        "consensus": db.consensus("demo"),
        "compare --task insertion": db.compare("demo", task="insertion"),
        "compare --task discrimination": db.compare("demo", task="discrimination"),
        **{f"{study} --by": getattr(db, study)("demo", by="units") for study in ("show", "compare", "evaluate")},
        **plain_text_results(db),
    }


def plain_text_results(db):
    db.ingest(ROOT / "data" / "plain" / "stories.txt", "plain", layout="lines")
    ids = [row["text"] for row in db.sql("SELECT text FROM texts WHERE corpus = 'plain' ORDER BY text").rows]
    db.ingest([{"text": id, "rater": who, "rating": at * 7 % 5} for at, id in enumerate(ids) for who in "AB"], "plain")
    return {
        "correlate": db.correlate("plain"),
        "add_feature": db.add_feature("plain", "longer", lambda a, b: len(b) - len(a)),
        "rename": db.rename("plain", "stories"),
        "remove --dry-run": db.remove("stories", orderers="A", dry_run=True),
        "remove --purge": db.remove("stories", orderers="B", purge=True, yes=True),
        "rename --text": db.rename("stories", "first", text=ids[0]),
        "undo": db.undo(),
        "redo": db.redo(),
        "log": db.log(),
    }


def named_queries(db):
    found = {}
    for query in db.query().queries:
        columns = db.query(query.name, {"corpus": "demo"}).columns
        found[query.name] = {
            "parameters": {parameter["name"]: parameter["type"] for parameter in query.parameters},
            "columns": {column: place for place, column in enumerate(columns)},
        }
    return found


def surface(folder):
    db = corpusdb.connect(folder / "surface.duckdb")
    db.demo()
    views = {}
    for row in db.sql(VIEW_COLUMNS).rows:
        views.setdefault(row["table_name"], {})[row["column_name"]] = row["data_type"]
    found = results(db, folder)
    return {
        "flags": flags(),
        "python": python_names(),
        "json": {command: keys(result.to_dict()) for command, result in found.items()},
        "tables": {command: dict.fromkeys(result.tables, True) for command, result in found.items()},
        "queries": named_queries(db),
        "views": views,
    }


def names_in(markdown):
    """The words and flags that are set as code."""
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", markdown, re.S))
    return set(re.findall(r"--[\w-]+|\w+", code))


def documented(parts):
    """The surface without the names that the manual does not show. The keyword of a documented flag counts as shown."""
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    manual = "\n".join(page.read_text(encoding="utf-8") for page in pages if page.name != "architecture.md")
    shown = names_in(manual) | {"place", "optional", "choices", "is_flag"}
    keywords = {each.name for command in cli.commands.values() for each in command.params}

    def kept(value, names):
        if not isinstance(value, dict):
            return value
        return {key: kept(item, names) for key, item in value.items() if key in names}

    allowed = {"python": shown | keywords, "queries": shown | {"parameters", "columns"}}
    queries = {name: query for name, query in parts["queries"].items() if name in shown}
    return {
        part: {owner: kept(names, allowed.get(part, shown)) for owner, names in owners.items()}
        for part, owners in (parts | {"queries": queries}).items()
    }


if __name__ == "__main__":
    target = FOLDER / f"{corpusdb.__version__}.json"
    if target.exists():
        sys.exit(f"{target} exists, and a release's record is never made again.")
    with tempfile.TemporaryDirectory() as scratch:
        parts = documented(surface(Path(scratch)))
    lines = [f"{json.dumps(part)}: {json.dumps(content, sort_keys=True)}" for part, content in parts.items()]
    target.write_text("{\n" + ",\n".join(lines) + "\n}\n")
