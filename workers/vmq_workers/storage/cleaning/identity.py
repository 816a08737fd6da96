"""What makes a Linux system one machine, and what of that can go without locking its users out."""

import re
from glob import escape

from vmq_workers.guest.nocloud import WARM_INSTANCE_ID
from vmq_workers.layout import VM_ID
from vmq_workers.storage.cleaning.ext import ExtFileSystem

_REMADE_BY_ANY_BOOT = (
    "/var/lib/systemd/random-seed",
    "/var/lib/systemd/credential.secret",
    "/var/lib/urandom/random-seed",
    "/var/lib/random-seed",
    "/var/lib/dhcp/*.leases",
    "/var/lib/dhclient/*",
    "/var/lib/dhcpcd/*",
    "/var/lib/NetworkManager/*.lease",
    "/var/lib/NetworkManager/secret_key",
    "/var/log/journal/*",
)
_CLOUD_INIT_STATE = (
    "/var/lib/cloud/instance",
    "/var/lib/cloud/instances/*",  # with the user data, and a command with its variables
    "/var/lib/cloud/data/*",
    "/var/lib/cloud/sem/*",
    "/var/lib/cloud/scripts/per-boot/vmq",
    "/var/lib/cloud/scripts/per-boot/vmq-*",
    "/var/lib/vmq/reseed",
    "/var/log/cloud-init*",
)
_REMADE_BY_CLOUD_INIT = (
    "/etc/hostname",
    "/etc/ssh/ssh_host_*",
    "/etc/netplan/50-cloud-init.yaml",
    "/etc/network/interfaces.d/50-cloud-init*",
    "/etc/udev/rules.d/70-persistent-net.rules",
)
_CLEANED_FOLDERS = re.compile(r"/(etc|root|home(/.*)?|var(/lib|/lib/cloud|/log)?)/?")
_SEEDED_INSTANCE = re.compile(f"{VM_ID.pattern}|{WARM_INSTANCE_ID.pattern}")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----")


def is_root(file_system: ExtFileSystem) -> bool:
    return bool(file_system.find("/etc/passwd"))


def remove_identity(root: ExtFileSystem) -> list[str]:
    """Return what stays, and why."""
    ssh_folders = [f"{escape(home)}/.ssh" for home in _homes(root)]
    authorized_keys = [f"{folder}/authorized_keys*" for folder in ssh_folders]
    left = [f"{path}, which is a file system of its own" for path in _separate_folders(root)]
    # systemd makes a new one for an empty file, but takes a missing file for a new installation.
    root.empty("/etc/machine-id")
    if any(entry.is_file for entry in root.find("/var/lib/dbus/machine-id")):
        root.remove("/var/lib/dbus/machine-id")
    for pattern in (*_REMADE_BY_ANY_BOOT, *_CLOUD_INIT_STATE):
        root.remove(pattern)
    if problem := _cloud_init_problem(root):
        kept = {
            "the host name": ["/etc/hostname"],
            "the ssh host keys": ["/etc/ssh/ssh_host_*"],
            "the authorized ssh keys": authorized_keys,
        }
        found = (what for what, patterns in kept.items() if any(map(root.find, patterns)))
        left += [f"{what}, which nothing would replace: {problem}" for what in found]
    else:
        for pattern in (*_REMADE_BY_CLOUD_INIT, *authorized_keys):
            root.remove(pattern)
    return left + _linked_folders(root, ssh_folders) + _private_keys(root, ssh_folders)


def _cloud_init_problem(root: ExtFileSystem) -> str | None:
    if not root.find("/etc/cloud/cloud.cfg"):
        return "the system has no cloud-init"
    if root.find("/etc/cloud/cloud-init.disabled"):
        return "cloud-init is disabled"
    instances = {entry.path.name for entry in root.find("/var/lib/cloud/instances/*")}
    if instances and not any(map(_SEEDED_INSTANCE.fullmatch, instances)):
        return "cloud-init does not read vmq's seed"
    return None


def _homes(root: ExtFileSystem) -> list[str]:
    accounts = (line.split(":") for line in root.read("/etc/passwd").splitlines())
    homes = {home for account in accounts for home in account[5:6] if home.startswith("/")}
    homes |= {str(entry.path) for entry in root.find("/home/*")}
    return sorted({home.rstrip("/") for home in homes})


def _separate_folders(root: ExtFileSystem) -> list[str]:
    mounts = (line.partition("#")[0].split() for line in root.read("/etc/fstab").splitlines())
    points = (point for mount in mounts for point in mount[1:2] if mount[2:3] != ["tmpfs"])
    return [point for point in points if _CLEANED_FOLDERS.fullmatch(point)]


def _linked_folders(root: ExtFileSystem, ssh_folders: list[str]) -> list[str]:
    patterns = ("/home", "/home/*", "/root", "/var", "/var/lib/cloud", "/etc/ssh", *ssh_folders)
    entries = (entry for pattern in patterns for entry in root.find(pattern))
    links = (entry for entry in entries if not (entry.is_folder or entry.is_file))
    return [f"{link.path}, which is a symbolic link" for link in links]


def _private_keys(root: ExtFileSystem, ssh_folders: list[str]) -> list[str]:
    paths = (str(entry.path) for folder in ssh_folders for entry in root.find(f"{folder}/*"))
    keys = (path for path in paths if _PRIVATE_KEY.search(root.read(escape(path))))
    return [f"{path}, a private key that a user put there" for path in keys]
