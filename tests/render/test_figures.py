"""Figures show the numbers of their results, and the report says what was done."""

import random
import warnings
from dataclasses import replace

import pytest
from matplotlib import font_manager

import corpusdb
from corpusdb.render import figures

from helpers import jsonl, put

WORDS = ["river", "mill", "wheel", "flour", "bread", "town", "market", "cart"]


def marks(figure, label):
    """The points that the legend calls `label`."""
    [found] = [dots for dots in figure.axes[0].collections if dots.get_label().strip() == label]
    return found.get_offsets().tolist()


def rows(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Sentences without annotation, with ratings, a stored feature, and a system whose name is not Latin."""
    folder, chance = tmp_path_factory.mktemp("plain"), random.Random(0)
    records = [
        {
            "id": f"t{n}",
            "units": [{"id": str(at), "sentence": " ".join(chance.sample(WORDS, 3))} for at in range(4 + n % 2)],
            "meta": {"genre": "abc"[n % 3]},
            "ratings": [{"rating": chance.randint(1, 5)}],
        }
        for n in range(9)
    ]
    db = corpusdb.connect(folder / "plain.duckdb")
    db.ingest(jsonl(*records, name=folder / "in.jsonl"), "c")
    db.add_feature("c", "gap", lambda a, b: abs(len(a) - len(b)) / 3)
    db.order_all("c", "模型", metrics="gap")
    return db


@pytest.mark.slow
def test_rates_and_people_are_drawn_where_they_are(demo):
    compared = demo.compare("demo")
    figure = compared.plot()
    assert rows(figure) == [rate.metric for rate in compared.metrics] and len(marks(figure, "a text")) == 16
    assert [x for x, _ in marks(figure, "average")] == pytest.approx([rate.average_rate for rate in compared.metrics])
    assert figure._repr_png_().startswith(b"\x89PNG")

    agreement = demo.agreement("demo")
    figure = agreement.plot("experts")
    assert rows(figure)[-1] == "E3" and marks(figure, "flagged: below the others") == [[agreement.experts[3].tau, 3]]
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'experts'"):
        agreement.plot("expert")
    with pytest.raises(corpusdb.NotFoundError, match="nothing to draw"):
        demo.list().plot()

    crowd = [replace(agreement.experts[0], name=f"P{n}", tau=n / 500, flagged=n < 2) for n in range(500)]
    figure = replace(agreement, experts=crowd).plot("experts")
    assert len(marks(figure, "a person")) == 498 and figure.axes[0].get_title().endswith("P0 and P1")


def test_a_profile_and_a_text_are_drawn(demo):
    profile = demo.show("demo")
    first = profile.orderers[0].transitions
    assert profile.plot().axes[0].patches[0].get_width() == 100 * first["continue"] / sum(first.values())
    shown = demo.show("demo", profile.examples[0], metrics="M.NOCB")
    costs = [bar.get_height() for bar in shown.plot().axes[1].patches]
    assert costs == [step.transition == "nocb" for step in shown.units]


@pytest.mark.slow
def test_groups_insertion_and_ratings_are_drawn(plain):
    grouped = plain.compare("c", by="genre", metrics="gap")
    figure = grouped.plot()
    assert rows(figure) == ["a (3)", "b (3)", "c (3)"]
    assert [x for x, _ in marks(figure, "gap")] == pytest.approx([mean.mean for mean in grouped.means])
    inserted = plain.compare("c", task="insertion", metrics="gap")
    assert marks(inserted.plot(), "average") == [[pytest.approx(inserted.metrics[0].accuracy), 0]]
    ratings = [row["rating"] for row in plain.sql("FROM ratings ORDER BY text").rows]
    assert plain.correlate("c").plot().axes[0].collections[0].get_offsets()[:, 1].tolist() == ratings


@pytest.mark.slow
def test_a_name_takes_an_installed_font_that_has_it(plain):
    if not any(ord("模") in figures._glyphs(font.fname) for font in figures._installed()):
        pytest.skip("no installed font has Chinese characters")
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each missing glyph
        plain.evaluate("c").plot().savefig("systems.pdf")


@pytest.mark.slow
def test_the_report_of_plain_text_says_what_was_done(plain, monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if font.name.startswith(("DejaVu", "Last"))]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    scorer = corpusdb.Scorer("short_first", lambda orderings: [len(ordering[1]) for ordering in orderings])
    options = {"metrics": ["gap", scorer], "where": "genre <> 'a'", "exact_up_to": 4, "samples": 50}
    report = plain.report("c", page := put("page.html", ""), figures="pdf", **options)
    assert "No installed font has 型 or 模" in report.warnings[-1]
    assert {"pdf/rates.pdf", "pdf/systems.pdf", "pdf/ratings.pdf"} <= set(report.figures)
    assert report.to_dict()["settings"]["metrics"] == ["gap", "short_first"]
    methods = page.read_text(encoding="utf-8").partition('id="methods"')[2].partition("</section>")[0]
    for claim in (
        "corpus of 6 texts",
        "the texts for which genre &lt;&gt;",
        "pair scores for gap were taken as given",
        "up to 4 units, and estimated from 50 uniform samples (seed 0) for longer ones (3 texts)",
        "mean rating was correlated",
    ):
        assert claim in methods
    assert "CF lists" not in methods and "page focus" not in methods
    assert "rounded" not in methods  # a user's scores keep their digits
