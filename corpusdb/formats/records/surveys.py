"""The rows of a Qualtrics export that are nobody's answer: its further headers, previews, tests and spam."""

from collections.abc import Sequence

from corpusdb.formats.intake import Intake
from corpusdb.formats.names import plain
from corpusdb.formats.records.rows import RawRow

_LAST_HEADER = '{"ImportId"'  # begins each cell of the third header row
_SECOND_HEADER = "response_id"  # the label of ResponseId, in a workbook, which has no third row
# `Status` is in words or, in a numeric export, a sum of flags: 1 is a preview, 2 a test and 8 spam.
_NOT_ANSWERS = {
    "status": {"survey_preview", "survey_test", "offline_survey_preview", "spam", "survey_preview_spam",
               "imported_spam", "1", "2", "8", "9", "12", "17"},
    "distributionchannel": {"preview", "test"},
}  # fmt: skip


def answers(names: Sequence[str], rows: list[RawRow], intake: Intake) -> list[RawRow]:
    """The rows that people filled in. Any other table is returned as it is."""
    columns = {plain(name).replace("_", ""): name for name in names}
    headers = 0
    for at, row in enumerate(rows[:2], 1):
        filled = [str(cell) for cell in row.cells.values() if cell]
        is_last = sum(cell.startswith(_LAST_HEADER) for cell in filled) > len(filled) / 2
        if is_last or _cell(row, columns.get("responseid")) == _SECOND_HEADER:
            headers = at
    if not headers and not _is_export(columns, rows):
        return rows
    kept = [
        row
        for row in rows[headers:]
        if not any(_cell(row, columns.get(column)) in marks for column, marks in _NOT_ANSWERS.items())
    ]
    if headers:
        intake.left_out["further header rows of a survey"] += headers
    if others := len(rows) - headers - len(kept):
        intake.left_out["previews, tests and spam in a survey"] += others
    return kept


def _is_export(columns: dict[str, str], rows: list[RawRow]) -> bool:
    """Whether a table with one header is from Qualtrics. Any other may have a `status` that is 1 or 2."""
    if "responseid" not in columns or "status" not in columns:
        return False
    return "distributionchannel" in columns or any(_cell(row, columns["status"]) == "ip_address" for row in rows)


def _cell(row: RawRow, name: str | None) -> str:
    return plain(str(row.cells.get(name or "", "")))
