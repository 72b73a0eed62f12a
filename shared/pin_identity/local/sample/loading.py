"""Adding the sample company to a database, by playing its story through the real use cases.

All of it is one transaction. So nobody sees a row before it has been moved into the past, and an
interrupted start leaves nothing behind.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID, uuid4

from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.authority import Need
from pin_identity.domain.directory import CompanyType, UserStatus
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.local import sample
from pin_identity.local.sample import backdating, plans, story
from pin_identity.local.sample.cast import ADMIN, COMPANY, Cast
from pin_identity.local.sample.story import (
    AssignmentStep,
    PersonStep,
    ReviewStep,
    RoleStep,
    ScopeStep,
    Step,
)
from pin_identity.local.sample.workflows import Workflows, WorkflowStep
from pin_identity.runtime.environment import connect
from pin_identity.runtime.settings import Settings
from pin_identity.services import assignments, catalog, companies, grants, roles, users
from pin_identity.services.write.change import changing
from pin_identity.store import assignments as stored_assignments
from pin_identity.store import companies as stored_companies
from pin_identity.store.database import Database, clock


def load(settings: Settings, admin_id: UUID, *, whole: bool) -> None:
    """Adds the whole story, or only its first day, unless the database has the company."""
    with closing(_as_owner(settings)) as db, db.all_or_nothing():
        if stored_companies.find(db, COMPANY):
            return
        now = clock(db)
        steps = story.read(now.astimezone().date())
        _Player(Cast(db, admin_id, now)).play(steps if whole else story.first_day(steps))


class _OneTransaction(Database):
    """A database in which each use case's transaction is only a part of an outer one."""

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        with super().transaction():
            yield

    def transaction(self, *, commit: bool = True) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()


def _as_owner(settings: Settings) -> _OneTransaction:
    """The same login as `migrate` uses. The application's cannot change the audit log."""
    url, secret = settings.database_owner_url, settings.database_owner_secret_arn
    if not (url or secret):
        secret = settings.database_secret_arn
    return _OneTransaction(partial(connect, url or settings.database_url, secret))


class _Ending(Step):
    """A step that no table lists: the expiry job runs, just after the terms that `end` then."""

    end: datetime


class _Player:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._db = cast.db
        self._workflows = Workflows(cast)
        self._assignments: dict[tuple[str, str, str | None], UUID] = {}

    def play(self, steps: list[Step]) -> None:
        with self._dated(steps[0].at - timedelta(minutes=1)):
            self._found_company()
        for step in sorted([*steps, *self._endings(steps)], key=lambda step: step.at):
            with self._dated(step.at):
                self._take(step)
        backdating.correct_lapses(self._db, COMPANY)
        backdating.correct_review_events(self._db, COMPANY)
        backdating.drop_old_mail(self._db, COMPANY)
        backdating.drop_outdated_snapshots(self._db, COMPANY)

    @contextmanager
    def _dated(self, instant: datetime) -> Iterator[None]:
        started = clock(self._db)
        yield
        backdating.move_back(self._db, COMPANY, since=started, to=instant)

    def _endings(self, steps: list[Step]) -> list[_Ending]:
        ends = {step.until for step in steps if isinstance(step, AssignmentStep | ReviewStep)}
        return [
            _Ending(at=end + timedelta(minutes=1), by="system", end=end)
            for end in ends
            if end and end < self._cast.now
        ]

    def _take(self, step: Step) -> None:
        match step:
            case ScopeStep():
                self._add_scope(step)
            case PersonStep():
                self._add_or_change_person(step)
            case RoleStep():
                self._add_or_change_role(step)
            case AssignmentStep(action="grant"):
                self._grant(step)
            case AssignmentStep():
                self._extend_or_revoke(step)
            case _Ending():
                self._expire(step.end)
            case _ if isinstance(step, WorkflowStep):
                self._workflows.take(step)
            case _ if isinstance(step, plans.PlanStep):
                plans.take(self._cast, step)

    def _found_company(self) -> None:
        companies.put(
            self._db,
            self._cast.request(ADMIN, Need.PLATFORM),
            company_id=COMPANY,
            name=sample.COMPANY_NAME,
            type_=CompanyType.DEVELOPER,
            strict_delegation=False,
        )

    def _add_scope(self, step: ScopeStep) -> None:
        id_ = step.id or story.id_for(step.name)
        wanted = catalog.WantedEntry(
            scope_id=id_,
            company_id=COMPANY,
            type=step.type,
            project_group_id=self._cast.scopes[step.group].project_group_id,
            name=step.name,
            deleted=False,
        )
        request = self._cast.request(step.by, Need.MANAGE_ALL)
        catalog.put(self._db, request, wanted, ask_chessboard=None)
        if step.type is ScopeType.PROJECT:
            self._cast.scopes[step.name] = Scope(step.type, project_id=id_)
        else:
            self._cast.scopes[step.name] = Scope(step.type, project_group_id=id_)

    def _add_or_change_person(self, step: PersonStep) -> None:
        db, request = self._db, self._cast.request(step.by, Need.USERS)
        email = f"{step.user}@example.com"
        if user_id := self._cast.people.get(step.user):
            written = users.edit(db, request, user_id=user_id, status=step.status, details={})
        elif step.status is UserStatus.INVITED:
            written = users.invite(
                db, request, full_name=step.name, email=email, phone=None, role_id=None
            )
        else:
            written = users.put(
                db,
                request,
                user_id=step.id or story.id_for(step.user),
                company_id=COMPANY,
                full_name=step.name,
                email=email,
                phone=None,
                status=step.status,
            )
        self._cast.people[step.user] = written.resource.user_id

    def _add_or_change_role(self, step: RoleStep) -> None:
        db, request = self._db, self._cast.request(step.by, Need.ROLES)
        permissions = step.permissions.split()
        if role_id := self._cast.roles.get(step.code):
            roles.edit(db, request, role_id=role_id, name=step.name, permissions=permissions)
        else:
            new = roles.create(db, request, code=step.code, name=step.name, permissions=permissions)
            self._cast.roles[step.code] = new.resource.role_id

    def _grant(self, step: AssignmentStep) -> None:
        granted = grants.grant(
            *self._cast.asking(step.by, Need.MANAGE),
            user_id=self._cast.people[step.user],
            role_id=self._cast.roles[step.role],
            scope=self._cast.scopes[step.scope],
            expires_at=step.until and self._cast.acceptable(step.until),
            comment=step.comment,
        )
        self._assignments[step.user, step.role, step.scope] = granted.resource.assignment_id

    def _extend_or_revoke(self, step: AssignmentStep) -> None:
        asking = self._cast.asking(step.by, Need.MANAGE)
        id_ = self._assignments[step.user, step.role, step.scope]
        if step.action == "revoke":
            assignments.revoke(*asking, assignment_id=id_, comment=step.comment)
        else:
            end = step.until and self._cast.acceptable(step.until)
            assignments.change_term(
                *asking, assignment_id=id_, expires_at=end, comment=step.comment
            )

    def _expire(self, end: datetime) -> None:
        backdating.restore_end(self._db, COMPANY, end)
        granted = stored_assignments.find_all(self._db, list(self._assignments.values()))
        overdue = [each for each in granted if each.is_overdue(end)]
        with changing(self._db, Actor(ActorType.SYSTEM, str(uuid4()))) as change:
            change.locks.many_users({each.user_id for each in overdue})
            for each in overdue:
                change.expire(each, at=change.now)
