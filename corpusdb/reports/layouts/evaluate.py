"""Systems between chance and the humans."""

from dataclasses import asdict

from corpusdb.model import RB
from corpusdb.reports import claims
from corpusdb.reports.document import Column, Document, Record, Table, label
from corpusdb.reports.phrases import DIFFERENCE, HOLM, PAIR, P, about_texts, interval, left_out, unit, whole
from corpusdb.services.studies import verdicts
from corpusdb.services.studies.evaluate import HUMANS, Evaluation, Scope
from corpusdb.services.studies.measures import MEASURES, POOLED
from corpusdb.words import advice, count, listing, prose

_WITHHELD = claims.WITHHELD | {
    verdicts.NO_ORDERINGS: "no valid ordering",
    verdicts.SAW_REFERENCES: "saw the references",
    verdicts.GIVEN_FIRST: "starts differ",
    verdicts.MOSTLY_CHANCE: "mostly scored as chance",
}


def evaluation(finding: Evaluation) -> Document:
    document = Document(f"Systems against the references: {finding.corpus}", finding.signature)
    document.keep("all", [])
    document.say(about_texts(finding) + left_out(finding.left_out) + claims.clustered(finding.clusters))
    if not finding.all:
        return document.close(
            finding, "The evaluation could not run: no text has a reference and a choice of orderings."
        )
    if finding.systems:
        counts = (Column(key.capitalize(), key, whole) for key in ("valid", "failed", "missing"))
        columns = label("System", "name"), *counts, Column("Share valid", "valid_share", unit), label("Start", "start")
        document.table("systems", "A failure drops, repeats or invents a unit.", finding.systems, *columns)
    if finding.valid == finding.all:
        _scope(document, "all", "All texts", finding.all)
        document.data["valid"] = document.data["all"]
    else:
        _scope(document, "all", "All texts, with failed and missing orderings scored as chance", finding.all)
        if finding.valid:
            _scope(document, "valid", "Texts that every system ordered validly", finding.valid)
        else:
            document.say("No text was ordered validly by every system.")
    if finding.leave_one_out:
        title = "Beside the humans, with each reference left out in turn"
        _scope(document, "leave_one_out", title, finding.leave_one_out)
    else:
        document.say("There is no row for the humans: no text has two references.")
    return document.close(finding, _conclusion(finding, finding.all))


def _scope(document: Document, name: str, title: str, scope: Scope) -> None:
    document.head(f"{title} ({scope.texts:,})")
    _figures(document, name, scope)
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


def _figures(document: Document, name: str, scope: Scope) -> None:
    cells, records = [], []
    headers = {key: measure.header for key, measure in MEASURES.items()}
    if all(row.tau_best.mean == row.tau.mean for row in scope.rows):  # as it is with one reference a text
        del headers["tau_best"]
    for row in scope.rows:
        record: Record = {"name": row.name, "kind": row.kind, "texts": scope.texts}
        for measure in (*MEASURES, *POOLED):
            estimate = getattr(row, measure)
            record |= {measure: estimate.mean, f"{measure}_low": estimate.low, f"{measure}_high": estimate.high}
        records.append(record)
        cells.append([row.name, *(unit(record[measure]) for measure in headers)])
        if scope.texts > 1:
            cells.append(["", *(interval(asdict(getattr(row, measure))).replace(" ", "") for measure in headers)])
    document.keep(name, records)
    caption = "Means over texts, above their 95% intervals."
    caption += " RB, the random baseline, is chance." if name == "all" else " RB is chance."
    document.blocks.append(Table(name, caption, ["", *headers.values()], "w" + "r" * len(headers), cells))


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
        return f"no verdict: {_WITHHELD[test['withheld']]}"
    return test["winner"] or "none"


def _conclusion(finding: Evaluation, scope: Scope) -> str:
    taus = {row.name: row.tau.mean for row in scope.rows}
    if not finding.systems:
        sentences = [
            "The corpus has no system yet" + advice("; add one with `ingest --kind system` or `order --all`") + ".",
            f"Chance is τ {unit(taus[RB])}.",
        ]
    elif finding.leader:
        sentences = [
            _lead(finding, scope, finding.leader),
            *_caveats(finding, finding.leader),
            *_unjudged(finding, scope),
        ]
    else:
        sentences = [*_unjudged(finding, scope), f"Chance is τ {unit(taus[RB])}."]
    if finding.leave_one_out:
        humans, texts = finding.leave_one_out.rows[-1].tau.mean, count(finding.leave_one_out.texts, "text")
        sentences.append(f"The humans reach {unit(humans)} with each other, on {texts}.")
    return prose(sentences)


def _lead(finding: Evaluation, scope: Scope, leader: str) -> str:
    taus = {row.name: row.tau.mean for row in scope.rows}
    rivals = [taus[system.name] for system in finding.systems if system.valid and system.name != leader]
    tests = [test for test in scope.tests if test.measure == "tau" and leader in (test.a, test.b)]
    is_fair = not any(test.withheld == verdicts.GIVEN_FIRST for test in tests)
    verb = "leads with" if len(finding.systems) > 1 and is_fair and all(taus[leader] > t for t in rivals) else "reaches"
    [against_chance] = [test.verdict for test in tests if test.family == RB]

    # Being above chance is said in one breath with the systems that the leader is above.
    said = [claims.above(((test.a, test.b, test.verdict) for test in tests), leader)]
    if not against_chance.is_above:
        said.append(claims.relation(against_chance, "chance"))
    sentence = (
        f"{leader} {verb} τ {unit(taus[leader])} on {count(scope.texts, 'text')}, where chance with a {finding.start} "
        f"start is {unit(taus[RB])}, and {' but '.join(filter(None, said))}."
    )
    level = [test for test in tests if test.family != RB and test.p is not None and not test.winner]
    if level:
        names = listing((test.b if test.a == leader else test.a for test in level), 4, "or")
        sentence += f" It {claims.relation(level[0].verdict, names)}."
    return sentence + claims.sensitivity(test.verdict for test in tests)


def _caveats(finding: Evaluation, leader: str) -> list[str]:
    """What qualifies the leader's figure, and its lead."""
    [own] = [system for system in finding.systems if system.name == leader]
    sentences = []
    if own.fitted:
        sentences.append(f"That figure is too good: its metric was fitted on {own.fitted:,} of these texts.")
    if own.changed:
        sentences.append(f"It ordered {own.changed:,} of them before their content changed.")
    if gaps := [f"{s.failed + s.missing:,} of {s.name}'s" for s in finding.systems if 0 < s.valid < finding.texts]:
        sentences.append(f"Failed and missing orderings count as chance: {listing(gaps, 4)}.")
    return sentences


def _unjudged(finding: Evaluation, scope: Scope) -> list[str]:
    """The systems that get no verdict against chance."""
    causes = {
        verdicts.NO_ORDERINGS: "having no valid ordering",
        verdicts.SAW_REFERENCES: "having seen the references",
        verdicts.GIVEN_FIRST: "whose first unit was given or seems to have been, while chance has a free start",
    }
    tests = [test for test in scope.tests if test.measure == "tau" and test.family == RB]
    sentences = []
    for cause, reason in causes.items():
        if names := [test.a for test in tests if test.withheld == cause]:
            sentences.append(f"There is no verdict on {listing(names, 4)}, {reason}.")
    return sentences
