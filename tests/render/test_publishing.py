"""Every result in every format, in which a user's text stays text."""

import csv
import io
import json
import queue
import re
import shlex
import shutil
import subprocess
from collections import Counter
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

import corpusdb
from corpusdb.cli import cli
from corpusdb.command import progress
from corpusdb.render import console, latex
from corpusdb.render.document import Document, Paragraph, Table

from helpers import jsonl, put, random_texts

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


@pytest.mark.slow
def test_names_stay_text_on_a_terminal_and_in_json(results):
    for result in results.values():
        terminal = Console(file=(output := io.StringIO()), width=80)
        terminal.print(result)
        assert NAME in output.getvalue() and NAME in str(result) and "\x1b" not in str(result) + output.getvalue()
        assert max(map(len, output.getvalue().splitlines())) <= 80
        assert NAME in json.dumps(json.loads(result.render("json")))


@pytest.mark.slow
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


@pytest.mark.slow
def test_latex_is_escaped_and_signed(results):
    source = results["agreement"].render("latex", "tau_matrix")
    assert r"\textless{}b\textgreater{}{[}/bold{]}50\%\_x" in source
    assert source.count(r"\toprule") == 1 and "Signature" in source and "t-tests" not in source
    assert r"\paragraph" not in source and latex.escape("GPT-4 [-.5,-1]") == "GPT-4 {[}$-$.5,$-$1{]}"


@pytest.mark.slow
def test_latex_has_no_advice(demo):
    demo.fit("demo", "mine", features="centering")
    demo.order_all("demo", "system", metrics="mine")
    results = [
        demo.agreement("demo"),
        demo.agreement("demo", exact_up_to=3),
        demo.agreement("demo", orderers="E0"),
        demo.compare("demo", metrics="mine", exact_up_to=3, samples=20),
        demo.evaluate("demo", start="free"),
        demo.query("text_rates", {"samples": 7, "exact_up_to": 3}),
    ]
    for result in results:
        assert re.search("--[a-z]|`", str(result))
        assert not re.search(r"-\{\}-|textasciigrave", result.render("latex"))
    assert "so its figures are too good." in results[3].render("latex")


def test_latex_keeps_a_users_words_that_look_like_advice(demo):
    source = demo.compare("demo", where="units > 2 --only long ones").render("latex")
    assert latex.escape("Selected by the condition units > 2 --only long ones: 16 texts.") in source


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no pdflatex or pdftotext")
def test_latex_compiles_and_stays_on_the_page(odd, results, tmp_path):
    every = "".join(map(chr, [*range(0x20, 0x460), *range(0x2000, 0x2800), 0x4E2D, 0xFFFE, 0x1F600]))
    letters = Document(blocks=[Paragraph(" ".join(every[at : at + 4])) for at in range(0, len(every), 4)])
    tables = [
        odd.sql("SELECT 'GPT-α≥1 Wałęsa 中文' AS name"),
        odd.sql("SELECT 'row' || range AS n, repeat('some words ', range % 40) AS words FROM range(120)"),
        odd.sql(f"SELECT {', '.join(f'{n} AS column{n}' for n in range(30))}"),
    ]
    sources = [result.render("latex") for result in [*results.values(), *tables]]
    for source in sources:
        labels = re.findall(r"\\caption\{.*\\label\{(tab:[a-z0-9:-]+)\}", source)
        assert labels and len(set(labels)) == source.count(r"\caption")
    body = "\n\\clearpage\n".join([*sources, latex.write(letters, "")])
    put("paper.tex", rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "too large" not in done.stdout and r"Overfull \vbox" not in done.stdout
    too_wide = re.findall(r"Overfull \\hbox \(([\d.]+)pt.*\n \[\]", done.stdout)  # tables, in points
    assert max(map(float, too_wide), default=0) < 10
    printed = subprocess.run(["pdftotext", "paper.pdf", "-"], capture_output=True, encoding="utf-8").stdout
    assert {f"row{n}" for n in range(120)} | {"column29", "[U+4E2D"} <= set(printed.split())
    assert re.search("GPT-α ?≥ ?1", printed)


@pytest.mark.parametrize(
    "command", ["sql 'FROM cf_lists' --format csv", "sql 'FROM cf_lists' --format json", "export c"]
)
def test_control_characters_reach_a_pipe_and_no_terminal(db, command, monkeypatch):
    db.ingest(jsonl({"id": "t", "units": [{"id": "a", "cf": [], "sentence": "x\x1b[2J\x9b1m\x07y"}]}), "c")

    def printed(is_terminal):
        monkeypatch.setattr("sys.stdout", stream := io.StringIO())
        stream.isatty = lambda: is_terminal
        cli.main(shlex.split(command), standalone_mode=False)
        return stream.getvalue()

    assert "[2J" in printed(True) and not set(printed(True)) & set("\x1b\x9b\x07")
    piped = printed(False)
    assert "x\x1b[2J\x9b1m\x07y" in piped or repr("x\x1b[2J\x9b1m\x07y") in repr(json.loads(piped))


def test_a_table_fits_its_width_and_loses_nothing():
    cells = [["漢字" * 30, "a b " * 40, "12345"], ["x" * 70, "one\ntwo", "6"]]
    document = Document(blocks=[Table("t", "", ["Name", "Words", "N"], "wwr", cells)])
    for width in (51, 80):
        terminal = Console(file=(output := io.StringIO()), width=width)
        terminal.print(*console.renderables(document, width))
        text = [line.rstrip() for line in output.getvalue().splitlines()]
        assert max(map(cell_len, text)) <= width and text[2].endswith("12345")
        assert Counter("".join(text[2:]).replace(" ", "")) == Counter("".join(" ".join(cells[0] + cells[1]).split()))


def test_progress_in_a_log_moves_while_the_work_stands_still(monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    clock, lines = [0.0], queue.Queue()
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monitor = progress.ConsoleMonitor()
    monitor.tell = lines.put
    with monitor.progress("Scoring", 8) as advance:
        advance(2)
        for clock[0], status in [(30, "25% after 30 s, about 90 s left"), (240, "25% after 4 min, about 12 min left")]:
            assert any(lines.get(timeout=10) == f"Scoring: {status}" for _ in range(500))


@pytest.mark.slow
def test_the_report_is_one_page_that_needs_nothing_else(odd, results, tmp_path):
    odd.report(NAME, "page.html", figures="plots", start="free", seed=7)
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    words = "".join(page.pieces)
    assert not {"b", "script"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert all(name in page.pieces for name in NAMES) and "Systems against the references" in words
    assert "with any first unit" in words and "(seed 7)" in words and "P04-1050" in words
    pdfs = {path.stem for path in (tmp_path / "plots").iterdir() if path.read_bytes().startswith(b"%PDF")}
    assert pdfs >= {"lengths", "rates", "tau_matrix", "conditions", "systems"} and page.tags.count("svg") == len(pdfs)


@pytest.mark.slow
def test_a_column_that_repeats_another_is_not_printed(demo):
    two, three = demo.compare("demo", metrics=["nocb", "cheapness"]), demo.compare("demo")
    assert "Formula" not in str(two) and "Holm" not in str(two) and "p_holm" in two.render("csv", "sign_tests")
    assert "Formula" in str(three) and "Holm" in str(three)
    demo.order_all("demo", "system")
    assert "τ best" in str(demo.evaluate("demo")) and "τ best" not in str(demo.evaluate("demo", orderers="E0"))
