"""A server or a worker that a test kills and starts again."""

import subprocess
from pathlib import Path

from tests.lab.waiting import wait_for


class Process:
    def __init__(self, argv, log: Path, env=None):
        self.log = log
        self._argv, self._env = argv, env
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(self._argv, env=self._env, stdout=log, stderr=log)

    def wait_until(self, is_ready, what):
        """No test has it yet, so one that does not come up is killed here."""
        try:
            wait_for(is_ready, what)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.popen.kill()
        self.popen.wait()
