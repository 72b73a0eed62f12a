"""An earlier release's handlers do not know of a leaver's date, and leave it as it is."""

from tests.compatibility.history import RELEASE_MARKS
from tests.schedules.steps import block_due, edit_user, in_an_hour, let_leave

pytestmark = RELEASE_MARKS


def test_a_date_outlasts_the_old_codes_updates_of_its_user(old, service):
    company, date = old.add_company(), in_an_hour()
    user = service.client(company.employee.id, company.id)
    edit_user(service.client(company.manager.id, company.id), user, blockAt=date).ok()

    details = {"companyId": company.id, "fullName": "New Name"}
    old.admin.put(f"/admin/users/{user.id}", details).ok()
    for status in "Blocked", "Active":
        edit_user(company.manager, user, status=status).ok()

    assert user.get("/me")["blockAt"] == date
    let_leave(service, user)
    assert block_due(service) == 1
    assert company.employee.get("/me/permissions").status == 403
