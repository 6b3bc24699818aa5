"""An ANOVA and Tukey's test as the 2005 paper shows them: a triangle of stars, with F and critical differences."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from corpusdb.render.document import Column, Document, Table, label
from corpusdb.render.phrases import p_phrase, unit
from corpusdb.stats.anova import Analysis

MOST_ROWS = 21  # of a table that is printed whole
CUT_ROWS = 10  # that are printed of a longer one
_WIDTH = 78


def triangle(
    name: str, caption: str, labels: Sequence[str], cell: Callable[[int, int], str], means: Sequence[str] = ()
) -> Table | None:
    """The cells above the diagonal, with numbers for headers if the labels are too wide; None if even those are.

    With `means`, which get a column of their own, the cells are stars. Without, they are values of τ.
    """
    side = min(max(map(len, labels)), 24) + (13 if means else 6)
    numbers = [str(at + 1) for at in range(len(labels))]
    for headers in (labels, numbers):
        if side + sum(max(len(header), 2 if means else 5) + 2 for header in headers[1:]) > _WIDTH:
            continue
        rows = []
        for a, text in enumerate(labels):
            cells = [cell(a, b) if a < b else "" for b in range(1, len(labels))]
            rows.append([text if headers is labels else f"{a + 1} {text}", *means[a : a + 1], *cells])
        if headers is labels and not means:
            rows.pop()  # it would hold only a name that the header has
        heading = ["", "τ", *headers[1:]] if means else ["", *headers[1:]]
        return Table(name, caption, heading, "w".ljust(len(heading), "r"), rows)
    return None


def show_means(document: Document, name: str, step: Analysis, lead: str) -> None:
    """Show the means of a step whose test could not run, since no other table has them."""
    rows = [{"condition": condition, "tau": mean} for condition, mean in zip(step.conditions, step.means, strict=True)]
    records, columns = document.keep(name, rows), (label("Condition", "condition"), Column("τ", "tau", unit))
    records = sorted(records, key=lambda row: row["tau"])
    document.show(name, f"{lead}Mean τ, the lowest first.", records, *columns, most_rows=MOST_ROWS)


def could_not_run(step: Analysis) -> str:
    return "Tukey's test could not run: " + (step.why_not or "") + "."


def show_test(document: Document, name: str, step: Analysis, lead: str = "") -> None:
    if not (step.anova and step.critical_difference and step.contrasts):
        document.say(could_not_run(step))
        return
    a, critical, names = step.anova, step.critical_difference, step.conditions
    document.keep(name, [dict(vars(contrast)) for contrast in step.contrasts])
    differences = {f"cd_{level}": difference for level, difference in critical.items()}
    document.keep(name.replace("tukey", "anova", 1), [asdict(a) | differences])
    caption = (
        f"{lead}Tukey's test: critical difference {unit(critical['0.05'])} at .05 (*), {unit(critical['0.01'])} at "
        f".01 (**). F({a.df1},{a.df2}) = {a.f:.3f}, {p_phrase(a.p)}; Greenhouse-Geisser ε = {unit(a.epsilon)}, "
        f"{p_phrase(a.p_greenhouse_geisser)}; partial η² = {unit(a.partial_eta_squared)}."
    )
    stars = {(contrast.a, contrast.b): contrast.stars or "ns" for contrast in step.contrasts}
    table = triangle(name, caption, names, lambda x, y: stars[names[x], names[y]], list(map(unit, step.means)))
    document.blocks.append(table or _ranking(name, caption, step))


def _ranking(name: str, caption: str, step: Analysis) -> Table:
    """The conditions and their means, shown in place of a triangle that is too wide."""
    every = shown = list(range(len(step.conditions)))
    if len(every) > MOST_ROWS:
        ranked = sorted(every, key=step.means.__getitem__, reverse=True)
        shown = ranked[: CUT_ROWS // 2] + ranked[-CUT_ROWS // 2 :]
        caption += f" The {CUT_ROWS // 2} highest and lowest of {len(every):,} conditions."
    rows = [[step.conditions[x], unit(step.means[x]), str(sum(step.is_above(x, y) for y in every))] for x in shown]
    return Table(name, caption, ["Condition", "τ", "Conditions below it at .05"], "wrr", rows)
