"""A program that follows the last release's manual keeps working, unless the changelog gives its upgrade step."""

import json
import re

import pytest

from helpers import ROOT
from surface import FOLDER, surface


def losses(released, now, path=()):
    """The path of each name that has gone or changed."""
    if not isinstance(released, dict) or not isinstance(now, dict):
        if released != now:
            yield path
        return
    for key, value in released.items():
        if key in now:
            yield from losses(value, now[key], (*path, key))
        else:
            yield (*path, key)


def test_only_additions_pass():
    assert list(losses({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}})) == []
    assert list(losses({"a": {"b": 1, "c": 2}}, {"a": {"b": 3}})) == [("a", "b"), ("a", "c")]


@pytest.mark.slow
def test_every_name_that_the_released_manual_shows_is_offered_or_in_the_changelog(tmp_path):
    [record] = FOLDER.glob("*.json")
    now = json.loads(json.dumps(surface(tmp_path)))
    lost = list(losses(json.loads(record.read_text()), now))
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    removed = re.findall(r"`([^`]+)`", changelog.partition("### Removed names")[2])
    assert [path for path in lost if not {path[-1], ".".join(path[-2:]), " ".join(path[-2:])} & set(removed)] == []
