"""Gives the store that the settings name. Nothing is read or written yet."""

from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings
from vmq.store.objects import Store
from vmq.store.objects.folder import FolderStore


def open_store(settings: ControlSettings) -> Store:
    if not settings.s3.is_on:
        return FolderStore(settings.data_dir)
    if (ca_file := settings.s3.ca_file) and not ca_file.is_file():
        raise BadSettings(f"s3.ca_file: there is no file {ca_file}")
    try:
        from vmq.store.objects.s3 import S3Store
    except ModuleNotFoundError as error:
        raise BadSettings(f"[s3] needs {error.name}; install vmq with its extra: vmq[s3]") from None
    return S3Store(settings.s3)
