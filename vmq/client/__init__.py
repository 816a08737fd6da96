"""The typed Python client.

>>> with Client() as vmq:
...     job = vmq.jobs.submit(JobSpec(image="tick"))
...     job = vmq.jobs.wait_until_started(job.id)
"""

from vmq.client.client import Client
from vmq.client.terminals import Terminal
from vmq.model.commands import Command
from vmq.model.errors import VmqError
from vmq.model.jobs import JobSpec, Quota
from vmq.model.operations import Verb
from vmq.model.projects import Terms
from vmq.model.results import Result
from vmq.model.selectors import Selector
from vmq.model.states import State

__all__ = [
    "Client",
    "Command",
    "JobSpec",
    "Quota",
    "Result",
    "Selector",
    "State",
    "Terminal",
    "Terms",
    "Verb",
    "VmqError",
]
