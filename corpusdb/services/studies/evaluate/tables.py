"""Systems between chance and the humans."""

from dataclasses import asdict

from corpusdb.command.result import layout
from corpusdb.model import RB
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, Record, Table, label
from corpusdb.render.phrases import DIFFERENCE, HOLM, PAIR, P, about_texts, interval, left_out, unit
from corpusdb.services.studies.evaluate import fairness, grouping_tables, groupings, output_tables
from corpusdb.services.studies.evaluate.measures import MEASURES, POOLED
from corpusdb.services.studies.evaluate.paper_table import FAILURES_COUNT, WITHHELD, Paper
from corpusdb.services.studies.evaluate.rankings import HUMANS, Scope
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.stats.verdict import FITTED, LEAK, Verdict
from corpusdb.words import count, listing

_MAIN = ("tau", "tau_best", "perfect_match", "position_accuracy", "lcs")  # a table has no room for more


@layout(Evaluation)
def evaluation(finding: Evaluation) -> Document:
    document = Document(f"Systems against the references: {finding.corpus}", finding.signature)
    document.keep("all", [])
    document.say(about_texts(finding) + left_out(finding.left_out))
    if not finding.all:
        return document.conclude(
            finding, "The evaluation could not run: no text has a reference and a choice of orderings."
        )
    paper = Paper(finding, finding.all)
    document.keep("paper", paper.records)
    document.blocks.append(paper.table())
    grouping_tables.table(document, finding, finding.all)
    if failures := output_tables.failures_in_short(finding):
        document.annotate("failures", failures)
    if command := output_tables.look_closer(finding):
        document.advise(command, "worst")
    with document.details():
        _details(document, finding, finding.all, paper)
    return document.conclude(finding, *_conclusion(finding, finding.all))


def _details(document: Document, finding: Evaluation, everything: Scope, paper: Paper) -> None:
    if paper.has_bold:
        document.advise("In plain text, * stands for bold.", "paper")
    if finding.systems:
        output_tables.systems(document, finding)
        output_tables.failures(document, finding)
        output_tables.runs(document, finding)
        output_tables.by_position(document, finding)
        output_tables.worst(document, finding)
    rule = finding.failure_rule
    _scope(document, "all", "All texts", everything, rule)
    if finding.valid == everything:
        document.data["valid"] = document.data["all"]
    elif finding.valid:
        _scope(document, "valid", "Texts that every system ordered validly", finding.valid, rule)
    else:
        document.say("No text was ordered validly by every system.")
    if finding.leave_one_out:
        title = "Beside the humans, with each reference left out in turn"
        _scope(document, "leave_one_out", title, finding.leave_one_out, rule)
    else:
        document.say("There is no row for the humans: no text has two references.")


def _scope(document: Document, name: str, title: str, scope: Scope, rule: str) -> None:
    document.head(f"{title} ({scope.texts:,})")
    _figures(document, name, scope, rule)
    if name != "leave_one_out":
        _pooled(document, name)
    tests = document.keep(f"{name}_tests", scope.tests)
    with_humans = name == "leave_one_out"
    if shown := [test for test in tests if test["measure"] == "tau" and (test["family"] == HUMANS) == with_humans]:
        document.show(
            f"{name}_tests",
            "Paired tests of mean τ.",
            shown,
            PAIR,
            DIFFERENCE,
            P,
            HOLM,
            Column("Winner", None, _winner, "w"),
        )


def _figures(document: Document, name: str, scope: Scope, rule: str) -> None:
    measures = [measure for measure in MEASURES if getattr(scope.rows[0], measure)]
    records = []
    for row in scope.rows:
        record: Record = {"name": row.name, "kind": row.kind, "texts": scope.texts}
        for measure in (*_MAIN, *POOLED, *measures):
            estimate = getattr(row, measure)
            record |= {measure: estimate.mean, f"{measure}_low": estimate.low, f"{measure}_high": estimate.high}
        for measure in groupings.MEASURES if scope.grouped_texts else ():
            ends = {"": "mean", "_low": "low", "_high": "high"}
            record |= {measure + end: getattr(getattr(row, measure), key, None) for end, key in ends.items()}
        if any(other.tau.sd is not None for other in scope.rows):
            record |= {f"{measure}_sd": getattr(row, measure).sd for measure in measures}
        records.append(record | {"valid_share": row.valid_share, "failure_rule": rule})
    document.keep(name, records)
    main = list(_MAIN)
    if all(row.tau_best.mean == row.tau.mean for row in scope.rows):  # as it is with one reference a text
        main.remove("tau_best")
    caption = "Means over texts, above their 95% intervals."
    caption += " RB, the random baseline, is chance." if name == "all" else " RB is chance."
    if shares := [f"{unit(row.valid_share)} of {row.name}'s" for row in scope.rows if row.valid_share not in (None, 1)]:
        caption += f" Share of orderings that are valid: {listing(shares, len(shares))}."
        caption += f" The others {FAILURES_COUNT[rule]}."
    elif scope.rows[0].valid_share:
        caption += " Every ordering is valid."
    document.blocks.append(_with_intervals(name, caption, scope, main))
    further = [measure for measure in measures if measure not in _MAIN]
    document.blocks.append(_with_intervals(name, "Further measures of the same orderings.", scope, further))


def _with_intervals(name: str, caption: str, scope: Scope, measures: list[str]) -> Table:
    cells = []
    for row in scope.rows:
        estimates = [getattr(row, measure) for measure in measures]
        cells.append([row.name, *(unit(estimate.mean) for estimate in estimates)])
        if scope.texts > 1:
            cells.append(["", *(interval(asdict(estimate)).replace(" ", "") for estimate in estimates)])
    headers = ["", *(MEASURES[measure].header for measure in measures)]
    return Table(name, caption, headers, "w" + "r" * len(measures), cells)


def _pooled(document: Document, name: str) -> None:
    """Where texts have one length, pooling changes nothing and the table is not printed."""
    keys = ["name", *(f"{measure}{end}" for measure in POOLED for end in ("", "_low", "_high"))]
    records = document.keep(f"{name}_pooled", [{key: row[key] for key in keys} for row in document.data[name]])
    if any(abs(row[pooled] - row[plain]) > 1e-9 for row in document.data[name] for pooled, plain in POOLED.items()):
        document.show(
            f"{name}_pooled",
            "Pooled over sentences, so that a long text counts for more.",
            records,
            label("", "name"),
            *(Column(MEASURES[plain].header, pooled, unit) for pooled, plain in POOLED.items()),
        )


def _winner(test: Record) -> str:
    if test["withheld"]:
        return f"no verdict: {WITHHELD[test['withheld']]}"
    return test["winner"] or "none"


def _conclusion(finding: Evaluation, scope: Scope) -> tuple[str, str]:
    """The conclusion and its caveats."""
    top = finding.leader or next(iter(scope.highest["tau"]), RB)
    tests = [test for test in scope.tests if test.measure == "tau"]
    verdicts, caveats = [test.verdict for test in tests], ""
    [chance] = [row.tau.mean for row in scope.rows if row.name == RB]
    if top == RB:
        sentences = [f"The corpus has no system yet, and chance is τ {unit(chance)}."]
        if finding.systems:
            sentences = [*_unjudged(finding, scope), f"Chance is τ {unit(chance)}."]
    else:
        pairs = [(t.a, "chance" if t.family == RB else t.b, t.verdict) for t in tests if top in (t.a, t.b)]
        pairs.sort(key=lambda pair: pair[1] != "chance")  # a long list of names is cut short
        sentences = [_lead(finding, scope, top, pairs)]
        missed = claims.power(pairs[:1], largest=1 - chance) or claims.power(pairs)
        caveats = " ".join(_unjudged(finding, scope)) + missed
    sentences += _format_leads(finding)
    if finding.leave_one_out:
        sentences.append(_beside_humans(finding.leave_one_out, top))
    if cuts := grouping_tables.in_short(finding, scope):  # it comes first where the orders say nothing
        sentences.insert(0 if top == RB and finding.systems else len(sentences), cuts)
    return " ".join(sentences) + claims.holds_for(verdicts), caveats + claims.allowed_for(verdicts)


def _format_leads(finding: Evaluation) -> list[str]:
    losers: dict[tuple[str, bool], list[str]] = {}
    for lead in finding.format_leads:
        losers.setdefault((lead.winner, lead.by_missing), []).append(lead.loser)
    return [
        f"{winner}'s lead over {listing(names, 4)} is {'owed to missing orderings' if missing else 'a lead in format'}"
        ": it vanishes on the texts that both ordered validly."
        for (winner, missing), names in losers.items()
    ]


def _beside_humans(scope: Scope, name: str) -> str:
    """The humans' τ, beside that of a system on the same texts."""
    taus = {row.name: unit(row.tau.mean) for row in scope.rows}
    humans = f"On the {count(scope.texts, 'text')} with several references, the humans reach {taus[HUMANS]}"
    for test in scope.tests:
        if (test.measure, test.a, test.b) == ("tau", name, HUMANS):
            return f"{humans}; {name} has {taus[name]}, and {claims.relation(test.verdict, 'them')}."
    return f"{humans} with each other."


def _lead(finding: Evaluation, scope: Scope, top: str, pairs: list[tuple[str, str, Verdict]]) -> str:
    [tau] = [row.tau.mean for row in scope.rows if row.name == top]
    verb = "leads with" if top == finding.leader and len(finding.systems) > 1 else "reaches"
    [against_chance] = [t.verdict for t in scope.tests if (t.measure, t.a, t.family) == ("tau", top, RB)]
    chance = tau - (against_chance.estimate or 0)  # on the highest system's own units

    said = [claims.above(pairs, top)]
    if level := {b if a == top else a: each for a, b, each in pairs if each.p is not None and not each.significant}:
        said.append(claims.relation(next(iter(level.values())), listing(level, 4, "or")))
    if against_chance.p is None or against_chance.is_below:
        said.append(claims.relation(against_chance, "chance"))
    return (
        f"{top} {verb} τ {unit(tau)} on {count(scope.texts, 'text')} (chance with a {finding.start} "
        f"start is {unit(chance)}), and {', but '.join(filter(None, said))}."
    )


def _unjudged(finding: Evaluation, scope: Scope) -> list[str]:
    """The systems that get no verdict against chance."""
    causes = {
        fairness.NO_ORDERINGS: "having no valid ordering",
        fairness.SAW_REFERENCES: "having seen the references",
        FITTED: "since the metric was fitted on these texts",
        LEAK: "since the original order leaks into the metric",
        fairness.GIVEN_FIRST: "whose first unit was given or seems to have been, while chance has a free start",
    }
    tests = [test for test in scope.tests if test.measure == "tau" and test.family == RB]
    sentences = []
    for cause, reason in causes.items():
        if names := [test.a for test in tests if test.withheld == cause]:
            sentences.append(f"There is no verdict on {listing(names, 4)}, {reason}.")
    omitting = [test for test in scope.tests if test.measure == "tau" and test.withheld == fairness.LOWER_RECALL]
    if names := list(dict.fromkeys(test.a if (test.difference or 0) > 0 else test.b for test in omitting)):
        sentences.append(f"Omitting units makes τ easier, so there is no verdict on the lead of {listing(names, 4)}.")
    return sentences
