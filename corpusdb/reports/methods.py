"""The report's methods paragraph, written from the settings that were used."""

from corpusdb.model import FIXED
from corpusdb.services.studies.overview import Overview
from corpusdb.services.study import name_references
from corpusdb.version import __version__
from corpusdb.words import count, listing

_PARAMETERS = {
    ("rank", "role"): "entities were ranked by grammatical role where there was syntax",
    ("rank", "linear"): "entities were ranked by word order",
    ("unit", "sentence"): "units were sentences",
    ("unit", "clause"): "units were finite clauses",
    ("realisation", "direct"): "realisation was direct",
    ("realisation", "indirect"): "a bridging anaphor also realised its antecedent",
    ("ties", "earlier"): "entities of a grid (Barzilay & Lapata 2008) were ranked by role and then by first mention",
    ("ties", "row"): "entities of a grid (Barzilay & Lapata 2008) were ranked by role and then by row",
    ("split", "paragraph"): "documents were cut into paragraphs",
}
SOURCES = {
    "Karamanis et al. 2004": (
        "Karamanis, Poesio, Mellish & Oberlander (2004). Proceedings of ACL. ACL Anthology P04-1050."
    ),
    "Karamanis & Mellish 2005": "Karamanis & Mellish (2005). Proceedings of ENLG. ACL Anthology W05-1621.",
    "Karamanis et al. 2009": (
        "Karamanis, Mellish, Poesio & Oberlander (2009). Computational Linguistics. ACL Anthology J09-1003."
    ),
    "Barzilay & Lapata 2008": "Barzilay & Lapata (2008). Computational Linguistics.",
}


def paragraph(found: Overview) -> str:
    profile, first, second, settings = found.profile, found.compare, found.agreement, found.settings
    parameters = [
        _PARAMETERS.get(item, f"documents were cut into runs of {item[1]} units") for item in profile.centering.items()
    ]
    space = "that keep the reference's first unit first" if settings.start == FIXED else "with any first unit"
    sentences = [
        f"We analysed {'a synthetic' if profile.synthetic else 'a'} corpus of {count(profile.texts, 'text')} with "
        f"corpusdb {__version__}, taking as references {name_references(first.references)}.",
        f"{listing(parameters)[:1].upper()}{listing(parameters)[1:]}."
        if parameters
        else "CF lists were taken as given.",
        f"A text's search space was all orderings of its units {space}.",
    ]
    if first.metrics:
        method = "Orderings were counted exactly"
        if first.sampled:
            method += (
                f" for texts of up to {settings.exact_up_to} units, and estimated from {settings.samples:,} uniform "
                f"samples (seed {settings.seed}) for the other {first.sampled:,}"
            )
        sentences += [
            f"On {count(first.texts, 'text')} we computed the classification rate (Karamanis et al. 2004; "
            "Karamanis et al. 2009) of "
            f"{listing((rate.metric for rate in first.metrics), 30)}: "
            "the percentage of the search space that scores better than the reference, with ties counted half.",
            f"{method}.",
        ]
    if first.sign_tests:
        sentences.append(
            f"Metrics were compared with {first.sign_tests[0].a} by exact two-sided sign tests over texts, "
            "also given with Holm's adjustment."
        )
    if second.conditions:
        chance = (
            "the whole search space"
            if settings.random_orders == "all"
            else f"{settings.random_orders} random orderings per text (seed {settings.seed})"
        )
        sentences.append(
            f"Following Karamanis & Mellish 2005, on {count(second.texts, 'text')} we set the mean Kendall's τ between "
            f"the references and all the best orderings of {listing((c.name for c in second.conditions[1:-1]), 30)} "
            f"against the references' τ with each other and with {chance}."
        )
    if second.anova:
        sentences.append(
            "Conditions were compared by repeated-measures ANOVA over texts and Tukey's test; intervals are "
            "percentiles of 10,000 resamples of the texts."
        )
    if second.stand_alone:
        fate = "kept" if second.kept_stand_alone else "left out of this comparison"
        sentences.append(
            f"{listing(second.stand_alone)} stood apart from the majority by corpusdb's rule, and "
            f"{'was' if len(second.stand_alone) == 1 else 'were'} {fate}."
        )
    if any(
        "page_focus" in result.signature
        for result in (first if first.metrics else None, second if second.conditions else None)
        if result
    ):
        sentences.append("The page focus constraint is corpusdb's reconstruction, since the papers do not define it.")
    return " ".join(sentences)
