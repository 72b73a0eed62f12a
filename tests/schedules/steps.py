"""What the tests of scheduled grants and dated blocks do again and again."""

from datetime import UTC, datetime, timedelta

from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.times import format_instant
from pin_identity.services.jobs import dated_blocks, starts
from tests.support.service import new_id

PATH = "/scheduled-grants"
NOT_FOUND = (404, "IDENTITY_SCHEDULED_GRANT_NOT_FOUND")
NOT_WAITING = (409, "IDENTITY_SCHEDULED_GRANT_NOT_WAITING")


def in_an_hour():
    return format_instant(datetime.now(UTC) + timedelta(hours=1))


def schedule(caller, user, role, **fields):
    """It starts in an hour, unless `startsAt` is given."""
    fields = {"startsAt": in_an_hour()} | fields
    return caller.grant(user, role, path=PATH, **fields)


def reread(caller, scheduled):
    return caller.get(f"{PATH}/{scheduled['scheduledGrantId']}")


def cancel(caller, scheduled, body=None):
    return caller.post(f"{PATH}/{scheduled['scheduledGrantId']}/cancel", body)


def adopt(caller, scheduled):
    return caller.post(f"{PATH}/{scheduled['scheduledGrantId']}/adopt")


def let_start(service, *scheduled):
    """Put these starts into the past, as time would, and leave them for the job."""
    service.sql(
        """UPDATE identity.scheduled_grants
        SET starts_at = now() - interval '5 seconds', retry_at = NULL
        WHERE scheduled_grant_id = ANY (%s::uuid[])""",
        [each["scheduledGrantId"] for each in scheduled],
    )


def start_due(service, *, ask=None, should_stop=lambda: False):
    environment = service.environment
    ask = ask or environment.ask_placement
    return starts.start_due(environment.database(), _job(), ask, should_stop)


def edit_user(caller, user, **fields):
    return caller.patch(f"/companies/my/users/{user.id}", fields)


def let_leave(service, *users):
    """Put these users' dates into the past, and leave them for the job."""
    service.sql(
        """UPDATE identity.users SET block_at = now() - interval '5 seconds'
        WHERE user_id = ANY (%s::uuid[])""",
        [user.id for user in users],
    )


def block_due(service, *, should_stop=lambda: False):
    return dated_blocks.block_due(service.environment.database(), _job(), should_stop)


def _job():
    return Actor(ActorType.SYSTEM, new_id())
