"""One ordering of one text, explained: in full, or for a long text as a summary with its weakest joins."""

import itertools
import textwrap
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from corpusdb.coherence.features import centering
from corpusdb.command.result import layout
from corpusdb.command.study import SYNTHETIC
from corpusdb.render.document import Document, Table, as_record
from corpusdb.render.phrases import number, rate_or_bound, score, whole
from corpusdb.services.studies.shared.units_table import LONG, units_table
from corpusdb.services.studies.show.beside_tables import in_short, side_by_side, with_cuts
from corpusdb.services.studies.show.explain import Explained
from corpusdb.services.studies.show.standing import Contribution, Standing
from corpusdb.words import count, listing

CUTS = "¶ marks a unit that begins a sentence."
_WEAKEST = 5
_BARS, _BAR_WIDTH = 12, 20
_CENTERING_FEATURES = {feature.name for feature in centering.FEATURES}
_WHOLE = "how much lower the score would be if the unit changed places with the one before it"


@layout(Explained)
def explained(finding: Explained) -> Document:
    title = f"{finding.text}, as ordered by {finding.orderer}" if finding.orderer else finding.text
    document = Document(title, finding.signature, is_in_full=True)
    is_unasked = finding.is_about_the_answer
    with document.details(when=is_unasked):
        document.say(_about(finding))
    for orderer, comment in finding.comments.items():
        document.say(f"Comment by {orderer}: {comment}")
    standings = list(finding.metrics or ())
    _keep_data(document, finding, standings)
    if finding.sentence_sizes or any(run.sentence_sizes or run.reference_sentence_sizes for run in finding.beside):
        document.say(CUTS)
    side_by_side(document, finding)
    with document.details(when=is_unasked):
        _analysis(document, finding, standings)
    conclusion = in_short(finding) if finding.beside else ""
    if standings and not is_unasked:
        lowest = min(standing.rate for standing in standings)
        best = [standing for standing in standings if standing.rate == lowest]
        verb = "a rate of" if len(best) == len(standings) else "its lowest rate,"
        gives = f"{listing(each.metric for each in best)} {'gives' if len(best) == 1 else 'give'}"
        conclusion += f" {gives} this ordering {verb} {_rate(best[0])}, where chance is 50."
    document.conclude(finding, conclusion or f"No metric scores these {count(len(finding.units), 'unit')}.")
    if is_unasked:
        of_analysis = set(finding.notes) - {SYNTHETIC}
        document.blocks = [
            replace(block, is_detail=True) if getattr(block, "text", None) in of_analysis else block
            for block in document.blocks
        ]
    return document


def _analysis(document: Document, finding: Explained, standings: list[Standing]) -> None:
    """Several metrics are set side by side, and a long text is summed up. Then the steps are details."""
    is_long = len(finding.units) > LONG and bool(standings)
    is_summed_up = is_long or len(standings) > 1
    if is_summed_up:
        document.blocks.append(standings_table(standings))
    if is_long:
        _summary(document, finding, standings)
    with document.details(when=is_long):
        names = with_cuts([step.unit for step in finding.units], finding.sentence_sizes)
        marked = [replace(step, unit=name) for step, name in zip(finding.units, names, strict=True)]
        document.blocks.append(units_table("units", "", marked, finding.entities, with_cf=True))
    with document.details(when=is_summed_up):
        for standing in standings:
            _in_full(document, standing)


def _about(finding: Explained) -> str:
    sentences = []
    if any(step.cf is not None for step in finding.units):
        focus = finding.entities.get(finding.page_focus, finding.page_focus) if finding.page_focus else "none"
        sentences.append(f"Page focus: {focus}.")
    sentences.append(f"Start {finding.start}.")
    if others := listing(name for name in finding.orderers if name != finding.orderer):
        sentences.append(f"Other orderers: {others}.")
    return " ".join(sentences)


def _keep_data(document: Document, finding: Explained, standings: list[Standing]) -> None:
    document.keep("units", finding.units)
    records = [as_record(standing) for standing in standings]
    nested: dict[str, list[dict[str, object]]] = {"histogram": [], "steps": []}
    for record in records:
        for key, rows in nested.items():
            rows += [{"metric": record["metric"], **row} for row in record.pop(key)]
    document.keep("metrics", records)
    for key, rows in nested.items():
        document.keep(key, rows)


def _rate(standing: Standing) -> str:
    """The rate as text. If no sample was as good as the ordering, only an upper bound is known."""
    return rate_or_bound(standing.rate, None if standing.better + standing.equal else standing.rate_high)


def _name(standing: Standing) -> str:
    return standing.metric if standing.metric == standing.formula else f"{standing.metric} = {standing.formula}"


def _made_of(step: Contribution) -> str:
    values = ", ".join(f"{name} {number(value)}" for name, value in step.features.items())
    return "\n".join(filter(None, (values, *step.reasons)))


def _in_full(document: Document, standing: Standing) -> None:
    document.head(_name(standing))
    is_exact = standing.method == "exact"
    total = count(standing.better + standing.equal + standing.worse, "ordering" if is_exact else "sample")
    document.say(
        f"Score {score(standing.score)}, rate {_rate(standing)}. Of {total}, {standing.better:,} better / "
        f"{standing.equal:,} equal / {standing.worse:,} worse."
    )
    if standing.features.keys() <= _CENTERING_FEATURES and len(standing.steps) > 1:
        added = [f"{step.unit} adds {score(step.adds)}" for step in standing.steps if any(step.adds)]
        document.say(f"Step by step: {listing(added, len(added)) or 'no unit adds anything'}.")
    else:
        caption = f"Step by step: {_WHOLE if standing.is_whole else 'what each unit adds by standing where it does'}."
        cells = [[step.unit, score(step.adds), _made_of(step)] for step in standing.steps]
        document.blocks.append(Table("steps", caption, ["Unit", "Adds", "Made of"], "wrw", cells))
    document.blocks.append(_histogram(standing))
    if standing.beaten_by:
        rival = f"Beaten by {' '.join(standing.beaten_by.units)}, which scores {score(standing.beaten_by.score)}"
        document.say(f"{rival}." if is_exact else f"{rival} ({_proof(standing)}).")
    elif standing.proven:
        document.say("No ordering beats it.")
    else:
        document.say(f"No ordering that beats it was found ({_proof(standing)}).")


def _proof(standing: Standing) -> str:
    """What is known of the lowest score that was found."""
    if standing.proven:
        return "proven best"
    return "not proven best" if standing.bound is None else f"none is below {score(standing.bound)}"


def _histogram(standing: Standing) -> Table:
    """Neighbouring scores share a bar if there are many. The reference's score always has its own."""
    own = standing.score
    bars = [(bar.score, bar.up_to, bar.orderings) for bar in standing.histogram]
    if own not in [low for low, _, _ in bars]:  # no sample had it
        bars = sorted([*bars, (own, own, 0)])
    ranks = {first: rank for rank, first in enumerate(sorted({low[0] for low, _, _ in bars}))}
    step = -(-len(ranks) // _BARS)

    def bin_of(bar: tuple[list[float], list[float], int]) -> object:
        low = bar[0]
        side = (low > own) - (low < own)
        return low if len(bars) <= _BARS else (side, ranks[low[0]] // step)

    groups = [list(group) for _, group in itertools.groupby(bars, bin_of)]
    sizes = [sum(orderings for _, _, orderings in group) for group in groups]
    cells = []
    for group, size in zip(groups, sizes, strict=True):
        low, high = group[0][0], group[-1][1]
        bar = "█" * round(_BAR_WIDTH * size / max(sizes))
        cells.append([_score_range(low, high), whole(size), f"{bar} <- this one".strip() if low == own else bar])
    is_complete = standing.method == "exact" and sum(sizes) == standing.better + standing.equal + standing.worse
    return Table("histogram", "", ["Score", "Orderings" if is_complete else "Samples", ""], "wrl", cells)


def _score_range(low: list[float], high: list[float]) -> str:
    if low == high:
        return score(low)
    if low[0] == high[0]:
        return f"({number(low[0])}, ...)"
    return f"{number(low[0])} to {number(high[0])}"


def _summary(document: Document, finding: Explained, standings: list[Standing]) -> None:
    transitions = Counter(step.transition for step in finding.units if step.transition)
    kinds = listing(f"{times:,} {name}" for name, times in transitions.most_common())
    document.say(f"{count(len(finding.units), 'unit')}." + (f" Transitions: {kinds}." if kinds else ""))
    joins = weakest(standings)
    cells = []
    for place in joins.places:
        pair = finding.units[place - 1 : place + 1]
        lines = [f"{step.unit}: {textwrap.shorten(step.sentence or ', '.join(step.cf or ()), 110)}" for step in pair]
        cells.append(["\n".join(lines), score(standings[0].steps[place].adds), _made_of(standings[0].steps[place])])
    if cells:
        document.blocks.append(Table("steps", joins.caption, ["Units", "Adds", "Made of"], "wrw", cells))


def standings_table(standings: list[Standing]) -> Table:
    cells = []
    for s in standings:
        total = count(s.better + s.equal + s.worse, "ordering" if s.method == "exact" else "sample")
        lower = f"{score(s.beaten_by.score) if s.beaten_by else 'none'}, {_proof(s)}"
        cells.append([s.metric, score(s.score), _rate(s), f"{s.better + s.equal:,} of {total}", lower])
    return Table("metrics", "", ["Metric", "Score", "Rate", "As good or better", "Lower score found"], "wrrww", cells)


class WeakestJoins(NamedTuple):
    """A join goes by the place of its second unit. `as_weak` has those that tie with the last of `places` too."""

    places: list[int]
    as_weak: set[int]
    reasons: list[str]
    caption: str


def weakest(standings: list[Standing]) -> WeakestJoins:
    """The joins that cost most under the first metric. Where they tie, the later metrics decide.

    A join that costs as little as any other is not weak, unless all cost the same and that is more than nothing.
    """
    first = standings[0]
    costs = {place: [s.steps[place].adds for s in standings] for place in range(1, len(first.steps))}
    least = min([cost[0] for cost in costs.values()], default=[])
    is_flat = all(cost[0] == least for cost in costs.values())
    floor = [0.0] * len(least) if is_flat else least
    places = sorted((place for place in costs if costs[place][0] > floor), key=costs.__getitem__, reverse=True)
    shown = places[:_WEAKEST]
    caption = f"The weakest joins under {first.metric}"
    if first.is_whole:
        caption += f": {_WHOLE}"
    as_weak = {place for place in places if costs[place][0] >= costs[shown[-1]][0]}
    if more := len(as_weak) - len(shown):
        caption += f". As weak as the last of these: {more:,} more"
    steps = [first.steps[place] for place in shown]
    reasons = [f"adds {score(step.adds)} ({'; '.join(_made_of(step).splitlines()) or 'no feature'})" for step in steps]
    return WeakestJoins(shown, as_weak, reasons, f"{caption}.")
