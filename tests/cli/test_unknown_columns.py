import pytest

from pin_identity.cli.imports.kinds import KINDS
from pin_identity.cli.imports.unknown_columns import ignored_headings
from pin_identity.sheets.errors import BadFile
from pin_identity.sheets.reading import read_sheet


@pytest.fixture
def read(tmp_path):
    def read(content, kind="assignments", mapping=()):
        path = tmp_path / "file.csv"
        path.write_bytes(content.encode())
        rules = KINDS[kind]
        return rules.prepare(read_sheet(path, rules.layout.with_mapping(mapping)), None)

    return read


@pytest.mark.parametrize(
    "heading",
    [
        *["expiresOn", "Access expiry", "goodUntil", "endsOn", "FINISH_DATE", "TTL", "to", "days"],
        *["Срок доступа", "Годен до", "Дата завершения", "по", "exprieAt", "expresAt"],
        *["Licence until", "Отпуск по"],
    ],
)
def test_an_unknown_column_named_like_an_end_refuses_the_file(read, heading):
    with pytest.raises(BadFile, match=r"Line 2: .* looks like an end date"):
        read(f"Title\nuser,role,{heading}\na,editor,soon\n")


@pytest.mark.parametrize("heading", ["notes", ""])
@pytest.mark.parametrize(
    "value",
    [
        *["2040-01-31T18:00:00Z", "till 31.01.2040", "1/31/40", "31-Jan-40", "31 января 2040"],
        *["Jan 31, 2040", "51166", "20400131", "2211667200", "8h", "30 дней"],
    ],
)
def test_an_unknown_column_that_holds_an_end_refuses_the_file(read, heading, value):
    with pytest.raises(BadFile, match=r"Line 3: .* looks like an end date"):
        read(f"user;{heading};role\na;;editor\nb;{value};editor\n")


def test_other_unknown_columns_are_ignored(read):
    found = read(
        "user,role,department,vendor,staff no,phone,host\n"
        "a,editor,Sales 2,Endava,51166,+7 900 123-45-67,10.20.30.40\n"
        "b,editor,Продажи,,17,8-900-12-34-56,\n"
    )
    assert [row.text("user") for row in found.rows] == ["a", "b"]
    assert ignored_headings(found) == ["department", "vendor", "staff no", "phone", "host"]


def test_an_unknown_column_that_may_be_the_scope_refuses_the_file(read):
    with pytest.raises(BadFile, match="looks like a scope"):
        read("user,role,Код проекта\na,editor,Север\n")


def test_a_users_file_that_gives_roles_cannot_hold_an_end(read):
    assert read("email,fullName,expiresAt\na,b,31.01.2040\n", "users").rows
    with pytest.raises(BadFile, match="looks like an end date"):
        read("email,fullName,roleId,expiresAt\na,b,c,31.01.2040\n", "users")


@pytest.mark.parametrize("kind", ["users", "assignments"])
@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Lifecycle status", "3"),
        ("isLocked", "1"),
        ("Причина увольнения", "по собственному желанию"),
        ("state", "deactivated"),
        ("notes", "Terminated on 2020-01-31"),
        ("", "Уволена с 31.01.2020"),
        ("Contract end", "31.01.2020"),
    ],
)
def test_an_unknown_column_that_may_say_who_has_left_refuses_the_file(read, kind, heading, value):
    other = "fullName" if kind == "users" else "role"
    content = f"email,{heading},{other}\na@example.com,{value},b\n"
    with pytest.raises(BadFile, match=f"looks like .* --map '{heading or 2}=ignore'.* on line 1"):
        read(content, kind)
    assert ignored_headings(read(content, kind, [(heading or "2", "ignore")])) == [heading or "2"]


def test_columns_that_only_resemble_a_status_are_ignored(read):
    headings = ["state", "MFA status", "DirSyncEnabled", "Marital status", "Password expires"]
    content = f"email,name,{','.join(headings)}\na,b,Texas,Disabled,False,Single,31.01.2020\n"
    assert ignored_headings(read(content, "users")) == headings


@pytest.mark.parametrize("heading", ["Begins", "Access from", "Работает с"])
def test_an_unknown_start_refuses_the_file_and_is_not_taken_for_an_end(read, heading):
    for kind in ("users", "teams", "assignments"):
        with pytest.raises(BadFile, match=f"looks like a start.*{heading}=startsAt"):
            read(f"email,fullName,role,team,{heading}\na,b,c,d,31.01.2040\n", kind)


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("HR sync status", "Terminated"),
        ("Примечание", "Уволен по собственному желанию"),
        ("Employee type", "Former employee"),
        ("Org Unit Path", "/Terminated"),
        ("Employment", "Ended"),
        ("Доступ", "Нет"),
        ("Decision", "Deny"),
        ("userAccountControl", "514"),
    ],
)
def test_a_leaver_in_an_unknown_column_refuses_the_file(read, heading, value):
    with pytest.raises(BadFile, match="who has no access"):
        read(f"email,fullName,{heading}\na@example.com,A,{value}\n", "users")


def test_the_advice_for_a_day_that_is_over_is_a_leaving_date(read):
    with pytest.raises(BadFile, match="'Contract end=leftAt'"):
        read("email,fullName,Contract end\na@example.com,A,2020-01-01\n", "users")


def test_a_deleted_project_in_an_unknown_column_refuses_the_file(read):
    assert read("project,Статус\nA,В продаже\n", "scopes").rows
    with pytest.raises(BadFile, match="what is deleted"):
        read("project,Статус\nA,Удалён\n", "scopes")
