"""The `phonograph` command. Each subcommand is the `command` of one module, imported only when it is asked for."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from phonograph.cli._progress import printable
from phonograph.cli._startup import print_warnings_plainly, tidy_on_termination
from phonograph.errors import PhonographError

COMMANDS = [
    "align",
    "transcribe",
    "convert",
    "cut",
    "g2p",
    "languages",
    "check",
    "score",
    "train",
    "train-g2p",
    "train-lm",
    "compile",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"phonograph.cli.{cmd_name.replace('-', '_')}").command if cmd_name in COMMANDS else None

    def main(self, *args: Any, **options: Any) -> Any:
        """On Windows, a pipe would not take IPA, and click would expand the wildcards in a text to pronounce."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        return super().main(*args, **{"windows_expand_args": sys.argv[1:2] != ["g2p"], **options})

    def invoke(self, ctx: click.Context) -> Any:
        print_warnings_plainly()
        try:
            with tidy_on_termination():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (PhonographError, OSError, MemoryError) as error:
            raise click.ClickException("\n".join(map(printable, _describe(error).split("\n")))) from error


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


@click.group(cls=_Commands, name="phonograph", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="phonograph")
def main() -> None:
    """Align, transcribe and pronounce speech, and train the models that do it."""
