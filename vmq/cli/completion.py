"""`vmq completion`."""

import click
from click.shell_completion import get_completion_class

from vmq.cli.options import examples


@click.command(epilog=examples("vmq completion bash >> ~/.bashrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands, options and jobs."""
    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(ctx.find_root().command, {}, "vmq", "_VMQ_COMPLETE").source())
