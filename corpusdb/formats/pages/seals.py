"""A condition's name as it travels in a page: scrambled, and different for every person and text.

A seal keeps a person who looks at the page's source, or at their answers file, from seeing the condition. It is no
secret from one who runs corpusdb on them. Pages may be out for months, so the recipe must never change.
"""

import hashlib
import json
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

_SALT_BYTES = 8


class Author(NamedTuple):
    """Whose an ordering is: a condition, and its run if it is a system that has them."""

    condition: str
    run: str | None = None


def _scrambled(content: bytes, salt: bytes, codes: Sequence[str]) -> bytes:
    stream = hashlib.shake_256(salt + " ".join(codes).encode()).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, stream, strict=True))


def seal(author: Author, authors: Sequence[Author], codes: Sequence[str], chance: Random) -> str:
    """The seal of the ordering with these `codes`. Those of all the `authors` are equally long."""
    width = max(len(json.dumps(other)) for other in authors)
    salt = chance.randbytes(_SALT_BYTES)
    return (salt + _scrambled(json.dumps(author).ljust(width).encode(), salt, codes)).hex()


def unseal(sealed: str, codes: Sequence[str]) -> Author:
    """Raises ValueError if the seal is not that of these `codes`."""
    content = bytes.fromhex(sealed)
    match json.loads(_scrambled(content[_SALT_BYTES:], content[:_SALT_BYTES], codes).decode("ascii")):
        case [str(condition), str() | None as run]:
            return Author(condition, run)
    raise ValueError("the seal is broken")
