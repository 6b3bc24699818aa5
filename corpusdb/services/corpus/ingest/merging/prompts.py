"""Answers to the prompts of `export --blank --to batch`, each with its text and the order in which it saw the units."""

from collections.abc import Iterator

from corpusdb.coherence import layers
from corpusdb.errors import InputError
from corpusdb.formats.batch import Prompt, text_key
from corpusdb.formats.found import FoundOrdering
from corpusdb.model import CUT_OFF, FIXED, FREE, PROMPTED, Provenance, Text
from corpusdb.services.corpus.ingest.merging.texts import TextMerge
from corpusdb.words import quoted


def with_texts(finds: list[FoundOrdering], texts: TextMerge) -> list[FoundOrdering]:
    """`finds`, of which those that answer a prompt now name their text. A second try outranks one that was cut off."""
    if not any(found.prompt for found in finds):
        return finds
    finds = list(_resolved(finds, texts))
    finished = {_key(found, texts) for found in finds if found.failure_cause != CUT_OFF}
    if not texts.update:
        finished |= {key for key, old in texts.stored.orderings.items() if old.failure_cause != CUT_OFF}
    kept = [found for found in finds if found.failure_cause != CUT_OFF or _key(found, texts) not in finished]
    if len(kept) < len(finds):
        texts.intake.left_out["answers that were cut off, and finished in another try"] += len(finds) - len(kept)
    return kept


def _key(found: FoundOrdering, texts: TextMerge) -> tuple[str, str, str | None]:
    return found.text, found.orderer, found.run or texts.intake.options.run


def _resolved(finds: list[FoundOrdering], texts: TextMerge) -> Iterator[FoundOrdering]:
    by_key = {text_key(name): texts.find(name) for name in (*texts.stored.former_texts, *texts.present)}
    for found in finds:
        if (prompt := Prompt.parse(found.prompt or "")) is None:
            yield found
            continue
        with texts.intake.record("ordering", found.file, found.line):
            if (text := by_key.get(prompt.text)) is None:
                raise InputError(
                    f"no text of this corpus has the prompt {quoted(prompt.custom_id)}. Give the --corpus that it was "
                    "exported from, or one with the same text ids."
                )
            yield found._replace(text=text.id, shown=prompt.shown(text), provenance=_provenance(prompt, text))


def _provenance(prompt: Prompt, text: Text) -> Provenance:
    """`evaluate` must know that a model was given the first unit, even if the model did not always keep it there."""
    digests = layers.digests(text)
    layer = layers.SENTENCES if layers.SENTENCES in digests else layers.UNITS
    return Provenance(FIXED if prompt.first else FREE, PROMPTED, (layer,), digests[layer], fitted=False)
