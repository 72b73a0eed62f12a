"""Reads the ids in a question or a record."""

from binascii import unhexlify
from uuid import UUID

_MOST_REMEMBERED = 16_384  # Of each kind of id. That many take 3 MB.
_LONGEST_SPELLING = 100


def as_bytes(name: str, id: object) -> bytes:
    """The id's 16 bytes. Raises `ValueError`, naming `name`, for anything that is not a UUID."""
    if isinstance(id, str) and len(id) <= _LONGEST_SPELLING:
        # `UUID(id)` would take most of a check's time, and it accepts signs, underscores and `0x`.
        try:
            value = unhexlify(id.replace("-", ""))
        except ValueError:
            value = _unwrapped(id)
        if len(value) == 16:
            return value
    elif isinstance(id, UUID):
        return id.int.to_bytes(16)
    raise ValueError(f"{name} must be a UUID, and {id!r:.80} is not.")


def as_text(name: str, id: object) -> str:
    """The id in lower case with hyphens, as the service writes it. Raises as `as_bytes` does."""
    digits = as_bytes(name, id).hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


class Keys(dict[UUID | str | None, bytes | None]):
    """Gives the key for an id of one kind: a prefix, and then the id's bytes. None gives None.

    It remembers its answers. The same places keep coming up, reading their ids would take half of
    a check's time, and users with a role in the same place then share one key.
    """

    def __init__(self, name: str, prefix: bytes) -> None:
        self.name, self.prefix = name, prefix

    def __missing__(self, id: UUID | str | None) -> bytes | None:
        key = None if id is None else self.prefix + as_bytes(self.name, id)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[id] = key
        return key


def _unwrapped(id: str) -> bytes:
    """The bytes of an id inside spaces, braces or a URN, or no bytes."""
    digits = id.strip().lower().removeprefix("urn:").removeprefix("uuid:").strip("{}")
    try:
        return unhexlify(digits.replace("-", ""))
    except ValueError:
        return b""
