"""The documents table. It is in a SQLite file, so that all workers see the same rows."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import UUID

from pydantic import BaseModel

from pin_identity_consumer import Scopes

LARGEST_ID = 2**63 - 1  # SQLite cannot take a larger integer.

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS documents (
    id               INTEGER PRIMARY KEY,
    organization_id  TEXT NOT NULL,
    project_group_id TEXT,
    project_id       TEXT,
    text             TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS documents_by_organization ON documents (organization_id, id);
"""

_ADD = """
INSERT INTO documents (id, organization_id, project_group_id, project_id, text)
VALUES (:id, :organization_id, :project_group_id, :project_id, :text)
ON CONFLICT (id) DO NOTHING
"""

_GET = """
SELECT id, organization_id, project_group_id, project_id, text FROM documents WHERE id = :id
"""

# The organization is always compared, because `everywhere` means everywhere in that one.
# Each set of ids is bound as one JSON array, so the limit on the number of parameters does not
# matter. In PostgreSQL, bind a list and write `project_id = ANY(%(project_ids)s)`.
_WITHIN = """
SELECT id, organization_id, project_group_id, project_id, text
FROM documents
WHERE organization_id = :organization_id
  AND (
    :everywhere
    OR project_group_id IN (SELECT value FROM json_each(:project_group_ids))
    OR project_id IN (SELECT value FROM json_each(:project_ids))
  )
  AND id > :after
ORDER BY id
LIMIT :limit
"""


class Document(BaseModel):
    """A document of a project names the project's group too, so that roles on the group count."""

    id: int
    organization_id: UUID
    project_group_id: UUID | None = None
    project_id: UUID | None = None
    text: str


class Store:
    """Each call opens its own connection, so none is shared between threads or across a fork."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        with self._transaction() as connection:
            connection.executescript(_SCHEMA)

    def check(self) -> None:
        if not self._path.exists():
            raise FileNotFoundError(f"{self._path} is missing. Run `python -m documents.sample`.")

    def add(self, documents: Iterable[Document]) -> None:
        """A document whose id is already in the table is left as it is."""
        with self._transaction() as connection:
            connection.executemany(_ADD, (each.model_dump(mode="json") for each in documents))

    def get(self, document_id: int) -> Document | None:
        with self._transaction() as connection:
            row = connection.execute(_GET, {"id": document_id}).fetchone()
        return Document(**row) if row else None

    def set_text(self, document_id: int, text: str) -> None:
        with self._transaction() as connection:
            connection.execute(
                "UPDATE documents SET text = :text WHERE id = :id",
                {"id": document_id, "text": text},
            )

    def within(
        self, organization_id: UUID, scopes: Scopes, *, after: int, limit: int
    ) -> list[Document]:
        """Filter before the limit is applied, so that every page but the last is full."""
        parameters = {
            "organization_id": str(organization_id),
            "everywhere": scopes.everywhere,
            "project_group_ids": json.dumps([str(each) for each in scopes.project_group_ids]),
            "project_ids": json.dumps([str(each) for each in scopes.project_ids]),
            "after": after,
            "limit": limit,
        }
        with self._transaction() as connection:
            return [Document(**row) for row in connection.execute(_WITHIN, parameters)]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as connection, connection:
            connection.row_factory = sqlite3.Row
            yield connection
