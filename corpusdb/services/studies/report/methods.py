"""The report's methods paragraph, written from the settings that were used."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from corpusdb.coherence import layers
from corpusdb.command.result import Result
from corpusdb.model import EXACT, FIXED, SAMPLED
from corpusdb.render import claims
from corpusdb.render.phrases import name_references
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.services.studies.correlate.result import Correlations
from corpusdb.services.studies.evaluate.result import Evaluation
from corpusdb.services.studies.experiment.result import Experiment
from corpusdb.services.studies.report.overview import Overview
from corpusdb.settings import as_list
from corpusdb.stats.verdict import LIKE_CHANCE, Method
from corpusdb.version import __version__
from corpusdb.words import count, listing

_PARAMETERS = {
    ("rank", "role"): "entities were ranked by grammatical role where there was syntax",
    ("rank", "linear"): "entities were ranked by word order",
    ("unit", "sentence"): "units were sentences",
    ("unit", "clause"): "units were finite clauses",
    ("realisation", "direct"): "realisation was direct",
    ("realisation", "indirect"): "a bridging anaphor also realised its antecedent",
    ("ties", "frequent"): (
        "entities of a grid (Barzilay & Lapata 2008) were ranked by role, then by the number of sentences that mention "
        "them, and then by a seeded draw"
    ),
    ("ties", "earlier"): "entities of a grid (Barzilay & Lapata 2008) were ranked by role and then by first mention",
    ("ties", "row"): "entities of a grid (Barzilay & Lapata 2008) were ranked by role and then by row",
    ("split", "paragraph"): "documents were cut into paragraphs",
}
_FLIPS = (
    "two-sided sign-flip permutation tests over texts or clusters (exact where few, and otherwise by the t "
    "approximation; with two crossed clusters, t-tests on the cluster jackknife)"
)
SOURCES = {
    "Karamanis et al. 2004": (
        "Karamanis, Poesio, Mellish & Oberlander (2004). Proceedings of ACL. ACL Anthology P04-1050."
    ),
    "Karamanis & Mellish 2005": "Karamanis & Mellish (2005). Proceedings of ENLG. ACL Anthology W05-1621.",
    "Karamanis et al. 2009": (
        "Karamanis, Mellish, Poesio & Oberlander (2009). Computational Linguistics. ACL Anthology J09-1003."
    ),
    "Holm 1979": "Holm (1979). Scandinavian Journal of Statistics.",
    "Cameron et al. 2011": "Cameron, Gelbach & Miller (2011). Journal of Business & Economic Statistics.",
    "Bradley & Terry 1952": "Bradley & Terry (1952). Biometrika.",
    "Barzilay & Lapata 2008": "Barzilay & Lapata (2008). Computational Linguistics.",
}


def paragraph(overview: Overview, results: Sequence[Result]) -> str:
    sentences = [*_corpus(overview), *_annotation(overview)]
    describers: dict[type, Callable[[Any, Overview], Iterator[str]]] = {
        Comparison: rates,
        Agreement: agreement,
        Evaluation: systems,
        Correlations: ratings,
        Experiment: experiment,
    }
    for result in results:
        if type(result) in describers:
            sentences += describers[type(result)](result, overview)
    sentences += [*_clusters(overview), *_features(overview)]
    return " ".join(dict.fromkeys(sentences))  # a study that ran twice is described once


def _corpus(overview: Overview) -> Iterator[str]:
    profile, settings = overview.profile, overview.settings
    yield (
        f"We analysed {'a synthetic' if profile.synthetic else 'a'} corpus of {count(profile.texts, 'text')} with "
        f"corpusdb {__version__}, taking as references {name_references(overview.compare.references)}."
    )
    if settings.where is not None:
        yield f"These were the texts for which {' '.join(settings.where.split())}."
    if without := as_list(settings.without):
        yield f"The judgements of {listing(without, 30)} were left out."
    space = "that keep the reference's first unit first" if settings.start == FIXED else "with any first unit"
    yield f"For rates, a text's search space was all orderings of its units {space}."


def _annotation(overview: Overview) -> Iterator[str]:
    needed = {layer for metric in overview.scored_by for layer in metric.needs}
    parameters = listing(
        _PARAMETERS.get(item, f"documents were cut into runs of {item[1]} units")
        for item in overview.profile.centering.items()
    )
    if parameters:
        yield f"{parameters[0].upper()}{parameters[1:]}."
    for name, layer in overview.layers.items():
        if name not in needed or name in (layers.FOCUS, layers.ROLES):  # those two come with the CF lists
            continue
        what = layers.describe(name)[0]
        if layer.producers:
            yield f"The {what} were model-labelled, by {listing(layer.producers)}."
        elif layers.stored_feature(name) or (name == layers.CF and not parameters):
            yield f"The {what} were taken as given."


def rates(comparison: Comparison, overview: Overview) -> Iterator[str]:
    if not comparison.metrics:
        return
    yield (
        f"On {count(comparison.texts, 'text')} we computed the classification rate (Karamanis et al. 2004; "
        f"Karamanis et al. 2009) of {listing((rate.metric for rate in comparison.metrics), 30)}: "
        "the percentage of the search space that scores better than the reference, with ties counted half."
    )
    yield from _estimators(overview)
    if not comparison.sign_tests:
        return
    yield (
        f"Metrics were compared with {comparison.sign_tests[0].a} by exact two-sided sign tests over texts, with "
        "Holm's adjustment (Holm 1979)."
    )
    if comparison.clusters:
        yield (
            "Where texts were clustered, conclusions rest instead on tests of the same signs by "
            f"{_FLIPS}.{claims.clustered(comparison.clusters)}"
        )
    if any(test.verdict.withheld == LIKE_CHANCE for test in comparison.sign_tests):
        yield "We drew no conclusion from a lead where t-tests set the mean rates apart neither from 50 nor each other."
    if comparison.leaky:
        yield f"The original order had leaked into {listing(comparison.leaky, 30)}, so we drew no conclusion on those."


def _estimators(overview: Overview) -> Iterator[str]:
    settings = overview.settings
    estimated = {rate.text for rate in overview.compare.rates if rate.method != EXACT}
    if not estimated:
        yield "Orderings were counted exactly."
        return
    limits: dict[int, list[str]] = {}
    for metric in overview.scored_by:
        limits.setdefault(metric.exact_limit(settings.exact_up_to), []).append(metric.name)
    spans = [f"{units} units under {listing(names, 30)}" for units, names in limits.items()]
    span = "; ".join(spans) if len(limits) > 1 else f"{min(limits)} units"
    yield (
        f"Orderings were counted exactly for texts of up to {span}, and estimated from {settings.samples:,} uniform "
        f"samples (seed {settings.seed}) for longer ones ({count(len(estimated), 'text')})."
    )
    if split := {rate.text for rate in overview.compare.rates if rate.method not in (EXACT, SAMPLED)}:
        yield (
            f"For {count(len(split), 'text')} the samples were too few, and rates were estimated by multilevel "
            f"splitting, aiming at a relative standard error of {settings.precision:g}."
        )


def agreement(study: Agreement, overview: Overview) -> Iterator[str]:
    settings = overview.settings
    if study.conditions:
        chance = f"{settings.random_orders} random orderings per text (seed {settings.seed})"
        if settings.random_orders == "all":
            chance = "the whole search space"
        yield (
            f"Following Karamanis & Mellish 2005, on {count(study.texts, 'text')} we set the mean Kendall's τ between "
            f"the references and all the best orderings of {listing((c.name for c in study.conditions[1:-1]), 30)} "
            f"against the references' τ with each other and with {chance}."
        )
        yield _start(study.start)
    if study.anova:
        yield "As in that paper, we report a repeated-measures ANOVA over texts and Tukey's test."
    if study.verdicts:
        test = "t-tests on the cluster jackknife over both texts and people" if study.crossed else _FLIPS
        yield (
            f"Each metric was compared with either bound and with the other metrics by {test}, with Holm's "
            "adjustment. Conclusions rest on these tests." + claims.clustered(study.clusters)
        )
    if study.crossed and study.crossed.people > 2:
        yield "Against the experts, the people set the degrees of freedom; the other tests had Satterthwaite's."
    if study.stand_alone:
        fate = "kept" if study.kept_stand_alone else "left out of this comparison"
        verb = "was" if len(study.stand_alone) == 1 else "were"
        yield f"{listing(study.stand_alone)} stood apart from the majority by corpusdb's rule, and {verb} {fate}."
    if any(expert.p_others is not None for expert in study.experts or ()):
        yield (
            "Each person's τ with the others was tested against chance, and against the others' τ on the same texts, "
            "with Holm's adjustment over people."
        )


def _start(start: str) -> str:
    if start == FIXED:
        return "In that comparison the first unit was fixed, and only texts whose references begin alike took part."
    return "In that comparison any unit could come first."


def systems(study: Evaluation, _overview: Overview) -> Iterator[str]:
    if study.all:
        yield (
            f"Systems were scored on {count(study.texts, 'text')} by their mean τ with the references, with a "
            f"{study.start} start, and compared by {_FLIPS}, with Holm's adjustment. Shares were set against chance by "
            "binomial tests." + claims.clustered(study.clusters)
        )
        if any(system.valid_share < 1 for system in study.systems):
            yield "Failed and missing orderings were scored as chance."
        if any(system.runs > 1 for system in study.systems):
            yield (
                "A system's runs were averaged on each text, and it was compared with other systems by t-tests on the "
                "cluster jackknife, with both texts and runs as samples."
            )
        if study.leave_one_out:
            has_people = any("person" in test.verdict.independent for test in study.leave_one_out.tests)
            test = ", by t-tests on the cluster jackknife with the people as a sample too" if has_people else ""
            yield f"Systems were compared with the humans with each reference left out in turn{test}."
        if study.all.rows[0].recall:
            yield "Where orderings omit or tie units, τ is τ-b over the units that both have."


def ratings(study: Correlations, _overview: Overview) -> Iterator[str]:
    if study.correlations:
        yield (
            f"Each {'text' if study.orderings is None else 'ordering'}'s mean rating was "
            "correlated with its rate with a free start, and with its score per term where "
            "a formula has one part, by Kendall's τ-b, Spearman's ρ and Pearson's r. Signs were turned so that a "
            "positive correlation means agreement."
        )
        test = "SciPy's kendalltau"
        if study.within is not None:
            test = "flipping the signs of the groups' τ, or by a t-test on them for groups of eight texts or more"
        if study.clusters.keys() - {study.within, study.mean_by}:
            test += ", or by a t-test on the cluster jackknife where points were clustered"
        differences = "Differences between metrics were tested likewise"
        if study.within is None:
            differences = "Intervals, and t-tests of differences between metrics, came from the jackknife"
        yield (
            f"Kendall's τ-b was tested by {test}. {differences}, and p values had Holm's adjustment (Holm 1979)."
            + claims.clustered(study.clusters)
        )


def experiment(study: Experiment, _overview: Overview) -> Iterator[str]:
    if study.ratings:
        yield "Conditions were compared by the means of people's ratings."
    if study.preferences:
        yield (
            "Conditions' strengths in people's preferences were estimated by maximum likelihood under the model of "
            "Bradley & Terry 1952, with a tie as half a win."
        )
    if study.tests:
        yield (
            "Conditions were compared by t-tests on the cluster jackknife over people and over texts, with Holm's "
            "adjustment (Holm 1979)." + claims.clustered(study.clusters)
        )
    if any(test.verdict.method == Method.DIFFERENCE for test in study.tests):
        yield f"Where a strength was infinite, wins and losses were compared by {_FLIPS}."


def _clusters(overview: Overview) -> Iterator[str]:
    if not overview.settings.cluster:
        yield (
            "For each test, we took as clusters up to two fields of the texts, with six values or more, by which the "
            "tested quantity varied at p < .2 (one-way ANOVA, or for unequal sizes also the score test)."
        )
    yield "With two kinds of cluster, the error was the largest of the one-way and two-way ones (Cameron et al. 2011)."


def _features(overview: Overview) -> Iterator[str]:
    used = {name: feature for metric in overview.scored_by for name, feature in metric.features.items()}
    if real := [name for name, feature in used.items() if feature.resolution > 1]:
        yield f"The values of {listing(real, 30)} were rounded to four decimal places."
    for metric in overview.scored_by:
        if metric.fitted_on:
            yield f"{metric.name} was learnt from the corpus {metric.fitted_on}."
    yield from as_list(feature.leak for feature in used.values() if feature.leak)
    in_agreement = overview.agreement.conditions and "page_focus" in overview.agreement.signature
    if in_agreement or (overview.compare.metrics and "page_focus" in used):
        yield "The page focus constraint is corpusdb's reconstruction, since the papers do not define it."
