"""Generated workloads, for when no file is given. The same seed gives the same jobs."""

import math
import random

from vmq.model.resources import Resources
from vmq.model.units import DAY_S, HOUR_S
from vmq.scheduling.snapshot import Job
from vmq.simulation.formats.swf import PROCESSOR
from vmq.simulation.workload import Request, Workload

CLOUD_SIZES = {
    Resources(1, 1792): 545,
    Resources(2, 3584): 202,
    Resources(4, 7168): 102,
    Resources(8, 14336): 97,
    Resources(8, 57344): 37,
    Resources(1, 768): 16,
    Resources(2, 16384): 0.3,
    Resources(2, 14336): 0.24,
    Resources(1, 2048): 0.22,
    Resources(4, 28672): 0.2,
    Resources(16, 114688): 0.04,
}
"""VMs in a thousand, as in Microsoft's Azure trace (Cortez et al., SOSP 2017; CC BY 4.0)."""
_TICK_S = 300


def batch_log(jobs: int, processors: int = 128, load: float = 0.7, seed: int = 1) -> Workload:
    """A supercomputer's log: busy days, widths in powers of two, and limits far above run times."""
    rng = random.Random(seed)
    shapes = []
    for _ in range(jobs):
        count = min(2 ** int(rng.expovariate(0.35)), processors)
        time_s = round(600 * 2 ** rng.uniform(0, 7.2))
        crashes = rng.random() < 0.25
        run_s = rng.randint(1, 120) if crashes else math.ceil(time_s * rng.random())
        shapes.append((count, time_s, run_s))
    mean_gap_s = sum(count * run_s for count, _, run_s in shapes) / (processors * load * jobs)
    now, requests = 0.0, []
    for number, shape in enumerate(shapes, 1):
        busyness = 1 + 0.6 * math.sin(2 * math.pi * now / DAY_S)
        now += rng.expovariate(busyness / mean_gap_s)
        job = Job(id=number, project="", user="", size=PROCESSOR, submitted_at=round(now))
        requests.append(Request(job, *shape))
    return Workload(requests=requests, hosts=[PROCESSOR] * processors)


def cloud_trace(jobs: int, span_s: float = 12 * HOUR_S, seed: int = 1) -> Workload:
    """Single VMs, mostly short-lived, on a clock of five minutes as public traces have."""
    rng = random.Random(seed)
    sizes = rng.choices(list(CLOUD_SIZES), list(CLOUD_SIZES.values()), k=jobs)
    requests = []
    for number, size in enumerate(sizes, 1):
        submit = _TICK_S * int(span_s * number / jobs / _TICK_S)
        run_s = _TICK_S * math.ceil(min(rng.lognormvariate(8, 1.8), 5 * DAY_S) / _TICK_S)
        job = Job(id=number, project="", user="", size=size, submitted_at=submit)
        requests.append(Request(job, 1, run_s, run_s))
    return Workload(requests=requests)
