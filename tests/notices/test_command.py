import pytest

from tests.cli.conftest import Company, _call


@pytest.mark.slow
def test_the_command_shows_unread_notices_and_marks_those_shown(stack, tmp_path):
    company = Company(stack, tmp_path)
    manager, user = company.manager, company.hire("[red]Anna")
    role = next(r for r in company.call("GET", "/roles")["items"] if r["code"] == "editor")
    access = {"roleId": role["roleId"], "scopeType": "Organization"}
    company.call("POST", "/eligibilities", access | {"maxTerm": "PT1H", "approval": "Required"})
    assert "no unread notices" in manager.run("notices").stdout
    asked = access | {"term": "PT1H", "comment": "For the audit"}
    _call(stack, user.id, company.id, "POST", "/access-requests", asked)

    (notice,) = manager.ask("notices")
    shown = manager.run("notices", "--mark-read")

    assert notice["kind"] == "RequestWaiting"
    assert notice["text"].startswith("[red]Anna")
    assert f"new    {notice['text']} “For the audit”" in shown.stdout
    assert "Marked 1 notice as read." in shown.stderr
    assert manager.ask("notices") == []
    assert manager.ask("notices", "--all")[0]["readAt"]
