"""How well the systems cut their orderings into sentences."""

from corpusdb.model import RB, SYSTEM
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, label
from corpusdb.render.phrases import unit
from corpusdb.services.studies.evaluate.groupings import MEASURES
from corpusdb.services.studies.evaluate.paper_table import row_name
from corpusdb.services.studies.evaluate.rankings import HUMANS, Scope
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.words import count


def table(document: Document, finding: Evaluation, scope: Scope) -> None:
    """Add nothing unless references have sizes. The humans can be scored only against each other."""
    if not scope.grouped_texts:
        return
    caption = (
        f"Grouping into sentences, on {count(scope.grouped_texts, 'text')}. Match: the order and cuts of some "
        "reference. F1: over the pairs of units that share a sentence. Chance orders and cuts at random."
    )
    parts = {"": scope}
    if (left_out := finding.leave_one_out) and left_out.grouped_texts:
        parts["_leave_one_out"] = left_out
        caption += f" LOO: on the {left_out.grouped_texts:,} with several references, each left out in turn."
    keys = {name + part: each.header + (", LOO" if part else "") for part in parts for name, each in MEASURES.items()}
    records: dict[str, Record] = {}
    for part, own in parts.items():
        for row in own.rows:
            if row.grouping_match:
                record = records.setdefault(row.name, {"name": row_name(row), "kind": row.kind} | dict.fromkeys(keys))
                record |= {name + part: getattr(row, name).mean for name in MEASURES}
    columns = (Column(header, key, unit) for key, header in keys.items())
    document.table("grouping", caption, records.values(), label("System", "name"), *columns)


def in_short(finding: Evaluation, scope: Scope) -> str:
    """A sentence on the system that most often matches a reference, or else on the humans; or nothing."""
    matches = {row.name: row.grouping_match.mean for row in scope.rows if row.grouping_match}
    systems = [row.name for row in scope.rows if row.kind == SYSTEM and row.name in matches]
    tests = {t.a: t.verdict for t in scope.tests if (t.measure, t.family) == ("grouping_match", RB)}
    if systems:
        top = max(systems, key=lambda name: (not tests[name].withheld, matches[name]))
        share = (
            f"{top} has a reference's order and cuts on {unit(matches[top])} of {count(scope.grouped_texts, 'text')}"
        )
        if tests[top].withheld:
            return f"{share}."
        return f"{share}, and {claims.relation(tests[top], 'chance')} ({unit(matches[RB])})."
    for row in finding.leave_one_out.rows if finding.leave_one_out else ():
        if row.name == HUMANS and row.grouping_match:
            return f"A human has another's order and cuts {unit(row.grouping_match.mean)} of the time."
    return ""
