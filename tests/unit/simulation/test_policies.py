"""The policies over whole workloads."""

from collections import Counter

import pytest

from benchmarks._workloads import batch_log
from benchmarks.baselines.textbook import finishing_times
from benchmarks.policies import GRID_MAX_RATIOS, figures_under, on_hosts, ratios
from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.config import Config
from vmq.scheduling.snapshot import Job
from vmq.simulation.engine import simulate
from vmq.simulation.figures import figures_of
from vmq.simulation.scenario import Options, scenario_of
from vmq.simulation.workload import Request, Workload

VM = Resources(1, 1024)
LOG = scenario_of(batch_log(300, processors=32, load=0.9), Options())


def request(number, submit, run_s, count=1, project="p", user="u", **fields):
    job = Job(id=number, project=project, user=user, size=VM, submitted_at=submit, **fields)
    return Request(job, count, run_s, run_s)


def run(requests, hosts, **options):
    return simulate(
        scenario_of(Workload(requests=requests, hosts=[VM] * hosts), Options(**options))
    )


@pytest.mark.parametrize("policy", ["fcfs", "easy"])
def test_every_job_ends_when_the_textbook_says(policy):
    assert simulate(LOG.under(policy)).finished_at == finishing_times(LOG.requests, 32, policy)


def test_preemptive_cuts_slowdown_and_wait_with_few_suspensions():
    easy, ours = (figures_of(LOG, simulate(LOG.under(name))) for name in ("easy", "preemptive"))
    assert ours.mean_bounded_slowdown <= easy.mean_bounded_slowdown / 5
    assert ours.mean_wait_s <= 0.8 * easy.mean_wait_s
    assert ours.suspensions_per_job <= 2


@pytest.mark.parametrize("host_cpus", [4, 32])
def test_preemptive_does_no_harm_where_large_guests_share_a_slow_disk(host_cpus):
    log = batch_log(400, processors=64, load=0.5)
    scenario = on_hosts(log, host_cpus, gib_per_cpu=8, rate_mib_s=50)
    found = ratios(figures_under("preemptive", scenario), figures_under("easy", scenario))
    assert all(ratio <= limit for ratio, limit in zip(found, GRID_MAX_RATIOS, strict=True)), found


@pytest.mark.parametrize("policy", ["easy", "preemptive"])
def test_overloaded_projects_get_their_shares_whatever_their_users(policy):
    owners = [("big", "u")] * 3 + [("small", "u1"), ("small", "u2")]
    requests = [request(n, 12 * n, 200 + n % 7 * 30, 1, *owners[n % 5]) for n in range(500)]
    projects = {"big": Terms(share=3), "small": Terms(share=1)}
    outcome = run(requests, 6, projects=projects, config=Config(policy=policy, depth=3))
    used = Counter()
    for interval in outcome.intervals:
        used[requests[interval.job].job.project] += max(
            min(interval.end, 15_000) - interval.start, 0
        )
    assert used["big"] / used["small"] == pytest.approx(3, rel=0.05)


def test_a_stream_of_small_jobs_fills_the_gaps_and_does_not_starve_a_large_one():
    small = [request(n, 10 * n, 100, project="q") for n in range(2, 150)]
    outcome = run([request(0, 0, 1000), request(1, 1, 50, count=4), *small], 4, fair_share=True)
    assert outcome.finished_at[1] == 1050
    assert sum(end <= 1000 for end in outcome.finished_at.values()) >= 27


def test_images_are_prefetched_so_that_a_reservation_starts_on_time():
    image = {"image": "big", "image_mib": 10_000}
    requests = [
        request(1, 0, 50, count=2, at=200, **image),
        request(2, 0, 50, at=250, image="other", image_mib=10_000),
    ]
    outcome = run(requests, 2, send_images=True)
    assert (outcome.finished_at, list(outcome.refused)) == ({1: 250}, [2])
