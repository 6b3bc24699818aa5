"""The units of one ordering as a table, with their transitions."""

from collections.abc import Mapping, Sequence

from corpusdb.reports.document import Table
from corpusdb.services.scoring.single_text import Step


def cf_list(step: Step, entities: Mapping[str, str]) -> str:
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
            content.append(cf_list(step, entities))
        cb = entities.get(step.cb, step.cb) if step.cb else ""
        cells.append([step.unit, "\n".join(content), cb, step.transition or "", "\n".join(step.violations)])
    headers = ["Unit", "Sentence and CF list" if with_cf else "Sentence", "CB", "Transition", "Violates"]
    return Table(name, caption, headers, "wwwll", cells)
