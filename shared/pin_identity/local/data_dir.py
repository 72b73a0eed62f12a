"""The folder that holds the local stack's state, and how other commands find the stack there."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pin_identity.local.errors import StackError
from pin_identity.local.files import write_whole


class DataDir:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().absolute()
        self.postgres = self.path / "postgres"
        self.signing_key = self.path / "signing-key.pem"
        self.projects = self.path / "chessboard.json"
        self.mail = self.path / "mail"
        self.log = self.path / "functions.log"
        self.sample_pending = self.path / "sample.pending"
        self._info = self.path / "stack.json"
        self._settings = self.path / "settings.json"
        self._lock = self.path / "stack.lock"

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        usual = Path(environment.get("XDG_DATA_HOME") or "~/.local/share") / "pin-identity"
        return cls(environment.get("PIN_DATA_DIR", "").strip() or usual)

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Locks the folder for one stack, and clears what the previous one left in it.

        The operating system releases the lock when the process ends, even after `kill -9`.
        """
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self._lock.open("a")
        except OSError as error:
            raise StackError(
                f"PIN_DATA_DIR must be a folder that you can write to. "
                f"{self.path}: {error.strerror}."
            ) from error
        with lock:
            # Try several times: other commands take the lock briefly to see if a stack is running.
            for _ in range(10):
                if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                    break
                time.sleep(0.02)
            else:
                info = self.info()
                raise StackError(
                    f"A local stack is already running from {self.path}"
                    f"{' at ' + info['apiUrl'] if info else ''}. "
                    "Stop it, or give this one another PIN_DATA_DIR."
                )
            self._withdraw()
            if self.log.exists():
                self.log.replace(self.log.with_suffix(".previous.log"))
            yield

    @contextlib.contextmanager
    def with_info_files(
        self, info: Mapping[str, Any], settings: Mapping[str, str]
    ) -> Iterator[None]:
        """Writes the files that tell other commands about the stack, and removes them after."""
        try:
            write_whole(self._settings, json.dumps(settings, indent=2) + "\n")
            write_whole(self._info, json.dumps(info, indent=2) + "\n")
            yield
        finally:
            self._withdraw()

    def info(self) -> dict[str, Any] | None:
        """The contents of `stack.json`, or None when no stack is ready."""
        return self._read(self._info)

    def settings(self) -> dict[str, str] | None:
        """The variables that the running stack gives its functions, or None if none is ready."""
        return self._read(self._settings)

    def not_running(self) -> str:
        return f"No local stack is running from {self.path}. Start one with `pin-identity up`"

    def _read(self, path: Path) -> dict[str, Any] | None:
        try:
            with self._lock.open() as lock:
                if _try_lock(lock.fileno(), fcntl.LOCK_SH):
                    # No stack holds the lock, so the file, if any, is from one that was killed.
                    return None
            return dict(json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _withdraw(self) -> None:
        self._info.unlink(missing_ok=True)
        self._settings.unlink(missing_ok=True)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
