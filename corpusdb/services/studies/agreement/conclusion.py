"""The conclusion of `agreement`: which metric is best, how near it comes to the experts, and who stands apart."""

from corpusdb.model import EXP, RB
from corpusdb.render import claims
from corpusdb.render.phrases import are, unit
from corpusdb.services.studies.agreement.result import Agreement, every_verdict
from corpusdb.stats import NOISE
from corpusdb.stats.bounds import Between
from corpusdb.words import listing


def conclusion(finding: Agreement) -> tuple[str, str]:
    """The conclusion and its caveats."""
    if not finding.expert_texts:
        return "The study could not run: no text has two references to set against each other.", ""
    if not (finding.conditions and finding.verdicts):
        return f"No metric could be studied: no text is left on which they have exact BestOrders.{_apart(finding)}", ""
    verdicts, leads = finding.verdicts, finding.leads or []
    taus = {condition.name: condition.tau for condition in finding.conditions}
    highest = max(taus[each.metric] for each in verdicts)
    top = [each for each in verdicts if taus[each.metric] > highest - NOISE]
    names = [each.metric for each in top]
    figure = f"The highest τ is {unit(highest)} ({listing(names)})"
    if finding.best or len(verdicts) == 1:
        figure = f"Its τ is {unit(highest)}" if finding.best else f"{names[0]} has τ {unit(highest)}"
    bounds = f"{figure}, where chance is {unit(taus[RB])} and the experts have {_gap(top)}{unit(taus[EXP])}."

    caveats = claims.power(((each.metric, "chance", each.above_chance) for each in top), largest=1 - taus[RB])
    if any(each.above_chance.is_above for each in top):
        caveats = claims.power((test.a, test.b, test.verdict) for test in leads if {test.a, test.b} & set(names))
    caveats = caveats or claims.power((each.metric, "the experts", each.below_experts) for each in top)
    if withheld := {each.metric: each.above_chance for each in verdicts if each.above_chance.withheld}:
        caveats = f" There is no verdict on {listing(withheld)}: {claims.causes(withheld.values())}.{caveats}"
    every = every_verdict(verdicts, leads)
    said, caveats = f"{_best(finding, verdicts)} {bounds}", caveats + claims.allowed_for(every)
    if limits := claims.holds_for(every):  # they are part of the claim, and a conclusion has room for three sentences
        return said + limits, _apart(finding) + caveats
    return said + _apart(finding), caveats


def _best(finding: Agreement, verdicts: list[Between]) -> str:
    if finding.best:
        others = " and every other metric" if finding.leads else ""
        return f"{finding.best[0]} is best: significantly above chance{others}."
    tested = [each.metric for each in verdicts if each.above_chance.p is not None]
    if not tested:
        return "No metric has a verdict, so none is best."
    if above := [each.metric for each in verdicts if each.above_chance.is_above]:
        subject = "Every metric is" if len(above) == len(verdicts) > 1 else are(above)
        return f"{subject} significantly above chance, but no metric is significantly above all the others."
    # The fewness of the people may be all that hides a lead over chance.
    people = verdicts[0].above_chance.independent.get("person")
    if people and (by_tukey := [metric for metric in finding.above_random or () if metric in tested]):
        which = "every metric" if len(by_tukey) == len(verdicts) > 1 else listing(by_tukey, 12)
        return (
            f"No metric is best: Tukey's test puts {which} above chance for these {people:,} people, but that is not "
            "shown for people in general."
        )
    subject = "No metric" if len(tested) == len(verdicts) else "No metric that could be tested"
    return f"{subject} is significantly above chance, so none is best."


def _gap(top: list[Between]) -> str:
    """Words to go before the experts' τ, if all their tests against the highest metrics find the same gap."""
    gaps = [each.below_experts for each in top]
    if all(gap.is_above for gap in gaps):
        return "significantly more, "
    return "significantly less, " if all(gap.is_below for gap in gaps) else ""


def _apart(finding: Agreement) -> str:
    """A sentence with a space before it, or nothing."""
    clauses = []
    if alone := finding.stand_alone:
        fate = "kept as asked" if finding.kept_stand_alone else "left out"
        clauses.append(
            f"{listing(alone)} {'stands alone, and is' if len(alone) == 1 else 'stand alone, and are'} {fate}"
        )
    if flagged := [name for name in finding.flagged if name not in (alone or ())]:
        clauses.append(f"{are(flagged)} flagged as significantly below the others, and not left out")
    return f" {'; '.join(clauses)}." if clauses else ""
