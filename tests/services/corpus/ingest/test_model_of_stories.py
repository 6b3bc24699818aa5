"""Random edits to a file of stories, against a model in which people's work belongs to the sentences that they saw.

A story's id is its line and a unit's id is its place, so nearly every edit gives content to another id.
"""

import random
import string
from collections import Counter
from typing import NamedTuple

import pytest

import corpusdb

from helpers import jsonl

EDITS = ["insert", "delete", "swap", "reorder", "reorder", "grow", "shorten", "correct", "reword", "replace"]
WORK = ["ordering", "rating", "preference"]


class Story(NamedTuple):
    """`work` has what each person did, with the sentences in the order that they saw or gave."""

    sentences: tuple
    work: frozenset = frozenset()


def sentence(chance):
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(4)) + "."


def story(chance):
    return Story(tuple(sentence(chance) for _ in range(3)))


def with_sentences(old, sentences):
    """An ordering needs the same sentences as before. A judgement needs only those that were seen."""
    now = set(sentences)
    stays = {
        (what, who, seen)
        for what, who, seen in old.work
        if (now == set(seen) if what == "ordering" else now >= set(seen))
    }
    return Story(tuple(sentences), frozenset(stays))


def edited(stories, edit, chance):
    stories, at = list(stories), chance.randrange(len(stories))
    old = stories[at]
    sentences, place = list(old.sentences), chance.randrange(len(old.sentences))
    if edit == "insert":
        stories.insert(at, story(chance))
    elif edit == "delete" and at < len(stories) - 1 > 1:  # --update keeps a last story that the file lacks
        del stories[at]
    elif edit == "swap":
        chance.shuffle(stories)
    elif edit == "reorder":
        stories[at] = with_sentences(old, chance.sample(sentences, len(sentences)))
    elif edit == "grow":
        stories[at] = with_sentences(old, [*sentences[:place], sentence(chance), *sentences[place:]])
    elif edit == "shorten" and len(sentences) > 3:
        stories[at] = with_sentences(old, sentences[:place] + sentences[place + 1 :])
    elif edit == "reword":
        stories[at] = with_sentences(old, [*sentences[:place], sentence(chance), *sentences[place + 1 :]])
    elif edit == "replace":
        stories[at] = story(chance)
    elif edit == "correct":

        def mended(seen):
            return tuple(f"x{words}" if words == sentences[place] else words for words in seen)

        stories[at] = Story(mended(sentences), frozenset((what, who, mended(seen)) for what, who, seen in old.work))
    return stories


def ingest(db, stories, **options):
    db.ingest(jsonl(*({"sentences": one.sentences} for one in stories)), "c", **options)


def worked_on(db, stories, what, who, chance):
    at = chance.randrange(len(stories))
    seen, record = stories[at].sentences, {"rater": who, "rating": 4}
    if what == "preference":
        record = {"rater": who, "left": "original", "right": "RB", "preferred": "tie"}
    if what == "ordering":
        order = chance.sample(range(len(seen)), len(seen))
        seen, record = tuple(seen[place] for place in order), {"orderer": who, "ordering": order}
    db.ingest([{"text": f"in.jsonl:{at + 1}"} | record], "c")
    return [*stories[:at], stories[at]._replace(work=stories[at].work | {(what, who, seen)}), *stories[at + 1 :]]


STORED = """
    SELECT text, map(list(unit ORDER BY position), list(sentence ORDER BY position)) AS wording,
           (SELECT list(w) FROM (SELECT text, 'ordering' AS what, orderer AS who, units
                                 FROM orderings WHERE kind = 'human'
                                 UNION ALL SELECT text, 'rating', rater, ordering FROM ratings
                                 UNION ALL SELECT text, 'preference', rater, left_ordering FROM preferences) w
            WHERE w.text = l.text) AS work
    FROM cf_lists l GROUP BY text"""


def stored(db):
    return {
        row["text"]: Story(
            tuple(row["wording"].values()),
            frozenset((w["what"], w["who"], tuple(map(row["wording"].get, w["units"]))) for w in row["work"] or ()),
        )
        for row in db.sql(STORED).rows
    }


def amount_of_work(stories):
    return sum(len(one.work) for one in stories)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_work_names_the_sentences_that_its_person_saw(db, seed):
    chance, seen = random.Random(seed), Counter()
    now, past, future = [story(chance) for _ in range(3)], [], []
    ingest(db, now)
    for step in range(60):
        action = chance.choice([*EDITS, *WORK * 3, *["undo"] * 4, *["redo"] * (20 if future else 0)])
        after = now
        if action == "undo" and past:
            db.undo(yes=True)
            future.append(now)
            now = after = past.pop()
        elif action == "redo":
            db.redo()
            past.append(now)
            now = after = future.pop()
        elif action in WORK:
            after = worked_on(db, now, action, f"P{step}", chance)
        elif action in EDITS:
            after = edited(now, action, chance)
            if is_loss := amount_of_work(after) < amount_of_work(now):
                with pytest.raises(corpusdb.InputError, match=r"would lose.*`yes=True` goes on"):
                    ingest(db, after, update=True)
                seen["loss"] += 1
            ingest(db, after, update=True, yes=is_loss)
        if after != now:
            past, now, future = [*past, now], after, []
        seen[action] += 1
        assert stored(db) == {f"in.jsonl:{line}": one for line, one in enumerate(now, 1)}, (step, action)
    assert seen["redo"] >= 3 and seen["loss"] and db.check().ok
