"""What a workbook says about its cells, and calamine does not pass on.

It gives an error, or a formula that was never worked out, as an empty cell, and the id 007 as the number 7.
"""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element

from corpusdb.formats import limits
from corpusdb.formats.source import Source, too_large

Place = tuple[int, int]  # a row and a column, from 1


@dataclass
class Markup:
    unreadable: dict[Place, str] = field(default_factory=dict)  # what stands there in place of a value
    padded: dict[Place, int] = field(default_factory=dict)  # how many digits a whole number is shown with
    hidden_rows: list[int] = field(default_factory=list)


def read(source: Source) -> dict[str, Markup]:
    """The markup of each sheet, by its name. A workbook that is too large is refused here, before it is loaded."""
    from defusedxml.ElementTree import fromstring

    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
            raise too_large(source.name)
        parts = archive.namelist()
        if "xl/workbook.xml" not in parts:
            raise source.error("this zip file is not an xlsx workbook. Unpack it, or save it as xlsx.")
        digits = _digits_by_style(fromstring(archive.read("xl/styles.xml"))) if "xl/styles.xml" in parts else {}
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target")) for link in links}
        found = {}
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            with archive.open(posixpath.normpath(targets[link]).lstrip("/")) as part:
                found[sheet.get("name")] = _markup(part, digits, source)
        return found


def _digits_by_style(styles: Element) -> dict[str, int]:
    """The styles whose number format is like 000."""
    formats = {item.get("numFmtId"): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    codes = [formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(style): len(code) for style, code in enumerate(codes) if re.fullmatch("0+", code)}


def _markup(part: IO[bytes], digits: dict[str, int], source: Source) -> Markup:
    from defusedxml.ElementTree import iterparse
    from openpyxl.utils import coordinate_to_tuple

    markup = Markup()
    line = width = 0
    for _, row in iterparse(part):
        if not row.tag.endswith("}row"):
            continue
        line, column = int(row.get("r", line + 1)), 0
        for cell in row:
            line, column = coordinate_to_tuple(cell.get("r")) if cell.get("r") else (line, column + 1)
            if len(cell):
                width = max(width, column)
                _note_cell(cell, (line, column), digits, markup)
        if any(len(cell) for cell in row):
            if line * width > limits.SHEET_CELLS:
                problem = f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells."
                raise source.error(f"{problem} Delete any stray cell far from the table, or split the sheet.", line)
            if row.get("hidden") in ("1", "true"):
                markup.hidden_rows.append(line)
        row.clear()
    return markup


def _note_cell(cell: Element, place: Place, digits: dict[str, int], markup: Markup) -> None:
    content = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
    kind, value = cell.get("t", "n"), content.get("v", "")
    if kind == "e":
        markup.unreadable[place] = f"the error {value}"
    elif kind == "n" and "f" in content and not value:
        markup.unreadable[place] = "a formula that has no stored value"
    elif kind == "n" and cell.get("s") in digits and re.fullmatch(r"[0-9]+(\.0*)?", value):
        markup.padded[place] = digits[cell.attrib["s"]]
