"""The SQL condition that keeps a list inside the groups and projects that its caller may see."""

from collections.abc import Collection

from pin_identity.domain.scopes import Scope
from pin_identity.store.rows import Row, as_array

IN_SCOPES = """(%(everywhere)s OR scope_project_group_id = ANY (%(groups)s::uuid[])
    OR scope_project_id = ANY (%(projects)s::uuid[]))"""


def parameters(scopes: Collection[Scope] | None) -> Row:
    """The values for `IN_SCOPES`. `None` is the whole company."""
    return {
        "everywhere": scopes is None,
        "groups": as_array(each.project_group_id for each in scopes or () if each.project_group_id),
        "projects": as_array(each.project_id for each in scopes or () if each.project_id),
    }
