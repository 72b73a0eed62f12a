"""A mail server that delivers nothing. It keeps each message in a folder, as an .eml file."""

import asyncio
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from uuid import uuid4

from aiosmtpd.smtp import SMTP, Envelope, Session

from pin_identity.local.files import write_whole

_HOST = "127.0.0.1"


class MailFolder:
    """A context manager that listens on a free port of the loopback address."""

    port: int

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __enter__(self) -> Self:
        # aiosmtpd's own controller cannot ask the system for a free port.
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(self._listen())
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, name="mail", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def variables(self) -> dict[str, str]:
        """The settings that send the functions' mail here."""
        return {
            "PIN_SMTP_HOST": _HOST,
            "PIN_SMTP_PORT": str(self.port),
            "PIN_SMTP_TLS": "none",
            "PIN_SMTP_SECRET_ARN": "",
            "PIN_MAIL_FROM": "pin-identity <access@example.com>",
        }

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        """aiosmtpd calls this with each message. The files' names sort by time."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{uuid4().hex[:6]}.eml"
        text = (envelope.original_content or b"").decode(errors="replace")
        write_whole(self.folder / name, text)
        return "250 Kept"

    def _session(self) -> SMTP:
        return SMTP(self, hostname="localhost", enable_SMTPUTF8=True, loop=self._loop)

    async def _listen(self) -> asyncio.Server:
        return await self._loop.create_server(self._session, _HOST, 0)

    async def _stop(self) -> None:
        self._server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)
