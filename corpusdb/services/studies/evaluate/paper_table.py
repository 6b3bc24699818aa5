"""The table of systems that goes into a paper as it is: its caption explains every row and mark."""

from dataclasses import replace

from corpusdb.command.study import SYNTHETIC
from corpusdb.model import CHANCE, FIXED, RB, REPAIR, SYSTEM, ZERO
from corpusdb.render import claims
from corpusdb.render.document import Marked, Record, Table
from corpusdb.render.phrases import interval, name_references, unit
from corpusdb.services.studies.evaluate import fairness
from corpusdb.services.studies.evaluate.measures import MEASURES, Figures
from corpusdb.services.studies.evaluate.rankings import HUMANS, Scope
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.words import count, listing

WITHHELD = claims.WITHHELD | {
    fairness.NO_ORDERINGS: "no valid ordering",
    fairness.SAW_REFERENCES: "saw the references",
    fairness.GIVEN_FIRST: "starts differ",
    fairness.MOSTLY_CHANCE: "mostly failed",
    fairness.LOWER_RECALL: "higher τ with lower recall",
}
FAILURES_COUNT = {CHANCE: "count as chance", ZERO: "count as 0", REPAIR: "are repaired, with the missing units last"}

_COMPLETE = ("tau", "tau_best", "perfect_match", "position_accuracy", "first_accuracy", "last_accuracy", "lcs")
_PARTIAL = ("tau", "perfect_match", "first_accuracy", "last_accuracy", "precision", "recall", "f1")
_MEANINGS = {
    "tau_best": "τ with the nearest reference",
    "perfect_match": "exact matches",
    "position_accuracy": "units in the right place",
    "first_accuracy": "right first units",
    "last_accuracy": "right last units",
    "lcs": "longest common subsequence",
}
_ROOM_FOR_INTERVAL = 6  # measures


class Paper:
    """`records` has every measure, whichever of them the table has room for.

    All rows have the same texts and references. A human can only be scored against the others, so beside the humans
    everyone is. Where that would lose most of the texts, the table goes without the humans.
    """

    def __init__(self, finding: Evaluation, scope: Scope) -> None:
        if finding.leave_one_out and 2 * finding.leave_one_out.texts >= scope.texts:
            scope = finding.leave_one_out
        self.finding, self.scope, self.rows = finding, scope, scope.rows
        self.tests = [test for test in scope.tests if test.family != HUMANS]
        self.has_partial = scope.rows[0].recall is not None
        self.runs = {system.name: system.runs for system in finding.systems}
        self.measures = [name for name in (_PARTIAL if self.has_partial else _COMPLETE) if self._is_telling(name)]
        self.records = [self._record(row) for row in self.rows]
        self.has_bold = any(record[f"{measure}_bold"] for record in self.records for measure in self.measures)
        self._used = "".join(record[f"{measure}_marks"] for record in self.records for measure in self.measures)

    def _is_telling(self, measure: str) -> bool:
        if measure == "tau_best":  # it is τ where each text has one reference
            return any(row.tau_best.mean != row.tau.mean for row in self.scope.rows)
        if measure == "first_accuracy" and self.finding.start == FIXED:
            return any(row.first_accuracy.mean != 1 for row in self.rows)
        return True

    def _record(self, row: Figures) -> Record:
        is_system = row.kind == SYSTEM
        record: Record = {"name": row.name, "kind": row.kind, "runs": self.runs[row.name] if is_system else None}
        record |= {"texts": self.scope.texts, "valid_share": row.valid_share, "failure_rule": self.finding.failure_rule}
        for measure, highest in self.scope.highest.items():
            estimate = getattr(row, measure)
            tests = [(test.a, test.b, test.verdict) for test in self.tests if test.measure == measure]
            record |= {
                measure: estimate.mean,
                f"{measure}_sd": estimate.sd,
                f"{measure}_bold": is_system and 1 < len(self.runs) > len(highest) and row.name in highest,
                f"{measure}_marks": claims.marks(tests, row.name, highest, RB) if is_system else "",
            }
        return record

    def table(self) -> Table:
        columns = {"System": [row_name(row) for row in self.rows]}
        columns["Valid"] = [_share(row.valid_share) for row in self.rows]
        for measure in self.measures:
            columns["τ" if measure == "tau" else MEASURES[measure].header] = self._column(measure)
            if measure == "tau" and self._has_interval():
                columns["95% CI"] = [interval(vars(row.tau)).replace(" ", "") for row in self.rows]
        caption = " ".join([*self._setting(), *self._legend("Bold"), *self._caveats()])
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        table = Table("paper", caption, list(columns), "wr" + "l" * (len(columns) - 2), cells, is_for_paper=True)
        return replace(table, brief=replace(table, caption=" ".join(self._legend("*"))))

    def _has_interval(self) -> bool:
        is_narrow = len(self.measures) <= _ROOM_FOR_INTERVAL and max(self.runs.values(), default=1) == 1
        return is_narrow and self.rows[0].tau.low is not None

    def _column(self, measure: str) -> list[str]:
        figures = [unit(record[measure]) for record in self.records]
        cells: list[str] = []
        for figure, record in zip(figures, self.records, strict=True):
            sd = record[f"{measure}_sd"]
            aligned = figure.rjust(max(map(len, figures)))
            cells.append(
                Marked(aligned, record[f"{measure}_bold"], record[f"{measure}_marks"], "" if sd is None else unit(sd))
            )
        return cells

    def _setting(self) -> list[str]:
        finding = self.finding
        start = "with the first unit given" if finding.start == FIXED else "with a free start"
        people = count(len(finding.references), "reference ordering")
        against = name_references(finding.references) if len(finding.references) == 1 else f"up to {people} each"
        meanings = [f"{MEASURES[name].header}: {_MEANINGS[name]}." for name in self.measures if name in _MEANINGS]
        sentences = [f"Means over {count(self.scope.texts, 'text')}, {start}, against {against}."]
        if self.has_partial:
            sentences.append(
                "τ: Kendall's τ-b over the units that both have. Precision, recall and F1: of the units kept."
            )
        else:
            sentences.append("τ: Kendall's τ.")
        if any(system.partial for system in finding.systems):
            mean = ", and its row is the mean over systems" if len(self.runs) > 1 else ""
            meanings.append(f"Chance orders the units that a system kept{mean}.")
        return [*sentences, *meanings]

    def _legend(self, bold: str) -> list[str]:
        finding = self.finding
        rule = FAILURES_COUNT[finding.failure_rule]
        if self.has_partial and finding.failure_rule == CHANCE:
            rule += " (as 0 in precision, recall and F1)"
        sentences = [f"Failed and missing orderings {rule}."] if self.runs else []
        if several := {name: runs for name, runs in self.runs.items() if runs > 1}:
            numbers = set(several.values())
            each = listing((f"{runs:,} of {name}" for name, runs in several.items()), len(several))
            sentences.append(
                f"±: SD over {numbers.pop():,} runs." if len(numbers) == 1 else f"±: SD over runs ({each})."
            )
        if self.scope is finding.leave_one_out:
            sentences.append(
                f"All rows have the {count(self.scope.texts, 'text')} with several references, and are scored as a "
                "human is: with each reference left out in turn."
            )
        if self.has_bold:
            fair = " that can be compared" if claims.NO_VERDICT in self._used else ""
            sentences.append(f"{bold}: the highest of the systems{fair}.")
        return [*sentences, *self._marks()]

    def _marks(self) -> list[str]:
        tests = [test for test in self.tests if test.measure in self.measures]
        causes = [WITHHELD[test.withheld] for test in tests if test.withheld]
        return [claims.key_to_marks(self._used, len(self.runs) > 1, causes)] if self.runs else []

    def _caveats(self) -> list[str]:
        clustered = claims.scope(test.verdict for test in self.tests if test.measure in self.measures).strip()
        return [*filter(None, [clustered]), *({SYNTHETIC} & set(self.finding.notes))]


def row_name(row: Figures) -> str:
    return row.name if row.kind == SYSTEM else "Chance" if row.name == RB else "Humans"


def _share(share: float | None) -> str:
    """One failure among thousands does not round to 100%."""
    if share is None:
        return ""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"
