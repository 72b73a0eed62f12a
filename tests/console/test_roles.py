from pin_identity.domain.roles import DEVELOPER_MANAGER
from tests.policies.steps import set_policy
from tests.service.steps import listed

MARKUP = "<i>Sales</i> & co"
READ = "identity.role-assignments.read"


def test_a_manager_creates_edits_and_archives_a_role(company, tab):
    def stored():
        (role,) = listed(company.manager, "/roles", search="sales")
        return role

    page = tab(company.manager).open("/roles").follow("New role")
    page.press("Create the role", name=MARKUP, code="my sales", permissions="crm.read, сделки")
    assert (list(page.errors), "сделки" in page.errors["permissions"]) == (
        ["code", "permissions"],
        True,
    )
    assert page.value("permissions") == "crm.read, сделки"
    pasted = "crm.read, CRM.Write\r\ncrm.export;crm.read "
    assert list(page.press("Create the role", code="editor", permissions=pasted).errors) == ["code"]
    page.press("Create the role", code="sales", right_read="yes").send_again()
    assert stored()["permissions"] == ["crm.export", "crm.read", "crm.write", READ]
    assert (page.title, "See who has access" in page.text) == (MARKUP, True)

    company.manager.grant(company.add_user(fullName="Anna"), stored()["roleId"]).ok()
    assert page.follow("Edit").press("Continue", name="Sales").title == "Sales"
    assert len(stored()["permissions"]) == 4
    page.follow("Edit").press("Continue", permissions="crm.read crm.sign", right_read=None)
    assert "get crm.sign Its holders lose See access" in page.text
    assert page.rows == ["Anna Whole company No end date"]
    assert len(stored()["permissions"]) == 4
    assert page.press("Save the role").title == "Has it taken effect?"
    assert stored()["permissions"] == ["crm.read", "crm.sign"]

    assert page.send_again().follow("Archive").rows == ["Anna Whole company No end date"]
    page.press("Archive the role").send_again().follow("Done")
    assert stored()["status"] == "Archived"
    assert "Sales" not in page.text
    assert page.open("/roles?status=All&search=sal").rows == ["Sales Archived crm.read crm.sign"]
    assert page.follow("Download").response.text.splitlines()[1:] == [
        "Sales,sales,crm.read crm.sign,Yes"
    ]


def test_a_policy_is_previewed_saved_and_lifted(company, tab):
    def stored():
        policy = company.manager.get(f"/roles/{company.editor}/policy").ok()
        return [
            policy[name] for name in ("maxTerm", "commentRequired", "selfGrant", "conflictsWith")
        ]

    auditor, lawyer = (company.add_role(code, []) for code in ("auditor", "lawyer"))
    set_policy(company, lawyer, conflictsWith=[company.editor])

    page = tab(company.manager).open(f"/roles/{company.editor}").follow("Change the policy")
    assert "on their pages: Lawyer" in page.text
    page.press("Continue", term="other", term_number="0", conflicts="editor", needs_reason="yes")
    assert list(page.errors) == ["term_number", "conflicts"]
    page.press("Continue", term_number="45", conflicts_id=None, conflicts="aud", not_to_self="yes")
    assert page.rows[0] == "Longest term No limit 45 days"
    assert page.rows[3] == "Cannot be held with Lawyer Auditor , Lawyer"
    assert stored() == [None, False, True, []]
    assert "45 days" in page.press("Save the policy").send_again().text
    assert stored() == ["P45D", True, False, [auditor]]

    page.follow("Change the policy").press("Continue")
    assert all(row.endswith("No change") for row in page.rows)
    lifted = dict.fromkeys(["term_number", "needs_reason", "not_to_self", "conflicts_id"])
    page.press("Go back and edit").press("Continue", term="none", **lifted).press("Save the policy")
    assert stored() == [None, False, True, []]


def test_each_person_is_offered_only_what_they_can_do_to_a_role(service, company, tab):
    system = f"/roles/{DEVELOPER_MANAGER.role_id}"
    page = tab(company.manager).open(system)
    assert (page.page.select("a[href$='/edit']"), "Change the policy" in page.text) == ([], True)
    page.open(f"{system}/edit", status=403)

    tab(company.employee).open("/roles", status=403)
    keeper = company.add_role("keeper", ["identity.roles.manage"])
    company.manager.grant(company.employee, keeper, expiresAt=service.instant(days=1)).ok()
    page = tab(company.employee).open(f"/roles/{company.editor}")
    assert not any(words in page.text for words in ("Change the policy", "Who holds it"))
    page.follow("Edit").press("Continue", right_manage="yes")
    assert "that you hold yourself" in page.errors[""]
    page.press("Continue", right_manage=None, permissions="")
    assert "do not let you see who holds" in page.text
    assert "No permissions" in page.press("Save the role").text

    page = tab(company.manager, "ru")
    role = f"/{company.editor}"
    for path in ("", "/new", role, f"{role}/edit", f"{role}/archive", f"{role}/policy"):
        assert "the" not in page.open(f"/roles{path}").text.split()
