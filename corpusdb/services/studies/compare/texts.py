"""The table `texts` of `compare`: each text's figures and opening words, the worst first."""

from statistics import fmean

from corpusdb.render.document import Column, Document, Lazy, Record, label
from corpusdb.render.phrases import rate_or_bound, unit
from corpusdb.services.studies.compare.insertion import Insertion
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.stats.intervals import mean_at_most
from corpusdb.words import natural

_MOST_ROWS = 10
_OPENING = 50  # characters
_BOUND = " at most"  # after a figure's key, for its upper bound where sampling gave no more


def show_texts(document: Document, finding: Comparison | Insertion) -> None:
    """A corpus may have many texts, so the rows are made only if they are read."""
    document.data["texts"] = records = Lazy(lambda: _records(finding))
    is_rate = isinstance(finding, Comparison)

    def column(header: str, key: str) -> Column:
        if is_rate:
            return Column(header, None, lambda record: rate_or_bound(record[key], record.get(key + _BOUND)))
        return Column(header, key, unit)

    names = [finding.name_of(row.metric, row.corpus) for row in finding.metrics or ()]
    figures = [column("Mean", "mean")] if len(names) > 1 else []
    figures += [column(name, name) for name in names]
    caption = f"Each text's {'rate' if is_rate else 'accuracy'}, the worst first."
    columns = label("Text", "text"), label("Opening", "opening"), *figures
    with document.details():
        document.show("texts", caption, records, *columns, most_rows=_MOST_ROWS)


def _records(finding: Comparison | Insertion) -> list[Record]:
    about = {row.pop("text_id"): row for row in finding.openings.to_pylist()}
    values = finding.text_values
    bounds = finding.text_bounds if isinstance(finding, Comparison) else {}
    records = []
    for at, text_id in enumerate(finding.text_ids):
        text, own = about[text_id], {name: figures[at] for name, figures in values.items()}
        record = {"text": text["text"], "units": text["units"], "opening": _opening(text)}
        record |= {"mean": fmean(own.values()), **own}
        if bounds:
            most = {name: figures[at] for name, figures in bounds.items()}
            most = {"mean": mean_at_most(list(own.values()), [most[name] for name in own]), **most}
            record |= {name + _BOUND: bound for name, bound in most.items()}
        records.append(record)
    worse = -1 if isinstance(finding, Comparison) else 1
    return sorted(records, key=lambda record: (worse * round(record["mean"], 9), natural(record["text"])))


def _opening(text: Record) -> str:
    """The first unit's words, cut at a space if there is one: some scripts have none."""
    words = text["sentence"] or ": ".join(filter(None, (text["predicate"], ", ".join(text["cf"] or ()))))
    words = " ".join(words.split())
    return words if len(words) <= _OPENING else words[:_OPENING].rsplit(" ", 1)[0] + " ..."
