"""`vmq whoami`."""

import click

from vmq.cli.options import examples, json_option, pass_client
from vmq.cli.output import print_json, print_note, say
from vmq.client import Client
from vmq.model.roles import RULES, Reach
from vmq.model.views.cluster import Access


@click.command(epilog=examples("vmq whoami"))
@json_option
@pass_client
def whoami(client: Client, as_json: bool) -> None:
    """Show who you are, and what you may do in each project."""
    about = client.about()
    if as_json:
        print_json(about)
        return
    say(f"you are {about.user} at {client.url}")
    if about.admin:
        say("you are an admin, and may do everything in every project")
    elif not about.projects:
        say("you are in no project")
    for project, access in () if about.admin else about.access.items():
        say(f"as a {access.role} of {'isolated ' * access.isolated}project {project}, you may")
        for line in _allowed(access):
            say(f"  {line}")
    if about.confined_to:
        print_note(f"this token works only in {' and '.join(about.confined_to)}")


def _allowed(access: Access) -> list[str]:
    return [
        rule.words + " (only your own)" * (access.may[action] is Reach.OWN)
        for action, rule in RULES.items()
        if action in access.may
    ]
