"""What every command prints: results on stdout; progress, notes and failures on stderr."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from rich.progress import Progress

# Markup is off, so that a name such as "[red]" stays text. Style with `rich.text.Text`.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_SECTION_ROWS = 50

# Control characters, and those that change the direction of text. A terminal would act on them
# instead of showing them, so they are printed as escapes, as are lone surrogates.
_UNPRINTABLE = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in [*_UNPRINTABLE, *range(0xD800, 0xE000)]}


class Failure(typer.Exit):
    """Ends the command with this message on stderr, exit status 1 and no traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(code=1)
        self.message = message

    def __str__(self) -> str:
        return self.message

    def show(self) -> None:
        lines = "\n".join(map(plain, self.message.splitlines()))
        errors.print(Text.assemble(("Error: ", "bold red"), lines))


def plain(value: object) -> str:
    """A value as one line that is safe to show in a terminal."""
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return ", ".join(map(plain, value)) or "-"
    return str(value).translate(_ESCAPES)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def say(text: str) -> None:
    """A line of the result."""
    console.print(plain(text))


def note(text: str) -> None:
    """A line about the result, which is kept out of stdout."""
    errors.print(plain(text))


def print_json(value: object) -> None:
    # ASCII, so that it is the same JSON in any terminal and through any pipe.
    typer.echo(json.dumps(value, indent=2, default=str))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    _print_unwrapped(table)


def print_section(columns: Sequence[str], rows: Sequence[Iterable[object]]) -> None:
    """A table below what has been printed, unless it is empty. A long one is cut short."""
    if rows:
        console.print()
        print_table(columns, (list(row) for row in rows[:_SECTION_ROWS]))
    if len(rows) > _SECTION_ROWS:
        console.print(f"The first {_SECTION_ROWS} are shown. --json lists them all.")


def print_fields(fields: Mapping[str, object]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold")
    table.add_column(overflow="fold")
    for name, value in fields.items():
        table.add_row(Text(plain(name)), Text(plain(value)))
    _print_unwrapped(table)


def report(result: Mapping[str, object], *, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_fields(result)


def progress_bar() -> "Progress":
    """A context manager. The bar is drawn only on a terminal, and is erased at the end."""
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )


def _print_unwrapped(table: Table) -> None:
    """Print at full width even in a narrow terminal, since a wrapped or cut id cannot be copied."""
    options = console.options.update_width(10_000)
    for line in console.render_lines(table, options, pad=False):
        text = Text.assemble(*((piece.text, piece.style or "") for piece in line))
        text.rstrip()
        console.print(text)


def ambiguous(message: str, choices: Iterable[Iterable[object]]) -> Failure:
    """For options that match several things and must name one. Each choice gets a line."""
    lines = ("  ".join(plain(cell) for cell in cells if cell) for cells in choices)
    return Failure("\n".join([message, *lines]))
