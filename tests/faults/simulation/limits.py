"""Users' caps, the storage quota and closing: what people do about them, and promises 3 and 4.

Only some seeds have them, and they draw from a random stream of their own.
"""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from random import Random

from tests.faults.simulation.cluster import OWNERS, parse_spec
from tests.faults.simulation.promises import require
from tests.lab.memory_cluster import ADMIN
from vmq.control.accounts import limits, projects
from vmq.control.catalog import claims, images
from vmq.control.closing import steps
from vmq.control.core.access import find_project
from vmq.model.errors import Refused
from vmq.model.units import MIB
from vmq.model.views.closing import ClosingOptions
from vmq.model.views.cluster import ImageOptions
from vmq.model.vms import ImageFormat, ImageRef

_CAPS = {"max_cpus": (1, 2, 2), "max_memory_mib": (128, 256), "max_jobs": (1, 1, 2)}
_STORAGE_MIB = 3
_HELD = """
    SELECT DISTINCT j.project, j.user, j.id, v.id, j.spec FROM bookings b
    JOIN vms v ON v.id = b.vm_id JOIN jobs j ON j.id = v.job_id WHERE b.active
"""
_STORED = """
    SELECT project, sum(size) FROM (
        SELECT project, size_bytes AS size FROM images
        UNION ALL SELECT project, json_extract(ref, '$.size_bytes') FROM datasets
        UNION ALL SELECT project, json_extract(ref, '$.size_bytes') FROM caches
        UNION ALL SELECT project, snapshots_mib * 1048576 FROM vms v JOIN jobs j ON j.id = job_id
            WHERE v.id IN (SELECT vm_id FROM bookings)
    ) WHERE project IS NOT NULL GROUP BY 1
"""


class SimulatedLimits:
    def __init__(self, cluster, seed):
        self.cluster, self.random = cluster, Random(f"limits {seed}")
        self.are_set = seed % 11 in (1, 7, 8)
        self.closes = seed % 11 == 8
        self._used = Counter()
        self._was_recovering = False
        self._uploads = []
        for project in OWNERS if self.are_set else ():
            terms = {f"user_{name}": cap for name, cap in self._some_caps().items()}
            self._change_terms(project, terms | {"max_storage_mib": _STORAGE_MIB})

    # What people do

    def do_something(self):
        act = self.random.choice((self._set_own, self._begin_upload, self._begin_upload))
        if self._uploads and self.random.random() < 0.5:
            act = self._end_upload
        try:
            act(self.random.choice(list(OWNERS)))
        except Refused as refusal:
            self.cluster.log(f"  refused: {refusal}")
            self.cluster.counts["upload refused"] += 1

    def settle(self):
        """End the uploads, and lift the caps on size.

        A cap that was lowered after a job's admission would keep it waiting for good.
        """
        for stack, *_ in self._uploads:
            stack.close()
        lifted = dict.fromkeys(_CAPS) | {"max_jobs": 1, "devices": {}}
        for project, user in OWNERS.items() if self.are_set else ():
            with self.cluster.plane.write(ADMIN) as tx:
                limits.change(tx, self.cluster.callers[ADMIN], project, user, lifted)

    def close_some(self):
        """One step for each project that is left."""
        for project in self.open_projects():
            self.cluster.log(f"the admin closes project {project}")
            self.cluster.counts["request: close"] += 1
            with suppress(Refused), self.cluster.plane.write(ADMIN) as tx:  # during a recovery
                steps.advance(tx, self.cluster.callers[ADMIN], project, ClosingOptions())

    def _some_caps(self):
        caps = {name: self.random.choice(_CAPS[name]) for name in self.random.sample([*_CAPS], 2)}
        return caps | ({"devices": {"gpu": 1}} if self.cluster.has_gpus else {})

    def _change_terms(self, project, terms):
        self.cluster.log(f"project {project} gets {terms}")
        with self.cluster.plane.write(ADMIN) as tx:
            projects.change(tx, find_project(tx, self.cluster.callers[ADMIN], project), terms)

    def _set_own(self, project):
        user, caps = OWNERS[project], self._some_caps()
        self.cluster.log(f"{user} gets {caps}")
        self.cluster.counts["request: set limits"] += 1
        with self.cluster.plane.write(ADMIN) as tx:
            limits.change(tx, self.cluster.callers[ADMIN], project, user, caps)

    def _begin_upload(self, project):
        size_bytes, stack = self.random.choice((1, 2, 3)) * MIB, ExitStack()
        self.cluster.log(f"an upload of {size_bytes // MIB} MiB to {project} begins")
        with stack:
            claim = stack.enter_context(claims.claimed(self.cluster.plane, project, "it"))
            claim.hold(size_bytes)
            self._uploads.append((stack.pop_all(), claim, project, size_bytes))

    def _end_upload(self, _):
        """Its claim may have lapsed, or been lost in a restore."""
        cluster = self.cluster
        stack, claim, project, size_bytes = self._uploads.pop(0)
        cluster.log(f"an upload of {size_bytes // MIB} MiB to {project} ends")
        file = images.ImageFile(ImageRef("0" * 64, ImageFormat.RAW, size_bytes), 1)
        with stack, cluster.plane.write(ADMIN) as tx:
            claim.release(tx)
            options = ImageOptions(project=project)
            images.add(tx, cluster.callers[ADMIN], f"upload{len(cluster.trace)}", file, options)
        cluster.counts["request: upload"] += 1

    # The promises

    def check(self):
        """After every step. What a restore adopts was booked by the database that was lost."""
        if not self.are_set:
            return
        used, is_recovering = self._usage(), self.cluster.is_recovering()
        grown = used - self._used
        if grown and not (is_recovering or self._was_recovering):
            for project, user, name in grown:
                amount, cap = used[project, user, name], self._caps_of(project, user).get(name)
                fits = cap is None or amount <= cap
                require(3, fits, f"{user} in {project} has {amount}, with {name} {cap}")
                self.cluster.counts["user at a cap"] += amount == cap
        self._used, self._was_recovering = used, is_recovering
        for project, size_bytes in self.cluster.sql(_STORED):
            fits = project not in OWNERS or size_bytes <= _STORAGE_MIB * MIB
            require(3, fits, f"project {project} stores {size_bytes} bytes")

    def open_projects(self):
        names = self.cluster.sql("SELECT name FROM projects ORDER BY 1").fetchall()
        return [name for (name,) in names if name in OWNERS]

    def not_closed(self):
        self.close_some()
        sql = self.cluster.sql
        if left := self.open_projects():
            return f"the projects {left} are not closed"
        tables = (
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.name = 'project' AND t.name != 'charges'"
        )
        for (table,) in sql(tables).fetchall():
            for (project,) in sql(f"SELECT project FROM {table}"):
                require(4, project not in OWNERS, f"{table} still has a row of {project}")
        return None

    def _usage(self):
        used, jobs = Counter(), defaultdict(set)
        for project, user, job, _, text in self.cluster.sql(_HELD):
            spec = parse_spec(text)
            used[project, user, "max_cpus"] += spec["cpus"]
            used[project, user, "max_memory_mib"] += spec["memory_mib"]
            used[project, user, "gpu"] += spec["devices"].get("gpu", 0)
            jobs[project, user, "max_jobs"].add(job)
        return used + Counter({key: len(ids) for key, ids in jobs.items()})

    def _caps_of(self, project, user):
        query = "SELECT terms, coalesce(own_limits, '{}') FROM projects WHERE name = ?"
        terms, everyones = map(json.loads, self.cluster.sql(query, (project,)).fetchone())
        caps = {name: terms[f"user_{name}"] for name in (*_CAPS, "devices")}
        own = everyones.get(user, {"names": ()})
        caps |= {name: own["values"][name] for name in own["names"]}
        return caps | caps["devices"]
