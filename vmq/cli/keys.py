"""`vmq key`."""

from pathlib import Path

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_note, print_rows, report
from vmq.cli.text_files import read_public_keys
from vmq.client import Client
from vmq.model.views.accounts import KeyView

_COLUMNS: Columns[KeyView] = {
    "id": lambda key: key.id,
    "type": lambda key: key.type,
    "fingerprint": lambda key: key.fingerprint,
    "comment": lambda key: key.comment,
    "projects": lambda key: key.confined_to or "all",
    "added": lambda key: key.added_at,
}
_user_option = click.option("--user", metavar="NAME", help="For admins: whose. By default, yours.")


@click.group(epilog=examples("vmq key add ~/.ssh/id_ed25519.pub"))
def key() -> None:
    """Manage the ssh keys that all your VMs get."""


@key.command(epilog=examples("vmq key add ~/.ssh/id_ed25519.pub"))
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@_user_option
@json_option
@pass_client
def add(client: Client, files: tuple[Path, ...], user: str | None, as_json: bool) -> None:
    """Add the public keys in .pub or authorized_keys files.

    Each of your VMs gets them at its first boot. One that has booted keeps the keys that it has.
    """
    text = "\n".join(read_public_keys(files))
    change = client.users.add_keys(user or client.about().user, text)
    added = ", ".join(f"key {each.id} ({each.fingerprint})" for each in change.keys)
    report(change, f"added {added}", as_json)
    if change.booted_vms:
        print_note(
            f"{_vms_have(change.booted_vms)} booted already, and will not get new keys; "
            "add them to ~/.ssh/authorized_keys in the guest, which `vmq exec` reaches without one"
        )


@key.command("list", epilog=examples("vmq key list"))
@_user_option
@json_option
@pass_client
def list_keys(client: Client, user: str | None, as_json: bool) -> None:
    """List the keys."""
    print_rows(client.users.keys(user or client.about().user), _COLUMNS, as_json, empty="no keys")


@key.command(epilog=examples("vmq key remove 3"))
@click.argument("key_id", type=click.IntRange(1), metavar="ID")
@_user_option
@json_option
@pass_client
def remove(client: Client, key_id: int, user: str | None, as_json: bool) -> None:
    """Give a key to no more VMs. `vmq key list` gives its ID."""
    change = client.users.remove_key(user or client.about().user, key_id)
    report(change, f"removed key {key_id} ({change.keys[0].fingerprint})", as_json)
    if change.booted_vms:
        print_note(
            f"{_vms_have(change.booted_vms)} booted with it; "
            "it works there until it is deleted from ~/.ssh/authorized_keys in the guest"
        )


def _vms_have(count: int) -> str:
    return "1 VM has" if count == 1 else f"{count} VMs have"
