"""JSON Lines, a record a line, and JSON arrays of records. Our JSON Lines is the one format that loses nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.orderings import ties
from corpusdb.formats.records import Record, judgements, read_records
from corpusdb.formats.records.values import too_deep
from corpusdb.formats.source import Source
from corpusdb.garbage import drained
from corpusdb.judgements import Judgement
from corpusdb.model import Ordering, PairScores, Text, TextMeasures, Unit
from corpusdb.words import quoted

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BEFORE_ITEM = re.compile(r"[\s\ufeff]*[\[,]?\s*")


def recognise(head: list[str]) -> bool:
    """Any JSON passes, even below a stray first line, so that the user gets a message about JSON."""
    return bool(re.match(r"\s*(\{|\[\s*(\{|$))", head[0])) or "".join(head[1:2]).startswith('{"')


def read(source: Source, intake: Intake) -> None:
    read_records(records(source, intake), source.name, intake)


def records(source: Source, intake: Intake) -> Iterator[Record]:
    """A blank or broken line keeps its number, so that the later ids are the same once it is mended."""
    lines = source.filled_lines()
    opening = lines[0][1].strip()
    if opening.startswith("[") or opening == "{":
        whole = _whole_file("\n".join([*source.lines(), ""]), lines[0][0])
        for number, (start, record) in enumerate(whole, 1):
            yield start, source.text_id(number, len(whole) > 1), record
        return
    is_numbered = len(lines) > 1 or intake.options.line_numbers
    for number, line in drained(lines):
        try:
            yield number, source.text_id(number, is_numbered), parse(line)
        except InputError as error:
            intake.reject("text", InputError(error.problem, source.name, number))


def _whole_file(text: str, first_line: int) -> list[tuple[int, Any]]:
    """The records of an array, or one indented record, each with the line on which it begins."""
    whole = parse(text)
    if not isinstance(whole, list):
        return [(first_line, whole)]
    placed = []
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    for record in whole:
        gap = _BEFORE_ITEM.match(text, end)
        assert gap  # it matches even nothing
        line += text.count("\n", start, gap.end())
        start = gap.end()
        _, end = decoder.raw_decode(text, start)
        placed.append((line, record))
    return placed


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quoted(key)} is repeated in one object. Keep one of them.")
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def parse(line: str) -> Any:
    """Parse one JSON value. Raises `InputError` if it is broken, or cannot be stored."""
    try:
        # The usual line has nothing around its object, and so needs no search for spaces.
        value, end = _DECODER.raw_decode(line) if line[:1] == "{" and line[-1] == "}" else (None, -1)
        if end != len(line):
            value = _DECODER.decode(line.lstrip("\ufeff"))
        if "\\u" in line and _SURROGATE.search(line):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        problem = f"broken JSON at column {error.colno} ({cause}). Mend the line."
        raise InputError(problem, line=error.lineno if "\n" in line else None) from None
    except UnicodeEncodeError:
        raise InputError("a \\u escape stands for half a character. Write the whole one.") from None
    except ValueError:
        raise InputError("a number is too long to read. Put it in quotes.") from None
    except RecursionError:
        raise too_deep() from None
    return value


def write(
    text: Text,
    orderings: Iterable[Ordering],
    centering: Mapping[str, str],
    source: str | None,
    scores: Iterable[PairScores] = (),
    judged: Iterable[Judgement] = (),
    labels: Mapping[str, str] | None = None,
    measures: TextMeasures | None = None,
) -> str:
    """A text and all that is stored about it, as one line with its line break."""
    orderings = list(orderings)
    single = [ordering for ordering in orderings if ordering.run is None]
    raters: dict[str, list[str]] = {}
    for field, rater in text.field_raters:
        raters.setdefault(field, []).append(rater)
    record: dict[str, Any] = {
        "id": text.id,
        "ordered": None if text.ordered else False,
        "first": text.first,
        "page_focus": text.page_focus,
        "document": text.document,
        "meta": json.loads(text.meta) or None,
        "meta_raters": raters or None,
        "centering": dict(centering) or None,
        "source": source and without_root(source),
        "annotator": text.annotator,
        "entity_labels": labels or None,
        "units": [_unit_record(unit) for unit in text.units],
        "relations": None if text.relations is None else [relation._asdict() for relation in text.relations],
        "orderings": {ordering.orderer: ties.nested(ordering) for ordering in single} or None,
        "orderers": {ordering.orderer: _orderer_record(ordering) for ordering in single} or None,
        "runs": [_run_record(ordering) for ordering in orderings if ordering.run is not None] or None,
        "pair_scores": {table.feature: _scores_record(table, text) for table in scores} or None,
        "text_measures": measures and _measures_record(measures),
    }
    for judgement in judged:
        record.setdefault(judgement.kind.name, []).append(_without_nulls(judgements.record(judgement, text)))
    return _encode(_without_nulls(record)) + "\n"


def without_root(source: str) -> str:
    """Cut an absolute path down to its file's name, since the rest would tell others about the user's machine."""
    for path in (PureWindowsPath(source), PurePosixPath(source)):
        if path.is_absolute():
            return path.name
    return source


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


def _unit_record(unit: Unit) -> dict[str, Any]:
    if unit.sentence and unit.cf is None and not unit.fact and not unit.mentions:
        return {"id": unit.id, "sentence": unit.sentence}
    return _without_nulls(
        {
            "id": unit.id,
            "fact": unit.fact._asdict() if unit.fact else None,
            "cf": None if unit.fact and unit.fact.cf == unit.cf else unit.cf,
            "sentence": unit.sentence,
            "mentions": [_without_nulls(mention._asdict()) for mention in unit.mentions] or None,
        }
    )


def _orderer_record(ordering: Ordering) -> dict[str, Any]:
    record: dict[str, Any] = {
        "kind": ordering.kind,
        "anonymous": ordering.anonymous or None,
        "note": ordering.note,
        "seconds": ordering.seconds,
        "partial": ordering.is_partial or None,
        "raw_answer": ordering.raw_answer,
        "failure_cause": ordering.failure_cause,
        "sentence_sizes": ordering.sentence_sizes,
    }
    if provenance := ordering.provenance:
        # As text, since many programs that read JSON would round a number of 19 digits.
        record["provenance"] = provenance._asdict() | {"inputs": str(provenance.inputs)}
        if not provenance.fitted_cuts:
            del record["provenance"]["fitted_cuts"]
    return _without_nulls(record)


def _run_record(ordering: Ordering) -> dict[str, Any]:
    own = {"orderer": ordering.orderer, "run": ordering.run, "ordering": ties.nested(ordering)}
    return own | _orderer_record(ordering)


def _measures_record(measures: TextMeasures) -> dict[str, Any]:
    made_by = {"producer": measures.producer, "producer_version": measures.producer_version}
    return _without_nulls(made_by | {"wording": str(measures.wording), "values": measures.values})


def _scores_record(scores: PairScores, text: Text) -> dict[str, Any]:
    ids = sorted(text.unit_ids)
    table = {}
    for row, a in enumerate(ids):
        values = scores.values[row * len(ids) : (row + 1) * len(ids)]
        table[a] = {b: float(value) for b, value in zip(ids, values, strict=True) if b != a}
    return _without_nulls(
        {"producer": scores.producer, "producer_version": scores.producer_version, scores.scope: table}
    )
