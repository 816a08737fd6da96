"""The GitLab driver up to the VM's start. `tests/acceptance/test_sessions.py` runs its stages."""

import msgspec
import pytest

from tests.lab.gitlab_runner import BUILD_FAILURE, SYSTEM_FAILURE, job_response, runner_environment
from vmq.cli.main import run
from vmq.gitlab.ci_job import CiJob
from vmq.gitlab.driver import Driver


@pytest.fixture
def call(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(Driver, "_in_session", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def call(*arguments, **response):
        for name, value in runner_environment(tmp_path, **response).items():
            monkeypatch.setenv(name, value)
        try:
            return run(["gitlab", *arguments])
        except SystemExit as ending:
            return ending.code

    return call


@pytest.mark.parametrize(
    ("field", "values", "is_protected"),
    [
        (None, ["true"], True),
        (None, ["false", "true"], False),
        (None, [], False),
        (False, ["true"], False),
        (True, ["true", "false"], True),
    ],
)
def test_a_pipeline_cannot_declare_itself_protected(field, values, is_protected):
    response = job_response(
        variables=[{"key": "CI_COMMIT_REF_PROTECTED", "value": v} for v in values]
    )
    response["git_info"]["protected"] = field
    assert msgspec.convert(response, CiJob).is_protected is is_protected


@pytest.mark.parametrize(
    ("options", "image"), [((), "debian"), (("--allow-image", "rock*"), "rocky")]
)
def test_the_vm_has_an_allowed_image_and_outlasts_the_ci_jobs_timeout(
    cluster, call, options, image
):
    cluster.add_image("rocky", b"another")
    assert call("prepare", "--image=debian", "--cpus=2", *options, image={"name": "rocky"}) == 0
    [job] = cluster.client().jobs.list()
    assert (job.image, job.cpus, job.time_s) == (image, 2, 3600 + 600)

    assert call("cleanup") == call("cleanup") == 0
    assert cluster.state(job.name) == "cancelled"


def test_a_failure_is_the_pipelines_or_the_systems(cluster, call, capsys):
    allowing = ("prepare", "--image=debian", "--allow-image=debian-*")
    assert call(*allowing, image={"name": "private"}) == BUILD_FAILURE
    assert call("prepare", "--image=missing") == SYSTEM_FAILURE
    assert call("prepare") == SYSTEM_FAILURE
    assert call("prepare", "--image=debian", id="none") == SYSTEM_FAILURE
    assert call("cleanup") == 0
    cluster.stop_api()
    assert call("prepare", "--image=debian") == SYSTEM_FAILURE
    assert len(capsys.readouterr().err.splitlines()) == 5


def test_outside_of_the_runner_it_says_so(capsys):
    assert run(["gitlab", "cleanup"]) == 2
    assert "JOB_RESPONSE_FILE is not set" in capsys.readouterr().err
