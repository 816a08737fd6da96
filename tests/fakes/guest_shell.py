"""The shell of a template or a clone, which runs nothing and answers as a test has set it to."""

import re

from vmq_workers.virt.hypervisor import DomainState

_NAME = re.compile(rb"printf 'vmq: (\w+) ")


class FakeShell:
    """Like a real one, it takes a moment, and hears nothing while its guest is paused."""

    def __init__(self, hypervisor, guest, clock):
        self._hypervisor = hypervisor
        self._guest = guest
        self._clock = clock
        self._due = [("booted", "")]

    def send(self, data):
        self._due.append((_NAME.findall(data)[-1].decode(), data.decode()))

    def read_line(self, timeout_s):
        self._clock.sleep(timeout_s / 10)
        guest = self._guest
        if self._hypervisor.guests.get(guest.vm.id) is not guest or not guest.state.is_active:
            raise EOFError
        if guest.state is not DomainState.RUNNING or not self._due:
            return self._stay_silent(timeout_s)
        name, script = self._due[0]
        answer = self._hypervisor.shell_answers.get(name, "ok")
        if answer is None:
            return self._stay_silent(timeout_s)
        del self._due[0]
        if script:
            guest.requests.setdefault(name, script)
        return f"vmq: {name} {answer}".encode()

    def close(self):
        pass

    def _stay_silent(self, timeout_s):
        self._clock.sleep(100 * timeout_s)  # so that a time limit is reached in few turns
        return b""


def is_unready(host, guest):
    """Whether it is a template that is being built, or a clone that is not yet the job's."""
    last = "command" if guest.vm.command else "identity"
    is_clone = any(guest is clone for clone, _ in host.hypervisor.clones)
    return guest.vm.name == "template" or (is_clone and last not in guest.requests)
