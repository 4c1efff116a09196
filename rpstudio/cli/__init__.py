"""The `rpstudio` command. Each subcommand is the module of that name in this package."""

import os
from importlib import import_module
from pkgutil import iter_modules

import click

from rpstudio.cli._site import loading


class Subcommands(click.Group):
    """Imports only the subcommand that runs, so that the quick ones never load the server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(each.name for each in iter_modules(__path__) if not each.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        with loading():
            return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)


@click.group(cls=Subcommands)
@click.version_option(package_name="rpstudio")
def main() -> None:
    """RP Studio: build AI characters in the browser, and chat with them."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")
