"""Skipping the tests whose optional libraries are missing."""

import os
from importlib.util import find_spec

import pytest

NEEDS = {"entities": ("spacy", "en_core_web_sm"), "embeddings": ("sentence_transformers",), "lm": ("transformers",)}


def need(kind):
    missing = [name for name in NEEDS[kind] if find_spec(name) is None]
    if missing:
        stop = pytest.fail if os.environ.get("CORPUSDB_TEST_MODELS") == "required" else pytest.skip
        stop(f"{missing[0]} is not installed. `make models` installs what `annotate {kind}` needs.")
