"""Handing texts to a language model, as files of requests."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.formats import batch
from corpusdb.formats.pages.trials import Task
from corpusdb.model import FIXED
from corpusdb.services.collecting import prompts
from corpusdb.services.collecting.design import load
from corpusdb.services.corpus.export.writing import Exported, as_text, destinations, is_folder, write_all
from corpusdb.settings import Settings, check_range
from corpusdb.words import count, listing


def write_prompts(
    workspace: Workspace,
    corpus: str,
    models: Sequence[str],
    task: Task,
    settings: Settings,
    output: StrPath | None,
    runs: int | None,
) -> Exported:
    if len(models) != 1 or not models[0].strip() or not models[0].isprintable():
        raise UsageError("A batch asks one model. Give --orderer MODEL once, under the service's name for it.")
    if runs is not None:
        check_range("runs", runs, 1, batch.MOST_RUNS)
    design = load(workspace, corpus, task, settings)
    design.keep_reorderable()
    offers = design.offers
    if unworded := [name for name, offer in offers.items() if not all(map(batch.line_of, offer.text.units))]:
        raise InputError(
            f"Some units have no sentence, fact or CF list to show, in {listing(unworded, 4)}. "
            "Add those, or leave the texts out with --where."
        )

    parts = _parts(prompts.requests(design, models[0].strip(), runs))
    folder = is_folder(output)
    if folder:
        written = {f"requests-{number}": iter(part) for number, part in enumerate(parts, 1)}
    else:
        written = {"requests": chain.from_iterable(parts)}
    files = destinations(written, "jsonl", output, folder)
    for path in files:
        _refuse_results(path)
    write_all(files, workspace)

    notes = [*design.notes, f"Send the {count(sum(map(len, parts)), 'request')} as a batch, and `ingest` its results."]
    if settings.start == FIXED:
        given = sum(offer.first is not None for offer in offers.values())
        notes.append(f"The model is told the first unit of {count(given, 'text')}. With --start free it is told none.")
    if len(parts) > 1 and not folder:
        notes.append("That is more than OpenAI takes in one file. With a folder as --output, they are cut to fit.")
    content = None if files else as_text(written)
    return Exported(corpus, "batch", len(offers), 0, list(map(str, files)), content, notes=notes)


def _parts(requests: Iterable[str]) -> list[list[str]]:
    """As many requests in each part as one file may have."""
    parts: list[list[str]] = [[]]
    size = 0
    for line in requests:
        if len(parts[-1]) == prompts.MOST_REQUESTS or size + len(line) > prompts.MOST_BYTES:
            parts.append([])
            size = 0
        parts[-1].append(line)
        size += len(line)
    return parts


def _refuse_results(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if b'"response":' in file.read(1000):
                raise InputError("this file has a model's results, which would be lost. Name another.", str(path))
