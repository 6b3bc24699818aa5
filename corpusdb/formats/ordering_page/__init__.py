"""The page on which one person orders texts. It needs no server, and saves a file that `answers.py` reads."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from corpusdb.formats import answers
from corpusdb.formats.blanks import Blank
from corpusdb.model import digest

INSTRUCTIONS = "Put each text's sentences in the order that makes it easiest to read and understand."


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, autoescape=True).get_template("page.html")


def _task(corpus: str, orderer: str, blank: Blank) -> dict[str, Any]:
    # Browsers give all local files one storage, so `key` tells this work from that on any other page.
    first = blank.cards[0].code if blank.pinned else None
    key = digest(corpus, orderer, blank.text, sorted(card.code for card in blank.cards), first)
    cards = [card._asdict() for card in blank.cards]
    return {"text": blank.text, "key": f"corpusdb-{key:x}", "pinned": blank.pinned, "cards": cards}


def write(corpus: str, orderer: str, blanks: Sequence[Blank], instructions: str | None, answers_file: str) -> str:
    """`answers_file` is the name that the browser will offer for the answers."""
    tasks = [_task(corpus, orderer, blank) for blank in blanks]
    study = {
        "header": {answers.MARK: answers.VERSION, "corpus": corpus, "orderer": orderer},
        "file": answers_file,
        "key": f"corpusdb-{digest([task['key'] for task in tasks]):x}",
        "tasks": tasks,
    }
    return _template().render(orderer=orderer, instructions=instructions or INSTRUCTIONS, study=study)
