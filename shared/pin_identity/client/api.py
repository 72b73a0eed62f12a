"""One method for each call to the API. Each subject has a module.

Every method can raise the errors in `errors`. One that returns a `Listing` calls nothing until it
is read. With `dry_run`, a write answers as it would have, and stores nothing.
"""

from pin_identity.client.assignments import AssignmentRoutes
from pin_identity.client.notices import NoticeRoutes
from pin_identity.client.people import PeopleRoutes
from pin_identity.client.policies import PolicyRoutes
from pin_identity.client.questions import QuestionRoutes
from pin_identity.client.requests import RequestRoutes
from pin_identity.client.reviews import ReviewRoutes
from pin_identity.client.roles import RoleRoutes
from pin_identity.client.schedules import ScheduleRoutes
from pin_identity.client.scim_tokens import ScimTokenRoutes
from pin_identity.client.scopes import ScopeRoutes
from pin_identity.client.team_grants import TeamGrantRoutes
from pin_identity.client.teams import TeamRoutes


class Client(
    AssignmentRoutes,
    NoticeRoutes,
    PeopleRoutes,
    PolicyRoutes,
    QuestionRoutes,
    RequestRoutes,
    ReviewRoutes,
    RoleRoutes,
    ScheduleRoutes,
    ScimTokenRoutes,
    ScopeRoutes,
    TeamGrantRoutes,
    TeamRoutes,
):
    """The API, as the user whose token the connection has. Threads may share one client.

    `company` is the company to work in. Only a platform administrator may give another than theirs,
    or `ALL_COMPANIES`, which picks the route under /admin that also reaches platform staff.
    """
