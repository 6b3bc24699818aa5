"""A program written against a release keeps working: what a release offered may only gain."""

import json
import re

import pytest

from surface import FOLDER, surface

# Values that a release got wrong, and whose keys must stay. Its intervals of mean τ were percentiles of a bootstrap,
# which cover only about 90% of the time on a dozen texts. `calibration/` checks those that replace them.
CORRECTED = re.compile(r"demo > agreement > (conditions|experts) > \d+ > (low|high) was [-.\d]+, and is [-.\de]+")


def losses(released, now, path=()):
    if not isinstance(released, dict) or not isinstance(now, dict):
        if released != now:
            yield f"{' > '.join(path)} was {released!r}, and is {now!r}"
        return
    for key, value in released.items():
        if key in now:
            yield from losses(value, now[key], (*path, key))
        else:
            yield f"{' > '.join((*path, key))} is gone"


def test_only_additions_pass():
    assert list(losses({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}})) == []
    assert list(losses({"a": {"b": 1, "c": 2}}, {"a": {"b": 3}})) == ["a > b was 1, and is 3", "a > c is gone"]


@pytest.mark.slow
def test_everything_that_was_released_is_still_offered(tmp_path):
    now = json.loads(json.dumps(surface(tmp_path)))
    records = sorted(FOLDER.glob("*.json"))
    assert records
    for record in records:
        assert [loss for loss in losses(json.loads(record.read_text()), now) if not CORRECTED.fullmatch(loss)] == []
