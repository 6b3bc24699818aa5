"""`agreement` in the four steps of the 2005 paper, with each person's standing beside them."""

from corpusdb.model import EXP, RB
from corpusdb.reports import claims
from corpusdb.reports.document import Column, Document, as_record, label
from corpusdb.reports.layouts import tukey
from corpusdb.reports.layouts.tukey import CUT_ROWS, MOST_ROWS
from corpusdb.reports.phrases import HOLM, INTERVAL, PAIR, P, about_texts, are, left_out, p_value, unit, whole
from corpusdb.services.studies.agreement import Agreement
from corpusdb.services.studies.experts import Expert, Mean, PairTau
from corpusdb.stats.anova import Analysis
from corpusdb.stats.bounds import Between
from corpusdb.stats.crowds import HARD_TEXTS
from corpusdb.words import advice, count, listing, prose

_MEAN_COLUMNS = (Column("τ", "tau", unit), INTERVAL, Column("Texts", "texts", whole))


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
            f"{unit(finding.all_texts.tau)}." + advice(" --start free uses them all."),
            "note",
        )
    if finding.experts and finding.tau_matrix and finding.steps.experts:
        document.head("1. Experts against each other")
        _matrix(document, finding.tau_matrix, [expert.name for expert in finding.experts])
        tukey.show_test(document, "tukey_experts", finding.steps.experts, _only_on(finding, finding.steps.experts))
        document.head("2. Stand-alone experts")
        _experts(document, finding.experts)
        document.say(prose([_stand_alone(finding, finding.steps.experts), _flags(finding, finding.experts)]))
        document.head("3. Experts against the random baseline (RB)")
        _against_random(document, finding, finding.steps.experts)
    elif finding.expert_texts:
        document.say("Steps 1 to 3 could not run: they need two experts who are not anonymous.")
    if finding.conditions and finding.steps.metrics:
        document.head("4. Metrics against the bounds")
        caption = "Mean τ with the experts. EXP stands for the experts themselves, and RB for the random baseline."
        document.table("conditions", caption, finding.conditions, label("Condition", "name"), *_MEAN_COLUMNS)
        tukey.show_test(document, "tukey", finding.steps.metrics)
    if finding.verdicts:
        _verdicts(document, finding.verdicts)
    if finding.crossed:
        document.keep("crossed", finding.crossed.differences)
    return document.close(finding, _conclusion(finding))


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
        caption += f" Of the {len(records):,} pairs, the {CUT_ROWS} that share the most texts"
        caption += advice("; --table tau_matrix --format csv lists them all") + "."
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
        caption += f" Of the {len(records):,} people, {shown} are shown, the flagged and the lowest first"
        caption += advice("; --table experts --format csv lists everyone, and `report` plots them") + "."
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
        return f"{apart}, and left out of step 4" + advice(" (see --keep-stand-alone)") + "."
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
        sentences.append("A flag leaves nobody out" + advice("; --without does") + ".")
    # Those who are flagged pull everyone else's τ toward chance, so then only their own is worth a word.
    judged = [expert for expert in experts if expert.flagged] or experts
    if doubtful := [each for each in judged if each.p_chance is not None and not each.above_chance.significant]:
        reach = claims.sensitivity((each.above_chance for each in doubtful), "a lead of {} over chance")
        sentences.append(f"{are([each.name for each in doubtful])} not significantly above chance.{reach}")
    return prose(sentences)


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


def _verdicts(document: Document, verdicts: list[Between]) -> None:
    rows = [{"a": EXP, "b": each.metric} | as_record(each.below_experts) for each in verdicts]
    rows += [{"a": each.metric, "b": RB} | as_record(each.above_chance) for each in verdicts]
    document.table(
        "verdicts",
        f"Calibrated tests, over {claims.units(verdicts[0].above_chance.independent)}. Tukey's test is the paper's, "
        "but it is too lenient where variances differ or texts are not independent, so these decide.",
        rows,
        PAIR,
        Column("Difference", "estimate", unit),
        INTERVAL,
        P,
        HOLM,
    )
    if reasons := claims.reasons(verdict for each in verdicts for verdict in (each.above_chance, each.below_experts)):
        document.annotate("verdicts", reasons.strip())


def _conclusion(finding: Agreement) -> str:
    if not finding.expert_texts:
        cause = "The study could not run: no text has two references to set against each other."
        return cause + advice(" `compare` and `evaluate` need only one.")
    sentences = []
    if finding.stand_alone:
        sentences.append(
            f"{listing(finding.stand_alone)} {'stands' if len(finding.stand_alone) == 1 else 'stand'} alone."
        )
    if flagged := [name for name in finding.flagged if name not in (finding.stand_alone or ())]:
        sentences.append(f"{are(flagged)} flagged as significantly below the others, and not left out.")
    if finding.conditions:
        sentences += [_best(finding), _bounds(finding.conditions), *_by_the_papers_test(finding)]
    else:
        sentences.append("Step 4 could not run: no text is left on which the metrics have exact BestOrders.")
    return " ".join(sentences)


def _best(finding: Agreement) -> str:
    verdicts = finding.verdicts or []
    above, below = [each.above_chance for each in verdicts], [each.below_experts for each in verdicts]
    if all(verdict.p is None for verdict in below):
        return "No test could run, so no metric is named best."
    if best := finding.calibrated_best:
        reach = claims.sensitivity((each.below_experts for each in verdicts if each.metric in best), "a gap of {}")
        return f"{are(best)} best: significantly above chance, and not significantly below the experts.{reach}"
    if not any(verdict.is_above for verdict in below):
        sentence = "No metric is significantly below the experts, so the data cannot separate them and none is best."
        return sentence + claims.sensitivity(below, "a gap of {}")
    if all(verdict.is_above for verdict in above + below):
        return "Every metric is significantly above chance and below the experts, so none is best."
    sentence = "No metric is both significantly above chance and not significantly below the experts, so none is best."
    return sentence + claims.sensitivity(above + below)


def _bounds(conditions: list[Mean]) -> str:
    upper, *metrics, lower = conditions
    top = max(metrics, key=lambda metric: metric.tau)
    return f"{top.name} reaches τ {unit(top.tau)}, the experts {unit(upper.tau)}, and chance {unit(lower.tau)}."


def _by_the_papers_test(finding: Agreement) -> list[str]:
    """A sentence where Tukey's test names other metrics best."""
    if finding.best is None or finding.best == finding.calibrated_best:
        return []
    return [f"Tukey's test, which the paper uses, would name {listing(finding.best, 12) or 'none'}."]
