"""Creates the database, with sample documents: `python -m documents.sample`.

The ids are those of the local stack's sample company, its project group and that group's projects.
"""

from uuid import UUID

from documents.settings import database_path
from documents.store import Document, Store

COMPANY = UUID("c0000000-0000-4000-8000-000000000001")
GROUP = UUID("b0000000-0000-4000-8000-000000000001")
PROJECT = UUID("b0000000-0000-4000-8000-000000000002")
OTHER_PROJECT = UUID("b0000000-0000-4000-8000-000000000003")
OTHER_COMPANY = UUID("c0000000-0000-4000-8000-000000000002")  # The local stack does not have it.

_ROWS = [
    (1, COMPANY, None, None, "Sample handbook of the company"),
    (2, COMPANY, GROUP, None, "Sample plan of the group"),
    (3, COMPANY, GROUP, PROJECT, "Sample price list of the first project"),
    (4, COMPANY, GROUP, OTHER_PROJECT, "Sample price list of the second project"),
    (5, OTHER_COMPANY, None, None, "Sample handbook of another company"),
]


def add_samples(store: Store) -> None:
    store.create()
    store.add(
        Document(
            id=number, organization_id=owner, project_group_id=group, project_id=project, text=text
        )
        for number, owner, group, project, text in _ROWS
    )


if __name__ == "__main__":
    add_samples(Store(database_path()))
    print(f"The sample documents are in {database_path()}.")
