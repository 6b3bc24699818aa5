"""Findings for people: `layouts` turn them into documents, and the other modules write documents out."""

import pkgutil
from collections.abc import Callable
from typing import Any

FORMATS = ("table", "json", "csv", "markdown", "latex", "html")

# A function, or its name within a package of `reports`. A name puts off importing Matplotlib or a service.
Part = str | Callable[..., Any]


def load(part: Part, package: str) -> Callable[..., Any]:
    return pkgutil.resolve_name(f"{__name__}.{package}.{part}") if isinstance(part, str) else part
