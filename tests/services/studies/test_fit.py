"""`fit` finds what is there, and admits it when nothing is."""

import itertools
import json
import operator
import random

import numpy as np
import pytest
from scipy import stats

import corpusdb
from corpusdb.coherence.features import FEATURES
from corpusdb.coherence.metrics.formulas import parse_formula
from corpusdb.model import Evidence
from corpusdb.models.learning import folds, held_out
from corpusdb.models.learning.candidates import Candidates
from corpusdb.models.learning.examples import Example
from corpusdb.models.learning.learner import Learner
from corpusdb.models.learning.weights import Weigher

import brute
from helpers import SAMPLES, cfs_of, column, jsonl, orders_of, put, random_texts, text

TRUTH = [{"nocb": 4, "salience": 2, "shared": -1}]


def generated(number, seed, best=True):
    """Texts listed in one of their best orders under TRUTH, or else in a random one."""
    chance, records = random.Random(seed), []
    for at in range(number):
        cfs = [chance.sample([f"t{seed}_{at}_{e}" for e in range(7)], chance.randint(1, 3)) for _ in range(6)]
        order = chance.choice(brute.best(brute.scores(cfs, TRUTH, 0))) if best else range(6)
        records.append(text(f"t{at}", [cfs[unit] for unit in order]))
    return records


def planned(number, seed):
    """Facts that share one entity, which people put in the order of their predicates, but for one exception."""
    chance, records = random.Random(seed), []
    for at in range(number):
        predicates = chance.sample("abcdefgh", 5)
        units = [{"id": p, "fact": f"{p}(x, v{seed}_{at}{p})"} for p in predicates]
        order = sorted(predicates, key=lambda p: "abcdefgh".index(p) + chance.gauss(0, 0.4))
        records.append(
            {"id": f"t{at}", "ordered": False, "units": units, "orderings": {"A": order, "B": sorted(predicates)}}
        )
    return records


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["rate", "tau"])
def test_a_known_formula_is_nearly_recovered(db, objective):
    db.ingest(jsonl(*generated(120, 0)), "c")
    found = db.fit("c", "L", objective=objective)
    assert found.significant_gain and len(found.formula.split(" ")) <= 11
    [parts] = parse_formula(found.formula)
    assert max(abs(weight) for _, weight in parts) <= 9
    alike = []
    for record in generated(15, 1):
        true, learnt = (list(brute.scores(cfs_of(record), formula, 0).values()) for formula in (TRUTH, [dict(parts)]))
        alike.append(stats.spearmanr([s[0] for s in true], [s[0] for s in learnt]).statistic)
    assert brute.mean(alike) > 0.93


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_references_give_no_gain(db, seed):
    db.ingest(jsonl(*generated(80, seed, best=False)), "c")
    found = db.fit("c", "L", objective=("rate", "tau")[seed % 2])
    assert not found.significant_gain and "all the same" in " ".join(str(found).split())
    assert db.metrics("L").metrics[0].formula == found.formula


@pytest.mark.slow
def test_a_precedence_table_is_learnt_exported_and_used_elsewhere(db, tmp_path):
    db.ingest(jsonl(*planned(60, 0)), "c")
    found = db.fit("c", "plan", export="plan.json")
    assert found.objective == "tau" and "precedence" in found.formula and found.cross_validated[0].value > 0.9
    assert "fitted on 60 of these 60" in db.agreement("c", metrics="plan", start="free").warnings[0]

    other = corpusdb.connect(tmp_path / "other.duckdb")
    unseen = planned(20, 1)
    unseen[0]["units"][0]["fact"] = "unheard_of(x, y)"
    other.ingest(jsonl(*unseen), "new")
    result = other.agreement("new", metrics=["@plan.json", "M.NOCB"], start="free")
    assert result.conditions[1].name == "plan" and result.conditions[1].tau > 0.85 and not result.warnings
    assert other.metrics("plan").precedence == json.loads((tmp_path / "plan.json").read_text())["precedence"]
    assert other.order("new", "t1", metrics="plan").orderings[0].units == unseen[1]["orderings"]["B"]
    with pytest.raises(corpusdb.InputError, match="already a learnt metric"):
        other.compare("new", metrics="plan=nocb")
    other.ingest(SAMPLES / "storm.grid", "grid")
    with pytest.raises(corpusdb.InputError, match="needs a corpus with facts"):
        other.compare("grid", metrics="plan")


@pytest.mark.slow
def test_training_texts_are_recognised_by_content(db, run):
    records = generated(12, 0)
    db.ingest(jsonl(*records), "c")
    db.fit("c", "L", features="nocb,shared")
    db.ingest(jsonl(text("renamed", cfs_of(records[0])[::-1]), *generated(3, 1)), "other")
    assert "L was fitted on 1 of these 4 texts" in run("compare", "other", "--metric", "L").stdout


@pytest.fixture
def splits(monkeypatch):
    """The names of the texts in each fold, for every split that is made: the outer one first."""
    found, split = [], folds.split

    def recording(examples):
        parts = split(examples)
        found.append([[example.name for example in part] for part in parts])
        return parts

    monkeypatch.setattr(folds, "split", recording)
    return found


def never_parted(splits, key):
    keys = [[{key(name) for name in part} for part in parts] for parts in splits]
    return len(splits) > folds.FOLDS and all(sum(map(len, parts)) == len(set().union(*parts)) for parts in keys)


def test_pieces_of_a_document_and_copies_stay_in_one_fold(db, splits):
    records = [text(f"d{at}", [[f"e{at}", f"u{unit // 2}"] for unit in range(12)]) for at in range(12)]
    db.ingest(jsonl(*records, records[0] | {"id": "d0#copy"}), "c", split=4)
    db.fit("c", "L")
    assert never_parted(splits, lambda name: name.split("#")[0])


@pytest.mark.slow
def test_versions_of_a_report_stay_in_one_fold(db, splits):
    def report(story, lines):
        sentences = [f"this is line {line} of the story number {story} today" for line in lines]
        return {"id": f"{story}-{lines}", "sentences": sentences}

    db.ingest([report(story, lines) for story in range(12) for lines in ("abc", "abde", "defb")], "c")
    assert not db.fit("c", "L", features="word_overlap").warnings
    assert never_parted(splits, lambda name: name.split("-")[0])
    assert (
        "cannot be kept in separate folds" in db.fit("c", "L", features="word_overlap", where="text < '2'").warnings[0]
    )


@pytest.mark.slow
def test_texts_with_one_value_of_a_field_stay_in_one_fold(db, splits):
    records = [record | {"meta": {"genre": at % 7, "same": 1}} for at, record in enumerate(generated(28, 0))]
    db.ingest(jsonl(*records), "c")
    found = db.fit("c", "L", fold_by="genre")
    assert never_parted(splits, lambda name: int(name[1:]) % 7) and "fold-by:genre" in found.signature
    with pytest.raises(corpusdb.InputError, match="needs two values"):
        db.fit("c", "L", fold_by="same")
    with pytest.raises(corpusdb.NotFoundError, match="Did you mean 'genre'"):
        db.fit("c", "L", fold_by="genres")


def by_brute_force(record, parts, objective):
    """A text's figure: the mean over its references, each with its own first unit."""
    figures = []
    for order in orders_of(record).values():
        scores = brute.scores(cfs_of(record), parts, order[0])
        if objective == "rate":
            figures.append(brute.rate(brute.classify(scores, order)))
        else:
            figures.append(brute.mean(brute.tau(best, order) for best in brute.best(scores)))
    return brute.mean(figures)


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["rate", "tau"])
def test_the_reported_figures_are_those_of_held_out_texts(db, splits, objective):
    records = {record["id"]: record for record in random_texts(30, 3, seed=1, alike=False)}
    db.ingest(jsonl(*records.values()), "c")
    found = db.fit("c", "L", objective=objective, without="E2")
    own, built_in = [], {name: [] for name in brute.METRICS}
    for formula, names in zip(found.fold_formulas, splits[0], strict=True):
        for name in names:
            del records[name]["orderings"]["E2"]
            own.append(by_brute_force(records[name], [dict(*parse_formula(formula))], objective))
            for metric, figures in built_in.items():
                figures.append(by_brute_force(records[name], brute.METRICS[metric], objective))
    baselines = {row.metric: row.value for row in found.baselines}
    assert baselines == pytest.approx({k: brute.mean(v) for k, v in built_in.items()})
    best = (min if objective == "rate" else max)(baselines, key=baselines.get)
    assert found.sign_test.b == best
    assert [row.value for row in found.cross_validated] == pytest.approx([brute.mean(own), baselines[best]])
    baseline = built_in[best]
    lower, greater = sum(map(operator.lt, own, baseline)), sum(map(operator.gt, own, baseline))
    assert (found.sign_test.lower, found.sign_test.greater) == (lower, greater) and lower != greater
    assert found.sign_test.p == pytest.approx(stats.binomtest(lower, lower + greater).pvalue)

    held_out = ", ".join(map(repr, splits[0][0]))
    rest = db.fit("c", "L", objective=objective, without="E2", where=f"text NOT IN ({held_out})")
    assert rest.formula == found.fold_formulas[0] != found.formula


def test_winning_most_texts_with_a_worse_mean_is_no_gain(db, monkeypatch):
    db.ingest(jsonl(*generated(20, 0)), "c")
    monkeypatch.setattr(held_out, "figures", lambda example, *_: [90 if example.name == "t0" else 9, *[10] * 7])
    found = db.fit("c", "L")
    assert found.sign_test.paper_winner == "L" and not found.significant_gain


@pytest.mark.slow
def test_a_gain_on_new_domains_has_as_many_points_as_domains(db, monkeypatch):
    records = [each | {"meta": {"few": at % 5, "many": at % 10}} for at, each in enumerate(generated(40, 0))]
    db.ingest(jsonl(*records), "c")
    monkeypatch.setattr(held_out, "figures", lambda *_: [9, *[10] * 7])
    few, many = (db.fit("c", "L", features="nocb", fold_by=field) for field in ("few", "many"))
    assert (few.sign_test.paper_winner, few.significant_gain, many.significant_gain) == ("L", False, True)
    assert "With only 5 values of few, no gap between L and M.NOCB could have been significant" in " ".join(
        str(few).split()
    )


@pytest.mark.slow
def test_an_interrupted_fit_goes_on_where_it_stopped(db, monkeypatch):
    db.ingest(jsonl(*generated(20, 0)), "c")
    whole = db.fit("c", "L").to_dict()
    learn, calls = Learner.learn, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(Learner, "learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        db.fit("c", "L")
    db.fit("c", "other", seed=1)
    assert len(calls) == 4 + 6  # other settings take nothing from it
    assert db.fit("c", "L").to_dict() == whole and len(calls) == 4 + 6 + 3
    assert column(db, "SELECT count(*) FROM base_checkpoints") == [0]


@pytest.mark.slow
def test_little_memory_changes_no_result(db, monkeypatch):
    db.ingest(jsonl(*planned(12, 0)), "c")
    usual = db.fit("c", "L").to_dict()
    monkeypatch.setenv("CORPUSDB_MEMORY", "0.0001")
    assert db.fit("c", "L").to_dict() == usual
    db.ingest(
        [{"id": f"t{at}", "sentences": [f"{at} {unit} " + "a " * 2000 for unit in "abc"]} for at in range(10)], "long"
    )
    with pytest.raises(corpusdb.LimitError, match="words and neighbours from 10 texts needs about"):
        db.fit("long", "L")


def graphs(number, seed):
    """Facts with predicates that no other text has. Dates come first, and then each entity with its own facts."""
    chance, records = random.Random(seed), []
    for at in range(number):
        p, q, r, s = ("".join(chance.choices("abcdefghij", k=8)) for _ in range(4))
        facts = [f"{p}Date(x, v{at})", f"{q}(x, y)", f"{r}(y, z)", f"{s}(z, w)"]
        units = chance.sample([{"id": str(unit), "fact": fact} for unit, fact in enumerate(facts)], 4)
        records.append({"id": f"t{at}", "ordered": False, "units": units, "orderings": {"A": list("0123")}})
    return records


def test_unseen_predicates_are_placed_by_the_graph_and_their_words(db):
    db.ingest(jsonl(*graphs(30, 0)), "c")
    assert db.fit("c", "L", features="precedence", start="free").cross_validated[0].value == 1
    weights = {cue.cue: cue.weight for cue in db.metrics("L").cues}
    assert weights["date"] < 0 < weights["(its subject is the other's object)"]


def test_a_precedence_table_without_a_back_off_counts_as_it_always_has(db):
    table = {"lateness": {"a": -3, "c": 2}, "pairs": [["c", "b", 4], ["a", "d", 1]]}
    put(
        "old.json",
        json.dumps({"format": "corpusdb metric 1", "name": "old", "formula": "precedence", "precedence": table}),
    )
    costs = {"cb": 4, "ad": 1, "ba": 3, "ca": 5, "cd": 2}
    db.ingest(jsonl({"id": "t", "units": [{"id": p, "fact": f"{p}(x, {p})"} for p in "abcd"]}), "c")
    for found in db.order("c", "t", metrics="@old.json", start="free", top=24).orderings:
        assert list(found.score) == [sum(costs.get(a + b, 0) for a, b in itertools.combinations(found.units, 2))]


@pytest.mark.slow
def test_the_entity_grid_baseline_and_the_leak_warning(db):
    chance = random.Random(0)
    for at in range(12):
        put(f"grids/{at}", "".join(f"E{e} {' '.join(chance.choices('SOX---', k=5))}\n" for e in range(8)))
    for ties in ("earlier", "row"):
        db.ingest("grids", ties, ties=ties)
        found = db.fit(ties, "grid", features="grid")
        assert len(found.features) == 9 and "nocb" not in found.formula
        assert bool(found.warnings) == (ties == "earlier" and found.sign_test.b != "M.NOCB")


@pytest.mark.slow
def test_texts_that_teach_nothing_still_give_a_metric(db):
    db.ingest(jsonl(*(text(f"t{at}", [[f"e{at}_{u}"] for u in range(4)]) for at in range(10))), "c")
    assert db.fit("c", "L").sign_test.ties == 10
    assert db.compare("c", metrics="L").metrics[0].average_rate == 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--name", "L"], "too small to cross-validate"),
        (["--name", "M.KP"], "reserved"),
        (["--name", "L", "--features", "grid"], "needs a corpus with roles"),
        (["--name", "L", "--features", "nocbb"], "Did you mean 'nocb'"),
        (["--name", "L", "--features", "words"], "needs a corpus with sentences"),
    ],
)
def test_what_cannot_be_fitted_gets_a_message(db, run, arguments, message):
    db.ingest(jsonl(*random_texts(6, 1)), "c")
    assert message in run("fit", "c", *arguments, code=1).stderr


def test_beside_a_learnt_table_perfect_matches_decide_between_equal_taus():
    """One setting prefers the reference and an ordering of τ -1/3 alike, and the other one ordering of τ 1/3."""
    example = Example("t", Evidence([()] * 3), np.array([[0, 1, 2]]), 0, 0)
    orders = [(0, 1, 2), *brute.space(range(3), None)]
    values = np.array([[order not in [(0, 1, 2), (1, 2, 0)], order != (0, 2, 1)] for order in orders], float)
    taus = np.array([float(brute.tau(order, orders[0])) for order in orders[1:]])
    candidates = [Candidates(1, np.array(orders), values, taus)]
    for second, matches in (("shared", 0), ("precedence", 1 / 2)):
        weigher = Weigher([FEATURES["nocb"], FEATURES[second]], lambda _: candidates, "tau")
        assert -weigher._losses(example, np.eye(2)) == pytest.approx([1 / 3 + matches, 1 / 3])
