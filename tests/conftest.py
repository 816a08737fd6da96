"""What holds for every test."""

import gc
import os
import signal

import pytest

from tests.both_ends import FromBothEnds
from vmq.settings.garbage_collection import tune_garbage_collector

tune_garbage_collector()
pytest.register_assert_rewrite("tests.lab")


@pytest.fixture(scope="session", autouse=True)
def _no_outside_cluster(tmp_path_factory):
    """Keep the tests away from a cluster or settings of whoever runs them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("VMQ_")]:
            patch.delenv(name)
        patch.setenv("VMQ_HOME", str(tmp_path_factory.mktemp("no-cluster")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heeded():
    """A run in a shell's background ignores SIGINT, and the commands under test would too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_make_scheduler(config, log):
    return FromBothEnds(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_collection_finish():
    """The modules and the tests last to the end, so no garbage collection need look at them."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the logs of each fixture that has a method `log_tails`, when a test fails."""
    report = yield
    if report.failed:
        for name, fixture in (getattr(item, "funcargs", None) or {}).items():
            if hasattr(type(fixture), "log_tails"):
                report.sections.append((f"logs of {name}", fixture.log_tails()))
    return report
