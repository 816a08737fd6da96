"""The NoCloud seed: a CD-ROM from which cloud-init learns a guest's name, keys and user data."""

import io
import json
import re
from collections.abc import Mapping
from pathlib import Path

from pycdlib.pycdlib import PyCdlib

from vmq.model.tick import tick_sha256
from vmq.model.user_data import user_data_bytes
from vmq.model.vms import VmSpec
from vmq_workers.guest.host_names import host_name

WARM_INSTANCE_ID = re.compile(r"warm-[0-9a-f]{16}")


def needs_seed(vm: VmSpec) -> bool:
    """A cloud image needs one even for its host name; only `tick` is known to do without."""
    return bool(vm.user_data or vm.ssh_keys) or vm.image.sha256 != tick_sha256()


def write_seed(path: Path, vm: VmSpec, vendor_data: str = "") -> None:
    """Write the ISO image. `vendor_data` is for vmq's own script, beside the user's."""
    files = {
        "meta-data": _yaml(_meta_data(vm)).encode(),
        "network-config": _yaml(_network_config(vm)).encode(),
        "user-data": user_data_bytes(vm.user_data, is_base64=vm.user_data_base64),
        "vendor-data": vendor_data.encode(),
    }
    iso = PyCdlib()
    iso.new(vol_ident="cidata", joliet=3, rock_ridge="1.09")
    for name, content in files.items():
        iso.add_fp(
            io.BytesIO(content),
            len(content),
            iso_path=f"/{name.partition('-')[0].upper()}.;1",
            rr_name=name,
            joliet_path=f"/{name}",
            file_mode=0o100400,
        )
    iso.write(str(path))
    iso.close()


def instance_id(vm: VmSpec) -> str:
    """When a clone reboots, cloud-init must take it for the instance that it has set up."""
    return f"warm-{vm.image.sha256[:16]}" if vm.platform.warm else vm.id


def _meta_data(vm: VmSpec) -> dict[str, object]:
    # With the keys here, the user's data needs no merging and may be in any format.
    return {
        "instance-id": instance_id(vm),
        "local-hostname": host_name(vm.name),
        "public-keys": vm.ssh_keys,
    }


def _network_config(vm: VmSpec) -> dict[str, object]:
    if not vm.interfaces:
        return {"config": "disabled"}
    return {
        "version": 1,
        "config": [
            {
                "type": "physical",
                "name": f"eth{index}",
                "mac_address": interface.mac.lower(),
                "subnets": [{"type": "dhcp"}],
            }
            for index, interface in enumerate(vm.interfaces)
        ],
    }


def _yaml(document: Mapping[str, object]) -> str:
    """JSON is YAML, except that YAML knows no surrogate pairs and bars some raw characters."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return re.sub("[\x7f-\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
