"""The texts that the metrics explain worst, for the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from markupsafe import Markup

from corpusdb.coherence import layers
from corpusdb.model import Text
from corpusdb.render.document import Table
from corpusdb.render.pages import filled, fragment
from corpusdb.render.phrases import percent
from corpusdb.scoring.single_text import Step, steps
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.services.studies.show.reading import ShownText
from corpusdb.store import contents
from corpusdb.store.corpora import Corpus
from corpusdb.store.session import Session
from corpusdb.words import natural

_MOST = 5


@dataclass(frozen=True)
class WorstText:
    """`rates` are by metric, and means over the text's references. `steps` are those of the first, by `orderer`."""

    text: str
    mean_rate: float
    rates: dict[str, float]
    orderer: str
    steps: Sequence[Step] = field(repr=False)
    content: Text = field(repr=False)
    labels: dict[str, str] = field(repr=False)


def worst_texts(session: Session, corpus: Corpus, comparison: Comparison) -> list[WorstText]:
    """Those with the highest mean rate over the metrics, the worst first."""
    rates: dict[str, dict[str, float]] = {}
    for rate in comparison.rates:
        rates.setdefault(rate.text, {})[rate.metric] = rate.rate
    means = {name: fmean(own.values()) for name, own in rates.items()}
    worst = []
    for name in sorted(means, key=lambda name: (-round(means[name], 9), natural(name)))[:_MOST]:
        text, _, orderings = contents.load_one(session, corpus, name)
        references = [each for each in orderings if each.valid and each.orderer in comparison.references]
        first = min(references, key=lambda ordering: natural(ordering.orderer))
        own = steps(text, first.units, layers.page_focus(text))
        labels = contents.labels_of(session, corpus, name)
        worst.append(WorstText(name, means[name], rates[name], first.orderer, own, text, labels))
    return worst


def worst_texts_html(texts: list[WorstText]) -> Markup:
    """A section for the report."""
    metrics = list(texts[0].rates)
    cells = [[text.text, percent(text.mean_rate), *map(percent, text.rates.values())] for text in texts]
    table = Table("worst", "Classification rates.", ["Text", "Mean", *metrics], "wr" + "r" * len(metrics), cells)
    if len(metrics) == 1:
        table = table.with_columns([0, 2])
    read = [(text, ShownText(text.content, text.labels).units(text.steps)) for text in texts]
    return Markup(filled("worst.html", table=fragment([table]), texts=read))
