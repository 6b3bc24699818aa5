"""The folder that `fit --model` writes, and what its report says of the encoder. This needs no PyTorch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from corpusdb.coherence.metrics import files as metric_files
from corpusdb.coherence.metrics.metric import Metric
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath, write_file

UNFINISHED = "unfinished.safetensors"


@dataclass(frozen=True, kw_only=True)
class FineTuning:
    """`feature` is what formulas call the encoder's scores, and `is_used` says whether the learnt one has it.

    `accuracies` has the share of pairs in the right order after each epoch, on the texts that chose `epoch`.
    `without_encoder` and `encoder_alone` are figures on the texts that are reported. `too_long` counts the sentences
    of which the encoder read only the beginning and the end.
    """

    model: str
    version: str
    feature: str
    is_used: bool
    training_texts: int
    choosing_texts: int
    reported_texts: int
    epoch: int
    accuracies: list[float]
    without_encoder: float
    encoder_alone: float
    too_long: int


def check_folder(export: StrPath | None) -> Path:
    """Refuse, before any work, a place where the files could not be written or would replace something else."""
    if export is None:
        raise UsageError("--model needs --export FOLDER/, since the database does not hold the encoder's weights.")
    folder = Path(export)
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file, and --model writes a folder. Name another.", str(export))
    if not os.access(folder if folder.exists() else folder.absolute().parent, os.W_OK):
        raise InputError("this folder cannot be made or written. Check the one that holds it.", str(export))
    names = {path.name for path in folder.glob("[!.]*")}
    if names and names.isdisjoint({metric_files.IN_FOLDER, UNFINISHED}):
        raise InputError("this folder holds other files. Name a new or an empty one.", str(export))
    return folder


def write_folder(folder: Path, metric: Metric, encoder: Mapping[str, bytes]) -> None:
    """The unfinished work goes last, so that an interruption before then costs no training."""
    for name, content in encoder.items():
        write_file(folder / name, content)
    write_file(folder / metric_files.IN_FOLDER, metric_files.to_file(metric))
    (folder / UNFINISHED).unlink(missing_ok=True)
