"""Finding a model and its libraries, and saying in one message why it cannot be used."""

import hashlib
import importlib
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corpusdb.errors import CorpusDBError, InputError, LimitError, NotFoundError, UsageError
from corpusdb.files import is_database
from corpusdb.words import quoted

_SETTINGS = ("config.json", "modules.json", "adapter_config.json", "config.cfg")  # a model's folder has one of them


def library(name: str, extra: str) -> Any:
    """Import one of an extra's libraries, or name the command that installs it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise NotFoundError(
            f"This model needs the extra `{extra}` ({first_line(error)}). "
            f"Install it in corpusdb's folder: pip install '.[{extra}]'"
        ) from None


def encoder_name(model: str) -> str:
    """The hub's name of an encoder. The library sentence-transformers takes its own models without their owner."""
    if not model.strip() or "/" in model or model.startswith(".") or Path(model).exists():
        return model
    without_owner = library("sentence_transformers.util", "models").ORIGINAL_TRANSFORMER_MODELS
    return model if model.lower() in without_owner else f"sentence-transformers/{model}"


def producer_name(model: str) -> str:
    """What layers and reports call a model.

    A folder is its last name and a digest of its files. The path would mean nothing to a co-author, and the name
    alone would not tell `run1/final` from `run2/final`.
    """
    if not model.strip():
        raise UsageError("--model is empty. Give a model's name or its folder, or leave it out.")
    folder = Path(model)
    if not folder.is_dir():
        if folder.is_absolute() or model.startswith(".") or len(folder.parts) > 2 or folder.exists():
            raise NotFoundError(f"{quoted(model)} is not a folder. Give --model a model's name, or its folder.")
        return model
    if not any((folder / name).is_file() for name in _SETTINGS):
        problem = "this folder holds no model: it has no config.json (Hugging Face) or config.cfg (spaCy)."
        raise InputError(f"{problem} Give --model the folder that does.", model)
    return f"{folder.resolve().name}@{_folder_digest(folder)}"


def _folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        is_litter = any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))
        if is_litter or is_database(folder / name):
            continue
        try:
            with open(folder / name, "rb") as file:
                digest.update(ascii(name).encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror}). Check its permissions.", str(folder / name)) from None
    return digest.hexdigest()[:12]


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0].partition(". ")[0].rstrip(".")[:200]


@contextmanager
def from_hugging_face(model: str, kind: str) -> Iterator[None]:
    """Around the loading of a model: one message for any failure, in place of the libraries' logs.

    The bars of a download still show.
    """
    bars = library("transformers.utils.logging", "models")
    former_hook = bars.set_tqdm_hook(lambda make, arguments, options: make(*arguments, **options | {"disable": True}))
    loggers = [logging.getLogger(name) for name in ("transformers", "sentence_transformers", "huggingface_hub")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    except (CorpusDBError, MemoryError):
        raise
    except Exception as error:  # the libraries raise many kinds, and document few
        if isinstance(error, OSError) and not Path(model).is_dir():
            raise NotFoundError(
                f"The model {quoted(model)} is not on this computer, and could not be fetched from huggingface.co. "
                "Check its name, the network and your access to it, or give --model a folder that holds it."
            ) from error
        raise InputError(
            f"{quoted(model)} cannot be loaded as {kind} ({first_line(error)}). Give another --model."
        ) from error
    finally:
        bars.set_tqdm_hook(former_hook)
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def is_offline(model: str) -> bool:
    """Whether a model must come from this computer. Untold, the libraries retry each of its files for half a minute."""
    if Path(model).is_dir():
        return True
    hub = library("huggingface_hub", "models")
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"))
    except hub.errors.HfHubHTTPError as error:  # a refusal is an answer, but a hub that is busy or down gives none
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    except Exception:  # each release has its own HTTP client, with its own errors
        return True
    return False


def best_device(torch: Any) -> Any:
    """A GPU of any make, where there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def device_memory(torch: Any, device: Any) -> int:
    """The bytes that are free on a GPU."""
    maker = torch.get_device_module(device)
    return maker.recommended_max_memory() if device.type == "mps" else maker.mem_get_info()[0]


def check_memory(model: str, need: int, have: int) -> None:
    if need > have:
        raise LimitError(
            f"The model {quoted(model)} needs about {need / 1e9:.2f} GB of memory, and {max(have, 0) / 1e9:.2f} GB is "
            "free. Give a smaller --model, raise CORPUSDB_MEMORY, or free some memory."
        )


def weight_bytes(network: Any) -> int:
    return sum(weights.numel() * weights.element_size() for weights in network.parameters())


def planned_weights(make: Callable[..., Any], config: Any) -> int:
    """How many weights a model has, without loading any. `make` is a `from_config` of the library transformers."""
    with library("torch", "models").device("meta"):
        return sum(weights.numel() for weights in make(config, trust_remote_code=False).parameters())


def check_loaded(model: str, report: Mapping[str, Any]) -> None:
    """Refuse an encoder that the library has filled up with random weights. Nothing here uses a pooler."""
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise InputError(
            f"{quoted(model)} lacks {len(missing):,} of its weights, such as {missing[0]}, so its values would be "
            "random. Save it again as a plain encoder, or give another --model."
        )


def version(model: str, dtype: Any) -> str:
    """The revision of a model from the hub, and the precision. A folder's `producer_name` already has a digest."""
    cached = None if Path(model).is_dir() else library("huggingface_hub", "models").try_to_load_from_cache
    config = cached and (cached(model, "config.json") or cached(model, "modules.json"))
    revision = Path(config).parent.name[:12] if isinstance(config, str) else ""
    return f"{revision} {str(dtype).removeprefix('torch.')}".strip()
