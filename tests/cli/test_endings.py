"""An output has the format that its name ends in, or is refused."""

from pathlib import Path

import pytest

import corpusdb


@pytest.mark.parametrize("command", ["compare c", "show c t", "report c", "export c", "sql FROM(VALUES(1))", "list"])
@pytest.mark.parametrize("name", ["x.pdf", "x.PDF", "x.docx", "x.html.gz"])
def test_an_ending_that_cannot_be_written_is_refused_before_any_work(run, command, name):
    """There is no database, so any work would fail in another way."""
    assert f"cannot be written as {Path(name).suffix}" in run(*command.split(), "--output", name, code=2).stderr
    assert not Path(name).exists()


def test_python_refuses_the_same_endings(demo):
    for write in (demo.list().save, lambda name: demo.report("demo", name), lambda name: demo.export("demo", name)):
        with pytest.raises(corpusdb.UsageError, match=r"cannot be written as \.pdf"):
            write("x.pdf")
    for write in (demo.report, demo.export):
        with pytest.raises(corpusdb.UsageError, match=r"cannot be written as \.md"):
            write("demo", "x.md")


def test_an_ending_gives_its_format_in_any_letter_case(demo, run):
    formats = {"a.HTM": "html", "b.Md": "markdown", "c.markdown": "markdown", "d.txt": "table", "e": "table"}
    formats |= {"run.log": "table", "rates-0.5": "table"}
    for name, format in formats.items():
        run("list", "--output", name)
        assert Path(name).read_text(encoding="utf-8") == demo.list().render(format)
    run("list", "--output", "f.log", "--format", "json")
    assert Path("f.log").read_text(encoding="utf-8") == demo.list().render("json")
    run("query", "text_rates", "--show", "--output", "g.sql")
    assert "SELECT" in Path("g.sql").read_text(encoding="utf-8")
    assert demo.export("demo", "h.HTM", blank=True, orderer="P1").format == "html"
    for name in ("i.json", "j.ndjson", "k.bak"):
        assert demo.export("demo", name).format == "jsonl" and demo.ingest(name, "demo").texts["unchanged"] == 16
    assert demo.export("demo", "v1.2/", table="units").format == "csv"
