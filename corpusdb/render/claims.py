"""The words for verdicts. A layout gets "significant", "beats" and "best" from here, and so only from a `Verdict`."""

from collections.abc import Callable, Collection, Iterable, Mapping

from corpusdb.render.phrases import unit
from corpusdb.stats.verdict import (
    FITTED,
    INFINITE,
    LEAK,
    LIKE_CHANCE,
    NO_VARIANCE,
    NOT_COMPARED,
    TOO_FEW,
    Verdict,
    clusters_of,
)
from corpusdb.words import count, listing, quoted

# For a table's cell, after "no verdict: ".
WITHHELD = {
    TOO_FEW: "too few to test",
    NO_VARIANCE: "no variance",
    LEAK: "the original order has leaked",
    FITTED: "fitted on these texts",
    LIKE_CHANCE: "the means differ neither from chance nor from each other",
    INFINITE: "infinite",
    NOT_COMPARED: "never compared",
}

# Beside a figure in a table.
BELOW_HIGHEST, NOT_ABOVE_CHANCE, NO_VERDICT = "†", "‡", "§"

_NOUNS = {"text": "texts", "document": "documents", "person": "people", "run": "runs", "partner": "partners"}


def units(independent: Mapping[str, int]) -> str:
    """'377 texts', '100 values of article and 16 values of system'."""
    return listing(
        count(number, name, _NOUNS[name]) if name in _NOUNS else f"{count(number, 'value')} of {name}"
        for name, number in independent.items()
    )


def clustered(clusters: Mapping[str, int]) -> str:
    """A sentence with a space before it, or nothing if the texts are independent."""
    return f" Tests and intervals allow for clusters: {units(clusters)}." if clusters else ""


def allowed_for(verdicts: Iterable[Verdict]) -> str:
    """The same, for the clusters of these verdicts."""
    return clustered(clusters_of(verdicts))


def holds_for(verdicts: Iterable[Verdict]) -> str:
    """A sentence with a space before it, on the few values of a field to which a conclusion is limited; or nothing."""
    small = {name: values for verdict in verdicts for name, values in verdict.holds_for.items()}
    limits = ", and for ".join(listing(map(quoted, small[name])) for name in sorted(small))
    return f" The figures vary by {listing(sorted(small))}, so this is shown only for {limits}." if small else ""


def scope(verdicts: Iterable[Verdict]) -> str:
    """The clusters that these verdicts allow for, and the values for which they hold."""
    verdicts = list(verdicts)
    return allowed_for(verdicts) + holds_for(verdicts)


def relation(verdict: Verdict, other: str) -> str:
    """What may be said of the first of a pair: 'is significantly above chance'."""
    if verdict.p is None:
        return f"could not be tested against {other}"
    if verdict.significant:
        return f"is significantly {'above' if verdict.is_above else 'below'} {other}"
    return f"does not differ significantly from {other}"


def above(tests: Iterable[tuple[str, str, Verdict]], subject: str) -> str:
    """'is significantly above b and c', or nothing. Each test is a, b and the verdict on a minus b."""
    lower = [b if a == subject else a for a, b, verdict in tests if verdict.winner(a, b) == subject]
    return f"is significantly above {listing(lower)}" if lower else ""


def groups_differ(verdicts: Mapping[str, Verdict]) -> str:
    """A sentence on the measures, by name, in which some groups do and do not differ."""
    differing = [name for name, verdict in verdicts.items() if verdict.significant]
    others = [name for name, verdict in verdicts.items() if verdict.p is not None and not verdict.significant]
    if not differing:
        return f"The groups do not differ significantly in {listing(others, last='or')}."
    rest = f", but not in {listing(others, last='or')}" if others else ""
    return f"The groups differ significantly in {listing(differing)}{rest}."


def causes(verdicts: Iterable[Verdict]) -> str:
    """Why some verdicts are withheld: 'too few to test; no variance'."""
    return "; ".join(dict.fromkeys(WITHHELD[each.withheld] for each in verdicts if each.withheld in WITHHELD))


def reasons(verdicts: Iterable[Verdict]) -> str:
    """The same as a sentence with a space before it; or nothing."""
    return f" Where there is no verdict, the cause is: {why}." if (why := causes(verdicts)) else ""


def marks(tests: Iterable[tuple[str, str, Verdict]], subject: str, highest: Collection[str], chance: str) -> str:
    """The marks of `subject`'s figure. Each test is a, b and the verdict on a minus b."""
    earned = set()
    for a, b, verdict in tests:
        other = b if a == subject else a
        if subject not in (a, b) or not (other == chance or (other in highest and subject not in highest)):
            continue
        if verdict.p is None:
            earned.add(NO_VERDICT)
        elif other == chance and verdict.winner(a, b) != subject:
            earned.add(NOT_ABOVE_CHANCE)
        elif other != chance and verdict.winner(a, b) == other:
            earned.add(BELOW_HIGHEST)
    return "".join(mark for mark in (BELOW_HIGHEST, NOT_ABOVE_CHANCE, NO_VERDICT) if mark in earned)


def key_to_marks(used: str, has_rivals: bool, causes: Iterable[str]) -> str:
    """For a caption: what the marks that are `used` mean. If none is, it says what their absence means."""
    meanings = {
        BELOW_HIGHEST: "significantly below the highest",
        NOT_ABOVE_CHANCE: "no significant lead over chance",
        NO_VERDICT: f"no verdict ({', '.join(dict.fromkeys(causes))})",
    }
    key = "; ".join(f"{mark}: {meaning}" for mark, meaning in meanings.items() if mark in used)
    if has_rivals and BELOW_HIGHEST not in used and NO_VERDICT not in used:
        key = f"No gap to the highest is significant; {key}".removesuffix("; ")
    return f"{key or 'Each lead over chance is significant'}. Tests are paired, at .05 after Holm's adjustment."


def power(tests: Iterable[tuple[str, str, Verdict]], show: Callable[[float], str] = unit, largest: float = 1) -> str:
    """A sentence with a space before it, on the gap that a test may have missed; or nothing if all found one.

    Each test is a, b and the verdict on a minus b. A gap above `largest` is too wide to occur.
    """
    undecided = [(a, b, verdict) for a, b, verdict in tests if verdict.p is not None and not verdict.significant]
    if not undecided:
        return ""
    a, b, verdict = min(undecided, key=lambda test: (test[2].p, test[:2]))  # the pair that came nearest to differing
    if verdict.is_powerless:
        return f" With only {units(verdict.independent)}, no gap between {a} and {b} could have been significant."
    if verdict.detectable is None or verdict.detectable > largest:
        return f" With only {units(verdict.independent)}, any gap between {a} and {b} could have been missed."
    return f" A gap of up to {show(verdict.detectable)} between {a} and {b} could have been missed."


def power_of_signs(a: str, b: str, verdict: Verdict, untied: float) -> str:
    """The same, for a verdict on wins less losses. `untied` is the share of texts that either wins."""
    if verdict.p is None or verdict.significant:
        return ""
    if not untied:
        return f" {a} and {b} tie on every text."
    if verdict.is_powerless:
        return power([(a, b, verdict)])
    if verdict.detectable is None or verdict.detectable >= untied:
        return f" {a} and {b} differ on too few texts to be told apart reliably."
    needed = (1 + verdict.detectable / untied) / 2
    return f" To tell {a} from {b} reliably, one of them would have to win {needed:.0%} of the texts where they differ."


def disagreements(verdicts: Iterable[Verdict]) -> str:
    """Why an interval and the p beside it point different ways, as sentences; or nothing if none do."""
    tested = [each for each in verdicts if each.p is not None and each.low is not None and each.high is not None]
    sentences = []
    for verdict in tested:
        excludes_zero = (verdict.low or 0) > 0 or (verdict.high or 0) < 0
        if excludes_zero and verdict.is_lost_by_adjustment:
            sentences.append("An interval excludes 0 without a significant p, since only p is adjusted for many tests.")
        elif excludes_zero != verdict.significant:
            sentences.append("An interval and its p disagree, since the interval is only approximate. The p decides.")
    return " ".join(dict.fromkeys(sentences))
