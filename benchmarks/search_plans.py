"""The plans of `names=true`, and of searching people, a review, an inbox and short lists."""

from benchmarks import workload
from tests.reviews.steps import open_review, path
from tests.support import seed

NOTICES = 20_000
SEARCHES = {"common": "user", "rare": "user 40", "one": "user3777@", "none": "nobody", "short": "z"}


def show(plans, service):
    manager = service.client(workload.MANAGER, workload.COMPANY)
    with plans.of("names for a page of 500 assignments", "AS rank"):
        manager.get("/role-assignments", limit=500, names="true").ok()
    plans.of_list("/roles search, none", manager, "/roles", search="nothing")
    plans.of_list("/admin/companies search, none", service.admin, "/admin/companies", search="x")

    review = open_review(manager, roleId=seed.role_id(seed.LARGE, "staff")).ok()
    service.sql(
        """INSERT INTO identity.notices (recipient_id, company_id, kind, subject_type, subject_id,
            occurrence, user_id, role_id, scope_type, scope_project_id, at)
        SELECT %s, scope_organization_id, 'EndNear', 'Assignment', assignment_id,
            '', user_id, role_id, scope_type, scope_project_id, expires_at
        FROM identity.role_assignments
        WHERE scope_organization_id = %s AND status = 'Active' AND expires_at IS NOT NULL
        LIMIT %s""",
        workload.MANAGER,
        workload.COMPANY,
        NOTICES,
    )
    service.sql("ANALYZE identity.review_items, identity.notices")
    items = path(review, "/items")
    plans.of_list("a review's items decision, none", manager, items, decision="Revoke")
    lists = {"users": "/companies/my/users", "a review's items": items, "notices": "/me/notices"}
    for title, listed in lists.items():
        plans.of_list(title, manager, listed)
        for case, search in SEARCHES.items():
            # A search of people takes two statements.
            _, buffers = plans.of_request(title, manager, listed, search=search)
            print(f"{f'{title} search, {case}':<58} {buffers:>8,}", flush=True)
