"""Telling advice on how to run corpusdb from what a result says, so that the advice stays out of papers.

Advice names a --flag, or a `command` in backquotes. It is a parenthesis, a sentence, or the end of a sentence from a
semicolon on. So state a fact without either, and give the advice apart from it:

    E3 is left out (see --keep-stand-alone). Five texts are too long; --exact-up-to takes more. `show` lists them.
"""

import re

_COMMANDS = (
    "corpusdb|pip|agreement|annotate|check|compare|completion|consensus|correlate|demo|evaluate|export|fit|ingest|list|"
    "log|metrics|order|query|remove|rename|report|score|show|sql|undo|upgrade"
)
_ADVICE = re.compile(rf"(?<![^\s(`])--[a-z]{{2}}|`({_COMMANDS})[ `]")
_PARENTHESIS = re.compile(r" \([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.?!]) +")


def without_advice(text: str, keep_opening: bool = False) -> str:
    """`keep_opening` spares the first clause whatever it names: a warning or a finding must never vanish."""
    if not _ADVICE.search(text):
        return text
    text = _PARENTHESIS.sub(lambda found: "" if _ADVICE.search(found[0]) else found[0], text)
    sentences = []
    for number, sentence in enumerate(_SENTENCE_END.split(text)):
        sentences.append(_up_to_advice(sentence, keep_opening and number == 0))
    return " ".join(filter(None, sentences))


def _up_to_advice(sentence: str, keep_opening: bool) -> str:
    clauses = sentence.split("; ")
    for number, clause in enumerate(clauses):
        if number == 0 and keep_opening:
            continue
        if _ADVICE.search(clause):
            return "; ".join(clauses[:number]) + "." if number else ""
    return sentence
