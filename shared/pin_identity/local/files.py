"""Writing the local stack's small files."""

import os
import tempfile
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """Readers, and a crash, see the old content or the new. Only the owner can read it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
