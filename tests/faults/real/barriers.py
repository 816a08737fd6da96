"""A `before_create` hook that holds a VM's operation open for as long as a test wants."""

from contextlib import contextmanager

from tests.lab.waiting import wait_for

_SCRIPT = """
barrier="$0/$VMQ_HOOK_VM"
: > "$barrier.reached"
while [ -e "$barrier.closed" ]; do sleep 0.05; done
"""


class Barriers:
    def __init__(self, folder):
        self.hook = {"command": ["sh", "-c", _SCRIPT, str(folder)], "timeout": "10m"}
        self._folder = folder

    @contextmanager
    def closed(self, vm):
        (self._folder / f"{vm}.reached").unlink(missing_ok=True)
        (self._folder / f"{vm}.closed").touch()
        try:
            yield
        finally:
            self.open(vm)

    def wait_until_held(self, vm):
        wait_for((self._folder / f"{vm}.reached").exists, f"{vm} to reach its hook")

    def open(self, vm):
        (self._folder / f"{vm}.closed").unlink(missing_ok=True)
