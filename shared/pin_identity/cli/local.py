"""The local stack's commands: `demo`, `up` and `token`."""

import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer
from rich.text import Text

from pin_identity.cli.output import Failure, JsonOption, console, print_fields, print_json
from pin_identity.local.data_dir import DataDir

if TYPE_CHECKING:
    from pin_identity.local.stack import Stack

app = typer.Typer()
_PANEL = "Local stack"


@app.command(rich_help_panel=_PANEL)
def demo() -> None:
    """Watch access begin and end in a consumer, even with the relay frozen."""
    console.print("Starting PostgreSQL, a Kafka-protocol broker, the gateway and the functions...")
    with _stop_signals(), tempfile.TemporaryDirectory(prefix="pin-identity-demo-") as folder:
        from pin_identity.local.demo import play
        from pin_identity.local.stack import Stack

        # The environment is empty so that the demo cannot touch the user's own database or broker.
        with Stack(folder, environment={}) as stack:
            console.print("A company has a manager, a seller, and projects A and B.")
            console.print("A consumer, standing for another service, follows the topic.\n")
            start = time.monotonic()

            def tell(actor: str, action: str) -> None:
                clock = f"{time.monotonic() - start:4.1f} s  "
                console.print(Text.assemble((clock, "dim"), (f"{actor:10}", "bold"), action))

            play(stack, tell)
    console.print(f"\nThe demo's stack is gone. For one that stays: {_command()} up")


@app.command(rich_help_panel=_PANEL)
def up(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The API's port; 0 picks a free one.")
    ] = 8080,
    empty: Annotated[
        bool, typer.Option("--empty", help="Give a new database no sample data.")
    ] = False,
    standalone: Annotated[
        bool,
        typer.Option(
            "--standalone", help="Run with no chessboard: companies keep their own projects."
        ),
    ] = False,
) -> None:
    """Run the local stack until Ctrl-C. Its data is kept in PIN_DATA_DIR."""
    with suppress(KeyboardInterrupt), _stop_signals() as received:
        from pin_identity.local import sample_service
        from pin_identity.local.stack import Stack

        folder = DataDir.from_environment().path
        with (
            Stack(folder, port, empty, standalone=standalone, whole_sample=True) as stack,
            sample_service.running(stack),
        ):
            _welcome(stack)
            while not received:
                if stack.postgres and not stack.postgres.running:
                    raise Failure(f"PostgreSQL has stopped. See {stack.postgres.log_path}.")
                time.sleep(0.5)


@app.command(rich_help_panel=_PANEL)
def token(
    user: Annotated[
        str | None, typer.Option(metavar="WHO", help="For this user: an address, a name or an id.")
    ] = None,
    company: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A name or an id. The user's own, unless given."),
    ] = None,
    service: Annotated[
        bool, typer.Option("--service", help="For a service, which reads and checks access.")
    ] = False,
    lookup: Annotated[
        bool, typer.Option("--lookup", help="For an identity provider, which finds users' ids.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a token that the local stack accepts for 12 hours."""
    if any(given is not None and not given.strip() for given in (user, company)):
        raise typer.BadParameter("--user and --company cannot be empty")
    if bool(user) + service + lookup != 1 or (company and not user):
        raise typer.BadParameter("give one of --user WHO [--company NAME], --service and --lookup")
    from pin_identity.cli import token_names
    from pin_identity.local.issuer import Issuer
    from pin_identity.runtime.settings import Settings

    data_dir = DataDir.from_environment()
    if not (variables := data_dir.settings()):
        raise Failure(f"{data_dir.not_running()}.")
    settings = Settings.from_environment(variables)
    issuer = Issuer(data_dir.signing_key, settings)
    if user:
        signed = issuer.user_token(*token_names.find(settings, user, company))
    else:
        right = settings.jwt_lookup_scope if lookup else settings.jwt_service_scope
        signed = issuer.service_token(scope=right, roles=[right])
    if as_json:
        print_json({"token": signed})
    else:
        typer.echo(signed)


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Turns the first stop signal into a KeyboardInterrupt, and yields the signals received.

    Later signals are only recorded, so that they cannot cut the clean-up short.
    """
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    numbers = [signal.SIGINT, signal.SIGTERM]
    # Under nohup, SIGHUP is ignored, and it should stay so.
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_IGN if received else handler)


def _welcome(stack: "Stack") -> None:
    from pin_identity.local import queries, sample

    info = stack.info
    console.print(Text("The local stack is ready. Ctrl-C stops it.\n", "bold green"))
    fields = {
        "Console": f"{stack.console_url}  (open it in a browser)",
        "API": f"{info['apiUrl']}  (Swagger page: {info['apiUrl']}/docs)",
        "SCIM": stack.scim_url,
        "Kafka": f"{info['kafkaBootstrapServers']}  (topic {stack.settings.kafka_topic})",
        "Chessboard": info["chessboardUrl"] or "none: the catalog decides",
        "Data": f"{stack.data_dir.path}  (stack.json, functions.log)",
        "Administrator": info["platformAdminId"],
    }
    user, path = info["platformAdminId"], "admin/companies"
    if manager := queries.user(stack.settings, UUID(sample.MANAGER)):
        fields["Sample company"] = sample.COMPANY
        fields["  manager"] = f"{sample.MANAGER}  manager@example.com"
        fields["  seller"] = f"{sample.SELLER}  seller@example.com"
        fields["  project"] = sample.PROJECT
        user, path = shlex.quote(manager.email or sample.MANAGER), "me/permissions"
    print_fields(fields)

    console.print("\nNext, in another terminal:\n")
    if stack.data_dir.path != DataDir.from_environment({}).path:
        console.print(f"  export PIN_DATA_DIR={shlex.quote(str(stack.data_dir.path))}")
    console.print(f"  export PIN_API_URL={info['apiUrl']}")
    console.print(f"  export PIN_TOKEN=$({_command()} token --user {user})")
    console.print(f'  curl -H "Authorization: Bearer $PIN_TOKEN" $PIN_API_URL/api/v1/{path}')


def _command() -> str:
    """This command as the user can type it: `make` runs it from a folder that is not on PATH."""
    name = "pin-identity"
    return name if shutil.which(name) == sys.argv[0] else shlex.quote(sys.argv[0])
