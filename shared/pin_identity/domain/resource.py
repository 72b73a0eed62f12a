"""The base of everything that the service shows as JSON."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, PlainSerializer, WithJsonSchema
from pydantic.alias_generators import to_camel

from pin_identity.domain.times import format_instant

Instant = Annotated[
    datetime,
    AwareDatetime,
    PlainSerializer(format_instant, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class Resource(BaseModel):
    """Immutable, and in camelCase as JSON."""

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,  # A cold start pays only for the models that it uses.
    )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def fold_name(name: str) -> str:
    """`userId`, `UserId` and `user_id` are one name."""
    return name.replace("_", "").lower()
