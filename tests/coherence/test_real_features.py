"""Real-valued features, relations, the entity graph, scorers and insertion, against brute force."""

import itertools
import math
import random
from fractions import Fraction

import pytest
from scipy import stats

import corpusdb

import brute
from helpers import column, jsonl, put

WORDS = ["boat", "river", "storm", "harbour", "sail", "rope", "the", "of", "and"]
FORMULAS = {
    "next": [{"near": 1}],
    "before": [{"early": -1}],
    "both": [{"near": Fraction("0.25"), "early": Fraction("-1.5")}],
    "mixed": [{"nocb": 2, "coherence": Fraction("0.5"), "near": -1, "early": Fraction("0.125")}],
    "ranked": [{"nocb": 1}, {"related": -1, "satellite_first": 2}, {"word_overlap": -1}],
    "graph": [{"graph_w": -1, "near": Fraction("0.1")}],
    "graph_last": [{"nocb": 1}, {"graph_u": -1, "early": 1}],
}
SPECS = [
    f"{name}=" + ", ".join(" ".join(f"{float(w):+}*{feature}" for feature, w in part.items()) for part in parts)
    for name, parts in FORMULAS.items()
]


def four_places(value):
    return Fraction(round(value * 10_000), 10_000)


class Example:
    """A random text with every kind of evidence, and two people's orderings of it."""

    def __init__(self, name, n, chance):
        self.name, self.n = name, n
        self.cfs = brute.random_cfs(chance, n)
        self.sentences = [" ".join([*chance.sample(WORDS, 4), f"w{chance.random():.6f}"[3:]]) for _ in range(n)]
        pairs = list(itertools.permutations(range(n), 2))
        self.tables = {feature: {pair: chance.uniform(-3, 3) for pair in pairs} for feature in ("near", "early")}
        self.relations = {(unit, chance.randrange(unit)) for unit in range(1, n)}
        self.references = {who: (0, *chance.sample(range(1, n), n - 1)) for who in ("A", "B")}

    def features(self, order):
        found = brute.features(self.cfs, order)
        for a, b in itertools.pairwise(order):
            found["near"] += Fraction(self.tables["near"][a, b])
            found["related"] += (a, b) in self.relations or (b, a) in self.relations
            x, y = (set(self.sentences[unit].split()) - {"the", "of", "and"} for unit in (a, b))
            found["word_overlap"] += four_places(len(x & y) / math.sqrt(len(x) * len(y)))
        for (i, a), (j, b) in itertools.combinations(enumerate(order), 2):
            found["early"] += Fraction(self.tables["early"][a, b])
            found["satellite_first"] += (a, b) in self.relations
            shared = len(set(self.cfs[a]) & set(self.cfs[b]))
            found["graph_w"] += Fraction(shared, (j - i) * self.n)
            found["graph_u"] += Fraction(shared > 0, (j - i) * self.n)
        for name in ("graph_u", "graph_w"):
            found[name] = four_places(found[name])
        return found

    def scores(self, start):
        counts = {order: self.features(order) for order in brute.space(range(self.n), 0 if start == "fixed" else None)}
        return {name: {o: brute.score(parts, c) for o, c in counts.items()} for name, parts in FORMULAS.items()}


def store(db, examples, corpus="c", relabel=None, with_cf=True):
    """`relabel` is a Random that lists each text's units in another order, under other ids."""
    records, rows, ids_of = [], ["text,feature,a,b,next,before"], {}
    for example in examples:
        units = list(range(example.n))
        ids = [str(unit) for unit in units]
        if relabel:
            ids, units = relabel.sample("abcdefghijklmnopqrstuvwxyz", example.n), relabel.sample(units, example.n)
        ids_of[example.name] = ids
        listed = [
            {"id": ids[u], "sentence": example.sentences[u], "cf": example.cfs[u] if with_cf else None} for u in units
        ]
        records.append(
            {
                "id": example.name,
                "units": listed,
                "relations": [{"a": ids[a], "b": ids[b], "relation": "cause"} for a, b in example.relations],
                "orderings": {who: [ids[unit] for unit in order] for who, order in example.references.items()},
            }
        )
        rows += [f"{example.name},near,{ids[a]},{ids[b]},{v!r}," for (a, b), v in example.tables["near"].items()]
        rows += [f"{example.name},early,{ids[a]},{ids[b]},,{v!r}" for (a, b), v in example.tables["early"].items()]
    db.ingest([jsonl(*records), put("pairs.csv", "\n".join(rows))], corpus)
    return ids_of


def examples(sizes, seed=0):
    chance = random.Random(seed)
    return [Example(f"t{at}", n, chance) for at, n in enumerate(sizes)]


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fixed", "free"])
def test_counts_best_orders_and_tau_equal_brute_force(db, start):
    texts = examples([3, 4, 5, 5, 7 if start == "fixed" else 6])
    store(db, texts)
    db.score("c", metrics=SPECS, start=start, store_permutations=4)
    counts = {(r["text"], r["metric"], r["orderer"]): r for r in db.sql("FROM classification").rows}
    best = {(r["text"], r["metric"]): r for r in db.sql("FROM best_orders").rows}
    taus = {(r["text"], r["a"], r["b"]): r["tau"] for r in db.sql("FROM tau WHERE a_kind = 'metric'").rows}
    listed = db.sql("FROM permutation_scores WHERE text = 't1'").rows
    for text in texts:
        for metric, scores in text.scores(start).items():
            lowest = brute.best(scores)
            assert best[text.name, metric]["orders"] == len(lowest)
            assert best[text.name, metric]["real_score"] == pytest.approx(scores[lowest[0]], abs=1e-9)
            for who, reference in text.references.items():
                row = counts[text.name, metric, who]
                assert (row["better"], row["equal"], row["worse"]) == brute.classify(scores, reference)
                assert (row["method"], row["score"]) == ("exact", pytest.approx(scores[reference], abs=1e-9))
                assert taus[text.name, metric, who] == pytest.approx(
                    brute.mean(brute.tau(o, reference) for o in lowest)
                )
            if text.name == "t1":
                own = {tuple(map(int, r["units"])): r["real_score"] for r in listed if r["metric"] == metric}
                assert own == {order: pytest.approx(score, abs=1e-9) for order, score in scores.items()}
    assert db.check().ok


@pytest.mark.slow
def test_order_and_show_equal_brute_force(db):
    [text] = examples([5], seed=3)
    store(db, [text])
    shown = db.show("c", "t0", metrics=SPECS, orderer="A").metrics
    for spec, standing, scores in zip(SPECS, shown, text.scores("fixed").values(), strict=True):
        found = db.order("c", "t0", metrics=spec, top=4)
        assert [o.score for o in found.orderings] == [pytest.approx(s) for s in sorted(scores.values())[:4]]
        assert scores[tuple(map(int, found.orderings[0].units))] == min(scores.values())
        assert (standing.better, standing.equal, standing.worse) == brute.classify(scores, text.references["A"])
        assert sum(bar.orderings for bar in standing.histogram) == 24
        if not standing.is_whole:
            totals = [sum(part) for part in zip(*(step.adds for step in standing.steps), strict=True)]
            assert totals == pytest.approx(scores[text.references["A"]])


@pytest.mark.slow
def test_real_values_are_counted_up_to_ten_units_and_whole_orderings_up_to_eight(db):
    store(db, examples([8, 9, 10, 11]))
    metrics = ["M.NOCB", "near", "-graph_u"]
    assert db.compare("c", metrics=metrics, samples=200).sampled == 3
    for metric, longest in zip(metrics, (11, 10, 8), strict=True):
        exact = "SELECT max(units) FROM classification JOIN texts USING (text) WHERE method = 'exact' AND metric = $m"
        assert column(db, exact, m=metric) == [longest]
    assert [standing.method for standing in db.show("c", "t2", metrics=metrics, samples=200).metrics] == [
        "exact", "exact", "sampled",
    ]  # fmt: skip
    assert db.agreement("c", metrics=metrics).left_out == {"too_long": 3}


@pytest.mark.slow
def test_samples_agree_with_exact_counts_and_serve_all_metrics_alike(db):
    store(db, examples([7]))
    metrics = ["near", "whole=near + 0*graph_u", "table=near + 0*nocb"]
    exact, sampled = (db.compare("c", metrics=metrics, exact_up_to=n, samples=20_000).metrics for n in (7, 0))
    assert exact[0].average_rate == exact[1].average_rate == pytest.approx(sampled[0].average_rate, abs=1.5)
    assert sampled[1].average_rate == sampled[2].average_rate


def figures(result):
    found = result.to_dict()
    return [row | {"corpus": None} for row in found["metrics"]], found["sign_tests"]


@pytest.mark.slow
def test_listing_the_units_otherwise_under_other_ids_changes_no_result(db):
    texts = examples([4, 5, 6, 6, 12])
    ids = {"c": store(db, texts), "d": store(db, texts, "d", relabel=random.Random(1))}
    for options in ({"samples": 300, "exact_up_to": 5}, {"task": "insertion"}):
        one, other = (figures(db.compare(corpus, metrics=SPECS, **options)) for corpus in "cd")
        assert one == other
    for spec, text in itertools.product(["-related", "-word_overlap", "-graph_u"], ("t2", "t4")):
        found = {c: db.order(c, text, metrics=spec, start="free", exact_up_to=8).orderings[0].units for c in "cd"}
        assert len({tuple(ids[c][text].index(unit) for unit in found[c]) for c in "cd"}) == 1

    store(db, texts, "e", with_cf=False), store(db, texts, "f", relabel=random.Random(2), with_cf=False)
    one, other = (db.agreement(corpus, metrics=["near", "-early"]).conditions for corpus in "ef")
    assert [c.tau for c in one] == pytest.approx([c.tau for c in other], abs=1e-12)


@pytest.mark.slow
def test_ties_never_favour_the_listed_order(db):
    """Nothing tells these sentences apart, so a system's τ must be that of chance."""
    chance = random.Random(0)
    db.ingest([{"id": at, "sentences": [f"w{chance.random()}"[3:] for _ in range(5)]} for at in range(200)], "c")
    assert "-word_overlap" in " ".join(db.order_all("c", "x", start="free").notes)
    assert abs(db.evaluate("c", start="free").all.rows[0].tau.mean) < 0.1


def test_the_entity_graph_of_a_case_worked_by_hand():
    cfs, roles = [["ann", "boat"], ["boat"], ["sea"], ["ann", "boat"]], [["S", "O"], ["S"], ["X"], ["O", "X"]]
    # Units 0-1 share boat (O, S), 1-3 boat (S, X), and 0-3 ann (S, O) and boat (O, X); at distances 1, 2 and 3.
    expected = {
        "graph_u": (1 + 1 / 2 + 1 / 3) / 4,
        "graph_w": (1 + 1 / 2 + 2 / 3) / 4,
        "graph_acc": (6 + 3 / 2 + 8 / 3) / 4,
    }
    for name, value in expected.items():
        assert corpusdb.classify(cfs, name, roles=roles).score == (round(value, 4),)


def test_insertion_in_a_case_worked_by_hand(db):
    # In the chain a, ab, bc, c with a stray x at the end, the inner two have one best place. The first could follow
    # x no better, so its own is the only best too; so is c's. The stray x is as good first as last: 1/2.
    units = [{"id": at, "cf": list(cf)} for at, cf in enumerate(["a", "ab", "bc", "c", "x"])]
    db.ingest(jsonl({"id": "t", "units": units}), "c")
    found = db.compare("c", task="insertion", metrics=["M.NOCB", "0*nocb"])
    assert [row.accuracy for row in found.metrics] == pytest.approx([(4 + 1 / 2) / 5, 1 / 5])
    assert found.chance == pytest.approx(1 / 5) and "M.NOCB has the highest accuracy (.900" in str(found)


def test_insertion_equals_brute_force(db):
    texts = examples([3, 4, 5, 5])
    store(db, texts)
    found = db.compare("c", task="insertion", metrics=SPECS)
    all_scores = [text.scores("free") for text in texts]

    def accuracy(scores, order):
        credits = []
        for unit in order:
            rest = [other for other in order if other != unit]
            tried = [scores[(*rest[:place], unit, *rest[place:])] for place in range(len(order))]
            credits.append(Fraction(scores[order] == min(tried), tried.count(min(tried))))
        return brute.mean(credits)

    expected = {
        metric: [
            brute.mean(accuracy(s[metric], o) for o in t.references.values())
            for t, s in zip(texts, all_scores, strict=True)
        ]
        for metric in FORMULAS
    }
    assert [row.accuracy for row in found.metrics] == pytest.approx([brute.mean(own) for own in expected.values()])
    for test in found.sign_tests:
        assert test.greater == sum(a > b for a, b in zip(expected[test.a], expected[test.b], strict=True))
        untied = test.lower + test.greater
        assert test.p == pytest.approx(stats.binomtest(test.lower, untied).pvalue if untied else 1)
    assert "leaked into ranked" in " ".join(str(found).split())


def by_length(orderings):
    return [sum(place * len(unit.sentence) for place, unit in enumerate(units)) / 7 for units in orderings]


@pytest.mark.slow
def test_a_scorer_works_alone_and_in_a_formula_and_is_never_taken_from_an_earlier_call(db):
    [text] = examples([5])
    store(db, [text])
    orders = brute.space(range(5), 0)
    values = {o: Fraction(sum(at * len(text.sentences[unit]) for at, unit in enumerate(o)), 7) for o in orders}
    mixed = {o: 2 * text.features(o)["nocb"] - values[o] for o in orders}

    def rate(scores):
        return pytest.approx(brute.mean(brute.rate(brute.classify(scores, o)) for o in text.references.values()))

    found = db.compare("c", metrics=[corpusdb.Scorer("Long", by_length), "mix=2*nocb - long"])
    assert [row.average_rate for row in found.metrics] == [rate(values), rate(mixed)]
    other = db.compare("c", metrics=corpusdb.Scorer("Long", lambda batch: [-v for v in by_length(batch)]))
    assert other.metrics[0].average_rate == rate({order: -value for order, value in values.items()})
    assert other.signature.split("#")[1][:8] != found.signature.split("#")[1][:8]
    best = db.order("c", "t0", metrics=corpusdb.Scorer("Long", by_length)).orderings[0]
    assert values[tuple(map(int, best.units))] == min(values.values())
    assert db.agreement("c", metrics=corpusdb.Scorer("Long", by_length)).texts == 1 and db.check().ok
    with pytest.raises(corpusdb.InputError, match="needs a Scorer"):
        db.compare("c", metrics="Long")
    assert "not stored" in db.query("average_rates").warnings[0]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda batch: 1 / 0, "raised ZeroDivisionError"),
        (lambda batch: 1.0, "one number for each"),
        (lambda batch: [1.0] * (len(batch) + 1), "one number for each"),
        (lambda batch: ["high"] * len(batch), "one number for each"),
        (lambda batch: [math.nan] * len(batch), "returned nan"),
        (lambda batch: [-math.inf] * len(batch), "returned -inf"),
    ],
)
def test_a_faulty_scorer_gets_one_message_and_stores_nothing(db, function, message):
    store(db, examples([4]))
    with pytest.raises(corpusdb.InputError, match=message):
        db.compare("c", metrics=corpusdb.Scorer("bad", function))
    assert column(db, "FROM classification") == [] and "bad" not in [row.metric for row in db.metrics().metrics]


@pytest.mark.slow
def test_changed_scores_outdate_only_their_own_results(db):
    texts = examples([4, 4])
    store(db, texts)
    before = db.compare("c", metrics=["M.NOCB", "near"])
    db.ingest(put("new.csv", "text,feature,a,b,next\nt0,near,0,1,9\n"), "c", update=True)
    assert db.score("c", metrics=["M.NOCB", "near"]).computed["counts"] == 2
    assert db.compare("c", metrics=["M.NOCB", "near"]).signature != before.signature


@pytest.mark.slow
def test_a_corpus_that_lacks_a_layer_says_how_to_add_it(db):
    db.ingest([{"id": "t", "sentences": ["A boat.", "The boat sank.", "Nobody swam."]}], "c")
    for metric, message in {
        "-cosine": "annotate CORPUS embeddings",
        "-related": "rhetorical",
        "-bert": "unknown",
    }.items():
        with pytest.raises(corpusdb.InputError, match=message):
            db.compare("c", metrics=metric)
    assert db.compare("c", metrics="M.NOCB").warnings == ["No text could be scored, so there are no figures."]
    assert [row.metric for row in db.compare("c").metrics] == ["-word_overlap"]


@pytest.mark.slow
def test_a_classifiers_pair_scores_give_the_known_tau(db, corpora):
    db.ingest(corpora / "btsort", "c")
    db.order_all("c", "sorted", metrics="-bert", start="free")
    found = db.evaluate("c", start="free").all.rows[0]
    assert (round(found.tau.mean, 3), round(found.perfect_match.mean, 3)) == (0.784, 0.299)
