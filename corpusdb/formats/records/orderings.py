"""Reading orderings from a table.

An ordering may be one cell, a row for each unit, a column for each place, or a column of ranks for each unit.
"""

from corpusdb.errors import InputError
from corpusdb.formats.batch import FAILED, Prompt
from corpusdb.formats.found import FoundOrdering, FoundRanks, Listed
from corpusdb.formats.intake import Intake
from corpusdb.formats.names import parse_loosely
from corpusdb.formats.orderings.plans import parse_sizes
from corpusdb.formats.records import values
from corpusdb.formats.records.columns import ORDERING_DETAILS, OUTPUT_COLUMNS, STAYS_FIRST, Header
from corpusdb.formats.records.positions import Placed, with_positions
from corpusdb.formats.records.rows import Row, check, one_value, truth
from corpusdb.model import CUT_OFF, SYSTEM
from corpusdb.words import quoted

NOT_FILLED_IN = "orderings that are not filled in"
_DETAIL_COLUMNS = frozenset({*ORDERING_DETAILS, *OUTPUT_COLUMNS})


def read(rows: list[Row], header: Header, intake: Intake, file: str) -> None:
    """Read what one orderer's rows say of one text."""
    if header.places:
        for row in rows:
            intake.orderings.append(_by_places(row, header, intake, file))
    elif "ordering" in header.ours and not ("position" in header.ours and any(row.get("position") for row in rows)):
        for row in rows:
            found = _details([row], intake, file, _listed(row, "ordering"))
            if row.get("positions"):
                found = _with_ties(found, row)
            finish_reason = row.get("finish_reason") or row.other("finish_reason")  # beside a text, it is metadata too
            if finish_reason.lower() in ("length", "model_length") and not found.failure_cause:
                found = found._replace(units=(), failure_cause=CUT_OFF, raw_answer=str(found.units) or None)
            if row.get("custom_id"):
                found = _of_prompt(found, row.get("custom_id"), header, intake)
                if found.prompt and not found.units and row.other("error"):
                    intake.left_out[FAILED] += 1
                    continue
            intake.orderings.append(found._replace(shown=_listed(row, "shown") or None) if row.get("shown") else found)
    elif len(rows) > 1 and all(not row.get("position") or row.get("note").startswith(STAYS_FIRST) for row in rows):
        not_filled_in(_details(rows, intake, file), intake)
    else:
        positions = [Placed(row.get("unit"), row.get("position"), row.line, row.get("sentence")) for row in rows]
        intake.orderings.append(with_positions(_details(rows, intake, file), positions))


def _of_prompt(found: FoundOrdering, custom_id: str, header: Header, intake: Intake) -> FoundOrdering:
    """Beside a text's id, a `custom_id` may be the user's own, and then means nothing to us."""
    if prompt := Prompt.parse(custom_id):
        run = str(prompt.run) if prompt.run else found.run
        return found._replace(prompt=prompt.custom_id, run=run, kind=found.kind or intake.options.kind or SYSTEM)
    if header.ours.get("text", "") == header.ours.get("custom_id"):
        raise InputError(
            f"the `custom_id` {quoted(custom_id)} is not one that `export --blank --to batch` wrote. Keep those as "
            "they are. For prompts of your own, give the columns `text`, `shown` and `ordering`."
        )
    return found


def _with_ties(found: FoundOrdering, row: Row) -> FoundOrdering:
    """The view `orderings` lists a partial ordering's units, and beside them their `positions`."""
    listed = found.units, _listed(row, "positions")
    units, positions = (parse_loosely(cell) if isinstance(cell, str) else cell for cell in listed)
    if len(units) != len(positions):
        raise InputError(f"`ordering` has {len(units)} units, and `positions` {len(positions)}. Give each unit one.")
    return with_positions(found, [Placed(unit, at, row.line) for unit, at in zip(units, positions, strict=True)])


def read_ranks(rows: list[Row], header: Header, intake: Intake, file: str) -> None:
    for row in rows:
        with intake.record("ordering", file, row.line):
            check([row])
            if "text" in header.ours:
                row.need("text")
            cells = {name: _rank_cell(row, name) for name in header.others}
            intake.ranks.append(FoundRanks(_details([row], intake, file), cells))


def not_filled_in(found: FoundOrdering, intake: Intake) -> None:
    intake.left_out[NOT_FILLED_IN] += 1
    if found.note:
        problem = f"the note {quoted(found.note)} is not kept, since its ordering is not filled in."
        intake.warn("note without ordering", problem, found.file, found.line)


def _rank_cell(row: Row, name: str) -> str:
    try:
        return row.other(name)
    except InputError:  # a survey's dates are no ranks, and no fault
        return str(row.raw[name])


def _details(rows: list[Row], intake: Intake, file: str, units: Listed = ()) -> FoundOrdering:
    """An ordering's text, orderer, kind, note, time and run. The caller may add its units later."""
    orderer = rows[0].get("orderer") or intake.options.orderer or rows[0].need("orderer")
    ordering = FoundOrdering(rows[0].get("text"), orderer, units, file, rows[0].line)
    if len(rows) == 1 and _DETAIL_COLUMNS.isdisjoint(rows[0].cells):
        return ordering
    return ordering._replace(
        kind=values.kind(one_value(rows, "kind")),
        anonymous=truth(rows, "anonymous"),
        note="; ".join(dict.fromkeys(filter(None, map(_note, rows)))) or None,
        seconds=values.seconds(one_value(rows, "seconds")),
        sentence_sizes=parse_sizes(one_value(rows, "sentence_sizes")),
        run=rows[0].get("run") or None,
        partial=rows[0].get("partial").lower() == "true",
        raw_answer=rows[0].get("raw_answer") or None,
        failure_cause=rows[0].get("failure_cause") or None,
    )


def _note(row: Row) -> str:
    """What the person wrote in a row's note, without the "stays first" that a blank sheet puts there."""
    note = row.get("note")
    if note.startswith(STAYS_FIRST) and "position" in row.cells:
        return note.removeprefix(STAYS_FIRST).lstrip(" ;,.:")
    return note


def _listed(row: Row, column: str) -> Listed:
    cell = row.get(column)
    return cell if isinstance(cell, str) else values.ordering(cell)


def _by_places(row: Row, header: Header, intake: Intake, file: str) -> FoundOrdering:
    units = tuple(unit for name in header.places if (unit := row.other(name)))
    if units and all(unit.isdigit() for unit in units):
        first = quoted(header.places[0])
        problem = f"the {units[0]} under {first} was read as the unit that comes first, and not as a unit's rank."
        intake.warn("places", f"{problem} For ranks, name each column by its unit's id.", file, row.line)
    return _details([row], intake, file)._replace(units=units or "", shown=_listed(row, "shown") or None)
