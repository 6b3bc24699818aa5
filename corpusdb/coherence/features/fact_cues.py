"""What can be said of a fact whose predicate was never seen: its place in the text's graph, and its words.

A fact's first argument is its subject, and the others are its objects. As in `cues`, the names must keep their meaning.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence.features.cues import Cues

FOLLOWS_UP = "(its subject is the other's object)"  # the one cue that depends on the other fact of a pair

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def fact_cues(predicates: Sequence[str], arguments: Sequence[Sequence[str]]) -> list[Cues]:
    subjects = Counter(args[0] for args in arguments if args)
    objects = Counter(name for args in arguments for name in set(args[1:]))
    uses, size, most = Counter(predicates), len(predicates), max(subjects.values(), default=0)
    by_fact = []
    for predicate, args in zip(predicates, arguments, strict=True):
        cues = predicate_words(predicate)
        cues["(its predicate recurs)"] = uses[predicate] > 1
        if args:
            cues["(at the root)"] = args[0] not in objects
            cues["(its subject's share of facts)"] = subjects[args[0]] / size
            cues["(about the main subject)"] = subjects[args[0]] == most
            cues["(its subject's only fact)"] = subjects[args[0]] == 1
        if args[1:]:
            children = sum(subjects[name] for name in set(args[1:]))
            cues["(has children)"] = children > 0
            cues["(its children's share of facts)"] = children / size
            cues["(its object recurs)"] = any(objects[name] > 1 for name in args[1:])
            cues[f"(its object is {kind_of_value(args[-1])})"] = 1.0
        by_fact.append({cue: float(value) for cue, value in cues.items() if value})
    return by_fact


def predicate_words(predicate: str) -> Cues:
    """The words of a predicate: birthPlace, birth_place and 'birth place' all give birth and place."""
    words = _WORD.findall(_CAMEL_CASE.sub(" ", predicate).lower())
    return {word: 1 / math.sqrt(len(words)) for word in words}


def kind_of_value(value: str) -> str:
    if re.search(r"\d{4}-\d\d", value):
        return "a date"
    if re.match(r'"?[-+]?\d', value):
        return "a number"
    return "a string" if value.startswith('"') else "a name"


def follows_up(arguments: Sequence[Sequence[str]]) -> Array:
    """The table [a, b]: 1 if a's subject is an object of b, -1 if b's is one of a, and 0 if neither or both."""
    about: dict[str, list[int]] = {}
    for unit, args in enumerate(arguments):
        if args:
            about.setdefault(args[0], []).append(unit)
    table = np.zeros((len(arguments), len(arguments)))
    for unit, args in enumerate(arguments):
        for name in args[1:]:
            table[about.get(name, []), unit] = 1
    return table - table.T
