"""`vmq dataset` and `vmq cache`."""

from pathlib import Path

import click

from vmq.cli.options import at_most_one, examples, json_option, pass_client
from vmq.cli.output import Columns, print_rows, report
from vmq.cli.params import name_of
from vmq.cli.progress import progress
from vmq.client import Client
from vmq.model.names import Ref
from vmq.model.units import MIB, format_size
from vmq.model.views.data import CacheView, DatasetView

_QUIET_BYTES = 64 * MIB
"""A smaller folder is sent too quickly for progress to be worth showing."""

_DATASET_COLUMNS: Columns[DatasetView] = {
    "name": lambda dataset: str(Ref(None, dataset.owner, dataset.name)),
    "project": lambda dataset: dataset.project or "(shared)",
    "user": lambda dataset: dataset.user,
    "files": lambda dataset: dataset.files,
    "size": lambda dataset: format_size(dataset.size_bytes / MIB),
    "added": lambda dataset: dataset.added_at,
    "sha256": lambda dataset: dataset.sha256[:12],
}
_CACHE_COLUMNS: Columns[CacheView] = {
    "key": lambda cache: str(Ref(None, cache.owner, cache.key)),
    "project": lambda cache: cache.project,
    "size": lambda cache: format_size(cache.size_bytes / MIB),
    "job": lambda cache: cache.job,
    "saved": lambda cache: cache.saved_at,
    "expires": lambda cache: cache.expires_at,
}


@click.group(epilog=examples("vmq dataset list"))
def dataset() -> None:
    """Manage the read-only folders that commands mount."""


@dataset.command(epilog=examples("vmq dataset add genomes ./genomes"))
@click.argument("name", type=name_of("dataset"))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--project", metavar="NAME", help="By default, your first project.")
@click.option("--shared", is_flag=True, help="Let every project use it. Only for admins.")
@json_option
@pass_client
def add(
    client: Client, name: str, folder: Path, project: str | None, shared: bool, as_json: bool
) -> None:
    """Upload a folder, for `vmq run --dataset`.

    What its .vmqignore names is left out.
    """
    at_most_one(project=project, shared=shared)
    with progress() as show:

        def on_progress(sent_bytes: int, size_bytes: int) -> None:
            if size_bytes > _QUIET_BYTES:
                show(
                    f"sent {20 * sent_bytes // size_bytes * 5}% of {format_size(size_bytes / MIB)}"
                )

        view = client.datasets.add(
            name, folder, project=project, shared=shared, on_progress=on_progress
        )
    files = f"{view.files:,} file{'' if view.files == 1 else 's'}"
    report(view, f"added dataset {name}: {files}, {format_size(view.size_bytes / MIB)}", as_json)


@dataset.command("list", epilog=examples("vmq dataset list"))
@json_option
@pass_client
def list_datasets(client: Client, as_json: bool) -> None:
    """List the datasets that you may use."""
    print_rows(client.datasets.list(), _DATASET_COLUMNS, as_json, empty="no datasets")


@dataset.command("remove", epilog=examples("vmq dataset remove physics:genomes"))
@click.argument("name")
@json_option
@pass_client
def remove_dataset(client: Client, name: str, as_json: bool) -> None:
    """Remove a dataset. Jobs that were submitted with it keep it."""
    client.datasets.remove(name)
    report({"removed": name}, f"removed dataset {name}", as_json)


@click.group(epilog=examples("vmq cache list"))
def cache() -> None:
    """Manage the folders that `run --cache` has saved."""


@cache.command("list", epilog=examples("vmq cache list"))
@json_option
@pass_client
def list_caches(client: Client, as_json: bool) -> None:
    """List your projects' caches."""
    print_rows(client.caches.list(), _CACHE_COLUMNS, as_json, empty="no caches")


@cache.command("remove", epilog=examples("vmq cache remove pip"))
@click.argument("key")
@json_option
@pass_client
def remove_cache(client: Client, key: str, as_json: bool) -> None:
    """Remove a cache. KEY may be PROJECT:KEY, or USER~KEY for a member's own."""
    client.caches.remove(key)
    report({"removed": key}, f"removed cache {key}", as_json)
