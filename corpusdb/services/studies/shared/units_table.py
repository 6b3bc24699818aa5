"""An ordering as a table of its units, each with its transition."""

from collections.abc import Mapping, Sequence

from corpusdb.render.document import Table
from corpusdb.scoring.single_text import Step
from corpusdb.words import listing

LONG = 20  # units, above which a terminal gets a text in short
_BESIDE = 60  # characters of a sentence and a CB, up to which the transition has columns of its own


def _cf_list(step: Step, entities: Mapping[str, str]) -> str:
    if step.cf is None:
        return "not annotated"
    return f"[{', '.join(entities.get(entity, entity) for entity in step.cf)}]"


def units_table(name: str, caption: str, steps: Sequence[Step], entities: Mapping[str, str], with_cf: bool) -> Table:
    """`entities` has the words to print for entities that are only numbered."""
    if all(step.cf is None and step.sentence for step in steps):
        return Table(name, caption, ["Unit", "Sentence"], "ww", [[step.unit, step.sentence or ""] for step in steps])
    cells = []
    for step in steps:
        content = [step.sentence] if step.sentence else []
        if with_cf or not content:
            content.append(_cf_list(step, entities))
        cb = entities.get(step.cb, step.cb) if step.cb else ""
        cells.append([step.unit, "\n".join(content), cb, step.transition or "", "\n".join(step.violations)])
    if max(len(line) for row in cells for line in row[1].split("\n")) + max(len(row[2]) for row in cells) <= _BESIDE:
        headers = ["Unit", "Sentence and CF list" if with_cf else "Sentence", "CB", "Transition", "Violates"]
        return Table(name, caption, headers, "wwwll", cells)
    stacked = [[unit, "\n".join(filter(None, (content, _transition(*rest))))] for unit, content, *rest in cells]
    header = "Sentence, CF list and transition" if with_cf else "Sentence and transition"
    return Table(name, caption, ["Unit", header], "ww", stacked)


def _transition(cb: str, name: str, violations: str) -> str:
    violates = f"; violates {listing(violations.split())}" if violations else ""
    return name and f"→ {name}{cb and f', CB {cb}'}{violates}"
