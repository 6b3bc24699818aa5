"""`agreement` in the four steps of the 2005 paper, with each person's standing beside them."""

from corpusdb.model import EXP, RB
from corpusdb.reports.document import Column, Document, label
from corpusdb.reports.layouts import tukey
from corpusdb.reports.layouts.tukey import CUT_ROWS, MOST_ROWS
from corpusdb.reports.phrases import (
    DIFFERENCE,
    HOLM,
    INTERVAL,
    PAIR,
    P,
    about_texts,
    are,
    left_out,
    p_value,
    unit,
    whole,
)
from corpusdb.services.studies.agreement import Agreement
from corpusdb.services.studies.experts import Expert, Mean, PairTau
from corpusdb.stats import ALPHA
from corpusdb.stats.anova import Analysis
from corpusdb.stats.crossed import Crossed
from corpusdb.words import advice, count, listing, prose

_MEAN_COLUMNS = (Column("τ", "tau", unit), INTERVAL, Column("Texts", "texts", whole))

_FREE_START = (
    " The start is fixed here, but these people chose their first unit, as they do on sheets and pages that were handed"
    " out with --start free. Give --start free here too, to use all the texts."
)


def agreement(finding: Agreement) -> Document:
    document = Document(f"Agreement with the experts: {finding.corpus}", finding.signature)
    document.keep("conditions", finding.conditions or [])
    about = about_texts(finding)
    if finding.expert_texts > finding.texts:
        about += f" Steps 1 to 3 need no metric, and have {count(finding.expert_texts, 'text')}."
    document.say(about + left_out(finding.left_out))
    if finding.all_texts:
        document.say(
            f"Keeping only texts whose references begin alike keeps those on which people agree most. Over all "
            f"{count(finding.all_texts.texts, 'text')} with two references, the experts' τ is "
            f"{unit(finding.all_texts.tau)}." + advice(_FREE_START),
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
    if finding.crossed:
        _crossed(document, finding.crossed)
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
            f"{are(paired) if len(paired) < 5 else f'{len(paired):,} people are'} set against the others' τ on other "
            "texts, since few of their own have three orderings. Hard texts or a careless partner can then lead to "
            "a flag.",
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
        sentences = ["Nobody can be flagged: there are no others who could be set against each other."]
    elif finding.flagged:
        sentences = [f"{are(finding.flagged)} flagged as significantly below the others."]
    else:
        sentences = ["Nobody is flagged as significantly below the others."]
    if 0 < untested < len(experts):
        sentences.append(f"That could not be tested for {count(untested, 'person', 'people')}.")
    if not set(finding.flagged) <= set(finding.stand_alone or ()):
        sentences.append("A flag leaves nobody out" + advice("; --without does") + ".")
    # Those who are flagged pull everyone else's τ toward chance, so then only their own is worth a word.
    judged = [expert for expert in experts if expert.flagged] or experts
    if doubtful := [expert.name for expert in judged if (expert.p_chance or 0) >= ALPHA]:
        sentences.append(f"{are(doubtful)} not significantly above chance.")
    return prose(sentences)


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


def _crossed(document: Document, model: Crossed) -> None:
    records = document.keep("crossed", model.differences)
    document.show(
        "crossed",
        f"People ordered different texts, which Tukey's test ignores. These differences allow for both the "
        f"{count(model.texts, 'text')} and the {count(model.people, 'person', 'people')} (df = {model.df:,.0f}).",
        [record for record in records if record["a"] == EXP or record["b"] == RB],
        PAIR,
        DIFFERENCE,
        INTERVAL,
        P,
        HOLM,
    )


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
        sentences += [_verdict(finding, finding.conditions), _bounds(finding.conditions), *_doubts(finding)]
    else:
        sentences.append("Step 4 could not run: no text is left on which the metrics have exact BestOrders.")
    return " ".join(sentences)


def _verdict(finding: Agreement, conditions: list[Mean]) -> str:
    if finding.above_random is None or finding.below_experts is None:
        return "No test could run, so no metric is named best."
    if finding.best:
        return f"{are(finding.best)} best: significantly above chance, and not significantly below the experts."
    if not finding.below_experts:
        return "No metric is significantly below the experts, so the data cannot separate them and none is best."
    if len(finding.below_experts) == len(finding.above_random) == len(conditions) - 2:
        return "Every metric is significantly above chance and below the experts, so none is best."
    return "No metric is both significantly above chance and not significantly below the experts, so none is best."


def _bounds(conditions: list[Mean]) -> str:
    upper, *metrics, lower = conditions
    top = max(metrics, key=lambda metric: metric.tau)
    return f"{top.name} reaches τ {unit(top.tau)}, the experts {unit(upper.tau)}, and chance {unit(lower.tau)}."


def _doubts(finding: Agreement) -> list[str]:
    """A sentence on the verdicts that change when the test allows for people as well as texts."""
    model = finding.crossed
    if not model or finding.above_random is None or finding.below_experts is None:
        return []
    changes = {
        "not significantly above chance": [name for name in finding.above_random if not model.is_above(name, RB)],
        "not significantly below the experts": [
            name for name in finding.below_experts if not model.is_above(EXP, name)
        ],
        "significantly below the experts": [
            metric.name
            for metric in (finding.conditions or [])[1:-1]
            if metric.name not in finding.below_experts and model.is_above(EXP, metric.name)
        ],
    }
    clauses = [f"{are(names)} {change}" for change, names in changes.items() if names]
    return [f"But allowing for people as well as texts, {', and '.join(clauses)}."] if clauses else []
