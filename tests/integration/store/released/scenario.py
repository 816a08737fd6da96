"""A cluster with a job in every state, and an operation of every kind under way.

Each job is named for the situation in which it is left.
"""

from tests.integration.store.released.replay import Stage
from tests.lab.memory_broker import Step
from tests.lab.memory_cluster import MemoryCluster
from tests.lab.ssh_keys import ADA_KEY
from vmq.client import Command, Quota
from vmq.control.core.access import find_vm
from vmq.control.jobs.tunnels import open_tunnel
from vmq.model.projects import Right
from vmq.model.vms import GuestPort

HOUR_S = 3600
SETTINGS = {"timing": {"disk_grace": "3h"}}
FAILURES = {
    ("gang-fails-to-suspend-1", "suspend"): "hypervisor.save",
    ("gang-fails-to-resume-1", "resume"): "hypervisor.restore_paused",
    ("restart-fails", "start"): "hypervisor.start",
    ("gang-fails-to-start-1", "start"): "hypervisor.start",
    ("first-start-fails", "start"): "hypervisor.start",
    ("last-attempt-fails", "start"): "hypervisor.start",
}
"""The calls that fail once after the database was saved, by the VM and its order."""
_REQUESTS = (
    "held/release",
    "paused/unpause",
    "suspended/resume",
    "resumes-at-home/resume",
    "stopped/start",
    "timed-out/start",
    "urgent/destroy",
    "more-urgent/destroy",
)
STAGES = (
    Stage("pending operations finish", 40, 5),
    Stage("a shutdown's grace time ends", 40, 5),
    Stage("owners act, and room is freed", 10, 5, tuple(f"/v1/jobs/{r}" for r in _REQUESTS)),
    Stage("reservations start, and time limits end", 2 * HOUR_S, 600),
    Stage("disks expire", 2 * HOUR_S, HOUR_S),
)


class HaltingCluster(MemoryCluster):
    """It can hold back a VM's orders of some actions, which leaves its operation at that order."""

    def __init__(self, *arguments, **options):
        self._halts = {}
        super().__init__(*arguments, **options)

    def halt(self, vm, *actions):
        self._halts[vm] = actions

    def can_carry(self, message):
        order = message.order if isinstance(message, Step) else None
        is_halted = order and order.action in self._halts.get(order.vm.name, ())
        return not is_halted and super().can_carry(message)

    def do(self, job, *verbs):
        for verb in verbs:
            self.act(job, verb)
            self.deliver()


def build(cluster, api):
    _set_up(cluster, api)
    _jobs_at_rest(cluster)
    _lose_hosts(cluster)
    _preempt(cluster)
    _starts_and_stops(cluster)
    _gangs(cluster)
    _migrations(cluster, api)
    _moves(cluster)
    _single_orders(cluster, api)
    cluster.deliver()
    cluster.tick()
    cluster.deliver()


def _post(api, route, **body):
    return api.post(route, json=body).raise_for_status()


def _set_up(cluster, api):
    for name in ("a", "b", "fenced"):
        cluster.add_host(name, cpus=64, memory="16G")
    for name in ("full", "contended", "stubborn", "silent", "emptied", "imageless"):
        cluster.add_host(name, cpus=2)
    cluster.hosts["stubborn"].hypervisor.obeys_power_button = False
    cluster.add_project("lab", share=3, private_cpus=1, private_memory_mib=128, rights=(Right.AT,))
    cluster.add_user("ada", "lab", "default")
    cluster.add_image("debian")
    cluster.add_image("disc", b"a disc")
    api.patch("/v1/hosts/a", json={"note": "naïve", "labels": {"rack": "3"}}).raise_for_status()
    start, end = (cluster.time_in(span_s).isoformat() for span_s in (10**6, 10**7))
    _post(api, "/v1/maintenance", host="b", start=start, end=end, note="fans")
    _post(api, "/v1/networks", name="lan", kind="bridge", source="br0")


def _lose_hosts(cluster):
    cluster.run("swept-and-kept", host="fenced", keep=True)
    cluster.run("swept-and-requeued", host="fenced", requeue=True)
    cluster.run("unknown", host="silent")
    cluster.drain("b")
    gang = cluster.run("lost-in-migration", where="name in [a, b, fenced]", count=2, apart=True)
    cluster.undrain("b")
    (survivor,) = (vm.name for vm in gang.vms if vm.host == "a")
    cluster.halt(survivor, "migrate")
    cluster.migrate(survivor, "b")
    cluster.deliver()
    for name in ("fenced", "silent"):
        cluster.hosts[name].cut_off()
    cluster.advance(80, 10)
    cluster.fence("fenced")
    cluster.deliver()


def _jobs_at_rest(cluster):
    seed = {"user_data": "#cloud-config\n", "ssh_keys": (ADA_KEY,)}
    cluster.run("private", by="ada", host="a", quota=Quota.PRIVATE, data_disks_mib=(8,), **seed)
    command = Command(argv=("make", "test"), env={"CI": "1"}, results=("report.xml",))
    cluster.run("command", host="a", image="debian", command=command)
    cluster.run("timed-out", host="a", time_s=60)
    cluster.run("time-limited", host="a", time_s=HOUR_S)
    for name in ("done", "crashed", "cancelled", "paused"):
        cluster.run(name, host="a")
    cluster.run("suspended", host="a", time_s=HOUR_S)
    cluster.run("stopped", host="a", keep=True)
    cluster.run("queued-again", host="full", keep=True)
    cluster.advance(600, 20)
    cluster.power_off("done")
    cluster.crash("crashed")
    cluster.do("cancelled", "destroy")
    cluster.do("paused", "pause")
    cluster.do("suspended", "suspend")
    cluster.do("stopped", "shutdown")
    cluster.do("queued-again", "shutdown")
    cluster.submit("scheduled", by="ada", host="a", at=cluster.time_in(HOUR_S), time_s=5 * HOUR_S)
    cluster.submit("held", host="a")
    cluster.do("held", "hold")


def _preempt(cluster):
    cluster.run("preempted", host="full")
    cluster.run("being-preempted", host="contended", cpus=2)
    cluster.advance(60, 10)
    cluster.submit("urgent", host="full", cpus=2, now=True)
    cluster.advance(30, 1)
    cluster.do("queued-again", "start")
    cluster.submit("queued", host="full", count=2)
    cluster.halt("being-preempted", "suspend")
    cluster.submit("more-urgent", host="contended", cpus=2, now=True)
    cluster.deliver()


def _starts_and_stops(cluster):
    for name in ("starting", "first-start-fails"):
        cluster.halt(name, "start")
        cluster.submit(name, host="a")
    cluster.deliver()
    cluster.hosts["a"].fail("hypervisor.start", times=2)
    cluster.submit("last-attempt-fails", host="a")
    cluster.deliver(until=lambda _: _has_failed_twice(cluster))
    cluster.halt("last-attempt-fails", "start")
    for name, keep, verbs, action in (
        ("restarting", True, ("shutdown", "start"), "start"),
        ("restart-fails", True, ("shutdown", "start"), "start"),
        ("resuming", False, ("suspend", "resume"), "resume"),
        ("suspending", False, ("suspend",), "suspend"),
        ("shutting-down", False, ("shutdown",), "shutdown"),
        ("releasing", True, ("shutdown",), "release"),
        ("destroying", True, ("destroy",), "destroy"),
    ):
        cluster.run(name, host="a", keep=keep)
        cluster.halt(name, action)
        cluster.do(name, *verbs)
    cluster.run("ignores-the-button", host="stubborn", keep=True)
    cluster.do("ignores-the-button", "shutdown")
    cluster.run("cleaning-up", host="a")
    cluster.halt("cleaning-up", "release")
    cluster.crash("cleaning-up")
    cluster.halt("prefetching", "prefetch")
    later = {"at": cluster.time_in(HOUR_S), "time_s": 5 * HOUR_S}
    cluster.submit("prefetching", host="imageless", image="debian", **later)
    cluster.deliver()


def _has_failed_twice(cluster):
    return sum("failed" in event for event in cluster.events("last-attempt-fails")) == 2


def _gangs(cluster):
    cluster.halt("gang-fails-to-start-1", "start")
    cluster.submit("gang-fails-to-start", host="a", count=2)
    for name, verbs in (
        ("gang-suspending", ("suspend",)),
        ("gang-fails-to-suspend", ("suspend",)),
        ("gang-resuming", ("suspend", "resume")),
        ("gang-fails-to-resume", ("suspend", "resume")),
    ):
        cluster.run(name, host="a", count=2)
        cluster.halt(f"{name}-1", verbs[-1])
        cluster.do(name, *verbs)


def _migrations(cluster, api):
    def migrate(name, action, *verbs):
        cluster.run(name, host="a")
        cluster.do(name, *verbs)
        cluster.halt(name, action)
        cluster.migrate(name, "b")
        cluster.deliver()

    for action in ("prepare_migration", "migrate", "confirm_migration", "destroy"):
        migrate(f"migration-at-{action}", action)
    migrate("migration-of-paused", "destroy", "pause")
    migrate("migration-cancelled", "migrate")
    cluster.halt("migration-cancelled", "migrate", "abort_migration")
    _post(api, "/v1/vms/migration-cancelled/cancel-migration")
    cluster.deliver()
    migrate("migration-left-paused", "confirm_migration")
    cluster.hosts["b"].hypervisor.pause(cluster.vm_id("migration-left-paused"))
    cluster.halt("migration-left-paused", "destroy")
    cluster.deliver()
    cluster.hosts["a"].fail("hypervisor.begin_migration")
    migrate("migration-failed", "confirm_migration")


def _moves(cluster):
    cluster.run("resumes-at-home", host="b")
    cluster.migrate("resumes-at-home", "a")  # which lifts its --host
    cluster.deliver()
    cluster.do("resumes-at-home", "suspend")
    for action in ("export", "import", "destroy"):
        cluster.run(name := f"move-at-{action}", host="a")
        cluster.do(name, "suspend")
        cluster.halt(name, action)
        cluster.migrate(name, "b")
        cluster.deliver()
    elsewhere = {
        "resume-elsewhere": ("suspend", "resume"),
        "start-elsewhere": ("shutdown", "start"),
    }
    for name, (leave, _) in elsewhere.items():
        cluster.run(name, where="name in [b, emptied]", keep=True)
        cluster.do(name, leave)
        if cluster.job(name).vms[0].host != "emptied":
            cluster.migrate(name, "emptied")
            cluster.deliver()
    cluster.drain("emptied")
    for (name, (_, come_back)), action in zip(elsewhere.items(), ("export", "import"), strict=True):
        cluster.halt(name, action)
        cluster.do(name, come_back)


def _single_orders(cluster, api):
    for verb in ("reboot", "reset", "pause", "unpause"):
        cluster.run(name := f"at-{verb}", host="b")
        cluster.halt(name, verb)
        cluster.do(name, *(["pause"] if verb == "unpause" else []), verb)
    for action in ("monitor", "change_cdrom", "open_display", "open_tunnel"):
        cluster.run(f"at-{action}", host="b", vnc=True)
        cluster.halt(f"at-{action}", action)
    _post(api, "/v1/vms/at-monitor/monitor", command="info status")
    _post(api, "/v1/vms/at-change_cdrom/cdrom", image="disc")
    _post(api, "/v1/vms/at-open_display/display")
    with cluster.plane.write() as tx:
        open_tunnel(tx, find_vm(tx, cluster.callers["admin"], "at-open_tunnel"), GuestPort.SSH)
    for name in ("image-to-upload", "image-uploaded"):
        cluster.run(name, host="b", keep=True)
        cluster.do(name, "shutdown")
    cluster.halt("image-to-upload", "save_image")
    for name in ("image-to-upload", "image-uploaded"):
        _post(api, f"/v1/vms/{name}/save-image", name=name)
    cluster.hosts["b"].take(cluster.deliver(until=lambda message: isinstance(message, Step)))
    cluster.hosts["b"].flush()
    cluster.broker.messages.clear()  # and with it the outcome of the upload
