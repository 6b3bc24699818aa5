"""`agreement` in the four steps of the 2005 paper, with each person's standing beside them."""

from corpusdb.command.result import layout
from corpusdb.model import EXP, RB
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, as_record, label
from corpusdb.render.phrases import HOLM, INTERVAL, PAIR, P, about_texts, are, interval, left_out, p_value, unit, whole
from corpusdb.services.studies.agreement import tukey
from corpusdb.services.studies.agreement.experts import Expert, Mean, PairTau
from corpusdb.services.studies.agreement.result import Agreement, every_verdict
from corpusdb.services.studies.agreement.tukey import CUT_ROWS, MOST_ROWS
from corpusdb.stats.anova import Analysis
from corpusdb.stats.bounds import Between
from corpusdb.stats.crowds import HARD_TEXTS
from corpusdb.stats.verdict import PairTest
from corpusdb.words import count, listing

_MEAN_COLUMNS = (Column("τ", "tau", unit), INTERVAL, Column("Texts", "texts", whole))


@layout(Agreement)
def agreement(finding: Agreement) -> Document:
    document = Document(f"Agreement with the experts: {finding.corpus}", finding.signature)
    document.keep("conditions", finding.conditions or [])
    about = about_texts(finding)
    if finding.expert_texts > finding.texts:
        about += f" Steps 1 to 3 need no metric, and have {count(finding.expert_texts, 'text')}."
    document.say(about + left_out(finding.left_out))
    if finding.kendall_w is not None and finding.kendall_w_chance is not None:
        document.say(
            f"Kendall's W of a text's references, over the units that may move, is {unit(finding.kendall_w)} on "
            f"average, where chance is {unit(finding.kendall_w_chance)}."
        )
    if finding.all_texts:
        document.say(
            f"Keeping only texts whose references begin alike keeps those on which people agree most. Over all "
            f"{count(finding.all_texts.texts, 'text')} with two references, the experts' τ is "
            f"{unit(finding.all_texts.tau)}.",
            "note",
        )
        document.advise("--start free uses them all.")
    if finding.experts and finding.tau_matrix and finding.steps.experts:
        document.head("1. Experts against each other")
        _matrix(document, finding.tau_matrix, [expert.name for expert in finding.experts])
        tukey.show_test(document, "tukey_experts", finding.steps.experts, _only_on(finding, finding.steps.experts))
        document.head("2. Stand-alone experts")
        _experts(document, finding.experts)
        document.say(f"{_stand_alone(finding, finding.steps.experts)} {_flags(finding, finding.experts)}".strip())
        if finding.stand_alone or finding.flagged:
            document.advise("--without leaves a person out, and --keep-stand-alone keeps everyone in.", "experts")
        document.head("3. Experts against the random baseline (RB)")
        _against_random(document, finding, finding.steps.experts)
    elif not finding.expert_texts:
        document.advise("`compare` and `evaluate` need only one reference.")
    else:
        document.say("Steps 1 to 3 could not run: they need two experts who are not anonymous.")
    if finding.conditions and finding.steps.metrics:
        document.head("4. Metrics against the bounds")
        caption = "Mean τ with the experts. EXP stands for the experts themselves, and RB for the random baseline."
        document.table("conditions", caption, finding.conditions, label("Condition", "name"), *_MEAN_COLUMNS)
        tukey.show_test(document, "tukey", finding.steps.metrics)
    if finding.verdicts:
        _verdicts(document, finding.verdicts, finding.leads or [])
    if finding.crossed:
        document.keep("crossed", finding.crossed.differences)
    return document.conclude(finding, _conclusion(finding))


def _only_on(finding: Agreement, step: Analysis) -> str:
    """Words to go before a test of steps 1 to 3 that cannot use all the texts."""
    if step.texts == finding.panel_texts:
        return ""
    return f"Only on the {step.texts:,} of {count(finding.panel_texts, 'text')} that all experts ordered. "


def _matrix(document: Document, matrix: list[PairTau], names: list[str]) -> None:
    records = document.keep("tau_matrix", [dict(vars(pair)) for pair in matrix])
    caption, taus = "Mean τ of each pair of experts.", {(pair.a, pair.b): pair.tau for pair in matrix}

    def cell(a: int, b: int) -> str:
        return unit(taus[names[a], names[b]]) if (names[a], names[b]) in taus else ""

    if table := tukey.triangle("tau_matrix", caption, names, cell):
        document.blocks.append(table)
        return
    if len(records) > MOST_ROWS:
        caption += f" Of the {len(records):,} pairs, the {CUT_ROWS} that share the most texts."
        document.advise("--table tau_matrix --format csv lists every pair.", "tau_matrix")
        records = sorted(records, key=lambda pair: (-pair["texts"], pair["tau"]))[:CUT_ROWS]
    columns = label("Expert", "a"), label("Expert", "b"), Column("τ", "tau", unit), Column("Texts", "texts")
    document.show("tau_matrix", caption, records, *columns)


def _experts(document: Document, experts: list[Expert]) -> None:
    records = document.keep("experts", experts)
    caption = (
        "Each expert's mean τ with the others, beside chance and the others' τ among themselves. Each p is adjusted "
        "over people, and * flags those who are significantly below the others."
    )
    if len(records) > MOST_ROWS:
        flagged = sum(expert.flagged for expert in experts)
        shown = min(max(CUT_ROWS, flagged + 3), MOST_ROWS)
        caption += f" Of the {len(records):,} people, {shown} are shown, the flagged and the lowest first."
        document.advise("--table experts --format csv lists everyone, and `report` plots them.", "experts")
        records = sorted(records, key=lambda expert: (not expert["flagged"], expert["tau"]))[:shown]
    document.show(
        "experts",
        caption,
        records,
        Column("Expert", None, lambda expert: f"{expert['name']} *" if expert["flagged"] else expert["name"], "w"),
        *_MEAN_COLUMNS,
        Column("Chance", "chance", unit),
        Column("p above", "p_chance", p_value),
        Column("Others", "others", unit),
        Column("p below", "p_others", p_value),
    )
    if paired := [expert.name for expert in experts if expert.others is not None and not expert.same_texts]:
        document.annotate(
            "experts",
            f"{are(paired) if len(paired) < 5 else f'{len(paired):,} people are'} tested against what their partners "
            "reach with other people, since few of their texts have three orderings. That needs three partners.",
        )


def _stand_alone(finding: Agreement, step: Analysis) -> str:
    if finding.stand_alone is None:
        return "Whether anyone stands alone could not be judged without the test of step 1."
    if finding.stand_alone:
        apart = f"By our rule {are(finding.stand_alone)} apart from the majority"
        if finding.kept_stand_alone:
            return f"{apart}, and kept in step 4, as asked."
        return f"{apart}, and left out of step 4."
    texts = f"sees only {step.texts:,} of the texts" if step.texts < finding.panel_texts else "needs large gaps"
    if finding.flagged:
        return f"Our rule for standing alone is strict and {texts}, and it singles out no one."
    return f"Nobody stands alone by our rule, which is strict and {texts}."


def _flags(finding: Agreement, experts: list[Expert]) -> str:
    untested = sum(expert.p_others is None for expert in experts)
    if untested == len(experts):
        sentences = ["Nobody can be flagged: too few share texts to tell a careless person from hard texts."]
    elif finding.flagged:
        sentences = [f"{are(finding.flagged)} flagged as significantly below the others."]
    else:
        sentences = ["Nobody is flagged as significantly below the others." + _could_have_found(experts)]
    if 0 < untested < len(experts):
        sentences.append(f"There is no verdict on {count(untested, 'person', 'people')}.")
    if unclear := [expert.name for expert in experts if expert.below_others.withheld == HARD_TEXTS]:
        sentences.append(f"{are(unclear)} low, but no lower than hard texts could explain.")
    if not set(finding.flagged) <= set(finding.stand_alone or ()):
        sentences.append("A flag leaves nobody out.")
    # Those who are flagged pull everyone else's τ toward chance, so then only their own is worth a word.
    judged = [expert for expert in experts if expert.flagged] or experts
    if doubtful := [each for each in judged if each.p_chance is not None and not each.above_chance.significant]:
        reach = claims.sensitivity((each.above_chance for each in doubtful), "a lead of {} over chance")
        sentences.append(f"{are([each.name for each in doubtful])} not significantly above chance.{reach}")
    return " ".join(sentences)


def _could_have_found(experts: list[Expert]) -> str:
    return claims.sensitivity((expert.below_others for expert in experts), "someone who is {} below them")


def _against_random(document: Document, finding: Agreement, first_step: Analysis) -> None:
    if not finding.steps.random:
        document.say(tukey.could_not_run(first_step))
        return
    for step in finding.steps.random:
        name = "tukey_random" if step.expert is None else f"tukey_random_{step.expert}"
        who = step.expert or ("The majority" if finding.stand_alone else "All experts")
        lead = f"{who}. {_only_on(finding, step.analysis)}"
        if not step.analysis.anova:
            tukey.show_means(document, name, step.analysis, lead)
        tukey.show_test(document, name, step.analysis, lead)


def _verdicts(document: Document, verdicts: list[Between], leads: list[PairTest]) -> None:
    tests = [PairTest(a=EXP, b=each.metric, verdict=each.below_experts) for each in verdicts]
    tests += [PairTest(a=each.metric, b=RB, verdict=each.above_chance) for each in verdicts]
    rows = document.keep("verdicts", [{"a": t.a, "b": t.b} | as_record(t.verdict) for t in (*tests, *leads)])
    top = _highest(verdicts).metric
    document.show(
        "verdicts",
        "The tests that decide. Tukey's test is too lenient where variances differ, or where texts or people are "
        "not alike. Of the pairs of metrics, those with the highest are shown.",
        [row for row in rows if {EXP, RB, top} & {row["a"], row["b"]}],
        PAIR,
        Column("Difference", "estimate", unit),
        INTERVAL,
        P,
        HOLM,
    )
    if reasons := claims.reasons(every_verdict(verdicts, leads)):
        document.annotate("verdicts", reasons.strip())


def _highest(verdicts: list[Between]) -> Between:
    return max(verdicts, key=lambda each: each.above_chance.estimate or 0)


def _conclusion(finding: Agreement) -> str:
    if not finding.expert_texts:
        return "The study could not run: no text has two references to set against each other."
    sentences = []
    if finding.stand_alone:
        sentences.append(
            f"{listing(finding.stand_alone)} {'stands' if len(finding.stand_alone) == 1 else 'stand'} alone."
        )
    if flagged := [name for name in finding.flagged if name not in (finding.stand_alone or ())]:
        sentences.append(f"{are(flagged)} flagged as significantly below the others, and not left out.")
    if finding.conditions and finding.verdicts:
        verdicts, leads = finding.verdicts, finding.leads or []
        sentences += [_best(finding, verdicts, leads), _bounds(finding.conditions, _highest(verdicts))]
        if finding.paper_best is not None and finding.paper_best != finding.best:
            sentences.append(f"The 2005 paper's rule would name {listing(finding.paper_best, 12) or 'none'}.")
        if people := verdicts[0].above_chance.independent.get("person"):
            sentences.append(f"The tests ask what holds for people in general, of whom these {people:,} are a sample.")
        sentences += filter(None, [claims.scope(every_verdict(verdicts, leads)).strip()])
    else:
        sentences.append("Step 4 could not run: no text is left on which the metrics have exact BestOrders.")
    return " ".join(sentences)


def _best(finding: Agreement, verdicts: list[Between], leads: list[PairTest]) -> str:
    if finding.best:
        return f"{finding.best[0]} is best: significantly above chance{' and every other metric' if leads else ''}."
    against_chance = [each.above_chance for each in verdicts]
    if all(verdict.p is None for verdict in against_chance):
        return f"No metric has a verdict, so none is best.{claims.reasons(against_chance)}"
    above = [each.metric for each in verdicts if each.above_chance.is_above]
    if not above:
        other = "No other" if any(verdict.withheld for verdict in against_chance) else "No"
        if people := against_chance[0].independent.get("person"):
            other = f"With {people:,} people, {other.lower()}"
        sentence = f"{other} metric is significantly above chance, so none is best.{claims.sensitivity(against_chance)}"
        return f"{_without_verdict(verdicts)}{sentence}{_for_these_people(finding, verdicts)}"
    top = _highest(verdicts).metric
    undecided = [test.verdict for test in leads if top in (test.a, test.b)]
    return (
        f"{_without_verdict(verdicts)}{are(above)} significantly above chance, but none is significantly above every "
        f"other metric, so none is best.{claims.sensitivity(undecided)}"
    )


def _for_these_people(finding: Agreement, verdicts: list[Between]) -> str:
    """A sentence with a space before it, where only the fewness of the people may hide a lead over chance."""
    tested = {each.metric for each in verdicts if each.above_chance.p is not None}
    above = [metric for metric in finding.above_random or () if metric in tested]
    if not (above and finding.crossed):
        return ""
    return f" For these people and texts alone, Tukey's test puts {listing(above, 12)} above chance."


def _without_verdict(verdicts: list[Between]) -> str:
    """A sentence with a space after it, or nothing."""
    withheld = {each.metric: each.above_chance for each in verdicts if each.above_chance.withheld}
    return f"There is no verdict on {listing(withheld)}: {claims.causes(withheld.values())}. " if withheld else ""


def _bounds(conditions: list[Mean], top: Between) -> str:
    taus = {condition.name: unit(condition.tau) for condition in conditions}
    sentence = f"{top.metric} reaches τ {taus[top.metric]}, the experts {taus[EXP]}, and chance {taus[RB]}."
    gap = top.below_experts
    if gap.significant:
        return f"{sentence} It is significantly {'below' if gap.is_above else 'above'} the experts."
    if gap.p is None:
        return sentence
    return f"{sentence} The experts' lead over it, {unit(gap.estimate or 0)} {interval(vars(gap))}, is not significant."
