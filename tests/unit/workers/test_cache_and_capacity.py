from dataclasses import replace

import pytest

from tests.fakes.faults import Killed, Moment
from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq.model.units import DAY_S, MIB
from vmq_workers.orders.chain import ChainAction


@pytest.fixture
def vms(rig):
    """Each with an image of its own, of 1 MiB."""
    return [rig.vm(image=rig.api_storage.add_image(bytes([n]) * MIB)) for n in range(5)]


def cached(host, vms):
    images = host.heartbeat().images
    return [index for index, vm in enumerate(vms) if vm.image.sha256 in images]


def test_twenty_starts_share_one_download_and_hold_no_thread_meanwhile(rig, host):
    first, *others = orders = [host.order(Action.START, rig.vm()) for _ in range(20)]
    actions = []
    host.faults.once(
        "api.get_image",
        Moment.AFTER,
        lambda: actions.extend(host.step("fetch_image", order) for order in others),
    )
    host.step("fetch_image", first)
    assert actions == [ChainAction.REQUEUE] * 19
    assert {host.run(order).observed.power for order in orders} == {Power.RUNNING}
    assert host.faults.calls.count("api.get_image") == 1


def test_the_image_that_has_been_unused_longest_goes_first(rig, vms):
    host = rig.host(cache={"size": "3M"})
    for index in (0, 1, 2, 0, 3):
        rig.clock.sleep(1)
        host.do(Action.PREFETCH, vms[index])
    assert cached(host, vms) == [0, 2, 3]


def test_an_image_under_a_running_stopped_or_suspended_vm_is_never_evicted(rig, vms):
    host = rig.host(cache={"size": "1M", "expiry": "1d"})
    _, stopped, saved = (host.start(vm) for vm in vms[:3])
    host.do(Action.RELEASE, stopped)
    host.do(Action.SUSPEND, saved)
    host.restart_worker()
    rig.api_storage.images = {vms[3].image.sha256: bytes([3]) * MIB}
    rig.clock.sleep(2 * DAY_S)
    host.do(Action.PREFETCH, vms[3])
    host.heartbeat()
    assert (cached(host, vms), host.heartbeat().images_used_mib) == ([0, 1, 2], 3)
    host.do(Action.START, stopped, has_disks=True)
    host.do(Action.RESUME, saved)


def test_an_image_expires_a_while_after_its_last_use(rig, vms):
    host = rig.host(cache={"expiry": "1d"})
    host.start(vms[0])
    rig.clock.sleep(5 * DAY_S)
    host.heartbeat()
    host.do(Action.DESTROY, vms[0])
    for expected in ([0], []):
        rig.clock.sleep(0.6 * DAY_S)
        host.heartbeat()
        assert cached(host, vms) == expected


def test_unused_images_make_room_on_a_full_disk(host, vms):
    host.do(Action.PREFETCH, vms[0])
    host.volume.size_bytes = MIB + MIB // 2
    host.start(vms[1])
    assert cached(host, vms) == [1]


def test_a_disc_is_in_use_until_it_is_ejected(host, vms):
    vm = host.start(vms[0])
    for cdrom, used_mib in ((vms[1].image, 2), (vms[2].image, 2), (None, 1)):
        host.do(Action.CHANGE_CDROM, replace(vm, cdrom=cdrom))
        assert host.heartbeat().images_used_mib == used_mib


def test_a_damaged_or_unfinished_download_leaves_nothing(rig, host, vms):
    rig.api_storage.images[vms[0].image.sha256] = b"x" * MIB
    assert "arrived damaged" in host.ask(Action.START, vms[0]).error
    host.faults.once("files.sync", Moment.BEFORE, Killed())
    with pytest.raises(Killed):
        host.ask(Action.START, vms[1])
    host.restart_worker()
    assert not [path for path in host.files.paths() if "/images/" in path]


def test_capacity_does_not_shrink_with_our_own_files_but_does_with_others(host, vms):
    host.volume.size_bytes = 8 * MIB
    before = host.heartbeat().capacity
    for vm in vms:
        host.start(vm)
    assert host.heartbeat().capacity.disk_mib == before.disk_mib
    host.volume.size_bytes = 6 * MIB
    assert host.heartbeat().capacity.disk_mib < before.disk_mib


@pytest.mark.parametrize(
    ("size_mib", "offer", "offered_mib"),
    [(16384, {}, 15360), (1024, {}, 512), (1024, {"memory": "256M"}, 256)],
)
def test_a_host_offers_its_size_less_a_reserve_or_what_it_is_told(
    rig, size_mib, offer, offered_mib
):
    host = rig.host(capacity=offer)
    host.hypervisor.machine = replace(host.hypervisor.machine, memory_mib=size_mib)
    assert host.heartbeat().capacity.memory_mib == offered_mib
