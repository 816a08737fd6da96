"""Decides whether a new job starts warm, and which other jobs may share its template."""

import hashlib
from dataclasses import replace

import msgspec

from vmq.control.core.access import namespace
from vmq.control.core.transaction import Transaction
from vmq.model.jobs import JobSpec
from vmq.model.platforms import NicModel, Platform
from vmq.model.projects import Terms
from vmq.store.tables import Job


def is_wanted(spec: JobSpec, terms: Terms) -> bool:
    return terms.warm and spec.command is not None if spec.warm is None else spec.warm


def obstacle(spec: JobSpec, platform: Platform) -> str | None:
    """Why the job cannot start warm."""
    obstacles = {
        "clones would share the keys in its TPM": platform.tpm,
        "the state of its devices cannot be saved": bool(spec.devices),
        "it installs a system on a blank disk": spec.install,
        f"image {spec.image} has no cloud-init": not platform.channels,
        f"a clone cannot give an interface of the model {platform.nic_model} a MAC of its own": (
            bool(spec.networks) and platform.nic_model != NicModel.VIRTIO
        ),
    }
    return next((text for text, holds in obstacles.items() if holds), None)


def digest(tx: Transaction, job: Job) -> str:
    """Of all that a template depends on but the job's size, which may yet change."""
    spec = job.spec
    parts = (
        (job.project, namespace(tx, job.project, job.user)),
        (job.image.sha256, job.user_data, spec.user_data_base64),
        (job.platform, spec.data_disks_mib, spec.host_cpu or spec.nested),
        [replace(interface, mac="") for interface in job.vms[0].interfaces],
    )
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]
