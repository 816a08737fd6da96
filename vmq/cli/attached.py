"""`vmq run --stdin` and `--pty`: waits for a job while giving its command input."""

import threading
from functools import partial
from pathlib import Path

from vmq.cli.local_terminal import LocalTerminal, read_input
from vmq.cli.output import print_note, write_output
from vmq.cli.waiting import wait_for_job
from vmq.client import Client, VmqError
from vmq.model.commands import STDOUT
from vmq.model.views.jobs import JobView


class InputFailed(VmqError):
    """The command would wait for its input for ever, so its job must be cancelled."""


def wait_with_terminal(client: Client, job: JobView, into: Path) -> int:
    def write_errors(stream: str, data: bytes) -> None:
        if stream != STDOUT:
            write_output(stream, data)

    on_screen = partial(write_output, STDOUT)
    try:
        client.commands.attach(job.id, LocalTerminal(), read_input(), on_screen, on_wait=print_note)
    except VmqError as error:
        raise InputFailed(str(error)) from None
    return wait_for_job(client, job, into, on_output=write_errors)


def wait_with_input(client: Client, job: JobView, into: Path) -> int:
    failures: list[Exception] = []

    def send() -> None:
        try:
            client.commands.send_input(job.id, read_input())
        except Exception as error:  # noqa: BLE001 - the client may be closed under this thread
            failures.append(error)

    def check_input(job: JobView) -> None:
        if failures and job.result is None:
            raise InputFailed(f"the input could not be sent: {failures[0]}")

    threading.Thread(target=send, daemon=True).start()
    return wait_for_job(client, job, into, on_change=check_input)
