"""`order`, and `show` on one text."""

import random
from collections import Counter

import pytest

import corpusdb
from corpusdb.scoring import single_text

import brute
from helpers import AMPHORA, SAMPLES, column, jsonl, put, text

SCORES = brute.scores(AMPHORA, brute.BFP, 0)


def numbers(units):
    return tuple(map(int, units))


def test_order_gives_the_best_and_then_the_next_best(db):
    db.ingest(jsonl(text("a", AMPHORA)), "c")
    found = db.order("c", "a", metrics="M.BFP", top=9)
    assert (found.best_orders, found.proven, found.first) == (6, True, "0")
    assert sorted(numbers(o.units) for o in found.orderings if o.is_best) == brute.best(SCORES)
    assert [tuple(o.score) for o in found.orderings] == sorted(SCORES.values())[:9]
    for o in found.orderings:
        steps = corpusdb.transitions([AMPHORA[unit] for unit in numbers(o.units)])
        assert [step.transition for step in o.steps] == [None, *(step.name for step in steps)]


@pytest.mark.parametrize(
    ("more", "first"), [({}, None), ({"first": "2"}, "2"), ({"orderings": {"E": list("543210")}}, "5")]
)
def test_the_start_is_free_if_nothing_fixes_it(db, more, first):
    db.ingest(jsonl(text("a", AMPHORA, ordered=False) | more), "c")
    found = db.order("c", "a")
    assert found.first == first and ("The start is free" in str(found)) == (first is None)


@pytest.mark.slow
def test_above_the_limit_the_search_says_what_it_has_not_proven(db):
    db.ingest(jsonl(text("long", brute.random_cfs(random.Random(2), 14, 7))), "c")
    exact, solved = (db.order("c", "long", metrics="M.KP", exact_up_to=limit) for limit in (16, 8))
    assert (solved.method, solved.best_orders, solved.proven, solved.gap) == ("branch_and_cut", None, True, [0])
    assert solved.bound == solved.orderings[0].score == exact.orderings[0].score and solved.orderings[0].is_best
    limited = {"metrics": "M.KP", "exact_up_to": 8, "effort": 0}
    rough = db.order("c", "long", **limited)
    assert (rough.method, rough.best_orders, rough.proven) == ("heuristic", None, False)
    assert rough.bound <= exact.orderings[0].score <= rough.orderings[0].score
    assert rough.gap == [rough.orderings[0].score[0] - rough.bound[0]]
    assert "not proven best" in " ".join(str(rough).split())
    [gap] = db.order_all("c", "s", dry_run=True, **limited).gaps
    assert (gap.text, gap.gap) == ("long", rough.gap)
    [unproven] = db.show("c", "long", samples=10, **limited).metrics
    [proven] = db.show("c", "long", samples=10, **limited | {"effort": 1}).metrics
    assert (unproven.proven, unproven.bound) == (False, rough.bound)
    assert proven.proven and proven.beaten_by.score == proven.bound == solved.bound


@pytest.mark.slow
def test_ties_are_broken_by_seed_and_never_by_the_listed_order(db):
    db.ingest(jsonl(*(text(f"t{at}", [["x"]] * 4) for at in range(120))), "c")
    for name, options in {"s": {}, "same": {"jobs": 1}, "other": {"seed": 1}, "rough": {"exact_up_to": 0}}.items():
        db.order_all("c", name, **options)
    made = {
        n: column(db, "SELECT units FROM orderings WHERE orderer = $n ORDER BY text", n=n)
        for n in ("s", "same", "other", "rough")
    }
    assert made["s"] == made["same"] != made["other"]
    for name in ("s", "rough"):
        seen = Counter(map(numbers, made[name]))
        assert len(seen) == 6 and max(seen.values()) < 36
    with pytest.raises(corpusdb.InputError, match="update=True"):
        db.order_all("c", "s", seed=1)
    assert db.order_all("c", "s", seed=1, update=True).texts == 120


def test_a_system_never_takes_a_persons_name(demo):
    with pytest.raises(corpusdb.InputError, match="a person's"):
        demo.order_all("demo", "E0", update=True)


@pytest.mark.slow
def test_show_explains_an_ordering(db):
    order = (0, 2, 1, 5, 3, 4)
    db.ingest(jsonl(text("a", AMPHORA, {"E0": range(6), "E1": order})), "c")
    before = db.path.read_bytes()
    found = db.show("c", "a", orderer="E1", metrics="M.BFP")
    [standing] = found.metrics
    assert (standing.better, standing.equal, standing.worse) == brute.classify(SCORES, order)
    assert {tuple(bar.score): bar.orderings for bar in standing.histogram} == Counter(SCORES.values())
    assert SCORES[numbers(standing.beaten_by.units)] == min(SCORES.values())
    assert [(step.cb, step.violations) for step in found.units[:3]] == [
        (None, []),
        (None, ["page_focus"]),
        ("painter", ["salience"]),
    ]
    assert str(found).count("<- this one") == 1
    assert db.show("c", "a", metrics="M.NOCB").metrics[0].beaten_by is None
    assert db.path.read_bytes() == before


@pytest.mark.slow
def test_show_on_a_long_text_has_the_counts_of_compare(db):
    db.ingest(jsonl(text("long", brute.random_cfs(random.Random(1), 25, 9))), "c")
    found = db.show("c", "long", samples=2000)
    assert [s.rate for s in found.metrics] == pytest.approx(
        [m.average_rate for m in db.compare("c", samples=2000).metrics]
    )
    assert all(s.beaten_by.score < s.score for s in found.metrics)
    assert max(map(len, str(found).splitlines())) <= 80


def test_show_says_why_there_is_nothing_to_score(db):
    db.ingest(
        jsonl(text("a", AMPHORA, {"gpt": [0, 0]}, ordered=False), text("b", AMPHORA, ordered=False)), "c", kind="system"
    )
    assert "is a failure: it repeats the unit '0'" in db.show("c", "a").notes[0]
    assert "Nobody has ordered" in db.show("c", "b").notes[0]


def test_show_gives_the_words_behind_numbered_entities(db):
    db.ingest(SAMPLES / "ferry.conll", "c")
    assert "[The mail, one sack]" in str(db.show("c", "ferry"))


@pytest.mark.slow
def test_a_long_text_opens_with_a_summary_and_its_weakest_joins(db, run):
    cfs = [["1", str(at + 2)] for at in range(40)]
    cfs[17] = ["99"]
    record = text("long", cfs)
    for unit in record["units"]:
        unit["sentence"] = f"Sentence {unit['id']}."
        unit["mentions"] = [{"entity": e, "form": "Ann Lee" if e == "1" else f"thing {e}"} for e in unit["cf"]]
    db.ingest(jsonl(record), "c")
    short = run("show", "c", "long", "--samples", 200).stdout
    joins = short.partition("The weakest joins")[2]
    assert len(short.splitlines()) < 50 and "Page focus: Ann Lee." in short
    assert joins.index("16: Sentence 16.") < joins.index("18: Sentence 18.")
    assert "1: Sentence 1." not in joins  # it costs nothing
    assert "[Ann Lee, thing 41]" in run("show", "c", "long", "--samples", 200, "--full").stdout


@pytest.mark.slow
def test_show_prints_what_people_noted(db):
    db.ingest(jsonl(text("a", AMPHORA)), "c")
    db.ingest(put("sheet.csv", "text,orderer,ordering,note\na,Kim,0 1 2 3 5 4,[b]hard[/b] to say\n"), "c")
    assert "Comment by Kim: [b]hard[/b] to say" in str(db.show("c", "a"))


@pytest.mark.slow
def test_order_all_goes_on_after_an_interruption(db, monkeypatch):
    db.ingest(jsonl(*(text(f"t{at}", brute.random_cfs(random.Random(at), 10)) for at in range(6))), "c")
    db.order_all("c", "whole")
    searched, search = [], single_text.search

    def interrupted(scorable, *rest):
        searched.append(scorable.name)
        if len(searched) == 4:
            raise KeyboardInterrupt
        return search(scorable, *rest)

    monkeypatch.setattr(single_text, "search", interrupted)
    with pytest.raises(KeyboardInterrupt):
        db.order_all("c", "resumed", jobs=1)
    finished = searched[:3]
    db.order_all("c", "resumed", jobs=1)
    assert [searched.count(name) for name in finished] == [1, 1, 1]
    units = "SELECT units FROM orderings WHERE orderer = $who ORDER BY text"
    assert column(db, units, who="resumed") == column(db, units, who="whole")
    assert column(db, "FROM base_checkpoints") == []


@pytest.mark.slow
def test_a_stored_system_remembers_how_it_was_made(db):
    db.ingest(jsonl(text("a", AMPHORA), text("b", AMPHORA, ordered=False)), "c")
    assert db.order_all("c", "x", dry_run=True).texts == 2 and db.list().corpora[0].system == 0
    db.order_all("c", "x", metrics="M.KP")
    made = db.sql("SELECT start, metric FROM orderings WHERE orderer = 'x' ORDER BY text").rows
    assert made == [{"start": "fixed", "metric": "M.KP"}, {"start": "free", "metric": "M.KP"}]
