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
    reach = f"{listing(names)} {'reaches' if len(top) == 1 else 'reach'} τ {unit(highest)}"
    if not finding.best and len(top) < len(verdicts):
        reach = f"At the top, {reach}"
    bounds = f"{reach}, where chance is {unit(taus[RB])} and the experts have {unit(taus[EXP])}{_gap(top)}."

    pairs = [(each.metric, "chance", each.above_chance) for each in top]
    if any(each.above_chance.is_above for each in top):
        pairs = [(test.a, test.b, test.verdict) for test in leads if {test.a, test.b} & set(names)]
    caveats = claims.power(pairs) or claims.power((each.metric, "the experts", each.below_experts) for each in top)
    if withheld := {each.metric: each.above_chance for each in verdicts if each.above_chance.withheld}:
        caveats = f"There is no verdict on {listing(withheld)}: {claims.causes(withheld.values())}.{caveats}"
    every = every_verdict(verdicts, leads)
    said = f"{_best(finding, verdicts)} {bounds}{_apart(finding)}{claims.holds_for(every)}"
    return said, caveats + claims.allowed_for(every)


def _best(finding: Agreement, verdicts: list[Between]) -> str:
    if finding.best:
        others = " and every other metric" if finding.leads else ""
        return f"{finding.best[0]} is best: significantly above chance{others}."
    tested = [each.metric for each in verdicts if each.above_chance.p is not None]
    if not tested:
        return "No metric has a verdict, so none is best."
    if above := [each.metric for each in verdicts if each.above_chance.is_above]:
        subject = "Every metric is" if len(above) == len(verdicts) else are(above)
        return f"{subject} significantly above chance, but none is significantly above every other, so none is best."
    sentence = "no metric" if len(tested) == len(verdicts) else "no metric that could be tested"
    sentence += " is significantly above chance"
    if not (people := verdicts[0].above_chance.independent.get("person")):
        return f"{sentence.capitalize()}, so none is best."
    sentence = f"With {people:,} people, {sentence}, so none is best"
    # The fewness of the people may be all that hides a lead over chance.
    if by_tukey := [metric for metric in finding.above_random or () if metric in tested]:
        which = "every metric" if len(by_tukey) == len(verdicts) > 1 else listing(by_tukey, 12)
        return f"{sentence}; for these people alone, Tukey's test puts {which} above chance."
    return f"{sentence}."


def _gap(top: list[Between]) -> str:
    """The end of the sentence on the highest metrics' τ, if their tests against the experts all say the same."""
    gaps = [each.below_experts for each in top]
    if all(gap.is_above for gap in gaps):
        return ", which is significantly more"
    if all(gap.is_below for gap in gaps):
        return ", which is significantly less"
    if all(gap.p is not None and not gap.significant for gap in gaps):
        return "; the gap to the experts is not significant"
    return ""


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
