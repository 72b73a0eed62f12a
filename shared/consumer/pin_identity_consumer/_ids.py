"""Reads the ids in a question or a record."""

from typing import Any
from uuid import UUID


def as_bytes(name: str, id: UUID | str | None) -> bytes:
    """The id's 16 bytes. Raises `ValueError`, naming `name`, for anything that is not a UUID."""
    if isinstance(id, str):
        # `UUID(id)` takes four times as long, and accepts signs, underscores and `0x`.
        digits = id.replace("-", "")
        if len(digits) != 32:
            digits = digits.strip().lower().removeprefix("urn:").removeprefix("uuid:").strip("{}")
        try:
            if len(digits) == 32 and len(value := bytes.fromhex(digits)) == 16:
                return value
        except ValueError:
            pass
    elif isinstance(id, UUID):
        return id.bytes
    raise ValueError(f"{name} must be a UUID, and {id!r:.80} is not.")


def as_optional_bytes(name: str, id: Any) -> bytes | None:
    return None if id is None else as_bytes(name, id)
