"""Single texts: an ordering explained, and the best orderings."""

import itertools
from dataclasses import asdict

from corpusdb.reports.document import Column, Document, Table, label
from corpusdb.reports.phrases import left_out, percent, score, whole
from corpusdb.services.scoring.explain import Bar, Explained, Standing
from corpusdb.services.scoring.order import Ordered, OrderedAll
from corpusdb.services.scoring.single_text import Step
from corpusdb.words import count, listing

_BARS, _BAR_WIDTH = 12, 20


def _steps(name: str, caption: str, steps: list[Step], with_cf: bool) -> Table:
    def entity(name: str, step: Step) -> str:
        """Coreference corpora only number their entities, so the words go with the number."""
        words = step.forms.get(name, name).split()
        return (
            name
            if name not in step.forms or name in words
            else f"{name} ({' '.join(words[:4])}{' ...' * (len(words) > 4)})"
        )

    def content(step: Step) -> str:
        cf = "not annotated" if step.cf is None else f"[{', '.join(entity(name, step) for name in step.cf)}]"
        return "\n".join(filter(None, (step.sentence, cf if with_cf or not step.sentence else None)))

    cells = [[s.unit, content(s), s.cb or "", s.transition or "", "\n".join(s.violations)] for s in steps]
    return Table(
        name,
        caption,
        ["Unit", "Sentence and CF list" if with_cf else "Sentence", "CB", "Transition", "Violates"],
        "wwwll",
        cells,
    )


def _histogram(standing: Standing) -> Table:
    """Neighbouring scores share a bar if there are many. The reference's score always has its own."""
    bars, own = standing.histogram, standing.score
    if own not in [bar.score for bar in bars]:  # no sample had it
        bars = sorted([*bars, Bar(own, 0)], key=lambda bar: bar.score)
    leading = sorted({bar.score[0] for bar in bars})
    step = -(-len(leading) // _BARS)

    def bin_of(bar: Bar) -> object:
        side = (bar.score > own) - (bar.score < own)
        return bar.score if len(bars) <= _BARS else (side, leading.index(bar.score[0]) // step)

    groups = [list(group) for _, group in itertools.groupby(bars, bin_of)]
    sizes = [sum(bar.orderings for bar in group) for group in groups]
    cells = []
    for group, size in zip(groups, sizes, strict=True):
        low, high = group[0].score, group[-1].score
        scores = score(low) if low == high else f"({low[0]}, ...)" if low[0] == high[0] else f"{low[0]} to {high[0]}"
        bar = "█" * round(_BAR_WIDTH * size / max(sizes))
        cells.append([scores, whole(size), f"{bar} <- this one".strip() if low == own else bar])
    return Table("histogram", "", ["Score", "Orderings" if standing.method == "exact" else "Samples", ""], "wrl", cells)


def explained(found: Explained) -> Document:
    document = Document(found.text + (f", as ordered by {found.orderer}" if found.orderer else ""), found.signature)
    others = listing(name for name in found.orderers if name != found.orderer)
    document.say(
        f"Page focus: {found.page_focus or 'none'}. Start {found.start}." + f" Other orderers: {others}." * bool(others)
    )
    document.keep("units", found.units)
    document.blocks.append(_steps("units", "", found.units, with_cf=True))
    standings = found.metrics or []
    document.keep("metrics", ({k: v for k, v in asdict(s).items() if k != "histogram"} for s in standings))
    document.keep("histogram", ({"metric": s.metric, **asdict(bar)} for s in standings for bar in s.histogram))
    for s in standings:
        document.head(f"{s.metric} = {s.formula}")
        total = count(s.better + s.equal + s.worse, "ordering" if s.method == "exact" else "sample")
        document.say(
            f"Score {score(s.score)}, rate {percent(s.rate)}. Of {total}, {s.better:,} better / {s.equal:,} "
            f"equal / {s.worse:,} worse."
        )
        document.blocks.append(_histogram(s))
        if s.beaten_by:
            document.say(f"Beaten by {' '.join(s.beaten_by.units)}, which scores {score(s.beaten_by.score)}.")
        else:
            document.say("No ordering beats it." if s.method == "exact" else "No ordering that beats it was found.")
    if not standings:
        return document.close(found)
    best = min(standings, key=lambda standing: standing.rate)
    return document.close(
        found, f"{best.metric} gives this ordering its lowest rate, {percent(best.rate)}, where chance is 50."
    )


def ordered(found: Ordered) -> Document:
    document = Document(f"Best orderings of {found.text} under {found.metric}", found.signature)
    document.say(
        f"{found.metric} = {found.formula}. " + (f"{found.first} stays first." if found.first else "Start free.")
    )
    rows = [
        {"ordering": number, "score": o.score, "is_best": o.is_best, "position": position, **asdict(step)}
        for number, o in enumerate(found.orderings, 1)
        for position, step in enumerate(o.steps, 1)
    ]
    document.keep("orderings", rows)
    for number, ordering in enumerate(found.orderings, 1):
        caption = (
            f"Ordering {number}: score {score(ordering.score)}{', not among the best' * (ordering.is_best is False)}."
        )
        document.blocks.append(_steps("orderings", caption, ordering.steps, with_cf=False))
    lowest = score(found.orderings[0].score)
    if found.best_orders is not None:
        shown = sum(bool(ordering.is_best) for ordering in found.orderings)
        more = f" That is {shown} of them; --top shows more." if shown < found.best_orders else ""
        return document.close(
            found, f"The best score is {lowest}, reached by {count(found.best_orders, 'ordering')}.{more}"
        )
    search = "The text is longer than --exact-up-to, so the search was heuristic"
    if found.proven:
        return document.close(
            found,
            f"{search}. Its score, {lowest}, meets the lower bound, so no ordering is better; how many tie is unknown.",
        )
    return document.close(
        found,
        f"{search}, and its score, {lowest}, is not proven best. No ordering scores below {score(found.bound or [])}.",
    )


def ordered_all(found: OrderedAll) -> Document:
    document = Document("", found.signature)
    row = {key: getattr(found, key) for key in ("orderer", "metric", "texts", "free_starts", "unproven")}
    counts = (
        Column("Texts", "texts", whole),
        Column("Start free", "free_starts", whole),
        Column("Not proven best", "unproven", whole),
    )
    document.table("summary", "", [row], label("System", "orderer"), label("Metric", "metric"), *counts)
    sentence = f"Stored {count(found.texts, 'ordering')} as the system {found.orderer}; `evaluate` scores them."
    return document.close(found, sentence + left_out(found.left_out))
