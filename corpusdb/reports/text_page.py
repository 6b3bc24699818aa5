"""A result as a page that needs nothing beside it: that of `show CORPUS TEXT`, and a plain one for any other."""

from markupsafe import Markup

from corpusdb.render.document import Table
from corpusdb.render.pages import filled, fragment
from corpusdb.render.phrases import percent
from corpusdb.services.annotation.worst_texts import WorstText
from corpusdb.services.studies.show.reading import Reading


def worst_texts(texts: list[WorstText]) -> Markup:
    """A section for the report."""
    metrics = list(texts[0].rates)
    cells = [[text.text, percent(text.mean_rate), *map(percent, text.rates.values())] for text in texts]
    table = Table("worst", "Classification rates.", ["Text", "Mean", *metrics], "wr" + "r" * len(metrics), cells)
    if len(metrics) == 1:
        table = table.with_columns([0, 2])
    read = [(text, Reading(text.content, text.labels).units(text.steps)) for text in texts]
    return Markup(filled("worst.html", table=fragment([table]), texts=read))
