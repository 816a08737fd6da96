"""vmq's names as DNS labels, which are shorter and have no capitals, dots or underscores."""

import hashlib
import re

_MAX_LABEL = 63
_DIGEST_LENGTH = 10


def host_name(name: str) -> str:
    """What a guest calls itself."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:_MAX_LABEL].rstrip("-")


def cluster_host_name(project: str, vm: str) -> str:
    """`VM--PROJECT`, with a digest added if either had to be changed, to keep all names apart."""
    label = f"{host_name(vm)}--{host_name(project)}"
    if label == f"{vm}--{project}" and len(label) <= _MAX_LABEL:
        return label
    digest = hashlib.sha256(f"{project}/{vm}".encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"{label[: _MAX_LABEL - _DIGEST_LENGTH - 3]}---{digest}"
