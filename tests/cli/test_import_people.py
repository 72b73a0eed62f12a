"""User files as other systems export them, and rows which say that a person has left."""

from uuid import uuid4

import pytest

from tests.cli.proxy import problem, serving
from tests.cli.reports import failures, totals
from tests.sheets.xlsx import workbook

pytestmark = pytest.mark.slow

HERE, GONE = "here@example.com", "gone@example.com"
PHONE = "+7 000 000-00-01"
# Each has Anna Sample, who works here, and someone who does not.
EXPORTS = {
    "Entra ID": [
        "userPrincipalName,displayName,surname,mail,givenName,id,userType,accountEnabled,state,"
        "telephoneNumber,mobilePhone,ageGroup,companyName,invitationState,createdDateTime",
        f"here_example.com#EXT#@t.example,Anna Sample,,{HERE},,{{id}},Guest,True,TX,{PHONE},,,X,"
        "Accepted,2024-03-01T10:00:00Z",
        f"{GONE},Boris Sample,,,,{{other_id}},Member,False,,,,,X,,2024-03-01T10:00:00Z",
    ],
    "Entra ID's template": [
        "version:v1.0",
        "Name [displayName] Required,User name [userPrincipalName] Required,"
        "Block sign in (Yes/No) [accountEnabled] Required,Mobile phone [mobile]",
        f"Anna Sample,{HERE},No,{PHONE}",
        f"Boris Sample,{GONE},Yes,",
    ],
    "Okta": [
        "User Id,Status,activated,statusChanged,profile.login,profile.firstName,profile.lastName,"
        "profile.email,profile.mobilePhone",
        f"00u{'a' * 17},PASSWORD_EXPIRED,2024-03-01,2024-03-01,anna,Anna,Sample,{HERE},{PHONE}",
        f"00u{'b' * 17},DEPROVISIONED,2024-03-01,2024-03-01,boris,Boris,Sample,{GONE},",
    ],
    "Google Workspace": [
        "First Name [Required],Last Name [Required],Email Address [Required],"
        "Org Unit Path [Required],Status [READ ONLY],Last Sign In [READ ONLY],Recovery Email,"
        "Work Phone,Mobile Phone,New Status [UPLOAD ONLY],Gemini Limit Status [READ ONLY]",
        f"Anna,Sample,{HERE},/,Active,2026/01/02 10:00:00,home@example.com,1,{PHONE},,None",
        f"Boris,Sample,{GONE},/Former,Archived,Never logged in,,,,,None",
    ],
    "Keycloak": [
        "id,createdTimestamp,username,enabled,totp,emailVerified,firstName,lastName,email,phone",
        f"{{id}},1709287200000,anna,true,false,false,Anna,Sample,{HERE},{PHONE}",
        f"{{other_id}},1709287200000,boris,false,false,true,Boris,Sample,{GONE},",
    ],
    "1C": [
        "Сотрудники организации;;;;;;;;",
        "ID;Имя;Фамилия;Отчество;Эл. почта;Мобильный телефон;Состояние;Дата приема;Дата увольнения",
        f"17;Sample;Anna;;{HERE};{PHONE};Отпуск по уходу за ребёнком;01.02.2020;  .  .    ",
        f"18;Борис;Образцов;Ильич;{GONE};;Работа;01.02.2020;31 января 2021 г.",
    ],
}


def held(company, email):
    user_id = company.users()[email]["userId"]
    return company.call("GET", f"/role-assignments?userId={user_id}")["items"]


@pytest.mark.parametrize("importer", ["manager", "administrator"])
@pytest.mark.parametrize("system", EXPORTS)
def test_an_export_imports_with_its_leaver_blocked_and_a_rerun_changes_nothing(
    admin, company, importer, system
):
    person = admin if importer == "administrator" else company.manager
    file = person.file("\n".join(EXPORTS[system]).format(id=uuid4(), other_id=uuid4()))
    command = ["import", "users", file, "--company", company.id]
    assert person.ask(*command)["created"] == 2
    here, gone = company.users()[HERE], company.users()[GONE]
    assert (here["fullName"], here["phone"]) == ("Anna Sample", PHONE)
    assert here["status"] == ("Active" if person is admin else "Invited")
    name = "Образцов Борис Ильич" if system == "1C" else "Boris Sample"
    assert (gone["fullName"], gone["status"]) == (name, "Blocked")
    assert person.ask(*command)["unchanged"] == 2


def test_an_id_column_is_ours_if_it_names_a_user_or_an_administrator_adds_one(admin, company):
    user, new_id, update = company.hire(), str(uuid4()), ["--update", "--company", company.id]
    lines = [
        "id,name,email",
        f"{user.id},Renamed,",
        f"{new_id},New,{HERE}",
        f"{new_id[:-1]},X,{GONE}",
    ]
    report = admin.imports("users", *lines, options=update, status=1)
    assert (report["updated"], failures(report)) == (1, {4: "ValidationError"})
    assert company.users()[HERE]["userId"] == new_id

    lines = ["id,mail,userPrincipalName,enabled", f"{uuid4()},alias@example.com,{HERE},false"]
    assert admin.imports("users", *lines, options=update) == totals(updated=1)
    assert company.users()[HERE]["status"] == "Blocked"


def test_each_way_to_say_that_someone_has_left_blocks_them_only_with_update(company):
    says = ["Terminated,,,", "Уволен,,,", "Active,false,,", ",,да,", ",,,31.01.2020", "Gone?,0,,"]
    users = [company.hire() for _ in says]
    lines = ["email,status,accountEnabled,suspended,Termination date"]
    lines += [f"{user.email},{cells}" for user, cells in zip(users, says, strict=True)]

    def statuses():
        return {company.users()[user.email]["status"] for user in users}

    report = company.manager.imports("users", *lines, status=1)
    assert failures(report) == dict.fromkeys(range(2, 8), "IMPORT_DIFFERS")
    assert statuses() == {"Active"}
    assert company.manager.imports("users", *lines, options=["--update"]) == totals(updated=6)
    assert statuses() == {"Blocked"}


def test_a_statement_that_cannot_be_read_fails_its_row(company):
    lines = ["email,name,status,enabled,leftAt", *(f"{HERE},A,{s}" for s in ["X,,", ",?,", ",,?"])]
    report = company.manager.imports("users", *lines, status=1)
    assert failures(report) == dict.fromkeys([2, 3, 4], "ValidationError")
    assert HERE not in company.users()


def test_a_new_leaver_holds_no_role_even_if_the_import_dies_before_blocking_them(
    stack, company, no_pauses
):
    def fail_to_block(request, forward):
        return problem(503) if request.method == "PATCH" else forward()

    lines = ["email,fullName,role,status", f"{GONE},Boris Sample,editor,Terminated"]
    with serving(fail_to_block, stack.info["apiUrl"]) as (url, _):
        report = company.manager.imports("users", *lines, PIN_API_URL=url, status=1)
    assert "import again with --update" in report["failed"][0]["detail"]
    assert held(company, GONE) == []
    assert company.manager.imports("users", *lines, options=["--update"]) == totals(updated=1)
    assert (company.users()[GONE]["status"], held(company, GONE)) == ("Blocked", [])


def test_a_fault_in_another_cell_does_not_keep_a_leaver_active(company):
    one, two = company.hire(), company.hire()
    lines = [
        "userId,email,phone,role,status",
        f'{one.id},,"7,9E+10",no such role,Terminated',
        f"{two.id},{company.manager.email},,,Terminated",
    ]
    report = company.manager.imports("users", *lines, options=["--update"], status=1)
    assert failures(report) == {3: "IDENTITY_USER_ALREADY_EXISTS"}
    assert [company.users()[user.email]["status"] for user in (one, two)] == ["Blocked"] * 2


def test_only_our_own_format_lifts_a_block(company):
    user = company.hire("Anna")
    company.call("PATCH", f"/companies/my/users/{user.id}", {"status": "Blocked"})

    def result(header, word):
        lines = [header, f"{user.email},Anna,{word}"]
        report = company.manager.imports("users", *lines, options=["--update"])
        return company.users()[user.email]["status"], len(report["warnings"])

    assert result("email,firstName,status", "ACTIVE") == ("Blocked", 1)
    assert result("email,fullName,accountEnabled", "true") == ("Blocked", 1)
    assert result("email,fullName,status", "Работает") == ("Blocked", 1)
    assert result("email,fullName,status", "Active") == ("Active", 1)


def test_a_phone_is_exact_from_a_workbook_and_refused_once_it_is_rounded(company, tmp_path):
    lines = ["email;fullName;phone", f"{HERE};Anna;7,9E+10", f"{GONE};Boris;7.90000E+10"]
    report = company.manager.imports("users", *lines, status=1)
    assert failures(report) == {2: "ValidationError", 3: "ValidationError"}
    assert 'phone: "7,9E+10" is a phone number that' in report["failed"][0]["detail"]

    lines = [
        "email;fullName;phone",
        "a@example.com;A;7,0000000002E+10",
        "b@example.com;B;70000000002.0",
    ]
    company.manager.imports("users", *lines)
    assert {company.users()[f"{name}@example.com"]["phone"] for name in "ab"} == {"70000000002"}

    file = tmp_path / "staff.xlsx"
    file.write_bytes(workbook(Staff=[["ФИО", "Почта", "Телефон"], ["Анна", HERE, 70000000001]]))
    assert company.manager.ask("import", "users", file) == totals(created=1, encoding=None)
    assert company.users()[HERE]["phone"] == "70000000001"


def test_a_file_with_unknown_headings_shows_them_and_imports_once_they_are_mapped(company):
    manager = company.manager
    file = manager.file("Staff", "", "Wer;Postfach;Raum\x1b[2J", f"Zoë Müller;{HERE};12")
    file.write_bytes(file.read_text(encoding="utf-8").encode("cp1252"))
    complaint = manager.run("import", "users", file, status=1).stderr
    assert 'on line 3 are "Wer", "Postfach", "Raum\\x1b[2J"' in complaint
    assert "--map" in complaint

    report = manager.ask(
        "import", "users", file, "--map", "Wer=fullName", "--map", "Postfach=email"
    )
    assert report == totals(created=1, encoding="windows-1252", ignoredColumns=["Raum\x1b[2J"])
    assert company.users()[HERE]["fullName"] == "Zoë Müller"
    for wrong in (["--map", "Wer"], ["--map", "Wer=who"], ["--encoding", "base64"]):
        manager.run("import", "users", file, *wrong, status=2)
