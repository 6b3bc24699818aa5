"""Prompts that ask a language model to order texts, as requests of the OpenAI Batch format."""

import json
from collections.abc import Iterator

from corpusdb.formats.batch import Prompt, line_of
from corpusdb.model import Unit
from corpusdb.services.collecting.design import Design

MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000  # in one file, at OpenAI

_INSTRUCTIONS = "Put these {units} in the order that makes the most coherent text."


def requests(design: Design, model: str, runs: int | None) -> Iterator[str]:
    """A line for each run and text. Each has a shuffle of its own, which more runs or fewer texts do not change."""
    for run in range(1, runs + 1) if runs else [0]:
        for offer in design.offers.values():
            prompt = Prompt.make(offer.text, offer.first, run, model, design.settings.seed)
            content = _message(prompt.units(offer.text), offer.first is not None, design.task.instructions)
            body = {"model": model, "messages": [{"role": "user", "content": content}]}
            request = {"custom_id": prompt.custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
            yield json.dumps(request) + "\n"


def _message(units: list[Unit], is_pinned: bool, instructions: str | None) -> str:
    """One message holds all, since some chat templates have no place for a system's."""
    noun = "sentences" if all(unit.sentence for unit in units) else "facts"
    listed = "\n".join(f"{number}. {line_of(unit)}" for number, unit in enumerate(units, 1))
    # The example never has as many numbers as the text has units, so a model that copies it has given no ordering.
    if is_pinned:
        start, example = "Number 1 stays first. ", "1, 4, 2, 5, 3" if len(units) == 4 else "1, 4, 2, 3"
    else:
        start, example = "", "2, 5, 1, 4, 3" if len(units) == 4 else "2, 4, 1, 3"
    return (
        f"{instructions or _INSTRUCTIONS.format(units=noun)}\n\nShuffled {noun}:\n{listed}\n\n"
        f'{start}List all {len(units)} numbers in your order, in a last line such as "Order: {example}".'
    )
