import itertools
import re

from vmq_workers.guest.host_names import cluster_host_name, host_name

LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
NAMES = ["a", "A", "b", "a-", "a-b", "a_b", "a.b", "a--b", "b-a", "7", "x" * 48, "x" * 47 + "y"]


def test_plain_names_stay_as_they_are():
    assert host_name("web-0") == "web-0"
    assert cluster_host_name("alpha", "web-0") == "web-0--alpha"


def test_every_name_gives_a_valid_host_name():
    assert all(LABEL.fullmatch(host_name(name)) for name in NAMES)


def test_no_two_vms_share_a_name_in_the_cluster():
    labels = [cluster_host_name(*pair) for pair in itertools.product(NAMES, NAMES)]
    assert len(set(labels)) == len(labels)
    assert all(LABEL.fullmatch(label) for label in labels)
