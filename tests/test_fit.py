"""`fit` finds what is there, and admits it when nothing is."""

import json
import random

import pytest
from scipy import stats

import corpusdb
from corpusdb.learning import learner as learning
from corpusdb.services.studies import fit

import brute
from helpers import SAMPLES, cfs_of, jsonl, put, random_texts, text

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


@pytest.mark.parametrize("objective", ["rate", "tau"])
def test_a_known_formula_is_nearly_recovered(db, objective):
    db.ingest(jsonl(*generated(120, 0)), "c")
    found = db.fit("c", "L", objective=objective)
    assert found.significant_gain and len(found.formula.split(" ")) <= 11
    [parts] = corpusdb.metrics.formulas.parse_formula(found.formula)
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


def test_training_texts_are_recognised_by_content(db, run):
    records = generated(12, 0)
    db.ingest(jsonl(*records), "c")
    db.fit("c", "L", features="nocb,shared")
    db.ingest(jsonl(text("renamed", cfs_of(records[0])[::-1]), *generated(3, 1)), "other")
    assert "L was fitted on 1 of these 4 texts" in run("compare", "other", "--metric", "L").stderr


def test_pieces_of_a_document_and_copies_stay_in_one_fold(db, monkeypatch):
    records = [text(f"d{at}", [[f"e{at}", f"u{unit // 2}"] for unit in range(12)]) for at in range(12)]
    db.ingest(jsonl(*records, records[0] | {"id": "d0#copy"}), "c", split=4)
    splits, folds = [], learning.folds
    monkeypatch.setattr(learning, "folds", lambda examples: splits.extend(found := folds(examples)) or found)
    db.fit("c", "L")
    assert len(splits) > learning.FOLDS  # the inner folds too
    for training, held in splits:
        assert not {e.text.name.split("#")[0] for e in training} & {e.text.name.split("#")[0] for e in held}


def test_the_reported_figure_is_the_held_out_one(db, monkeypatch):
    records = generated(20, 0, best=False)
    db.ingest(jsonl(*records), "c")
    trained, learn, judge = {}, learning.Learner.learn, fit._judge

    def learning_from(self, examples, name):
        metric = learn(self, examples, name)
        trained[id(metric)] = metric, list(examples)
        return metric

    def judging(example, metric, *rest):
        assert example not in trained[id(metric)][1]
        return judge(example, metric, *rest)

    monkeypatch.setattr(learning.Learner, "learn", learning_from)
    monkeypatch.setattr(fit, "_judge", judging)
    assert db.fit("c", "L").cross_validated[1].value == pytest.approx(db.compare("c").metrics[0].average_rate)


def test_the_entity_grid_baseline_and_the_leak_warning(db):
    chance = random.Random(0)
    for at in range(12):
        put(f"grids/{at}", "".join(f"E{e} {' '.join(chance.choices('SOX---', k=5))}\n" for e in range(8)))
    for ties in ("earlier", "row"):
        db.ingest("grids", ties, ties=ties)
        found = db.fit(ties, "grid", features="grid")
        assert len(found.features) == 9 and "nocb" not in found.formula
        assert bool(found.warnings) == (ties == "earlier")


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
    ],
)
def test_what_cannot_be_fitted_gets_a_message(db, run, arguments, message):
    db.ingest(jsonl(*random_texts(6, 1)), "c")
    assert message in run("fit", "c", *arguments, code=1).stderr
