"""The tables in which `recover` keeps its findings, so that it can be killed and run again."""

from uuid import UUID

from pin_identity.domain.recovery import REAL_RECOVERY
from pin_identity.store.database import Database

_TABLES = ("lost_snapshots", "lost_roles", "lost_team_access", "lost_team_grants", "recovery_users")


def clear(db: Database, recovery_id: UUID) -> None:
    """The real recovery also clears what a killed dry run has left."""
    for table in _TABLES:
        db.execute(
            f"DELETE FROM identity.{table} WHERE recovery_id = %(id)s OR %(id)s = %(real)s",
            id=recovery_id,
            real=REAL_RECOVERY,
        )
