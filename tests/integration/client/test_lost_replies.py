"""Requests that the cluster takes, and whose replies never arrive."""

import re

import pytest

from tests.lab.lossy_proxy import Loss, LossyProxy
from vmq.cli.main import run
from vmq.client import Client, JobSpec
from vmq.model.errors import Unreachable


@pytest.fixture
def proxy(cluster, monkeypatch):
    with LossyProxy(cluster.url) as proxy:
        monkeypatch.setenv("VMQ_URL", proxy.url)
        yield proxy


def job_ids(cluster):
    return [job.id for job in cluster.client().jobs.list(ended=True)]


@pytest.mark.parametrize("loss", Loss)
def test_a_submission_is_repeated_and_makes_one_job(cluster, proxy, loss):
    proxy.losses += [loss, Loss.HANG_UP]
    with Client(timeout_s=2) as client:
        job = client.jobs.submit(JobSpec(image="tick"))
    assert (job_ids(cluster), proxy.losses) == ([job.id], [])


def test_a_submission_that_stays_unanswered_gives_the_key_with_which_to_repeat_it(
    cluster, proxy, capsys, monkeypatch
):
    monkeypatch.setenv("VMQ_OUTAGE_TIMEOUT", "0.1s")
    proxy.losses += [Loss.HANG_UP] * 2
    assert run(["submit", "--image=tick"]) == 1
    error = capsys.readouterr().err
    assert "the job may have been taken" in error
    assert "vmq up" not in error

    proxy.losses.clear()
    option = re.search(r"--idempotency-key \w+", error)[0]
    assert run(["submit", "--image=tick", *option.split()]) == 0
    assert job_ids(cluster) == [1]


def test_a_submission_may_have_been_taken_even_if_the_api_is_then_gone(cluster, proxy):
    def stop_api(_):
        cluster.stop_api()

    proxy.losses.append(Loss.HANG_UP)
    with pytest.MonkeyPatch.context() as patch, Client(outage_s=0.1, on_outage=stop_api) as client:
        patch.setattr("vmq.client.retry._SILENT_S", 0)
        with pytest.raises(Unreachable, match="the job may have been taken"):
            client.jobs.submit(JobSpec(image="tick"))


@pytest.mark.parametrize(
    ("line", "loss", "advice"),
    [
        ("extend web 1m", Loss.HANG_UP, "it may have taken the request"),
        ("destroy web", Loss.GATEWAY_TIMEOUT, "it may have taken the request"),
        ("project set default --share 2", Loss.HANG_UP, "it may have taken the request"),
        ("list", Loss.HANG_UP, "try again"),
    ],
)
def test_any_other_request_is_not_repeated_and_says_what_is_known(
    cluster, proxy, capsys, line, loss, advice
):
    cluster.run("web", time_s=60)
    proxy.losses += [loss, loss]
    assert run(line.split()) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert "did not answer" in error
    assert advice in error
    assert "vmq up" not in error
    assert proxy.losses == [loss]
