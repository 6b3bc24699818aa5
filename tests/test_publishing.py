"""Every result in every format, in which a user's text stays text."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

import corpusdb

from helpers import jsonl, random_texts

NAME = "<b>[/bold]50%_x"
NAMES = [NAME, "=1+1", "$a|\\b{$*&#^~"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.pieces, self.links = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    records = [r | {"orderings": dict(zip(NAMES, r["orderings"].values(), strict=True))} for r in random_texts(12, 3)]
    records[0]["id"] = "=2+2"
    records[0]["units"][0] |= {"sentence": f"{NAME} \x1b[31m", "cf": [NAME]}
    db = corpusdb.connect(folder / "odd.duckdb")
    db.ingest(jsonl(*records, name=folder / "in.jsonl"), NAME)
    return db


@pytest.fixture(scope="module")
def results(odd):
    metrics = ["M.NOCB", "<b>[/i]=-shared"]
    return {
        "order_all": odd.order_all(NAME, f"@{NAME}"),
        "compare": odd.compare(NAME, metrics=metrics),
        "agreement": odd.agreement(NAME, metrics=metrics),
        "evaluate": odd.evaluate(NAME),
        "fit": odd.fit(NAME, "[red]"),
        "show": odd.show(NAME),
        "explain": odd.show(NAME, "=2+2"),
        "order": odd.order(NAME, "=2+2"),
        "score": odd.score(NAME),
        "query": odd.query("tau_matrix"),
        "metrics": odd.metrics(),
        "list": odd.list(),
        "sql": odd.sql("SELECT corpus, text FROM texts"),
    }


def test_names_stay_text_on_a_terminal_and_in_json(results):
    for result in results.values():
        console = Console(file=(output := io.StringIO()), width=80)
        console.print(result)
        assert NAME in output.getvalue() and NAME in str(result) and "\x1b" not in str(result) + output.getvalue()
        assert max(map(len, output.getvalue().splitlines())) <= 80
        assert NAME in json.dumps(json.loads(result.render("json")))


def test_names_stay_text_in_markdown_and_in_a_notebook(results):
    markdown = MarkdownIt("commonmark").enable("table")
    for result in results.values():
        for source in (markdown.render(result.render("markdown")), result._repr_html_()):
            page = Page(source)
            assert NAME in "".join(page.pieces) and "table" in page.tags and not {"b", "em", "a"} & set(page.tags)
    assert NAMES[2] in Page(markdown.render(results["agreement"].render("markdown"))).pieces


def test_every_table_is_csv_with_the_signature_and_no_formula(results):
    for result in results.values():
        for table in result.tables:
            rows = list(csv.DictReader(io.StringIO(result.render("csv", table))))
            assert len(rows) == len(result.to_dataframe(table))
            assert {row.get("signature") for row in rows} <= {getattr(result, "signature", None)}
            for cell in (cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))):
                assert float(cell) <= 0
    assert "'=1+1" in results["agreement"].render("csv", "experts")
    rates = [float(row["average_rate"]) for row in csv.DictReader(io.StringIO(results["compare"].render("csv")))]
    assert rates == [metric.average_rate for metric in results["compare"].metrics]


def test_latex_is_escaped_and_signed(results):
    source = results["agreement"].render("latex", "tau_matrix")
    assert r"\textless{}b\textgreater{}{[}/bold{]}50\%\_x" in source
    assert source.count(r"\toprule") == 1 and "Signature" in source and "t-tests" not in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(results, tmp_path):
    body = "\n\\clearpage\n".join(result.render("latex") for result in results.values())
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-2000:]


def test_the_report_is_one_page_that_needs_nothing_else(odd, results, tmp_path):
    odd.report(NAME, "page.html", figures="plots", start="free", seed=7)
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    words = "".join(page.pieces)
    assert page.tags.count("svg") == 4 and not {"b", "script"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert all(name in page.pieces for name in NAMES) and "Systems against the references" in words
    assert "with any first unit" in words and "(seed 7)" in words and "P04-1050" in words
    assert [path.read_bytes()[:4] for path in (tmp_path / "plots").iterdir()] == [b"%PDF"] * 4


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_loads_in_chromium(demo, tmp_path):
    demo.report("demo", "page.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    done = subprocess.run(
        ["chromium", *flags, "--dump-dom", (tmp_path / "page.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    page = Page(done.stdout)
    assert page.tags.count("svg") == 3 and "E3 stands alone" in "".join(page.pieces)
    assert not re.search("CONSOLE", done.stderr)
