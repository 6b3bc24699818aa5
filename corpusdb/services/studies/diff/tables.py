"""Two annotations of the same texts: their agreement, and the units in which they differ."""

from dataclasses import fields

from corpusdb.coherence.centering.transitions import NAMES
from corpusdb.command.result import layout
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import INTERVAL, interval, left_out, percent, unit, whole
from corpusdb.services.studies.diff.result import ChangedUnit, Diff
from corpusdb.stats.verdict import TOO_FEW, Verdict
from corpusdb.words import count

_MOST_CHANGES = 5  # that are printed without --full
_JUDGED = {"transition": "transitions", "nocb": "NOCB"}


@layout(Diff)
def diff(finding: Diff) -> Document:
    document = Document(f"The annotation of {finding.corpus} against {finding.other}", finding.signature)
    sizes = (
        f"{count(finding.texts, 'text')}, {count(finding.units, 'unit')} and {count(finding.transitions, 'transition')}"
    )
    document.say(f"{sizes}.{left_out(finding.left_out)}")
    _kappas(document, finding)
    with document.details():
        _confusion(document, finding)
    _changes(document, finding)
    return document.conclude(finding, _conclusion(finding), claims.allowed_for(finding.verdicts.values()))


def _kappas(document: Document, finding: Diff) -> None:
    rows = [
        {"on": name, "agreement": finding.agreement[name], "kappa": each.estimate, "low": each.low, "high": each.high}
        for name, each in finding.verdicts.items()
    ]
    document.table(
        "kappa",
        f"Cohen's κ. Its intervals rest on {claims.units(finding.verdicts['transition'].independent)}.",
        rows,
        Column("On", "on", _JUDGED.__getitem__, "l"),
        Column("Alike, %", "agreement", lambda share: percent(100 * share)),
        Column("κ", "kappa", unit),
        INTERVAL,
    )


def _confusion(document: Document, finding: Diff) -> None:
    document.table(
        "confusion",
        f"The transitions in {finding.corpus} (rows) and in {finding.other} (columns).",
        [{"transition": name, **counts} for name, counts in finding.confusion.items()],
        label("", "transition"),
        *(Column(name, name, whole) for name in NAMES),
    )


def _changes(document: Document, finding: Diff) -> None:
    document.data["changes"] = [vars(change) for change in finding.changes]
    document.columns["changes"] = [field.name for field in fields(ChangedUnit)]
    cells = []
    for change in sorted(finding.changes, key=lambda change: change.transition == change.other_transition):
        lines = [
            _reading(finding.corpus, change.cf, change.transition, change.cb),
            _reading(finding.other, change.other_cf, change.other_transition, change.other_cb),
        ]
        cells.append([f"{change.text}\n{change.unit}", "\n".join(filter(None, [change.sentence, *lines]))])
    if cells:
        caption, headers = "The units that differ, changed transitions first.", ["Unit", "Sentence and annotations"]
        document.blocks.append(Table("changes", caption, headers, "ww", cells, most_rows=_MOST_CHANGES))


def _reading(corpus: str, cf: list[str], transition: str | None, cb: str | None) -> str:
    step = "" if transition is None else f"{transition} " if cb is None else f"{transition}, CB {cb} "
    return f"{corpus}: {step}[{', '.join(cf)}]"


def _conclusion(finding: Diff) -> str:
    differing = "No unit differs."
    if finding.changed_units:
        differing = (
            f"{count(finding.changed_units, 'unit')} of {finding.units:,} "
            f"{'differs' if finding.changed_units == 1 else 'differ'}: {finding.changed_cf_lists:,} in the CF list, "
            f"and {finding.changed_transitions:,} in the transition."
        )
    transition, nocb = (_kappa(verdict) for verdict in finding.verdicts.values())
    scope = claims.holds_for(finding.verdicts.values())
    return f"{differing} On transitions, κ is {transition}; on NOCB, it is {nocb}.{scope}"


def _kappa(verdict: Verdict) -> str:
    if verdict.estimate is None:
        return "undefined, since " + ("there are none" if verdict.withheld == TOO_FEW else "every unit is of one kind")
    if verdict.withheld == TOO_FEW:
        return f"{unit(verdict.estimate)}, without an interval from {claims.units(verdict.independent)}"
    if verdict.withheld:
        return f"{unit(verdict.estimate)}, which says nothing, since the annotations have no room to agree"
    return f"{unit(verdict.estimate)} {interval(vars(verdict))}"
