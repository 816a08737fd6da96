"""Nothing that a release made public has gone or become stricter."""

import pytest

from tests.compatibility.surface.present import RECORDS, present_surface
from tests.compatibility.surface.python_names import PythonNames, documented_paths
from tests.compatibility.surface.record import breaks, from_text

RELEASES = sorted({"0.1.0", *(path.stem for path in RECORDS.glob("*.txt"))})


@pytest.fixture(scope="module")
def present(tmp_path_factory):
    return present_surface(tmp_path_factory.mktemp("surface"), PythonNames(documented_paths()))


@pytest.mark.parametrize("version", RELEASES)
def test_the_public_surface_of_a_release_is_still_there(version, present):
    found = list(breaks(from_text((RECORDS / f"{version}.txt").read_text()), present))
    assert not found, "\n".join([f"this breaks users of {version}:", *found])


def test_every_python_name_in_the_manual_can_be_imported(present):
    items = {name.removesuffix("()") for name in present}
    assert [path for path in documented_paths() if f"python {path}" not in items] == []
