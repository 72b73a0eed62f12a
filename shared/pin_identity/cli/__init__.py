"""The command `pin-identity`. Its modules import heavy libraries late, to keep `--help` quick."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pin_identity.cli import commands, local, maintain, mend, operate
from pin_identity.cli.output import Failure
from pin_identity.cli.repeats import refuse_repeats
from pin_identity.client.errors import ClientError
from pin_identity.local.errors import StackError
from pin_identity.sheets.errors import SheetError


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, name, arguments, ctx)
        return name, command, arguments

    def invoke(self, ctx: Any) -> Any:
        """The one place where an expected failure becomes a message and exit status 1."""
        try:
            return super().invoke(ctx)
        except Failure as failure:
            failure.show()
            raise
        except Exception as error:
            if not _is_expected(error):
                raise
            Failure(str(error)).show()
            raise typer.Exit(1) from error


def _is_expected(error: Exception) -> bool:
    if isinstance(error, typer.Exit | BrokenPipeError):
        return False
    if isinstance(error, ClientError | SheetError | StackError | OSError):
        return True
    from pin_identity.runtime.settings import SettingsError

    return isinstance(error, SettingsError)


app = typer.Typer(
    cls=_Commands,
    name="pin-identity",
    help="Decide who holds which role, where, and until when.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (local, operate, maintain, mend, commands):
    app.add_typer(module.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"pin-identity {version('pin-identity')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Typer takes the program's own options from this function's signature."""


def main() -> None:
    # A name that the terminal's encoding lacks must not hide a change behind a traceback.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app()
