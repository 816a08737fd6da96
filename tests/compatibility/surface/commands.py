"""Describes the command line, from click's tree of commands."""

import click


def command_items(command, words=("vmq",), parent=None):
    context = click.Context(command, parent, words[-1], **command.context_settings)
    item = f"command {' '.join(words)}"
    yield item, []
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    for parameter in parameters:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
        if parameter.required:
            yield item, [f"requires {names[0]}"]
        for name in names:
            yield f"{item} {name}", _traits(parameter)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from command_items(command.get_command(context, name), (*words, name), context)


def _traits(parameter):
    kind = parameter.type
    if getattr(parameter, "is_flag", False):
        yield "takes no value"
    elif isinstance(kind, click.Choice):
        yield from (f"takes {getattr(choice, 'value', choice)}" for choice in kind.choices)
    else:
        yield from (f"takes {name}" for name in kind.name.removesuffix(" range").split("|"))
    for bound, words in (("min", "at least"), ("max", "at most")):
        if getattr(kind, bound, None) is not None:
            yield f"{words} {getattr(kind, bound)}"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    if parameter.envvar:
        yield f"reads {parameter.envvar}"
