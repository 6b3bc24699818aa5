"""The structuring task of DeepNLG (Castro Ferreira et al. 2019): facts in a given order, and how writers cut it.

An entry of WebNLG stands there once for each order that its writers chose, and each of those is a text here.
"""

import re
from collections import Counter
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats import jsonl
from corpusdb.formats.found import Found, FoundOrdering
from corpusdb.formats.intake import Intake
from corpusdb.formats.orderings import plans
from corpusdb.formats.records.values import name, names, typed
from corpusdb.formats.source import Source
from corpusdb.model import Fact, Text, Unit, meta_json

_OPENING = re.compile(r'\s*\[\s*\{\s*"eid":.*?"source":\s*\[\s*"<TRIPLE>"[^{]*\{[^}]*"output":\s*\[\s*"<SNT>"')


def recognise(head: list[str]) -> bool:
    return bool(_OPENING.match(head[0][:5000]))


def read(source: Source, intake: Intake) -> None:
    orders: Counter[str] = Counter()
    for line, _, record in jsonl.records(source, intake):
        with intake.record("text", source.name, line):
            typed(record, dict, "each item")
            size, category, eid = (name(record.get(key), f"`{key}`") for key in ("size", "category", "eid"))
            entry = f"{size}/{category}/{eid}"
            orders[entry] += 1
            units = _units(names(record.get("source"), "`source`"))
            text = Text(f"{entry}/{orders[entry]}", units, meta=meta_json({"category": category}))
            targets = typed(record.get("targets"), list, "`targets`")
            writers = [_ordering(text, target, source.name, line) for target in targets]
            intake.add(Found(text, source.name, line))
            intake.orderings += writers


def _units(tokens: list[str]) -> tuple[Unit, ...]:
    triples = [tokens[at : at + 5] for at in range(0, len(tokens), 5)]
    if any(triple[::4] != ["<TRIPLE>", "</TRIPLE>"] for triple in triples):
        raise InputError("`source` must have a subject, a predicate and an object in each <TRIPLE>. Correct it.")
    facts = [Fact(predicate, (subject, value)) for _, subject, predicate, value, _ in triples]
    return tuple(Unit(str(number), fact.cf, fact) for number, fact in enumerate(facts))


def _ordering(text: Text, target: Any, file: str, line: int) -> FoundOrdering:
    """A plan names only predicates, which may recur. But its order is that of the text, so only its sizes matter."""
    writer = name(typed(target, dict, "each of `targets`").get("lid"), "`lid`")
    sizes = tuple(map(len, plans.between_tags(tuple(names(target.get("output"), "`output`")))))
    return FoundOrdering(text.id, writer, text.unit_ids, file, line, anonymous=True, sentence_sizes=sizes or None)
