import pytest
from dpkt import dhcp
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lab.packets import arp_frame, dhcp_frame
from vmq_workers.network.addresses import MAX_CLAIMS, InterfaceAddresses
from vmq_workers.network.frames import Evidence, ObservedAddress, read_frame

MAC = "52:54:00:00:00:0a"


def test_an_acknowledgement_is_a_lease():
    assert read_frame(dhcp_frame(MAC, "10.0.0.5")) == ObservedAddress(
        MAC, "10.0.0.5", Evidence.LEASE
    )


def test_arp_is_a_claim_by_its_sender():
    assert read_frame(arp_frame(MAC, "10.0.0.5")) == ObservedAddress(
        MAC, "10.0.0.5", Evidence.CLAIM
    )


SILENT = {
    "an offer": dhcp_frame(MAC, "10.0.0.5", kind=dhcp.DHCPOFFER),
    "a refusal": dhcp_frame(MAC, "10.0.0.5", kind=dhcp.DHCPNAK),
    "the answer to an inform": dhcp_frame(MAC, "0.0.0.0"),
    "other UDP": dhcp_frame(MAC, "10.0.0.5", source_port=53),
    "a probe": arp_frame(MAC, "0.0.0.0"),
    "ARP for another interface": arp_frame(MAC, "10.0.0.5", sent_by="52:54:00:00:00:0b"),
    "a multicast address": arp_frame(MAC, "224.0.0.1"),
    "the broadcast address": arp_frame(MAC, "255.255.255.255"),
    "a loopback address": arp_frame(MAC, "127.0.0.1"),
    "nothing": b"",
}


@pytest.mark.parametrize("case", SILENT)
def test_other_frames_tell_nothing(case):
    assert read_frame(SILENT[case]) is None


@pytest.mark.parametrize("frame", [arp_frame, dhcp_frame])
def test_a_frame_cut_anywhere_tells_the_truth_or_nothing(frame):
    whole = frame(MAC, "10.0.0.5")
    assert {read_frame(whole[:end]) for end in range(len(whole) + 1)} == {None, read_frame(whole)}


@pytest.mark.parametrize("frame", [arp_frame, dhcp_frame])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(damage=st.dictionaries(st.integers(0, 299), st.integers(0, 255)), tail=st.binary())
def test_a_damaged_frame_tells_nothing_or_is_well_formed(frame, damage, tail):
    original = frame(MAC, "10.0.0.5") + tail
    observed = read_frame(bytes(damage.get(at, byte) for at, byte in enumerate(original)))
    assert observed is None or (observed.mac.count(":"), observed.address.count(".")) == (5, 3)


def interface_after(*frames):
    interface = InterfaceAddresses("guests")
    for frame in frames:
        interface = interface.after(read_frame(frame))
    return interface


def test_a_renewal_keeps_the_lease_ahead_of_other_addresses():
    lease, again = dhcp_frame(MAC, "10.0.0.5"), arp_frame(MAC, "10.0.0.5")
    interface = interface_after(lease, again, arp_frame(MAC, "10.0.0.2"), lease)
    assert interface.addresses == ("10.0.0.5", "10.0.0.2")


def test_a_new_lease_replaces_what_was_known():
    old = dhcp_frame(MAC, "10.0.0.5"), arp_frame(MAC, "10.0.0.2")
    assert interface_after(*old, dhcp_frame(MAC, "10.0.0.6")).addresses == ("10.0.0.6",)


def test_a_guest_cannot_fill_the_memory_with_claims():
    interface = interface_after(*(arp_frame(MAC, f"10.0.0.{last}") for last in range(1, 200)))
    assert len(interface.addresses) == MAX_CLAIMS
