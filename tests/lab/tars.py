"""Tars as a user or a guest might write them."""

import io
import tarfile


def tar_of(*members, mode="w", **options):
    """A member is a name and its content, or a name and the fields of its header."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode, **options) as tar:
        for name, given in members:
            header, content = tarfile.TarInfo(name), given if isinstance(given, bytes) else b""
            header.size = len(content)
            for field, value in given.items() if isinstance(given, dict) else ():
                setattr(header, field, value)
            tar.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def files_in(content):
    """The content of all but the folders, by name. A symbolic link has its target."""
    with tarfile.open(fileobj=io.BytesIO(content.lstrip(b"\0"))) as tar:
        return {
            each.name: each.linkname if each.issym() else tar.extractfile(each).read()
            for each in tar
            if not each.isdir()
        }
