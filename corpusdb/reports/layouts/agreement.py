"""Study 2 as the 2005 paper shows it: the τ matrix, and triangles of stars with F and critical differences."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from corpusdb.reports.document import Column, Document, Table, label
from corpusdb.reports.phrases import are, interval, left_out, p_phrase, unit, whole
from corpusdb.services.studies.agreement import Agreement
from corpusdb.services.studies.experts import Mean, PairTau
from corpusdb.services.study import name_references
from corpusdb.stats.anova import Analysis
from corpusdb.words import count, listing

_WIDTH = 78


def agreement(found: Agreement) -> Document:
    document = Document(f"Agreement with the experts: {found.corpus}", found.signature)
    document.keep("conditions", found.conditions or [])
    about = f"{count(found.texts, 'text')}, start {found.start}. References: {name_references(found.references)}."
    if found.expert_texts > found.texts:
        about += f" Steps 1 to 3 need no metric, and have {count(found.expert_texts, 'text')}."
    document.say(about + left_out(found.left_out))
    if found.all_texts:
        document.say(
            f"Keeping only texts whose references begin alike keeps those on which people agree most. Over all "
            f"{count(found.all_texts.texts, 'text')} with two references, the experts' τ is "
            f"{unit(found.all_texts.tau)}. Give --start free to use them all.",
            "note",
        )
    if found.experts and found.tau_matrix and found.steps.experts:
        _named_experts(document, found, found.experts, found.tau_matrix, found.steps.experts)
    elif found.expert_texts:
        document.say("Steps 1 to 3 could not run: they need two experts who are not anonymous.")
    if found.conditions and found.steps.metrics:
        document.head("4. Metrics against the bounds")
        _means(
            document,
            "conditions",
            "Condition",
            "Mean τ with the experts. EXP is theirs with each other, and RB is chance.",
            found.conditions,
        )
        _analysis(document, "tukey", found.steps.metrics)
    return document.close(found, _finding(found))


def _means(document: Document, name: str, header: str, caption: str, means: list[Mean]) -> None:
    columns = label(header, "name"), Column("τ", "tau", unit), Column("95% interval", None, interval)
    document.table(name, caption, means, *columns, Column("Texts", "texts", whole))


def _named_experts(
    document: Document, found: Agreement, experts: list[Mean], matrix: list[PairTau], step: Analysis
) -> None:
    document.head("1. Experts against each other")
    taus, names = {(pair.a, pair.b): unit(pair.tau) for pair in matrix}, [expert.name for expert in experts]
    caption = "Mean τ of each pair of experts."
    records = document.keep("tau_matrix", matrix)
    if table := _triangle("tau_matrix", caption, names, [], 5, lambda a, b: taus.get((names[a], names[b]), "")):
        document.blocks.append(table)
    else:
        document.show(
            "tau_matrix",
            caption,
            records,
            label("Expert", "a"),
            label("Expert", "b"),
            Column("τ", "tau", unit),
            Column("Texts", "texts"),
        )
    _analysis(document, "tukey_experts", step)

    document.head("2. Stand-alone experts")
    _means(document, "experts", "Expert", "Each expert's mean τ with the others.", experts)
    if found.stand_alone is None:
        document.say("Whether anyone stands alone could not be judged without the test of step 1.")
    elif not found.stand_alone:
        document.say("Nobody stands alone by our rule, which is strict: look at the intervals too.")
    else:
        fate = "kept in step 4, as asked" if found.kept_stand_alone else "left out of step 4 (see --keep-stand-alone)"
        document.say(f"By our rule {are(found.stand_alone)} apart from the majority, and {fate}.")

    document.head("3. Experts against the random baseline")
    for random in found.steps.random or ():
        who = random.expert or ("The majority" if found.stand_alone else "All experts")
        _analysis(
            document, f"tukey_random{'' if random.expert is None else f'_{random.expert}'}", random.analysis, f"{who}. "
        )
    if not found.steps.random:
        document.say(f"The test could not run: {step.why_not}.")


def _triangle(
    name: str, caption: str, labels: Sequence[str], means: Sequence[str], width: int, cell: Callable[[int, int], str]
) -> Table | None:
    """The cells above the diagonal, with numbers for headers if the labels are too wide; None if even those are."""
    side = min(max(map(len, labels)), 24) + 6 + 7 * bool(means)
    numbers = [str(at + 1) for at in range(len(labels))]
    for headers in (labels, numbers):
        if side + sum(max(len(header), width) + 2 for header in headers[1:]) <= _WIDTH:
            names = labels if headers is labels else [f"{n} {text}" for n, text in zip(numbers, labels, strict=True)]
            rows = [
                [names[a], *means[a : a + 1], *(cell(a, b) if a < b else "" for b in range(1, len(labels)))]
                for a in range(len(labels) - (not means and headers is labels))
            ]
            return Table(name, caption, ["", *["τ"] * bool(means), *headers[1:]], "w".ljust(len(rows[0]), "r"), rows)
    return None


def _analysis(document: Document, name: str, step: Analysis, lead: str = "") -> None:
    if not (step.anova and step.critical_difference and step.contrasts):
        if name.startswith("tukey_random"):
            rows = [{"condition": label, "tau": mean} for label, mean in zip(step.conditions, step.means, strict=True)]
            document.table(name, f"{lead}Mean τ.", rows, label("Condition", "condition"), Column("τ", "tau", unit))
        document.say(f"The test could not run: {step.why_not}.")
        return
    a, critical, names = step.anova, step.critical_difference, step.conditions
    document.keep(name, step.contrasts)
    document.keep(
        name.replace("tukey", "anova", 1), [asdict(a) | {f"cd_{level}": cd for level, cd in critical.items()}]
    )
    caption = (
        f"{lead}Tukey's test: critical difference {unit(critical['0.05'])} at .05 (*), {unit(critical['0.01'])} at "
        f".01 (**). F({a.df1},{a.df2}) = {a.f:.3f}, {p_phrase(a.p)}; Greenhouse-Geisser ε = {unit(a.epsilon)}, "
        f"{p_phrase(a.p_greenhouse_geisser)}; partial η² = {unit(a.partial_eta_squared)}."
    )
    stars = {(contrast.a, contrast.b): contrast.stars or "ns" for contrast in step.contrasts}
    table = _triangle(name, caption, names, list(map(unit, step.means)), 2, lambda x, y: stars[names[x], names[y]])
    places = range(len(names))
    above = ([names[x], unit(step.means[x]), str(sum(step.is_above(x, y) for y in places))] for x in places)
    document.blocks.append(
        table or Table(name, caption, ["Condition", "τ", "Conditions below it at .05"], "wrr", list(above))
    )
    disputed = [
        f"{c.a} vs {c.b} ({'Tukey' if c.stars else 't-test'} only, {p_phrase(c.p_holm or 0)})"
        for c in step.contrasts
        if c.disputed
    ]
    verdict = (
        f"disagree on {listing(disputed, 10)}"
        if disputed
        else "agree wherever they can run"
        if any(c.p is None for c in step.contrasts)
        else "agree"
    )
    document.annotate(name, f"Paired t-tests with Holm's adjustment {verdict}.")


def _finding(found: Agreement) -> str:
    alone = (
        f"{listing(found.stand_alone)} {'stands' if len(found.stand_alone) == 1 else 'stand'} alone. "
        if found.stand_alone
        else ""
    )
    if not found.expert_texts:
        return (
            "The study could not run: no text has two references to set against each other. `compare` and "
            "`evaluate` need only one."
        )
    if not found.conditions:
        return f"{alone}Step 4 could not run: no text is left on which the metrics have exact BestOrders."
    upper, *metrics, lower = found.conditions
    top = max(metrics, key=lambda metric: metric.tau)
    bounds = f"{top.name} reaches τ {unit(top.tau)}, the experts {unit(upper.tau)}, and chance {unit(lower.tau)}."
    if found.above_random is None or found.below_experts is None:
        return f"{alone}{bounds} No test could run, so no metric is named best."
    if found.best:
        return (
            f"{alone}{are(found.best)} best: significantly above chance, and not significantly below the "
            f"experts. {bounds}"
        )
    if not found.below_experts:
        return (
            f"{alone}No metric is significantly below the experts, so the data cannot separate them and none "
            f"is best. {bounds}"
        )
    if len(found.below_experts) == len(found.above_random) == len(metrics):
        return f"{alone}Every metric is significantly above chance and below the experts, so none is best. {bounds}"
    return (
        f"{alone}No metric is both significantly above chance and not significantly below the experts, so none "
        f"is best. {bounds}"
    )
