"""The page of one text, and the report's texts that the metrics explain worst."""

import re
from pathlib import Path

import browser
import pytest

from corpusdb.model import Mention
from corpusdb.render.marking import marks, names

import brute
from annotated import POET, unit
from helpers import AMPHORA, ROOT, SAMPLES, jsonl, text

HOSTILE = "</span></script><img src=x onerror=alert(1)>\"'{{ 7*7 }}&amp;"


@pytest.mark.parametrize(
    ("sentence", "mentions", "expected"),
    [
        ("Then he hadn't the hen's egg.", ["he", "the hen 's egg", "the hen 's"], [(5, 7), (15, 28), (15, 24)]),
        ("Ann Lee's aide left when Lee came.", ["Ann Lee 's", "Lee"], [(0, 9)]),
        ("It ate it and it.", ["It", "it", "it"], [(0, 2), (7, 9), (14, 16)]),
        ("A reply came from the ships.", ["A reply from the ships", "the ships"], [(18, 27)]),
        ("他看见了船。", ["他", "船"], [(0, 1), (4, 5)]),
        ("Gull_Rock_Light is on Gull_Rock.", ["Gull_Rock"], [(22, 31)]),
        ("a b c", ["a b", "b c"], [(0, 3)]),
    ],
)
def test_mentions_are_found_by_their_words(sentence, mentions, expected):
    assert [mark[:2] for mark in marks(sentence, [Mention("e", form=words) for words in mentions])] == expected


@pytest.mark.parametrize(
    ("sentence", "entities", "expected"),
    [
        ("stands_on(Gull_Rock_Light, Gull_Rock)", ["Gull_Rock"], [(27, 36)]),
        ("Gull Rock Light stands on Gull Rock.", ["Gull_Rock", "Gull_Rock_Light"], [(0, 15), (26, 35)]),
        ("Gull Rock Light shines.", ["Gull_Rock"], []),
        ("They told us of the US.", ["US"], [(20, 22)]),
        ("Bill paid.", ["bill"], []),
        ("A man met A.", ["A"], []),
        ("They met a round trip.", ["around"], []),
        ("Don't tell Jean-Paul O'Brien of Elm's U.S.A.", ["Don", "Jean", "Brien", "Elm", "U.S"], [(32, 35)]),
        ("Мир и мирный мир.", ["мир"], [(13, 16)]),
        ("ירדן ראה את דן.", ["דן"], [(12, 14)]),
        ("रामू आया।", ["राम"], []),
        ("Rene\u0301 left.", ["Rene"], []),
        ("他住在东京都。", ["京都"], []),
        ("He had 12 hens.", ["12"], []),
    ],
)
def test_a_name_without_mentions_is_marked_only_where_that_is_certain(sentence, entities, expected):
    assert [mark[:2] for mark in names(sentence, entities, {*entities, "Gull_Rock_Light"})] == expected


def test_the_right_one_of_two_equal_words_is_marked_also_after_an_export(db):
    db.ingest(ROOT / "tests/cases/mention-place/text.jsonl", "c")
    db.export("c", "again.jsonl")
    db.ingest("again.jsonl", "again")
    for corpus in ("c", "again"):
        assert re.search("Ann knew it was clear that <span[^>]*>it</span>", db.show(corpus, "t").render("html"))


def test_a_pipe_gets_long_sentences_at_full_width(db, run):
    sentence = "The keeper of the old lighthouse on the cape lit the lamp at dusk, as she did on every day of the year."
    db.ingest(jsonl({"id": "t", "units": [unit(name, sentence, ("1", "S", "The keeper")) for name in "abc"]}), "c")
    printed = run("show", "c", "t", "--full", "--metric", "nocb").stdout
    assert sentence[:70] in printed and "→ continue, CB The keeper" in printed


def test_any_result_can_be_a_page(db, run):
    db.ingest(jsonl(POET), "c")
    run("show", "c", "--output", "corpus.html")
    assert "<h1>The corpus c</h1>" in Path("corpus.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_report_has_the_texts_with_the_highest_rates(db):
    texts = {f"t{at}": AMPHORA[at:] + AMPHORA[:at] for at in range(6)} | {"u": AMPHORA[::-1]}
    db.ingest(jsonl(*(text(name, cfs) for name, cfs in texts.items())), "c")
    found = db.report("c", "page.html", metrics=["M.NOCB", "M.KP"]).worst_texts
    rates = {
        name: brute.mean(brute.rate(brute.classify(brute.scores(cfs, m, 0), range(6))) for m in (brute.NOCB, brute.KP))
        for name, cfs in texts.items()
    }
    assert [each.mean_rate for each in found] == pytest.approx(sorted(rates.values(), reverse=True)[:5])
    assert all(each.mean_rate == pytest.approx(rates[each.text]) for each in found)
    assert f"<summary>{found[0].text}, as ordered by original" in Path("page.html").read_text(encoding="utf-8")


def style(page, selector, name, part=None):
    return page.locator(selector).first.evaluate(f"(each, part) => getComputedStyle(each, part).{name}", part)


def lit(page):
    return page.locator(".mention.lit").all_inner_texts()


@pytest.mark.slow
def test_pointing_at_an_entity_lights_its_chain(db, run, chromium):
    db.ingest(jsonl(POET | {"orderings": {"Ann": list("acbde"), "Bob": list("abcde")}}), "c")
    run("show", "c", "poet", "--orderer", "Bob", "--output", "page.html")
    with browser.opened(chromium, Path("page.html").resolve()) as page:
        assert page.locator(".sentence").all_inner_texts() == [each["sentence"] for each in POET["units"]]
        assert page.locator(".transition").all_inner_texts() == ["continue", "continue", "retain", "NOCB"]
        assert page.locator("#u4 .cf .chip").all_inner_texts() == ["Elm's boat", "Elm"]
        assert page.locator("#weakest a").all_inner_texts() == ["d → e"]
        assert [" ".join(each.split()) for each in page.locator(".places").all_inner_texts()] == [
            "a c b d e", "a b c d e", "a b c d e",
        ]  # fmt: skip
        page.locator("#u4 .mention").first.hover()
        assert lit(page) == ["Elm's boat", "It"] and "in 2 of 5 units" in page.inner_text("#bar")
        page.locator("#u3 .mention .mention").hover()  # the inner of two
        assert len(lit(page)) == 7
        page.hover("h1")
        assert lit(page) == []
        page.locator("#u1 .cf .chip").last.press("Enter")
        page.hover("#u5 .mention")
        assert lit(page) == ["Smith"]
        page.keyboard.press("Escape")
        assert lit(page) == []


@pytest.mark.slow
def test_the_page_fits_a_phone_and_a_tap_keeps_a_chain_lit(db, chromium):
    db.ingest([SAMPLES / "units.csv", SAMPLES / "orderings.csv"], "town")
    db.show("town", "mill").save("page.html")
    phone = {"viewport": {"width": 320, "height": 480}, "has_touch": True, "is_mobile": True}
    with browser.opened(chromium, Path("page.html").resolve(), **phone) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.locator("#u1 .mention").first.tap()
        assert lit(page) == ["mill", "mill"]
        for _ in range(2):
            page.tap("#next")
        assert 0 < page.locator("#u5").bounding_box()["y"] < 400
        page.tap("#clear")
        assert lit(page) == []


@pytest.mark.slow
def test_the_keyboard_walks_a_chain_that_high_contrast_still_shows(db, chromium):
    db.ingest(jsonl(POET), "c")
    db.show("c", "poet").save("page.html")
    with browser.opened(chromium, Path("page.html").resolve(), forced_colors="active") as page:
        page.locator("#u1 .cf .chip").first.press("Enter")
        for key, place in [("ArrowDown", 2), ("ArrowRight", 3), ("Enter", 4), ("ArrowDown", 1), ("ArrowUp", 4)]:
            page.keyboard.press(key)  # Enter presses the bar's button, which has the focus
            assert page.inner_text("#where") == f"{place} of 4"
            assert page.locator("[aria-current]").get_attribute("id") == f"u{place}"
        outlines = [style(page, each, "outlineStyle") for each in ("#u4", "#u3", "#u1 .lit", "#u5 .mention")]
        assert outlines == ["solid", "none", "solid", "none"]
        page.keyboard.press("Escape")
        assert page.locator("#u4 .chip:focus").count() == 1 and not page.locator("[aria-current]").count()


@pytest.mark.slow
def test_a_transition_has_one_colour_in_the_figure_and_in_the_text(db, chromium):
    db.ingest(jsonl(text("t", [["a"], ["a"], ["b", "a"], ["b"], ["c", "b"], ["d", "c"], ["e"]])), "c")
    shown = db.show("c", "t", metrics="nocb")
    shown.save("page.html")
    drawn = {bars.get_label(): bars[0].get_facecolor()[:3] for bars in shown.plot().axes[0].containers}
    assert len(drawn) == 5
    with browser.opened(chromium, Path("page.html").resolve()) as page:
        for name, colour in drawn.items():
            written = style(page, f".unit.{name.replace(' ', '_')}", "backgroundColor", "::before")
            assert written == f"rgb{tuple(round(255 * part) for part in colour)}"


@pytest.mark.slow
def test_a_sentence_runs_as_most_of_its_words_do(db, chromium):
    sentences = ["IBM פתחה מעבדה חדשה בחיפה.", "שלום is a Hebrew word.", "BBC قالت إن المطر سيتوقف."]
    db.ingest(jsonl({"id": "t", "sentences": sentences}), "c")
    db.ingest([{"text": "t", "orderer": "gpt", "kind": "system", "ordering": ["2", "1", "0"]}], "c")
    db.show("c", "t", orderer="gpt").save("page.html")
    db.sql("SELECT sentence FROM cf_lists ORDER BY unit").save("rows.html")
    directions = "all => all.map(each => getComputedStyle(each).direction)"
    for name, selectors in {"page": [".sentence", ".beside td:last-child", "details li"], "rows": ["td"]}.items():
        with browser.opened(chromium, Path(f"{name}.html").resolve()) as page:
            for selector in selectors:
                assert page.locator(selector).evaluate_all(directions) == ["rtl", "ltr", "rtl"]


@pytest.mark.slow
def test_a_systems_page_has_its_answer_and_never_passes_off_the_text_as_that(db, chromium):
    sentences = ["Ann untied the boat.", "She rowed out.", "The rain began."]
    answers = {"shy": "I can't help with that.\nSorry.", "stuck": [0, 0, 1], "gpt": "Sure: 0, 2, 1"}
    rows = [{"text": "t", "orderer": name, "kind": "system", "ordering": each} for name, each in answers.items()]
    db.ingest(jsonl({"id": "t", "sentences": sentences}, *rows), "c")
    db.ingest([{"text": "t", "orderer": "Bea", "ordering": [2, 0]}], "c", partial=True)

    def read(orderer):
        db.show("c", "t", orderer=orderer).save("page.html")
        with browser.opened(chromium, Path("page.html").resolve()) as page:
            cells = [each[2:] for each in page.locator(".beside td[dir]").all_inner_texts()]
            return page.title(), page.inner_text("#answers"), cells, page.inner_text("#text h2")

    title, answer, cells, heading = read("Bea")
    assert answer.splitlines()[-2:] == [sentences[2], sentences[0]] and "as the corpus lists" in heading
    db.undo(yes=True)  # or Bea would be the reference
    title, answer, cells, heading = read("shy")
    assert (title, heading) == ("t, which shy failed to order", "The units, as the corpus lists them")
    assert "is a refusal" in answer and answers["shy"] in answer and cells == sentences
    title, answer, cells, heading = read("stuck")
    assert "failed" in title and "repeats a unit" in answer and cells[::2] == [sentences[at] for at in (0, 0, 1)]
    title, answer, cells, heading = read("gpt")
    assert "τ .333" in answer and answers["gpt"] in answer and heading == "Text"
    assert cells[::2] == [sentences[at] for at in (0, 2, 1)] and cells[1::2] == sentences


@pytest.mark.slow
def test_users_text_stays_text(db, chromium):
    sentence = f"{HOSTILE} fell on {HOSTILE}."
    units = [unit(f"{HOSTILE}{at}", sentence, (HOSTILE, "S", HOSTILE), (f"{at}", "X", HOSTILE)) for at in range(3)]
    units.append(unit("last", f"\x1b{HOSTILE}"))
    orderings = {HOSTILE: [each["id"] for each in units[::-1]], "gpt": [HOSTILE, "nothing"]}
    orderers = {HOSTILE: {"note": HOSTILE}, "gpt": {"kind": "system"}}
    db.ingest(jsonl({"id": HOSTILE, "units": units, "orderings": orderings, "orderers": orderers}), HOSTILE)
    db.show(HOSTILE, HOSTILE).save("page.html")
    db.report(HOSTILE, "report.html")
    with browser.opened(chromium, Path("page.html").resolve()) as page:
        assert page.title() == page.inner_text("h1") == f"{HOSTILE}, as ordered by {HOSTILE}"
        assert page.locator(".sentence").all_inner_texts() == [f"\\x1b{HOSTILE}", sentence, sentence, sentence]
        page.locator(".mention").first.hover()
        assert page.inner_text("#about") == f"{HOSTILE}: in 3 of 4 units"
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert "a failure" in page.inner_text("#orderings")
    with browser.opened(chromium, Path("report.html").resolve()) as page:
        assert page.locator("img, script").count() == 0 and sentence in page.text_content("#worst")


@pytest.mark.parametrize(
    "record", [{"id": "t", "sentences": ["Alone."]}, text("t", [["a"], [], ["a"]], ordered=False)], ids=["plain", "set"]
)
@pytest.mark.slow
def test_a_text_without_transitions_has_a_page(db, record):
    db.ingest(jsonl(record), "c")
    page = db.show("c", "t").render("html")
    assert 'id="u1"' in page and 'class="transition"' not in page
