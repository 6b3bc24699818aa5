"""What studies conclude with no options: the clusters that they find, and the leaks that they allow for."""

import itertools
import random

import numpy as np
import pytest
from scipy import stats

from helpers import AMPHORA, jsonl, put, random_texts, text

pytestmark = pytest.mark.slow

# M.NOCB ranks the listed order of the first above where M.CHEAP does, and that of the second below.
WON, LOST = AMPHORA, [["a"], ["b"], ["a"], ["b"]]
RIVALS = ["M.NOCB", "M.CHEAP"]


def said(result):
    return " ".join(str(result).split())


def by_systems(wins, each=10, **fields):
    """Texts on which a system's habits decide which metric is better."""
    for (system, won), at in itertools.product(enumerate(wins), range(each)):
        meta = {"system": f"s{system}"} | {name: value(system, at) for name, value in fields.items()}
        yield text(f"{system}-{at}", WON if won else LOST, meta=meta)


@pytest.mark.parametrize("task", ["classification", "discrimination"])
def test_a_lead_that_is_the_luck_of_a_few_systems_names_no_winner(db, task):
    db.ingest(jsonl(*by_systems([1] * 6 + [0] * 2, article=lambda _, at: at)), "c")
    found, naive = (db.compare("c", metrics=RIVALS, task=task, cluster=each) for each in (None, "none"))
    [test] = found.sign_tests
    assert (test.lower, test.greater, test.paper_winner, test.winner) == (60, 20, "M.NOCB", None)
    assert test.verdict.p == pytest.approx(stats.binomtest(6, 8).pvalue)
    assert found.clusters == {"system": 8} and "allow for clusters: 8 values of system" in said(found)
    assert (naive.sign_tests[0].winner, naive.clusters) == ("M.NOCB", {})


@pytest.mark.parametrize("task", ["classification", "insertion"])
def test_shuffled_texts_name_no_winner_though_ties_give_one_metric_more_wins(db, task):
    listings = list(itertools.permutations([["a"], ["a"], ["b"], ["c"], ["d"]])) * 3
    db.ingest(jsonl(*(text(f"t{at}", list(cfs)) for at, cfs in enumerate(listings))), "c")
    found = db.compare("c", metrics=["M.NOCB", "apart=-nocb"], task=task, start="free")
    [test] = found.sign_tests
    assert (test.paper_winner, test.winner, test.verdict.withheld) == ("apart", None, "like_chance")
    assert "the means differ neither from chance nor from each other" in said(found)


def test_a_small_lead_counts_where_the_rates_are_not_those_of_chance(db):
    db.ingest(jsonl(*(text(f"t{at}", WON if at < 180 else LOST) for at in range(300))), "c")
    [test] = db.compare("c", metrics=RIVALS).sign_tests
    assert (test.winner, test.verdict.p) == ("M.NOCB", pytest.approx(stats.binomtest(180, 300).pvalue))


def test_pieces_of_one_document_speak_for_that_document_only(db):
    db.ingest(jsonl(text("long", WON * 8)), "one", split=6)
    db.ingest(jsonl(text("long", WON * 4), text("other", WON * 4)), "two", split=6)
    assert "hold for that document only" in said(db.compare("one"))
    assert "that document only" not in said(db.compare("two"))


def test_diff_finds_the_annotators_by_whom_agreement_varies(db):
    db.ingest(jsonl(*by_systems([1] * 8)), "a")
    theirs = (text(each["id"], WON if each["id"] < "4" else [["x"]] * 6) for each in by_systems([1] * 8))
    db.ingest(jsonl(*theirs), "b")
    found, naive = (db.diff("a", "b", cluster=each) for each in (None, "none"))
    assert [each.verdicts["transition"].independent for each in (found, naive)] == [{"system": 8}, {"text": 80}]
    assert "allow for clusters: 8 values of system" in said(found) and "clusters" not in said(naive)


def test_a_small_field_withholds_nothing_but_limits_the_conclusion(db):
    db.ingest(jsonl(*by_systems([1, 1, 0], each=20)), "c")
    found = db.compare("c", metrics=RIVALS)
    assert (found.sign_tests[0].winner, found.clusters) == ("M.NOCB", {})
    assert "vary by system, so this is shown only for 's0', 's1' and 's2'." in said(found)
    assert found.to_dict()["sign_tests"][0]["verdict"]["holds_for"] == {"system": ["s0", "s1", "s2"]}


def test_two_fields_that_say_the_same_leave_room_for_a_third(db):
    draw = random.Random(0)
    records = []
    for system, article in itertools.product(range(8), range(12)):
        won = system / 7 + article / 11 + draw.gauss(0, 0.1) > 1
        meta = {"system": system, "vendor": f"v{system}", "article": article, "batch": draw.randrange(8)}
        records.append(text(f"{system}-{article}", WON if won else LOST, meta=meta))
    db.ingest(jsonl(*records), "c")
    db.ingest(jsonl(*reversed(records)), "backwards")
    found, backwards = (db.compare(name, metrics=RIVALS) for name in ("c", "backwards"))
    assert found.clusters == {"article": 12, "system": 8}
    assert found.sign_tests[0].verdict.p == pytest.approx(backwards.sign_tests[0].verdict.p)


def test_groups_that_differ_by_the_luck_of_their_authors_do_not_differ(db):
    wins = [1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0]  # six for each genre
    db.ingest(jsonl(*by_systems(wins, genre=lambda system, _: system // 6)), "c")
    found, naive = (db.compare("c", metrics="M.NOCB", by="genre", cluster=each) for each in (None, "none"))
    assert naive.tests[0].verdict.significant and not found.tests[0].verdict.significant
    assert found.clusters == {"system": 12} and "12 values of system" in said(found)
    transitions = db.show("c", by="genre")
    assert not any(test.verdict.significant for test in transitions.transition_tests)
    assert "12 values of system" in said(transitions)


def test_independent_groups_get_scipys_kruskal_and_an_interval_for_all_their_pairs(db):
    records = [record | {"meta": {"genre": at % 4}} for at, record in enumerate(random_texts(80, 0, sizes=(5, 6)))]
    db.ingest(jsonl(*records), "c")
    found = db.compare("c", metrics="M.NOCB", by="genre")
    rates = sorted(([rate.rate for rate in group.rates] for group in found.groups), key=np.mean)
    [test] = found.tests
    assert (test.h, test.p) == pytest.approx(stats.kruskal(*rates))
    bonferroni = stats.ttest_ind(rates[-1], rates[0], equal_var=False).confidence_interval(1 - 0.05 / 6)
    assert test.high - test.low == pytest.approx(bonferroni.high - bonferroni.low, rel=0.02)


def test_samples_of_one_seed_do_not_serve_another(db):
    db.ingest(jsonl(*random_texts(6, 0, sizes=(7, 8))), "c")
    first, second = (db.compare("c", metrics="M.KP", exact_up_to=5, samples=500, seed=seed) for seed in (1, 2))
    assert (first.texts, second.texts, second.sampled) == (6, 6, 6)
    assert first.metrics[0].average_rate != second.metrics[0].average_rate


def random_grids(by_first_mention):
    draw = random.Random(0)
    for number in range(12):
        rows = [[draw.choice("SXX---") for _ in range(6)] for _ in range(8)]
        rows = [row for row in rows if set(row) != {"-"}]
        if by_first_mention:
            rows.sort(key=lambda row: [cell == "-" for cell in row].index(False))
        yield put(f"{number}.grid", "".join(f"e{at} {' '.join(row)}\n" for at, row in enumerate(rows)))


@pytest.mark.parametrize(
    ("ties", "by_first_mention", "leaks"),
    [("frequent", True, False), ("earlier", False, True), ("row", True, True), ("row", False, False)],
)
def test_a_leak_withholds_only_leads_by_or_over_metrics_that_use_the_ranking(db, ties, by_first_mention, leaks):
    db.ingest(list(random_grids(by_first_mention)), "c", ties=ties)
    found = db.compare("c", metrics=["M.NOCB", "M.BFP", "joins=-shared"])
    assert [test.verdict.withheld for test in found.sign_tests] == ["leak" if leaks else None, None]
    assert found.leaky == ["M.BFP"] * leaks and ("--ties frequent" in said(found)) == leaks
    assert all(test.p is not None for test in found.sign_tests)
    assert db.fit("c", "L", features="nocb,cheapness").verdict.withheld == ("leak" if leaks else None)


def test_fit_finds_the_clusters_of_its_gain(db):
    records = []
    for system, at in itertools.product(range(8), range(6)):
        cfs = [[f"{entity}{system}.{at}" for entity in cf] for cf in (WON if system < 6 else LOST)]
        records.append(text(f"{system}-{at}", cfs, meta={"system": system}))
    db.ingest(jsonl(*records), "c")
    found, naive = (db.fit("c", "L", features="cheapness", cluster=each) for each in (None, "none"))
    assert (found.clusters, naive.clusters) == ({"system": 8}, {})
    assert found.verdict.high - found.verdict.low > 2 * (naive.verdict.high - naive.verdict.low)


@pytest.mark.parametrize("task", ["classification", "insertion"])
def test_a_learnt_metric_cannot_win_on_the_texts_that_it_was_fitted_on(db, task):
    for corpus in ("train", "test"):
        copies = (text(f"t{at}", [[f"{corpus}{at}{entity}" for entity in cf] for cf in WON]) for at in range(12))
        db.ingest(jsonl(*copies), corpus)
    db.fit("train", "L", features="nocb")
    seen, unseen = (db.compare(name, metrics=["M.CHEAP", "L"], task=task).sign_tests[0] for name in ("train", "test"))
    assert (seen.paper_winner, seen.winner, seen.verdict.withheld, unseen.winner) == ("L", None, "fitted", "L")
