import base64
import gzip
import hashlib
import io
import json

import pycdlib
import pytest

from tests.lab.seeds import a_vm, seed_file
from vmq.model.tick import tick_image
from vmq.model.vms import ImageFormat, ImageRef
from vmq_workers.guest.nocloud import needs_seed


def read_bytes(seed, name):
    iso, content = pycdlib.PyCdlib(), io.BytesIO()
    iso.open_fp(io.BytesIO(seed.read_bytes()))
    assert iso.pvd.volume_identifier.strip() == b"cidata"
    iso.get_file_from_iso_fp(content, rr_path=f"/{name}")
    return content.getvalue()


def read(seed, name):
    return read_bytes(seed, name).decode()


def test_only_a_bare_tick_goes_without_a_seed():
    tick = ImageRef(hashlib.sha256(tick_image()).hexdigest(), ImageFormat.RAW, len(tick_image()))
    assert needs_seed(a_vm())
    assert needs_seed(a_vm(image=tick, user_data="#!/bin/sh"))
    assert not needs_seed(a_vm(image=tick))


@pytest.mark.parametrize(
    "text", [None, "#cloud-config\r\nruncmd: [é, '\0']", "x" * 100_000], ids=["none", "odd", "long"]
)
def test_user_data_passes_untouched(tmp_path, text):
    seed = seed_file(tmp_path, a_vm(user_data=text, ssh_keys=("ssh-ed25519 AAAA",)))
    assert read(seed, "user-data") == (text or "")


def test_gzipped_user_data_passes_untouched(tmp_path):
    packed = gzip.compress(b"#!/bin/sh\n\xff")
    vm = a_vm(user_data=base64.encodebytes(packed).decode(), user_data_base64=True)
    assert read_bytes(seed_file(tmp_path, vm), "user-data") == packed


def test_a_key_stays_one_string_whatever_it_holds(tmp_path):
    key = 'ssh-ed25519 AAAA "\nlocal-hostname: other \x7f\x85\u2028 é \U0001f511'
    vm = a_vm(name="My_Web.1-", ssh_keys=(key,))
    text = read(seed_file(tmp_path, vm), "meta-data")

    assert json.loads(text) == {
        "instance-id": vm.id,
        "local-hostname": "my-web-1",
        "public-keys": [key],
    }
    assert text.replace("\n", "").isprintable(), "YAML bars raw control characters"
    assert "\\ud83d" not in text, "YAML knows no surrogate pairs"


def test_each_interface_is_found_by_its_mac_and_uses_dhcp(tmp_path):
    macs = ["52:54:00:00:00:01", "52:54:00:00:00:02"]
    config = json.loads(read(seed_file(tmp_path, a_vm(macs)), "network-config"))["config"]
    assert [(each["mac_address"], each["subnets"]) for each in config] == [
        (mac, [{"type": "dhcp"}]) for mac in macs
    ]


def test_a_guest_with_no_interface_is_told_not_to_look_for_one(tmp_path):
    assert json.loads(read(seed_file(tmp_path, a_vm()), "network-config")) == {"config": "disabled"}
