"""The calls about the tokens with which a company's identity provider signs in to SCIM."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from pin_identity.client.replies import Reply, parse
from pin_identity.client.routes import Listing, Routes, order


class ScimToken(Reply):
    token_id: UUID
    company_id: UUID
    name: str
    status: str
    sponsor_user_id: UUID
    sponsor_lapsed: bool
    created_by_user_id: UUID
    created_at: AwareDatetime
    last_used_at: AwareDatetime | None
    ended_at: AwareDatetime | None
    ended_by_user_id: UUID | None

    @property
    def is_active(self) -> bool:
        return self.status == "Active"


class NewScimToken(ScimToken):
    # None in a dry run, and when the first reply was lost and a retry got its replay.
    token: str | None = Field(repr=False)


class ScimTokenRoutes(Routes):
    @property
    def scim_url(self) -> str:
        """The address to give to an identity provider."""
        return self.connection.url_of("scim/v2")

    def list_scim_tokens(
        self,
        *,
        company: UUID,
        status: str | None = None,
        search: str | None = None,
        newest_first: bool = False,
    ) -> Listing[ScimToken]:
        """Without `status`, revoked ones are included."""
        return self._list(
            ScimToken,
            "scim-tokens",
            company,
            status=status,
            search=search,
            order=order(newest_first),
        )

    def get_scim_token(self, *, company: UUID, token_id: UUID) -> ScimToken:
        return parse(ScimToken, self.connection.get(f"scim-tokens/{token_id}", company=company))

    def create_scim_token(self, *, company: UUID, name: str, dry_run: bool = False) -> NewScimToken:
        body = {"name": name}
        reply = self.connection.write("POST", "scim-tokens", body, company=company, dry_run=dry_run)
        return parse(NewScimToken, reply)

    def change_scim_token(
        self,
        action: Literal["revoke", "adopt"],
        *,
        company: UUID,
        token_id: UUID,
        comment: str | None = None,
        dry_run: bool = False,
    ) -> ScimToken:
        path, body = f"scim-tokens/{token_id}/{action}", {"comment": comment}
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(ScimToken, reply)
