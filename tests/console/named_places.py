"""Names for the test company's group and projects. One of them looks like markup."""

MARKUP = "<b>Tower</b> & co"


def name_places(company):
    for id_, type_, name, group in [
        (company.group, "ProjectGroup", "Riverside", None),
        (company.p1, "Project", MARKUP, company.group),
        (company.p2, "Project", "Quay", company.group),
    ]:
        details = {"companyId": company.id, "type": type_, "name": name, "projectGroupId": group}
        company.service.chessboard.put(
            id_, company_id=company.id, type=type_, project_group_id=group, name=name
        )
        company.service.admin.put(f"/admin/scopes/{id_}", details).ok()
