"""Conditions against each other, by people's ratings and preferences. A condition is an orderer."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section
from corpusdb.command.study import LEAVE_OUT, Study, failed_checks_note
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, NotFoundError, UsageError
from corpusdb.model import LEFT, ORIGINAL, RB, digest
from corpusdb.services.studies.experiment.result import PREFERENCE, RATING, Condition, ConditionTest, Experiment
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.scales import choose_scale
from corpusdb.settings import Names, Settings, StudyOptions, as_list
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.conditions import Ratings, Strengths
from corpusdb.stats.verdict import Verdict, adjusted, clusters_of
from corpusdb.store import judgements
from corpusdb.words import count, listing, natural, quoted, suggestion

MOST_CONDITIONS = 50

Row = dict[str, Any]  # of the query `condition_judgements`


class _Estimates(NamedTuple):
    """Of one kind of judgement: each condition's value, and the difference of each pair."""

    values: dict[str, Verdict]
    differences: dict[tuple[str, str], Verdict]


class ExperimentOptions(StudyOptions, total=False):
    without: Names
    where: str | None
    cluster: Names


@study(Section.FURTHER)
def experiment(
    workspace: Workspace,
    corpus: str,
    *,
    scale: str | None = None,
    conditions: Annotated[Names, Flag("--condition", "ORDERER")] = None,
    **options: Unpack[ExperimentOptions],
) -> Experiment:
    """Whose orderings do people rate higher, or prefer?

    A condition is an orderer: the original, a person, a system, or RB for a random ordering.

    Args:
        corpus: A corpus with ratings of orderings, or with preferences.
        scale: The scale of the judgements, if there are several.
        conditions: Take only this condition. By default all are taken.
        without: Leave this rater out.

    Example:
        >>> db.experiment("stories").conditions[0].strength
    """
    settings = Settings(**options)
    conditions, without = as_list(conditions), as_list(settings.without)
    with workspace.store.reading() as session:
        study = Study(session, corpus, replace(settings, without=None), ())
        scales = _scales(study, scale)
        _check_names(study, conditions, without)
        study.parameters |= {"conditions": conditions, "excluded": without}
        rows = [row for row in study.query("condition_judgements") if scales.get(_kind(row)) == row["scale"]]
        means = study.query("condition_means")
        failed = study.failed_checks
        points = [n for name, n, _ in judgements.ranges(session, study.corpus) if n and name == scales.get(RATING)]
        rows.sort(key=lambda row: [str(row[key]) for key in ("text", "rater", "condition", "other", "side", "rating")])
        content = digest([[value for key, value in row.items() if key != "text_id"] for row in rows])
        signed = {"scale": ",".join(as_list(scales.values())), "conditions": ",".join(sorted(conditions))}
        signed |= {"without": ",".join(sorted(without)), "judgements": f"{content >> 31:08x}"}
        signature = study.signature_of_judgements(**signed)
        notes = study.notes_on_texts()

    names = sorted({row["condition"] for row in rows}, key=lambda name: (name != ORIGINAL, name == RB, natural(name)))
    if len(names) > MOST_CONDITIONS:
        raise InputError(f"There are {len(names):,} conditions, over the limit of {MOST_CONDITIONS}. Give --condition.")
    rated = [row for row in rows if _kind(row) == RATING]
    preferred = [row for row in rows if row["side"] == LEFT]
    found = {RATING: _by_ratings(study, rated, names), PREFERENCE: _by_preferences(study, preferred, names)}
    people = {row["rater"] for row in rows} - {""}
    failed = [name for name in failed if name in people]
    tests = _tests(found)
    ratings = [row["rating"] for row in rated] or [0]
    return Experiment(
        corpus=corpus,
        signature=signature,
        scales=scales,
        texts=len({row["text"] for row in rows}),
        people=len(people),
        ratings=len(rated),
        preferences=len(preferred),
        conditions=[_condition(name, found, means, scales) for name in names],
        tests=tests,
        clusters=clusters_of(test.verdict for test in tests),
        failed_checks=failed,
        widest_gap=max(points) - 1 if points else max(ratings) - min(ratings),
        notes=notes + _caveats(rows, rated),
        warnings=failed_checks_note(failed),
        advice=[LEAVE_OUT] if failed else [],
    )


def _kind(row: Row) -> str:
    return RATING if row["side"] is None else PREFERENCE


def _scales(study: Study, asked: str | None) -> dict[str, str]:
    """The scale of each kind of judgement. Ratings of nothing but texts as written are no experiment."""
    rated, preferred = judgements.experiment_scales(study.session, study.corpus)
    known, name = sorted({*rated, *preferred}), quoted(study.corpus.name)
    if not known:
        which = "The corpus" if study.corpus.only is None else "The part that --where keeps of"
        raise InputError(
            f"{which} {name} has no ratings of orderings, and no preferences. Gather them with `export --blank --task "
            "rate` or `collect`, or `ingest` a table with the columns `text`, `rater`, `of` and `rating`."
        )
    if asked is not None or max(len(rated), len(preferred)) > 1:
        choose_scale(asked, known, name, "judgements")
    own = {RATING: rated, PREFERENCE: preferred}
    return {kind: scale for kind, scales in own.items() for scale in scales if asked in (None, scale)}


def _check_names(study: Study, conditions: list[str], without: list[str]) -> None:
    known = judgements.conditions_and_raters(study.session, study.corpus._replace(only=None))
    for noun, given, names in zip(("condition", "rater"), (conditions, without), known, strict=True):
        for name in given:
            if name not in names:
                corpus = quoted(study.corpus.name)
                raise NotFoundError(f"The corpus {corpus} has no {noun} {quoted(name)}. {suggestion(name, names)}")
    if len(conditions) == 1:
        raise UsageError("--condition is given once, which leaves nothing to compare. Give at least two, or none.")


def _clusters(study: Study, rows: Sequence[Row]) -> Clusters:
    """A rating without a rater counts as that of a person of its own."""
    people = [row["rater"] or f"\0{at}" for at, row in enumerate(rows)]
    ids = [row["text_id"] for row in rows]
    return study.clustering.of(ids).joined({"person": np.array(people, object), "text": np.array(ids)}, "judgement")


def _by_ratings(study: Study, rows: list[Row], names: list[str]) -> _Estimates:
    if not rows:
        return _Estimates({}, {})
    present = {row["condition"] for row in rows}
    number = {name: at for at, name in enumerate(name for name in names if name in present)}
    condition = np.array([number[row["condition"]] for row in rows])
    fit = Ratings(condition, np.array([row["rating"] for row in rows]), _clusters(study, rows))
    pairs = {(a, b): fit.difference(number[a], number[b]) for a, b in itertools.combinations(number, 2)}
    return _Estimates({name: fit.mean(at) for name, at in number.items()}, pairs)


def _by_preferences(study: Study, rows: list[Row], names: list[str]) -> _Estimates:
    if not rows:
        return _Estimates({}, {})
    present = {row[side] for row in rows for side in ("condition", "other")}
    number = {name: at for at, name in enumerate(name for name in names if name in present)}
    left, right = (np.array([number[row[side]] for row in rows]) for side in ("condition", "other"))
    fit = Strengths(left, right, np.array([row["won"] for row in rows]), _clusters(study, rows))
    pairs = {(a, b): fit.difference(number[a], number[b]) for a, b in itertools.combinations(number, 2)}
    return _Estimates({name: fit.strength(at) for name, at in number.items()}, pairs)


def _condition(name: str, found: dict[str, _Estimates], means: list[Row], scales: dict[str, str]) -> Condition:
    def counted(kind: str) -> Row:
        return next((row for row in means if (row["condition"], row["scale"]) == (name, scales.get(kind))), {})

    rating, strength = found[RATING].values.get(name), found[PREFERENCE].values.get(name)
    return Condition(
        name=name,
        rating=counted(RATING).get("rating"),
        rating_low=rating.low if rating else None,
        rating_high=rating.high if rating else None,
        ratings=counted(RATING).get("ratings", 0),
        strength=strength.estimate if strength else None,
        strength_low=strength.low if strength else None,
        strength_high=strength.high if strength else None,
        wins=counted(PREFERENCE).get("wins", 0),
        ties=counted(PREFERENCE).get("ties", 0),
        losses=counted(PREFERENCE).get("losses", 0),
    )


def _tests(found: dict[str, _Estimates]) -> list[ConditionTest]:
    """The conclusion draws on both kinds of judgement, so they are one family."""
    pairs = {(kind, *pair): verdict for kind, own in found.items() for pair, verdict in own.differences.items()}
    return [
        ConditionTest(by=by, a=a, b=b, verdict=test)
        for (by, a, b), test in zip(pairs, adjusted(list(pairs.values())), strict=True)
    ]


def _caveats(rows: list[Row], rated: list[Row]) -> list[str]:
    notes = []
    if outdated := [str(row["condition"]) for row in rows if row["is_outdated"]]:
        notes.append(
            f"{count(len(outdated), 'judgement')} of {listing(sorted(set(outdated)))} were of orderings "
            "that have since been replaced. They count under the same name."
        )
    if anonymous := sum(not row["rater"] for row in rated):
        notes.append(f"Ratings that name no rater, and count as different people's: {anonymous:,}.")
    conditions = {row["condition"] for row in rated}
    for key, noun in (("text", "texts"), ("rater", "people")):
        seen: dict[str, set[str]] = {}
        for row in rated:
            seen.setdefault(row[key], set()).add(row["condition"])
        seen.pop("", None)
        if partly := sum(own != conditions for own in seen.values()):
            notes.append(
                f"{partly:,} of the {len(seen):,} {noun} lack a rating for some condition. Unless that is by chance or "
                f"by rotation, a difference between conditions may be one between {noun}."
            )
    return notes
