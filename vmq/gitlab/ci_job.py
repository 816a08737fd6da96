"""What GitLab says of a CI job.

It is read from the runner's JOB_RESPONSE_FILE. The CUSTOM_ENV_ variables are not used, since a
pipeline's author can set any of them.
"""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from vmq.model.errors import Invalid


class _Variable(msgspec.Struct):
    key: str
    value: str | None = None


class _JobInfo(msgspec.Struct):
    project_id: int


class _GitInfo(msgspec.Struct):
    repo_url: str
    protected: bool | None = None


class _RunnerInfo(msgspec.Struct):
    timeout: int = 0


class _Image(msgspec.Struct):
    name: str = ""


class CiJob(msgspec.Struct):
    id: int
    job_info: _JobInfo
    git_info: _GitInfo
    runner_info: _RunnerInfo = msgspec.field(default_factory=_RunnerInfo)
    variables: list[_Variable] | None = None
    image: _Image | None = None
    services: list[_Image] | None = None

    @property
    def server(self) -> str:
        """Ids are unique only within one GitLab. The URL also holds the job's token."""
        address = urlsplit(self.git_info.repo_url).netloc.rpartition("@")[2]
        return hashlib.sha256(address.encode()).hexdigest()[:8]

    @property
    def vm_name(self) -> str:
        return f"gitlab.{self.server}.{self.id}"

    @property
    def is_protected(self) -> bool:
        """An older GitLab says so only in a variable, which the pipeline may define once more."""
        if self.git_info.protected is not None:
            return self.git_info.protected
        values = {v.value for v in self.variables or () if v.key == "CI_COMMIT_REF_PROTECTED"}
        return values == {"true"}


def read_ci_job(path: Path) -> CiJob:
    try:
        return msgspec.json.decode(path.read_bytes(), type=CiJob)
    except msgspec.DecodeError as error:
        raise Invalid(f"{path} is not GitLab's description of a job: {error}") from None
