"""`agreement` in the four steps of the 2005 paper, with each person's standing beside them."""

from corpusdb.command.result import layout
from corpusdb.command.study import LEAVE_OUT
from corpusdb.model import EXP, FREE, RB
from corpusdb.render import claims
from corpusdb.render.document import Column, Document, as_record, label
from corpusdb.render.phrases import HOLM, INTERVAL, PAIR, P, about_texts, are, left_out, p_value, unit, whole
from corpusdb.services.studies.agreement import tukey
from corpusdb.services.studies.agreement.conclusion import conclusion
from corpusdb.services.studies.agreement.experts import Expert, Mean, PairTau
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.services.studies.agreement.tukey import CUT_ROWS, MOST_ROWS
from corpusdb.stats import NOISE
from corpusdb.stats.anova import Analysis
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
        about += f" The experts' τ with each other needs no metric, and has {count(finding.expert_texts, 'text')}."
    document.say(about + left_out(finding.left_out))
    if finding.all_texts:
        document.say(
            f"Keeping only texts whose references begin alike keeps those on which people agree most. Over all "
            f"{count(finding.all_texts.texts, 'text')} with two references, the experts' τ is "
            f"{unit(finding.all_texts.tau)}.",
            "note",
        )
        document.advise("--start free uses them all.")
    if finding.kendall_w is not None and finding.kendall_w_chance is not None:
        with document.details():
            document.say(
                f"Kendall's W of a text's references, over the units that may move, is {unit(finding.kendall_w)} on "
                f"average, where chance is {unit(finding.kendall_w_chance)}."
            )
    if finding.experts and finding.tau_matrix and finding.steps.experts:
        _steps_1_to_3(document, finding, finding.experts, finding.steps.experts)
    elif not finding.expert_texts:
        document.advise("`compare` and `evaluate` need only one reference.")
    else:
        document.say("The experts are not compared with each other, which needs two who are not anonymous.")
    if finding.conditions and finding.steps.metrics:
        _step_4(document, finding, finding.conditions, finding.steps.metrics)
    if finding.crossed:
        document.keep("crossed", finding.crossed.differences)
    if finding.stand_alone and not finding.kept_stand_alone:
        document.advise("--keep-stand-alone keeps everyone in.", "experts")
    elif finding.flagged:
        document.advise(LEAVE_OUT, "experts")
    return document.conclude(finding, *conclusion(finding))


def _steps_1_to_3(document: Document, finding: Agreement, experts: list[Expert], step: Analysis) -> None:
    with document.details():
        document.head("1. Experts against each other")
    _matrix(document, finding.tau_matrix or [], [expert.name for expert in experts])
    with document.details():
        tukey.show_test(document, "tukey_experts", step, _only_on(finding, step))
        document.head("2. Stand-alone experts")
        _experts(document, experts)
        document.say(f"{_stand_alone(finding, step)} {_flags(finding, experts)}".strip())
        document.head("3. Experts against the random baseline (RB)")
        _against_random(document, finding, step)


def _step_4(document: Document, finding: Agreement, conditions: list[Mean], step: Analysis) -> None:
    with document.details():
        document.head("4. Metrics against the bounds")
    caption = "Mean τ with the experts. EXP stands for the experts themselves, and RB for the random baseline."
    document.table("conditions", caption, conditions, label("Condition", "name"), *_MEAN_COLUMNS)
    blind = [each.name for each in conditions[1:-1] if max(map(abs, finding.text_values[each.name])) < NOISE]
    if blind and finding.start == FREE:
        document.annotate(
            "conditions",
            f"The τ of {listing(blind)} is 0 on every text, as it is for any metric that scores an ordering and its "
            "reverse alike, when the start is free.",
        )
    tukey.show_test(document, "tukey", step)
    if not finding.verdicts:
        return
    tests = [PairTest(a=EXP, b=each.metric, verdict=each.below_experts) for each in finding.verdicts]
    tests += [PairTest(a=each.metric, b=RB, verdict=each.above_chance) for each in finding.verdicts]
    tests += finding.leads or []
    document.annotate("tukey", _against_tukey(finding, step, tests))
    rows = document.keep("verdicts", [{"a": t.a, "b": t.b} | as_record(t.verdict) for t in tests])
    verdicts = [test.verdict for test in tests]
    with document.details():
        caption = (
            "The tests that decide. Unlike Tukey's, each has its own variance, and allows for people and clusters."
        )
        document.show("verdicts", caption, rows, PAIR, Column("Difference", "estimate", unit), INTERVAL, P, HOLM)
        document.annotate("verdicts", claims.disagreements(verdicts) + claims.reasons(verdicts))


def _against_tukey(finding: Agreement, step: Analysis, tests: list[PairTest]) -> str:
    """Where and why the paper's test and the conclusion part ways; or nothing."""
    starred = {(contrast.a, contrast.b): bool(contrast.stars) for contrast in step.contrasts or ()}
    differing = [test for test in tests if starred and starred[test.a, test.b] != test.verdict.significant]
    sentences = []
    if differing:
        pairs = f"{differing[0].a} vs {differing[0].b}" if len(differing) == 1 else count(len(differing), "pair")
        why = "take the people as a sample" if finding.crossed else "give each pair its own variance"
        sentences.append(f"The conclusion rests on the verdicts, which {why}.")
        sentences.append(f"Tukey's test does not, and differs on {pairs}.")
    if finding.paper_best is not None and finding.paper_best != finding.best:
        sentences.append(f"The 2005 paper's rule would name {listing(finding.paper_best, 12) or 'none'}.")
    return " ".join(sentences)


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
    most = CUT_ROWS if len(records) > MOST_ROWS else None
    records = sorted(records, key=lambda pair: (-pair["texts"], pair["tau"]))
    columns = label("Expert", "a"), label("Expert", "b"), Column("τ", "tau", unit), Column("Texts", "texts")
    document.show("tau_matrix", f"{caption} Those that share most texts come first.", records, *columns, most_rows=most)


def _experts(document: Document, experts: list[Expert]) -> None:
    records = document.keep("experts", experts)
    caption = (
        "Each expert's mean τ with the others, beside chance and the others' τ among themselves. An interval is of τ "
        "alone, while each p is of a paired difference, one-sided and adjusted over people. A * flags those who are "
        "significantly below the others."
    )
    if len(records) > MOST_ROWS:
        caption += " The flagged and the lowest come first."
        records = sorted(records, key=lambda expert: (not expert["flagged"], expert["tau"]))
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
        most_rows=MOST_ROWS,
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
        sentences = ["Nobody is flagged as significantly below the others."]
    if 0 < untested < len(experts):
        sentences.append(f"There is no verdict on {count(untested, 'person', 'people')}.")
    if unclear := [expert.name for expert in experts if expert.below_others.withheld == HARD_TEXTS]:
        sentences.append(f"{are(unclear)} low, but no lower than hard texts could explain.")
    if not set(finding.flagged) <= set(finding.stand_alone or ()):
        sentences.append("A flag leaves nobody out.")
    # Those who are flagged pull everyone else's τ toward chance, so then only their own is worth a word.
    judged = [expert for expert in experts if expert.flagged] or experts
    if doubtful := [each for each in judged if each.p_chance is not None and not each.above_chance.significant]:
        higher = [each for each in doubtful if (each.above_chance.estimate or 0) > 0]  # the test is one-sided
        reach = claims.power((each.name, "chance", each.above_chance) for each in higher)
        sentences.append(f"{are([each.name for each in doubtful])} not significantly above chance.{reach}")
    return " ".join(sentences)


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
