"""The part of mending that revokes or shortens a team's grant itself.

Its members' assignments have been judged by now. Left as it is, the grant would still go to whoever
joins next, and to a Blocked member, whose snapshots show nothing.
"""

from uuid import UUID

from pin_identity.domain.audit import Actor, RevokeReason
from pin_identity.domain.recovery import COMMENT, REAL_RECOVERY
from pin_identity.domain.recovery_report import TeamGrantDifference
from pin_identity.services import team_grant_changes
from pin_identity.services.write.change import changing
from pin_identity.store import team_grants
from pin_identity.store.database import Database
from pin_identity.store.recovery import lost_teams
from pin_identity.store.recovery.lost_teams import LostTeamGrant
from pin_identity_consumer.decision import has_ended


def mend(db: Database, actor: Actor, recovery_id: UUID, lost: LostTeamGrant) -> None:
    seen = team_grants.find(db, lost.team_grant_id, company_id=lost.company_id)
    assert seen, "teams' grants are never deleted"
    with changing(db, actor) as change:
        (grant,) = team_grant_changes.lock(change, [seen])
        if not grant.is_running(change.now):
            return
        end = None if has_ended(lost.shortened_to, change.now) else lost.shortened_to
        difference = TeamGrantDifference(
            **grant.model_dump(include={"team_grant_id", "team_name", "role_code"}),
            company_id=lost.company_id,
            shortened_to=end,
        )
        lost_teams.note(db, recovery_id, difference)
        if recovery_id != REAL_RECOVERY:
            return
        if end:
            team_grant_changes.move_end(
                change, grant, grant.ending_at(end, now=change.now), COMMENT
            )
        else:
            team_grant_changes.revoke(change, [grant], RevokeReason.RECOVERED, COMMENT)
