from contextlib import closing

import pytest

from tests.unit.workers.rig import Rig


@pytest.fixture
def rig():
    with closing(Rig()) as rig:
        yield rig


@pytest.fixture
def host(rig):
    return rig.host("a")


@pytest.fixture
def other(rig):
    return rig.host("b")


@pytest.fixture
def vm(rig):
    return rig.vm()
