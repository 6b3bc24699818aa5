"""Saying beforehand which exact counts will be slow, and how to do without them."""

from collections.abc import Iterator, Mapping

from corpusdb.coherence.metrics.built_in import BUILT_IN
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.scoring.planning import Plan, TextTask
from corpusdb.scoring.rows import TextSearch
from corpusdb.settings import Settings
from corpusdb.words import count

SLOW_SECONDS = 3.0  # for one text
_LOOKED_AT = 30  # of the longest texts under each metric
_ALWAYS_QUICK = {"built in": 17, "other": 13}  # units


def slow_counts(work: Plan, metrics: Mapping[int, Metric], settings: Settings) -> Iterator[str]:
    """A message for each metric under which the count of some text will be slow."""
    for metric_id, metric in metrics.items():
        tasks = _long_counts(work, metric_id, metric, settings)[:_LOOKED_AT]
        forecasts = [(TextSearch(task, metrics, settings).forecast(), len(task.text.unit_ids)) for task in tasks]
        slow = [(forecast, units) for forecast, units in forecasts if forecast.seconds > SLOW_SECONDS]
        if not slow:
            continue
        seconds = max(forecast.seconds for forecast, _ in slow)
        gigabytes = max(forecast.bytes for forecast, _ in slow) / 1e9
        texts = count(len(slow), "text") + (" or more" if len(tasks) == _LOOKED_AT else "")
        yield (
            f"Counting {metric.name} exactly may be slow on {texts}: up to about {_duration(seconds)} and "
            f"{gigabytes:.1f} GB for one. Give --exact-up-to {min(units for _, units in slow) - 1} to sample such "
            "texts instead."
        )


def _long_counts(work: Plan, metric_id: int, metric: Metric, settings: Settings) -> list[TextTask]:
    """The tasks that count a long text exactly. At these lengths each metric of a text is a task of its own."""
    shortest = _ALWAYS_QUICK["built in" if metric.name in BUILT_IN else "other"] + 1
    longest = metric.exact_limit(settings.exact_up_to)
    tasks = (task for task in work.single_tasks if shortest <= len(task.text.unit_ids) <= longest)
    return [task for task in tasks if task.needs[0].metric_id == metric_id]


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
