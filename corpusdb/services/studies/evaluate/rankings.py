"""From a scoresheet to each row's figures, and the tests between rows."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from corpusdb.arrays import Array
from corpusdb.model import HUMAN, RB, SYSTEM
from corpusdb.services.studies.evaluate import fairness
from corpusdb.services.studies.evaluate.fairness import FormatLead, Referee
from corpusdb.services.studies.evaluate.groupings import GroupingSheet
from corpusdb.services.studies.evaluate.measures import LEFT_OUT, POOLED, WHOLE, Figures, MeasureMean, known_mean
from corpusdb.services.studies.evaluate.people import People
from corpusdb.services.studies.evaluate.scoresheet import Scoresheet
from corpusdb.stats import NOISE, crossed, means
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.verdict import PairTest, Verdict, adjusted

HUMANS = "humans"


@dataclass(frozen=True, kw_only=True)
class MeasureTest(PairTest):
    """Holm adjusts over the tests of one `measure` and one `family`: systems, RB or humans."""

    measure: str
    family: str


@dataclass(frozen=True)
class Scope:
    """Rows that can be compared, since they have the same texts and the same references."""

    texts: int
    rows: list[Figures]
    tests: list[MeasureTest]
    highest: dict[str, list[str]] = field(repr=False)  # the systems with each measure's highest mean
    grouped_texts: int = 0  # those on which the rows have the measures of grouping


class Ranking:
    """The systems, RB and, on the `side` LEFT_OUT, the humans, on the `chosen` texts. Rows count in that order."""

    def __init__(self, sheet: Scoresheet | GroupingSheet, referee: Referee, chosen: Array, side: int = WHOLE) -> None:
        self.sheet, self.referee, self.chosen, self.side = sheet, referee, chosen, side
        self.submitted = submitted = sheet.submitted
        self.clusters, self.valid = submitted.clusters.keep(chosen), sheet.valid[chosen]
        self.systems = len(submitted.names)
        self.names = [*submitted.names, RB, *([HUMANS] if side == LEFT_OUT else [])]
        self.kinds = [*(SYSTEM for _ in submitted.names), "random", HUMAN]
        self._tables = {measure: self._load(measure) for measure in sheet.measures}
        self._omitting = self._find_omitting() if "recall" in sheet.measures else set()
        self._people = People(sheet, chosen) if side == LEFT_OUT and self.systems and chosen.any() else None

    def _load(self, measure: str) -> list[Array]:
        """Each row's values, as [text, run]."""
        sheet, at = self.sheet, self.sheet.at(measure)
        values = sheet.values[:, :, at, self.side][self.chosen]
        chance = sheet.chance[:, at, self.side][self.chosen]
        if self.submitted.partial:  # RB orders each system's own units, and its row is the mean over the systems
            chance = sheet.own_chance[:, :, at, self.side][self.chosen] @ self.submitted.run_weights
        others = [chance, sheet.humans[:, at][self.chosen]][: len(self.names) - self.systems]
        return [*(values[:, columns] for columns in self.submitted.columns), *(each[:, None] for each in others)]

    def text_values(self, measure: str) -> dict[str, Array]:
        """Each row's mean over its runs, on each text."""
        return {name: table.mean(axis=1) for name, table in zip(self.names, self._tables[measure], strict=True)}

    def own_chance(self, measure: str, system: int) -> Array:
        own = self.sheet.own_chance[:, self.submitted.columns[system], self.sheet.at(measure), self.side]
        return own[self.chosen].mean(axis=1)

    def scope(self) -> Scope | None:
        if not self.chosen.any():
            return None
        parts = [self, *self._of_groupings()]
        rows = [self._figures(row, parts) for row in range(len(self.names))]
        tests = [test for part in parts for test in part.tests()]
        highest = {name: self._highest(name) for name in self.sheet.measures}
        return Scope(int(self.chosen.sum()), rows, tests, highest, sum(int(part.chosen.sum()) for part in parts[1:]))

    def _of_groupings(self) -> list["Ranking"]:
        """The ranking by cuts into sentences, if any of the texts has enough references with those."""
        if not isinstance(self.sheet, Scoresheet) or (sheet := self.sheet.groupings) is None:
            return []
        chosen = self.chosen & (sheet.references >= (2 if self.side == LEFT_OUT else 1))
        if not chosen.any():
            return []
        shares = [float(sheet.valid[chosen, runs].mean()) for runs in self.submitted.columns]
        return [Ranking(sheet, self.referee.of_groupings(shares), chosen, self.side)]

    def tests(self) -> list[MeasureTest]:
        families = {"systems": list(itertools.combinations(self.sheet.systems, 2))}
        for other in range(self.systems, len(self.names)):
            families[self.names[other]] = [(system, other) for system in self.sheet.systems]
        tests = []
        for (name, measure), (family, pairs) in itertools.product(self.sheet.measures.items(), families.items()):
            if not (measure.of_selection and family == RB):  # RB keeps the units that the system kept
                tests += self._tests(name, family, pairs)
        return tests

    def _highest(self, measure: str) -> list[str]:
        """The systems with the highest mean, among those that may lead."""
        figures = {name: float(values.mean()) for name, values in self.text_values(measure).items()}
        contenders = self.referee.contenders()
        if self.sheet.measures[measure].is_helped_by_omitting:
            omitting = {self.names[a] for a, b in self._omitting if b < self.systems and self.names[b] in contenders}
            contenders = [name for name in contenders if name not in omitting]
        top = max((figures[name] for name in contenders), default=0.0)
        return [name for name in contenders if figures[name] >= top - NOISE]

    def _find_omitting(self) -> set[tuple[int, int]]:
        """Each system and each row whose recall is significantly higher, on the texts that both ordered validly."""
        recalls = [table[:, 0] for table in self._tables["recall"]]
        for system, columns in enumerate(self.submitted.columns):
            recalls[system] = known_mean(np.where(self.valid[:, columns], self._tables["recall"][system], np.nan))
        pairs = set()
        for a, b in itertools.product(range(self.systems), range(len(self.names))):
            gaps = recalls[b] - recalls[a]
            both = ~np.isnan(gaps)
            if b not in (a, self.systems) and means.difference(gaps[both], self.clusters.keep(both)).is_above:
                pairs.add((a, b))
        return pairs

    def format_leads(self, tests: list[MeasureTest]) -> list[FormatLead]:
        """The leads of systems that are valid significantly more often, where that is all there is to them.

        A lead has vanished only if most of it is gone, since fewer texts alone can take its significance away.
        """
        leads, systems = [], self.referee.systems
        valid_taus, shares = {}, {}
        for name, columns, taus in zip(self.names, self.submitted.columns, self._tables["tau"], strict=False):
            valid_taus[name] = known_mean(np.where(self.valid[:, columns], taus, np.nan))
            shares[name] = self.valid[:, columns].mean(axis=1)
        for test in tests:
            if test.family != "systems" or test.winner is None:
                continue
            loser = systems[test.b if test.winner == test.a else test.a]
            if not means.difference(shares[test.winner] - shares[loser.name], self.clusters).is_above:
                continue
            gaps = valid_taus[test.winner] - valid_taus[loser.name]
            both = ~np.isnan(gaps)
            if not both.any() or (left := float(gaps[both].mean())) >= abs(test.verdict.estimate or 0) / 2:
                continue
            if not means.difference(gaps[both], self.clusters.keep(both)).is_above:
                leads.append(FormatLead(test.winner, loser.name, int(both.sum()), left, loser.missing > loser.failed))
        return leads

    def estimates(self, row: int) -> dict[str, MeasureMean]:
        """A row's mean of each measure. A system that the sheet does not cover has none."""
        if row < self.systems and row not in self.sheet.systems:
            return {}
        tables, units = {name: own[row] for name, own in self._tables.items()}, self.submitted.units[self.chosen]
        tables |= {name: _pooled(tables[plain], units) for name, plain in POOLED.items() if plain in tables}
        return {
            name: _estimate(
                table, self.clusters, self.sheet.measures[POOLED.get(name, name)].bounds, row == self.systems
            )
            for name, table in tables.items()
        }

    def _figures(self, row: int, parts: list["Ranking"]) -> Figures:
        estimates = {name: estimate for part in parts for name, estimate in part.estimates(row).items()}
        share = float(self.valid[:, self.submitted.columns[row]].mean()) if row < self.systems else None
        return Figures(name=self.names[row], kind=self.kinds[row], valid_share=share, **estimates)

    def _verdict(self, name: str, a: int, b: int) -> Verdict:
        measure, tables = self.sheet.measures[name], self._tables[name]
        if b == self.systems:  # a system that is no better than chance has no better and worse runs
            values, chance = tables[a].mean(axis=1), self.own_chance(name, a)
            if measure.bounds == means.SHARE:
                verdict = means.share_against_chance(values, chance, self.clusters)
            else:
                verdict = means.difference(values - chance, self.clusters, measure.bounds)
        elif b > self.systems and self._people and self._people.recur:
            verdict = self._people.difference(name, a, tables[a], tables[b], self.clusters)
        else:
            verdict = crossed.difference_over_runs(tables[a], tables[b], self.clusters, measure.bounds)
        higher, lower = (a, b) if (verdict.estimate or 0) > 0 else (b, a)
        objection = self.referee.objection(self.names[higher], self.names[lower], not self.valid.all())
        if not objection and measure.is_helped_by_omitting and (higher, lower) in self._omitting:
            objection = fairness.LOWER_RECALL
        return verdict.withhold(objection) if objection else verdict

    def _tests(self, measure: str, family: str, pairs: list[tuple[int, int]]) -> list[MeasureTest]:
        return [
            MeasureTest(measure=measure, family=family, a=self.names[a], b=self.names[b], verdict=verdict)
            for (a, b), verdict in zip(pairs, adjusted([self._verdict(measure, a, b) for a, b in pairs]), strict=True)
        ]


def _pooled(cells: Array, units: Array) -> Array:
    """Values whose plain mean is the mean over sentences, and which vary over texts as it does, to first order."""
    weights = (units / units.mean())[:, None]
    pooled = (weights * cells).mean(axis=0)
    return pooled + weights * (cells - pooled)


def _estimate(table: Array, clusters: Clusters, bounds: means.Bounds, is_chance: bool) -> MeasureMean:
    """Chance is known on each text, so its mean is in doubt only as far as the texts differ."""
    verdict = means.mean(table.mean(axis=1), clusters, None if is_chance else bounds)
    sd = round(float(table.mean(axis=0).std(ddof=1)), 14) if table.shape[1] > 1 else None
    if verdict.low is None or verdict.high is None:
        return MeasureMean(verdict.estimate or 0.0, None, None, sd)
    return MeasureMean(verdict.estimate or 0.0, max(verdict.low, bounds[0]), min(verdict.high, bounds[1]), sd)
