"""`who`, `check`, `access` and `audit`."""

import json
import re
from datetime import datetime, timedelta
from uuid import uuid4

import httpx

from tests.cli.proxy import serving
from tests.cli.tables import rows, saved

ANY_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-")


def test_who_includes_inherited_holders_with_no_group_named(named):
    places = {"Anna": ["--project", "Riverside"], "Boris": ["--group", "North"], "Clara": []}
    for name, place in (places | {"Denis": ["--project", "Hilltop"]}).items():
        named.grant(named.hire(name), "editor", *place)
    answer = named.manager.run("who", "Doc.Edit", "--project", "Riverside").stdout
    assert rows(answer) == [
        ["Anna", "Editor", "Riverside", "never", "Сотрудник"],
        ["Boris", "Editor", "group North", "never", "Сотрудник"],
        ["Clara", "Editor", "whole company", "never", "Сотрудник"],
    ]
    assert "3 people" in answer
    assert 'Did you mean "doc.edit"?' in named.manager.run("who", "doc.edt").stderr


def test_list_and_export_say_that_they_leave_inherited_access_out(named, tmp_path):
    named.grant(named.hire(), "editor", "--project", "Riverside")
    named.grant(named.hire(), "editor", "--group", "North")
    file = tmp_path / "access.csv"
    for command in (["list"], ["export", file, "--delimiter", "comma"]):
        for option, name in (("--project", "Riverside"), ("--group", "North")):
            assert f"access {option}" in named.manager.run(*command, option, name).stderr
        assert named.manager.run(*command).stderr == ""
    assert [list(row.items())[18:20] for row in saved(file)[1:]] == [
        [("projectName", "Riverside"), ("projectGroupName", "")],
        [("projectName", ""), ("projectGroupName", "North")],
    ]


def test_a_user_had_nothing_while_they_were_blocked(company):
    manager, user = company.manager, company.hire_editor("Anna")
    manager.run("users", "block", "Anna")
    assert "Anna is Blocked" in manager.run("access", "--user", "Anna").stderr
    manager.run("users", "unblock", "Anna")
    unblocked, blocked, granted, _ = (
        e["occurredAt"] for e in manager.ask("audit", "--user", "Anna")
    )

    def had(instant, *options):
        just_after = datetime.fromisoformat(instant) + timedelta(microseconds=1)
        return manager.run("access", "--user", "Anna", "--at", just_after.isoformat(), *options)

    for instant in (granted, unblocked):
        [row] = json.loads(had(instant, "--json").stdout)
        assert row["assignmentId"] == user.assignment
    assert had(blocked).stdout.startswith("No such access on ")
    day = manager.run("access", "--user", "Anna", "--at", "last tuesday", "--timezone", "UTC")
    assert "means 00:00" in day.stderr


def test_access_takes_the_reports_filters(named):
    manager, user = named.manager, named.hire_editor("Anna")
    own = named.grant(manager, "editor", "--project", "Hilltop", "--until", "2040-01-06T12:00Z")

    def found(*filters):
        return [row["assignmentId"] for row in manager.ask("access", "--role", "editor", *filters)]

    assert found("--permanent") == found("--project", "Riverside") == [user.assignment]
    on_friday = found("--expires-on", "06.01.2040", "--timezone", "UTC")
    assert found("--self-granted") == on_friday == [own["assignmentId"]]
    assert len(found("--group", "North")) == 2
    assert "no user" in manager.run("access", "--user", uuid4(), status=1).stderr


def test_anyone_sees_their_own_access_and_a_partial_answer_says_so(named):
    user, local = named.hire_editor("Anna"), named.hire()
    assert [row["roleCode"] for row in user.ask("access", "--user", "anna")] == ["editor"]
    assert "FORBIDDEN" in user.run("access", "--user", local.email, status=1).stderr
    named.grant(local, "developer-manager", "--project", "Riverside")
    assert "only some" in local.run("who", "doc.edit").stderr
    assert local.run("who", "doc.edit", "--project", "Riverside").stderr == ""


def test_assignments_that_a_groups_report_cannot_place_are_counted_over_all_pages(stack, named):
    def two_pages(request, forward):
        if not request.url.path.endswith("/access"):
            return forward()
        cursor = None if "cursor" in request.url.params else "next"
        return httpx.Response(200, json={"items": [], "nextCursor": cursor, "unplaced": 2})

    with serving(two_pages, stack.info["apiUrl"]) as (url, _):
        result = named.manager.run("access", "--group", "North", "--json", PIN_API_URL=url)
    assert "leaves out 4 assignments" in result.stderr


def test_check_fills_in_the_group_and_names_the_role_scope_and_grantor(named):
    user = named.hire("Anna")
    held = named.grant(user, "editor", "--group", "North", "--comment", "For the launch")
    question = ["check", "doc.edit", "--project", "Riverside"]
    assert user.ask(*question) == {"allowed": True, "until": None, "via": [held["assignmentId"]]}
    for answer in (user.run(*question), named.manager.run(*question, "--user", "Anna")):
        [_, reason] = rows(answer.stdout)
        assert reason[:4] + reason[5:] == [
            "Editor",
            "group North",
            "never",
            "Сотрудник",
            "For the launch",
        ]


def test_check_finds_the_group_of_a_project_that_only_chessboard_knows(company):
    user = company.hire()
    company.grant(user, "editor", "--group", company.group)
    assert company.manager.ask("check", "doc.edit", "--user", user.id, "--project", company.first)


def test_a_denial_gives_its_reason(named):
    manager, user = named.manager, named.hire("Anna")

    def reason(permission="doc.edit"):
        question = ["check", permission, "--user", "Anna", "--project", "Riverside"]
        answer = manager.run(*question, status=1).stdout
        assert not ANY_ID.search(answer)
        return answer

    assert 'No active role has the permission doc.edt. Did you mean "doc.edit"?' in reason(
        "doc.edt"
    )
    assert "These roles have it: Editor." in reason()
    named.grant(user, "editor", "--project", "Hilltop")
    assert re.search(r"only elsewhere:\n.*\nEditor +Hilltop", reason())
    manager.run("revoke", named.grant(user, "editor", "--group", "North")["assignmentId"])
    assert re.search(
        r"Editor \(group North\) gave it, and was revoked on .* by Сотрудник", reason()
    )
    manager.run("roles", "archive", "editor", "--yes")
    assert "that role has been archived" in reason()
    manager.run("users", "block", "Anna")
    assert "Anna is Blocked" in reason()


def test_the_audit_log_is_told_in_names_newest_first(named):
    manager = named.manager
    named.grant(named.hire("Anna"), "editor", "--project", "Riverside", "--for", "1d")
    which = ["--user", "Anna", "--role", "editor"]
    manager.run("extend", *which, "--permanent")
    manager.run("revoke", *which, "--comment", "Moved")
    manager.run("roles", "edit", "editor", "--add", "doc.read")

    log = manager.run("audit", "--since", "7d").stdout
    assert not ANY_ID.search(log)
    edited, revoked, moved, granted, added = (row[1:] for row in rows(log)[:5])
    assert edited == ["Сотрудник", "Role edited", "Editor", "added doc.read"]
    assert revoked == ["Сотрудник", "Revoked", "Anna", "Editor", "Riverside", '"Moved"']
    assert (moved[1], moved[-1].startswith("no end, was until")) == ("End moved", True)
    assert (granted[1], added) == ("Granted", ["platform staff", "User added", "Anna"])
    assert len(manager.ask("audit", "--project", "Riverside", "--actor", manager.email)) == 3
    assert manager.ask("audit", "--before", "1d") == []


def test_the_audit_log_can_show_just_what_one_import_did(company):
    user = company.hire()
    report = company.manager.imports("assignments", "user,role", f"{user.email},editor")
    [event] = company.manager.ask("audit", "--import", report["importId"])
    assert (event["type"], event["userId"]) == ("RoleAssignmentGrantedEvent", user.id)


def test_names_stay_text_in_terminals_and_in_spreadsheets(stack, company, tmp_path):
    def with_control_characters(_, forward):
        return httpx.Response(200, text=forward().text.replace("=1+1", r"=1+1\u001b[2J\u202e"))

    manager, file = company.manager, tmp_path / "answer.csv"
    user = company.hire_editor("=1+1")
    with serving(with_control_characters, stack.info["apiUrl"]) as (url, _):
        for command in ("list", "access", "audit", "users list", f"users show {user.id}"):
            assert r"=1+1\x1b[2J\u202e" in manager.run(*command.split(), PIN_API_URL=url).stdout
    for command, column in (("who doc.edit", "fullName"), ("audit", "user")):
        manager.run(*command.split(), "--csv", file, "--delimiter", "comma")
        assert saved(file)[0][column] == "'=1+1"
