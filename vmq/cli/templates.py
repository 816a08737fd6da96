"""`vmq template`."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import Columns, print_rows, report
from vmq.client import Client
from vmq.model.errors import NotFound
from vmq.model.units import MIB, format_size
from vmq.model.views.templates import TemplateView

_COLUMNS: Columns[TemplateView] = {
    "id": lambda template: template.id,
    "image": lambda template: template.image,
    "project": lambda template: template.project,
    "user": lambda template: template.user,
    "cpus": lambda template: template.cpus,
    "memory": lambda template: format_size(template.memory_mib),
    "host": lambda template: template.host,
    "size": lambda t: "building" if t.size_bytes is None else format_size(t.size_bytes / MIB),
    "job": lambda template: template.job,
    "built": lambda template: template.built_at,
    "used": lambda template: template.used_at,
}


@click.group(epilog=examples("vmq template list"))
def template() -> None:
    """Manage the saved guests from which `--warm` clones."""


@template.command("list", epilog=examples("vmq template list"))
@json_option
@pass_client
def list_templates(client: Client, as_json: bool) -> None:
    """List your projects' templates, on each host that has them."""
    print_rows(client.templates.list(), _COLUMNS, as_json, empty="no templates")


@template.command(epilog=examples("vmq template remove 3f9c1a7e52b0", "vmq template remove debian"))
@click.argument("name", metavar="ID|IMAGE")
@click.option("--project", metavar="NAME", help="Only this project's.")
@json_option
@pass_client
def remove(client: Client, name: str, project: str | None, as_json: bool) -> None:
    """Remove a template, or all of an image's.

    Clones go on, and the next job that needs one builds it again.
    """
    ids = [
        each.id
        for each in client.templates.list()
        if project in (None, each.project)
        if name == each.id or (name == each.image and each.built_at)
    ]
    if not ids:
        raise NotFound(f"no template has the id or image {name[:80]!r}; see `vmq template list`")
    for each in ids:
        client.templates.remove(each)
    report({"removed": ids}, f"removed {len(ids)} template{'s' * (len(ids) > 1)}", as_json)
