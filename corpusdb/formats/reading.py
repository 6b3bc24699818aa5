"""Reading files into an intake: detecting each file's format, and keeping the ids of their texts distinct."""

import importlib
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from corpusdb.errors import InputError
from corpusdb.formats import FORMATS
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake, ReadOptions
from corpusdb.formats.pages import latest
from corpusdb.formats.paths import DATA_SUFFIXES
from corpusdb.formats.prose.text import CHOICES, MARKDOWN
from corpusdb.formats.records.columns import OTHER_LAYOUTS
from corpusdb.formats.source import Source
from corpusdb.formats.tables import table
from corpusdb.words import listing, quoted

_DOCUMENTS = (".docx", ".odt", ".rtf", ".tex", ".epub")  # whose markup would pass for wording


def read_files(files: list[Path], intake: Intake, format_name: str | None, done: Callable[[], None]) -> list[str]:
    """Read all files, and return the format of each that could be read."""
    formats = []
    for file in files:
        with intake.record("file", str(file).encode(errors="replace").decode()):
            formats.append(read_source(Source.open(file, intake.options.encoding), intake, format_name))
        done()
    latest.take_answers(intake)
    if files:
        _rename_shared_ids(intake, os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in files]))
    return formats


def read_source(source: Source, intake: Intake, format_name: str | None = None) -> str:
    """Read one file into `intake`, and return its format."""
    if source.suffix in _DOCUMENTS and not format_name:
        converted = f"pandoc {shlex.quote(source.name)} -t gfm -o {shlex.quote(Path(source.name).stem + '.md')}"
        raise source.error(f"a {source.suffix} file is not read. Convert it to Markdown first: {converted}")
    if source.is_zip:
        format_name = "table"
    elif source.is_parquet:
        format_name = "parquet"
    else:
        if not (head := source.head()):
            raise source.error("the file is empty. Remove it.")
        format_name = format_name or _format_of(source, head, intake)
    _reader(format_name).read(source, intake)
    intake.doubts += source.doubts
    return format_name


def _reader(format_name: str) -> ModuleType:
    return importlib.import_module(f"corpusdb.formats.{FORMATS[format_name]}")


def _format_of(source: Source, head: list[str], intake: Intake) -> str:
    options, suffix = intake.options, source.suffix
    if suffix in MARKDOWN:
        return "text"
    # Sentences can look like any format. So with an option for plain text, only a header or JSON overrules the user.
    if (options.layout or options.separator) and suffix not in DATA_SUFFIXES:
        has_header = table.recognise(head[:1]) or bool(options.columns and not options.layout)
        if not has_header and not head[0].lstrip("[ ").startswith('{"'):
            return "text"
    # The header that `export` writes settles it. A cell below may hold a line that another format would claim.
    if head[0].startswith(("text,", "text\t", '"text"')) and table.recognise(head[:1]):
        return "table"
    for name in FORMATS:
        if hasattr(reader := _reader(name), "recognise") and reader.recognise(head):
            return name
    is_tabbed_text = suffix == ".tsv" and options.separator == "\t" and not options.columns
    if (options.layout or is_tabbed_text or _is_text_a_line(head, suffix, options)) and not table.may_be_table(head):
        return "text"
    if options.columns or suffix in (".csv", ".tsv") or table.may_be_table(head):
        return "table"
    if re.match(r'\s*\[\s*["\[]', "".join(head[:3])) and suffix in (".json", ".jsonl"):
        raise source.error(f"this JSON has lists where records with named fields would be. {OTHER_LAYOUTS}", 1)
    raise source.error(
        f"the format is not recognised. If this is plain text, choose {CHOICES}. A table needs a header that names "
        f"its columns; for any format, --from ({listing(FORMATS, most=20, last='or')}) tells what is wrong.",
        1,
    )


def _is_text_a_line(head: list[str], suffix: str, options: ReadOptions) -> bool:
    """Whether a file that is named like a table has --separator where a header would be, and no columns."""
    if not options.separator or options.separator not in head[0] or options.columns:
        return False
    lines = [line.replace(options.separator, " ").strip() for line in head[:50]]
    is_quoted = all(line.startswith('"') and line.endswith('"') for line in lines)
    if is_quoted or any("\t" in line for line in lines):
        return False
    return suffix == ".tsv" or not all(re.search(r"[,;]\S", line) for line in lines)  # in a sentence, a space follows


def _rename_shared_ids(intake: Intake, root: str) -> None:
    """Put relative paths before ids that several files share, unless the files gave them in a format of ours."""
    repeated = {found.text.id for found, _ in _repeats(intake.texts)}
    if not repeated:
        return
    files: dict[str, set[str]] = {}
    for found in intake.texts:
        if not found.own:
            files.setdefault(_origin(found), set()).add(found.file)
    shared = {_origin(found) for found in intake.texts if found.text.id in repeated}
    renamed: dict[tuple[str, str], str] = {}
    for at, found in enumerate(intake.texts):
        text = found.text
        if not found.own and _origin(found) in shared and len(files[_origin(found)]) > 1:
            path = Path(os.path.relpath(found.file, root))
            folder = (path.parent if _origin(found) == _file_id(found) else path).as_posix()
            renamed[found.file, text.id] = text_id = f"{folder}/{text.id}"
            document = text.document and f"{folder}/{text.document}"
            intake.texts[at] = found._replace(text=text._replace(id=text_id, document=document))
    if renamed:
        intake.remarks["Texts whose id is in several files, and now begins with the file's path: {n}."] += len(renamed)
        intake.rename_texts(lambda file, text: renamed.get((file, text), text))


def _file_id(found: Found) -> str:
    return os.path.basename(found.file).removesuffix(".gz")


def _origin(found: Found) -> str:
    """The file that a text is named after, or else the document that it was cut from, or else its own id."""
    name = found.text.document or found.text.id
    return _file_id(found) if name.rpartition(":")[0] == _file_id(found) else name


def refuse_repeats(intake: Intake) -> None:
    """Refuse each text whose id an earlier one has."""
    places = set()
    for found, first in _repeats(intake.texts):
        where = f"line {first.line}" + (f" of {first.file}" if first.file != found.file else "")
        problem = f"the text id {quoted(found.text.id)} is repeated from {where}. Rename or remove one of them."
        intake.reject("text", InputError(problem, found.file, found.line))
        places.add((found.file, found.line, found.text.id))
        if not set(found.text.unit_ids) & set(first.text.unit_ids):
            problem = f"the text {quoted(first.text.id)} seems to go on in {found.file}. Put its rows in one table."
            intake.reject("text", InputError(problem, first.file, first.line))
            places.add((first.file, first.line, first.text.id))
    if places:
        intake.drop_texts(places)


def _repeats(texts: list[Found]) -> list[tuple[Found, Found]]:
    """Each text whose id an earlier one has, with that one."""
    if len({found.text.id for found in texts}) == len(texts):
        return []
    seen: dict[str, Found] = {}
    return [(found, first) for found in texts if (first := seen.setdefault(found.text.id, found)) is not found]
