"""The calls about the caller's own notices."""

from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Reply, parse
from pin_identity.client.routes import Listing, Routes, order


class Notice(Reply):
    notice_id: UUID
    kind: str
    text: str
    subject_type: str
    subject_id: UUID
    # What it is about, with today's names. Each kind of notice has only some of these.
    company_id: UUID | None
    user_id: UUID | None
    user_name: str | None
    team_id: UUID | None
    team_name: str | None
    role_id: UUID | None
    role_code: str | None
    role_name: str | None
    scope_type: str | None
    scope_organization_id: UUID | None
    scope_project_group_id: UUID | None
    scope_project_id: UUID | None
    scope_name: str | None
    review_name: str | None
    if_unanswered: str | None
    scim_token_name: str | None
    by_user_id: UUID | None
    by_name: str | None
    at: AwareDatetime | None
    reason: str | None
    comment: str | None
    outdated: bool
    created_at: AwareDatetime
    read_at: AwareDatetime | None


class MarkedRead(Reply):
    marked: int
    more: bool


class NoticeRoutes(Routes):
    def list_notices(
        self,
        *,
        kind: str | None = None,
        unread: bool | None = None,
        search: str | None = None,
        newest_first: bool = True,
    ) -> Listing[Notice]:
        """Unlike the other lists, it is newest first unless asked otherwise."""
        return self._list(
            Notice,
            "me/notices",
            None,
            kind=kind,
            unread=unread,
            search=search,
            order=order(newest_first),
        )

    def get_notice(self, notice_id: UUID) -> Notice:
        return parse(Notice, self.connection.get(f"me/notices/{notice_id}"))

    def mark_notice_read(self, notice_id: UUID) -> None:
        self.connection.write("POST", f"me/notices/{notice_id}/read", {}, dry_run=False)

    def mark_notices_read(self, *, up_to: datetime) -> int:
        """Mark all that were made by then, and count those that were unread."""
        marked, body = 0, {"upTo": up_to}
        while True:
            reply = self.connection.write(
                "POST", "me/notices/read", body, dry_run=False, new_key=True
            )
            result = parse(MarkedRead, reply)
            marked += result.marked
            if not result.more:
                return marked
