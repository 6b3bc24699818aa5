"""The page on which one person orders, rates or compares texts.

A page that is mailed needs no server, and saves a file that `answers.py` reads. The one that `collect` serves has no
texts in it, and gets them once the person has consented.
"""

import json
import re
import secrets
from functools import cache
from pathlib import Path
from typing import Any

from corpusdb.formats.pages.trials import LONGEST_COMMENT, ORDER, PREFER, RATE, Booklet, Task, direction

_TITLES = {ORDER: "Ordering texts", RATE: "Rating texts", PREFER: "Comparing texts"}
_INSTRUCTIONS = {
    ORDER: "Put each text's sentences in the order that makes it easiest to read and understand.",
    RATE: "Read each text, and rate how easy the order of its sentences makes it to read and understand.",
    PREFER: "The two versions of each text have the same sentences. Choose the one that is easier to understand.",
}
_ON_A_SCALE = {
    RATE: "Read each text, and rate it for {}.",
    PREFER: "The two versions of each text have the same sentences. Choose the one that is better for {}.",
}


@cache
def _template() -> Any:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("page.html", globals={"direction": direction, "longest_comment": LONGEST_COMMENT})


def _render(task: Task, study: dict[str, Any], **more: object) -> str:
    usual = _ON_A_SCALE[task.name].format(task.scale) if task.scale else _INSTRUCTIONS[task.name]
    instructions = task.instructions or usual
    return _template().render(task=task, title=_TITLES[task.name], instructions=instructions, study=study, **more)


def write(header: dict[str, Any], task: Task, booklet: Booklet, stem: str) -> str:
    """A page to mail. Each has a key of its own, so none opens with another's work, or saves over another's file."""
    key = secrets.token_hex(8)
    study = {
        "header": header,
        "file": f"answers-{stem}-{key[-6:]}.json",
        "key": f"corpusdb-{key}",
        "tasks": booklet.trials,
        "ties": booklet.ties,
    }
    return _render(task, study, person=header["orderer"], served=False)


def served(task: Task, consent: str | None, collection: str) -> str:
    """The one page of a `collection`, for everybody."""
    return _render(task, {"collection": collection}, consent=consent, served=True)


def batch_of(page: str) -> tuple[object, ...] | None:
    """The corpus, task, scale and texts of a mailed page of any release. None for any other content."""
    found = re.search(r'<script id="study" type="application/json">(.*?)</script>', page)
    try:
        study = json.loads(found[1] if found else "")
        header, texts = study["header"], {trial["text"] for trial in study["tasks"]}
        return header["corpus"], header.get("task", ORDER), header.get("scale"), texts
    except (ValueError, LookupError, TypeError):
        return None
