"""Random sequences of commands against a simple model of a corpus, of its history, and of when to ask."""

import random
from dataclasses import dataclass, field, replace

import pytest

import corpusdb

import brute
from helpers import jsonl, text

WRITES = ["ingest", "update", "update", "replace", "patch", "patch", "remove", "dismiss"]


@dataclass(frozen=True)
class Text:
    cfs: list
    orders: dict


@dataclass
class Model:
    """`now` maps ids to texts. `past` has the states that `undo` leads to, and `future` those that `redo` does."""

    now: dict
    past: list = field(default_factory=list)
    future: list = field(default_factory=list)


def loses_work(before, after):
    """Whether a CF list has no successor under its id, or a person's ordering is no longer the same."""
    nothing = Text([], {})
    return any(
        len(after.get(name, nothing).cfs) < len(old.cfs)
        or not old.orders.items() <= after.get(name, nothing).orders.items()
        for name, old in before.items()
    )


def seems_to_move(old, new):
    """Without sentences, a list that leaves one unit and turns up in another is a reason to ask."""
    changed = [(had, has) for had, has in zip(old.cfs, new.cfs, strict=False) if had != has]
    return bool(old.orders) and any(has and has == had for _, has in changed for had, _ in changed)


def without(person, state):
    return {
        name: replace(t, orders={who: o for who, o in t.orders.items() if who != person}) for name, t in state.items()
    }


def planned(db, now, action, yes, chance):
    """A command, and the state that it should give: None if it is to be refused whatever the consent."""
    name = chance.choice("abc")
    old = now.get(name)
    if action == "remove":
        return lambda: db.remove("c", texts=name, yes=yes), old and {t: now[t] for t in now if t != name}
    if action == "dismiss":
        return lambda: db.remove("c", orderers="X", yes=yes), without("X", now) if without("X", now) != now else None
    if action == "patch":
        unit, [cf] = chance.randrange(4), brute.random_cfs(chance, 1)
        after = None
        if old and unit < len(old.cfs):
            after = now | {name: replace(old, cfs=[*old.cfs[:unit], cf, *old.cfs[unit + 1 :]])}
        return lambda: db.ingest([{"id": name, "units": [{"id": unit, "cf": cf}]}], "c", patch=True, yes=yes), after
    cfs = old.cfs if old and chance.random() < 0.5 else brute.random_cfs(chance, chance.randint(3, 4))
    people = chance.sample("XYZ", chance.randint(0, 2))
    orders = {who: tuple(chance.sample(range(len(cfs)), len(cfs))) for who in people}
    kept = old.orders if old and len(cfs) == len(old.cfs) and action != "replace" else {}
    after = ({} if action == "replace" else now) | {name: Text(cfs, kept | orders)}
    if action == "ingest" and old and (cfs != old.cfs or loses_work(now, after)):
        after = None
    options = {"update": action == "update", "replace": action == "replace", "yes": yes}
    return lambda: db.ingest(jsonl(text(name, cfs, orders)), "c", **options), after


def step(db, model, chance):
    action = chance.choice([*WRITES, "undo", "undo", "redo", "redo", "purge", "score"])
    if action == "score" and model.now:
        db.score("c", metrics=["M.KP", "PF.NOCB"], start=chance.choice(["fixed", "free"]), store_permutations=0)
    elif action == "undo" and model.past:
        db.undo(yes=True)
        model.future.append(model.now)
        model.now = model.past.pop()
    elif action == "redo" and model.future:
        db.redo()
        model.past.append(model.now)
        model.now = model.future.pop()
    elif action == "purge" and model.now != without("Z", model.now):
        db.remove("c", orderers="Z", purge=True, yes=True)
        model.past, model.now, model.future = [], without("Z", model.now), []
    elif action in WRITES:
        yes = chance.random() < 0.5
        call, after = planned(db, model.now, action, yes, chance)
        asks = after is not None and (
            loses_work(model.now, after)
            or (action != "patch" and any(seems_to_move(old, after[name]) for name, old in model.now.items()))
        )
        if after is None or (asks and not yes):
            with pytest.raises(corpusdb.CorpusDBError, match="`yes=True` goes on" if asks else None):
                call()
            return
        call()
        if after != model.now:
            model.past, model.now, model.future = [*model.past, model.now], after, []


STORED = """
    SELECT text, (SELECT list(cf ORDER BY position) FROM cf_lists l WHERE l.text = t.text) AS cfs,
           (SELECT list([orderer] || units) FROM orderings WHERE text = t.text AND kind = 'human') AS own,
           (SELECT list(k) FROM classification k WHERE k.text = t.text) AS counts
    FROM texts t"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_random_sequences_of_commands_match_the_model(db, seed):
    chance, model = random.Random(seed), Model({"a": Text([["x"], ["x"], []], {})})
    db.ingest(jsonl(text("a", model.now["a"].cfs)), "c")
    for _ in range(60):
        step(db, model, chance)
        rows = db.sql(STORED).rows
        stored = {r["text"]: Text(r["cfs"], {o[0]: tuple(map(int, o[1:])) for o in r["own"] or ()}) for r in rows}
        assert stored == model.now
        for counted in (counted for row in rows for counted in row["counts"] or ()):
            expected = model.now[counted["text"]]
            order = expected.orders.get(counted["orderer"], range(len(expected.cfs)))
            scores = brute.scores(
                expected.cfs, brute.METRICS[counted["metric"]], order[0] if counted["first"] else None
            )
            assert (counted["better"], counted["equal"], counted["worse"]) == brute.classify(scores, order)
    assert db.check().ok
