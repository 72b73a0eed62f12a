"""What holds for every command: repeated options, the version, and an older service."""

import os
import subprocess
import sys
from importlib.metadata import version

import httpx
import pytest
import typer
from typer.testing import CliRunner

from pin_identity.cli import app
from tests.cli.proxy import serving

PROGRAM = typer.main.get_command(app)


def leaves(command, path=()):
    if not hasattr(command, "commands"):
        yield path, command
    for name, sub_command in getattr(command, "commands", {}).items():
        yield from leaves(sub_command, (*path, name))


def test_no_command_drops_a_repeated_option():
    checked = set()
    for path, command in leaves(PROGRAM):
        for option in command.params:
            if option.param_type_name == "option" and not (option.is_flag or option.multiple):
                name = option.opts[0]
                context = PROGRAM.make_context("pin-identity", [*path])
                # Only as far as choosing the command, so that a failure here starts nothing.
                with pytest.raises(Exception, match=f"{name} is given 2 times"):
                    PROGRAM.resolve_command(context, [*path, name, "a", f"{name}=b"])
                checked.add((*path, name))
    assert {("block", "--user"), ("users", "edit", "--email"), ("grant", "--for")} <= checked


def test_a_repeated_option_is_wrong_usage_but_a_value_that_looks_like_one_is_not(company):
    manager = company.manager
    twice = manager.run("list", "--user", "a@x", "--user", "b@x", status=2)
    assert "is given 2 times" in twice.stderr
    grant = ["grant", "--user", manager.id, "--role", "editor", "--comment", "--comment"]
    assert manager.ask(*grant, "--json")["roleCode"] == "editor"


def test_the_version_is_the_packages():
    assert (
        CliRunner().invoke(app, ["--version"]).stdout == f"pin-identity {version('pin-identity')}\n"
    )


@pytest.mark.slow
def test_a_name_that_the_terminal_cannot_show_is_escaped(company):
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            "from pin_identity.cli import main; main()",
            "teams",
            "create",
            "Ёж",
        ],
        env=os.environ | company.manager.environment | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert done.stdout.strip() == rb"Created the team \u0401\u0436."


def test_commands_given_ids_work_on_a_service_without_the_newer_routes(stack, company, tmp_path):
    def older(request, forward):
        newer = ("me", "scopes", "access", "teams", "team-grants", "scheduled-grants")
        if request.url.path.removeprefix("/api/v1/") in newer:
            return httpx.Response(404, json={"message": "Not Found"})
        return forward()

    user = company.hire()
    where = ["--user", user.email, "--project", company.first]
    with serving(older, stack.info["apiUrl"]) as (url, _):

        def run(*arguments, status=0):
            return company.manager.run(*arguments, status=status, PIN_API_URL=url)

        assert company.first in run("grant", *where, "--role", "editor").stdout
        assert run("check", "doc.edit", *where).stdout.startswith("Allowed")
        assert company.first in run("list", "--company", company.id).stdout
        assert "2 exported" in run("export", tmp_path / "access.csv").stdout
        assert "Revoked" in run("revoke", *where, "--role", "editor").stdout
        run("grant", *where, "--role", "editor")
        assert "Revoked 1" in run("revoke", "--all", "--role", "editor", "--yes").stdout
        leaver = company.manager.file("email,leftAt", f"{user.email},2040-01-01T00:00Z")
        assert "older release" in run("import", "users", leaver, "--update", status=1).stdout
        assert "Would archive" in run("users", "offboard", user.email, "--dry-run").stdout
        assert "add --group" in run("check", "doc.edit", *where, status=1).stderr
        for command in (["list", "--project", "Riverside"], ["who", "doc.edit"], ["me"]):
            assert "older release" in run(*command, status=1).stderr
