"""Creating, renaming and archiving teams."""

from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.teams import Team, TeamStatus, of_team, team_not_found
from pin_identity.services import team_grant_changes
from pin_identity.services.write import dependents
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store import team_grants, teams
from pin_identity.store.database import Database


def create(db: Database, request: WriteRequest, *, name: str) -> Written[Team]:
    company_id = request.caller.company
    with writing(db, request) as write:
        write.locks.company(company_id)
        write.authorize()
        team = Team(
            team_id=uuid4(),
            company_id=company_id,
            name=name,
            status=TeamStatus.ACTIVE,
            member_count=0,
            created_at=write.now,
        )
        _require_free_name(db, team)
        if teams.count_active(db, company_id) >= limits.TEAMS_PER_COMPANY:
            most = f"at most {limits.TEAMS_PER_COMPANY} Active teams"
            raise Refusal(Code.TOO_MANY, f"A company can have {most}.")
        teams.save(db, team)
        write.record(of_team(EventType.TEAM_CREATED, None, team))
        return write.result(team, created=True)


def rename(db: Database, request: WriteRequest, *, team_id: UUID, name: str) -> Written[Team]:
    seen = find(db, team_id, company_id=request.caller.company)
    with writing(db, request) as write:
        write.locks.company(seen.company_id)
        write.locks.team_alone(team_id)
        write.authorize()
        old = find(db, team_id, company_id=seen.company_id)
        old.require_active()
        new = old.but(name=name)
        if new != old:
            _require_free_name(db, new)
            teams.save(db, new)
            write.record(of_team(EventType.TEAM_UPDATED, old, new))
        return write.result(new)


def archive(
    db: Database, request: WriteRequest, *, team_id: UUID, comment: str | None
) -> Written[Team]:
    """All that the team gives ends here at the commit. Its members' revokes are queued."""
    seen = find(db, team_id, company_id=request.caller.company)
    with writing(db, request) as write:
        write.locks.team_alone(team_id)
        grants = team_grant_changes.lock(write, team_grants.active(db, team_id))
        write.authorize()
        old = find(db, team_id, company_id=seen.company_id)
        new = old.but(status=TeamStatus.ARCHIVED, member_count=0)
        if not old.is_archived:
            teams.save(db, new)
            write.record(of_team(EventType.TEAM_ARCHIVED, old, new, comment))
            team_grant_changes.revoke_with_team(write, old, grants)
            dependents.of_team(write, team_id)
        return write.result(new)


def find(db: Database, team_id: UUID, *, company_id: UUID) -> Team:
    """Call this before locking a team too, or one company could block the changes of another's."""
    if (team := teams.find(db, team_id, company_id=company_id)) is None:
        raise team_not_found(team_id)
    return team


def _require_free_name(db: Database, team: Team) -> None:
    other = teams.named(db, team.name, company_id=team.company_id)
    if other and other.team_id != team.team_id:
        raise Refusal(
            Code.TEAM_NAME_TAKEN, "Another Active team has this name.", teamId=str(other.team_id)
        )
