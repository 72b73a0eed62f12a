"""The calls about the caller's own notices."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime

from pin_identity.client.replies import Reply, parse
from pin_identity.client.routes import Routes


class Notice(Reply):
    notice_id: UUID
    kind: str
    text: str
    subject_type: str
    subject_id: UUID
    comment: str | None
    outdated: bool
    created_at: AwareDatetime
    read_at: AwareDatetime | None


class MarkedRead(Reply):
    marked: int
    more: bool


class NoticeRoutes(Routes):
    def list_notices(self, *, unread: bool | None = None) -> Iterator[Notice]:
        """Newest first."""
        return self._list(Notice, "me/notices", None, order="desc", unread=unread)

    def mark_notice_read(self, notice_id: UUID) -> None:
        self.connection.write("POST", f"me/notices/{notice_id}/read", {}, dry_run=False)

    def mark_notices_read(self, *, up_to: datetime) -> int:
        """Mark all that were made by then, and count those that were unread."""
        marked, body = 0, {"upTo": up_to}
        while True:
            reply = self.connection.write("POST", "me/notices/read", body, dry_run=False)
            result = parse(MarkedRead, reply)
            marked += result.marked
            if not result.more:
                return marked
