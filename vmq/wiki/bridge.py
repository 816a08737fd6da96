"""Answers one request, from the body of its frame to the whole frame of the reply."""

import logging

from vmq.control.core.plane import ControlPlane
from vmq.model.errors import VmqError
from vmq.model.units import to_datetime
from vmq.settings.loading import BadSettings
from vmq.wiki import actions, listings
from vmq.wiki.checksum import read_key
from vmq.wiki.errors import Code, WikiError
from vmq.wiki.framing import open_envelope, signed_frame
from vmq.wiki.replies import failure, listing, success
from vmq.wiki.requests import (
    CancelJob,
    GetJobs,
    GetNodes,
    Request,
    ResumeJob,
    StartJob,
    SuspendJob,
    parse_request,
)
from vmq.wiki.task_lists import TaskLists

log = logging.getLogger(__name__)


class Bridge:
    def __init__(self, plane: ControlPlane) -> None:
        if (key := plane.settings.wiki.key) is None:
            raise BadSettings("the bridge needs the setting wiki.key, the key that Maui signs with")
        self._plane = plane
        self._task_lists = TaskLists()
        self._key = read_key(key.get_secret_value())
        if not self._key:
            log.warning("wiki.key is read as the number 0, as Maui reads a key without digits")

    def answer(self, body: bytes) -> bytes:
        try:
            data = open_envelope(body, self._key, to_datetime(self._plane.clock()))
            return self._signed(self._serve(parse_request(data)))
        except VmqError as error:
            return self.refuse(error)

    def refuse(self, error: VmqError) -> bytes:
        # Maui drops the text of a refusal, so this log is where an admin finds it.
        data = failure(error.code if isinstance(error, WikiError) else Code.FAILED, str(error))
        log.warning("refused a request: %s", data)
        return self._signed(data)

    def _signed(self, data: str) -> bytes:
        return signed_frame(data, self._key, to_datetime(self._plane.clock()))

    def _serve(self, request: Request) -> str:
        if isinstance(request, GetNodes):
            with self._plane.read() as tx:
                return listing(listings.nodes(tx, request.query))
        if isinstance(request, GetJobs):
            with self._plane.read() as tx:
                return listing(listings.jobs(tx, request.query, self._task_lists))
        with self._plane.write(actions.MAUI.name) as tx:
            job = actions.find(tx, request.job)
            match request:
                case StartJob():
                    actions.start(tx, job, request.hosts)
                    self._task_lists.note_start(request.job, request.hosts)
                case CancelJob():
                    actions.cancel(tx, job, request.cause)
                case SuspendJob():
                    actions.suspend(tx, job)
                case ResumeJob():
                    actions.resume(tx, job)
        return success()
