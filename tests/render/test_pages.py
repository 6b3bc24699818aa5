"""The report, and every other command's HTML, on a phone and on paper."""

import re
import shutil
import subprocess
from pathlib import Path

import browser
import pytest

import corpusdb

from helpers import jsonl, text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("pages")]

PHONE = {"viewport": {"width": 390, "height": 800}}
SENTENCES = ["Ann untied the boat.", "The boat drifted.", "Ann rowed out.", "The rain began."]
REFUSAL = "I can't help with that."


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """A report with every study: three people, their ratings, and a system that failed once."""
    folder = tmp_path_factory.mktemp("reported")
    db = corpusdb.connect(folder / "c.duckdb")
    people = {"E0": list("0123"), "E1": list("0213"), "E2": list("0132")}
    db.ingest([{"id": name, "sentences": SENTENCES, "orderings": people} for name in range(1, 13)], "c")
    db.ingest([{"text": n, "rater": n % 4, "of": "E1" if n % 3 else "RB", "rating": n % 7} for n in range(1, 13)], "c")
    answers = {n: list("0123") for n in range(1, 13)} | {5: REFUSAL, 7: list("3210")}
    db.ingest([{"text": n, "orderer": "gpt", "kind": "system", "ordering": each} for n, each in answers.items()], "c")
    return db.report("c", folder / "page.html", exact_up_to=4, samples=20)


def printed(page):
    """What the page says on a sheet of A4, without spaces."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    page.pdf(path="page.pdf", format="A4")
    return "".join(subprocess.check_output(["pdftotext", "-raw", "page.pdf", "-"], encoding="utf-8").split())


def check_fits(page):
    """No cell that holds something is hidden, or has to be scrolled to."""
    cells = "all => all.filter(each => each.textContent).map(each => each.getBoundingClientRect().right)"
    edges = page.locator(".scrolls td, details[open] td, p:visible, svg").evaluate_all(cells)
    assert min(edges) > 0 and max(edges) <= 390 == page.evaluate("document.documentElement.scrollWidth")


def test_the_report_begins_with_its_contents_and_conclusions(reported, chromium):
    with browser.opened(chromium, Path(reported.output), **PHONE) as page:
        assert page.locator("#conclusions .finding").first.bounding_box()["y"] < 500
        assert page.locator("#conclusions .finding").count() == 5
        targets = page.locator("nav a").evaluate_all("all => all.map(link => link.hash.slice(1))")
        assert ["conclusions", *targets] == page.locator("section").evaluate_all("all => all.map(each => each.id)")
        commands = [each for each in page.locator(".signature code").all_inner_texts() if each.startswith("corpusdb ")]
        studies = "show", "compare", "agreement", "evaluate", "correlate", "experiment"
        assert tuple(command.split()[1] for command in commands) == studies and reported.compare.command in commands
        warnings = page.locator("p.warning:visible").all_inner_texts()
        assert warnings == [f"Warning: {warning}" for warning in reported.warnings]


def test_the_report_reads_on_a_phone(reported, chromium):
    with browser.opened(chromium, Path(reported.output), **PHONE) as page:
        assert page.locator("#experiment svg").is_visible()
        assert page.locator("#texts td:first-child").all_inner_texts() == list(map(str, range(1, 13)))
        check_fits(page)
        sizes = "texts => texts.map(t => parseFloat(t.style.fontSize) * t.ownerSVGElement.getScreenCTM().a)"
        assert min(page.locator("svg text").evaluate_all(sizes)) >= 9
        assert set(page.locator("p span:visible").evaluate_all("all => all.map(s => s.getClientRects().length)")) == {1}
        prose = " ".join(page.locator("p:not(.signature), caption").all_inner_texts())
        assert not re.search("--[a-z]|`", prose)


def test_a_systems_worst_texts_open_to_its_answers_and_are_printed(reported, chromium):
    with browser.opened(chromium, Path(reported.output), **PHONE) as page:
        assert "Reference:E0" in printed(page) and "Reference" not in page.inner_text("#answers")
        failed, worst = page.locator("#answers details").all()[:2]
        for folded in (failed, worst):
            folded.locator("summary").click()
        assert "gpt on 5: the answer is a refusal" in failed.inner_text() and REFUSAL in failed.inner_text()
        assert (
            "gpt on 7: τ -.778" in worst.inner_text() and "-.778" in worst.locator(".finding").inner_text()
        )  # -1, -2/3 and -2/3
        assert [each[2:] for each in worst.locator("td:nth-child(2)").all_inner_texts()] == SENTENCES[::-1]
        check_fits(page)


def test_a_bounded_rate_is_printed_alike_and_a_study_that_cannot_run_gets_one_line(db):
    db.ingest(jsonl(text("t", [[f"e{at}", f"e{at + 1}"] for at in range(20)])), "c")
    options = {"metrics": "M.NOCB", "samples": 10_000}
    [bound] = set(re.findall(r"under 0\.\d+", str(db.show("c", "t", **options))))
    [rate] = db.report("c", "page.html", **options).to_dict()["rates"]
    assert bound == f"under {rate['at_most']:.2g}"
    page = Path("page.html").read_text(encoding="utf-8")
    assert re.findall('data-label="(?:M.NOCB|Rate)">([^<]*)', page) == [bound] * page.count(f">{bound}<")
    assert page.count('data-label="M.NOCB"') >= 2 and "0.00<" not in page
    assert page.count("Agreement with the experts") == page.count("could not run") == 1


def test_no_column_is_lost_on_a_phone_or_on_paper(demo, chromium):
    demo.order_all("demo", "system")
    results = [
        demo.compare("demo"),
        demo.agreement("demo"),
        demo.evaluate("demo"),
        demo.measure("demo"),
        demo.show("demo", "amphora"),
        demo.sql(f"SELECT repeat('x', 300) AS long, {', '.join(f'{n} + 1000 AS column{n}' for n in range(60))}"),
    ]
    titles = set()
    for result in results:
        result.save("page.html")
        with browser.opened(chromium, Path("page.html").resolve(), **PHONE) as page:
            check_fits(page)
            titles.add(page.title())
            cells = {"".join(each.split()) for each in page.locator(".scrolls :is(th, td)").all_text_contents()}
            paper = printed(page)
            assert not [cell for cell in cells if cell not in paper]
    assert len(titles) == len(results) and "corpusdb" not in titles
