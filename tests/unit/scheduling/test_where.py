"""The language of --where."""

import pytest

from vmq.model.errors import Invalid
from vmq.scheduling.selection.where import MAX_DEPTH, MAX_LENGTH, parse

TRAITS = {
    "accel": "kvm",
    "rack": "3",
    "cpus": 16,
    "qemu": "7.10.2",
    "ssd": True,
    "spot": "false",
    "cpu_models": ("qemu64", "EPYC"),
    "zone": "eu-1",
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("accel == kvm", True),
        ("accel = 'tcg'", False),
        ("rack >= 3 AND rack < 12", True),
        ("cpus > 16 or ssd", True),
        ("qemu >= 7.9", True),
        ('zone in [eu-1, "us-1"]', True),
        ("rack not in (1, 2)", True),
        ("EPYC in cpu_models", True),
        ("'Skylake' in cpu_models", False),
        ("ssd == True and not spot", True),
        ("not (ssd or spot)", False),
        ("ssd or spot and rack == 9", True),
        ("missing != 1", False),
        ("accel > 3", False),
    ],
)
def test_conditions(text, holds):
    assert parse(text)(TRAITS) is holds


@pytest.mark.parametrize(
    "text", ["", "rack >=", "(ssd", "a b", "a && b", "a == 'b", "a in []", "__import__('os')"]
)
def test_malformed_text_is_refused(text):
    with pytest.raises(Invalid, match="--where needs"):
        parse(text)


@pytest.mark.parametrize(
    "text", ["(" * (MAX_DEPTH + 1), "not " * (MAX_DEPTH + 1), "a" * (MAX_LENGTH + 1)]
)
def test_limits_are_stated(text):
    with pytest.raises(Invalid, match="the limit is"):
        parse(text)
