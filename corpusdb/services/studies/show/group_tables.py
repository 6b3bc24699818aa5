"""`show --by`: each group's transitions, and the tests between the groups."""

from collections.abc import Mapping

from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, as_record
from corpusdb.render.phrases import HOLM, P, group_name, percent, whole
from corpusdb.services.studies.show.profile import Profile
from corpusdb.words import listing


def side_by_side(document: Document, finding: Profile, headers: Mapping[str, str]) -> str:
    """Add the tables, and return the sentence that sums them up. `headers` has one for each transition."""
    field, groups, tests = finding.by or "", finding.transition_groups or [], finding.transition_tests or []
    rows = []
    for group in groups:
        total = sum(group.transitions.values())
        shares = {name: 100 * group.transitions.get(name, 0) / total if total else None for name in headers}
        rows.append({"value": group.value, "texts": group.texts, "transitions": total} | shares)
    document.table(
        "transition_groups",
        "The transitions in each group's references, in percent.",
        rows,
        Column(field, None, lambda row: group_name(row["value"]), "w"),
        Column("Texts", "texts", whole),
        *(Column(header, name, percent) for name, header in headers.items()),
    )

    mean_shares = {group.value: group.mean_shares for group in groups}

    def extreme(header: str, key: str) -> Column:
        def cell(row: Record) -> str:
            if not row["estimate"]:
                return ""
            return f"{percent(100 * mean_shares[row[key]][row['transition']])} {group_name(row[key])}"

        return Column(header, None, cell, "w")

    verdicts = [test.verdict for test in tests]
    records = [
        {"transition": test.transition, "highest": test.highest, "lowest": test.lowest, **as_record(test.verdict)}
        for test in tests
    ]
    document.keep("transition_tests", records)
    if all(verdict.p is None for verdict in verdicts):
        return "No test could run: it needs two groups of two or more independent texts, and transitions that differ."
    caption = "Tests on each transition's mean share of a text, in percent."
    columns = Column("Transition", "transition", align="l"), extreme("Highest", "highest"), extreme("Lowest", "lowest")
    document.show("transition_tests", caption, records, *columns, P, HOLM)
    document.annotate("transition_tests", claims.allowed_for(verdicts))
    if untested := [group_name(group.value) for group in groups if not group.is_tested]:
        document.annotate("transition_tests", f"Too small to take part in the tests: {listing(untested)}.")
    conclusion = claims.groups_differ({test.transition: test.verdict for test in tests})
    return conclusion + claims.holds_for(verdicts)
