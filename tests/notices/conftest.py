import asyncio
import ssl
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import SMTP, AuthResult

from pin_identity.adapters import secrets
from pin_identity.local.mail import MailFolder
from tests.deployment.database import certificate


class Smtp(MailFolder):
    """aiosmtpd on loopback, which demands STARTTLS and a login, and keeps mail in memory."""

    def __init__(self, pem):
        super().__init__(folder=None)
        self.pem, self.password = pem, "first"
        self.logins, self.received = [], []
        # An address's answer to RCPT, and to DATA, in place of success.
        self.refusing, self.rejecting = {}, {}
        # Called in a thread, while the sender waits for its answer to DATA.
        self.meanwhile = lambda: None
        self.options = {}

    @property
    def variables(self):
        return super().variables | {
            "PIN_SMTP_TLS": "starttls",
            "PIN_SMTP_CA_FILE": str(self.pem),
            "PIN_SMTP_SECRET_ARN": "smtp",
        }

    @property
    def recipients(self):
        return [mail.to for mail in self.received]

    def tls(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.pem, self.pem.with_suffix(".key"))
        return context

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusing:
            envelope.rcpt_tos.append(address)
        return self.refusing.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        (to,) = envelope.rcpt_tos
        await asyncio.to_thread(self.meanwhile)
        if to not in self.rejecting:
            raw = envelope.original_content
            message = message_from_bytes(raw, policy=policy.default)
            lines = message.get_content().splitlines()
            self.received.append(SimpleNamespace(to=to, raw=raw, message=message, lines=lines))
        return self.rejecting.get(to, "250 OK")

    def _session(self):
        options = {
            "tls_context": self.tls(),
            "require_starttls": True,
            "auth_required": True,
            "authenticator": self._authenticate,
        }
        return SMTP(self, hostname="localhost", loop=self._loop, **options | self.options)

    def _authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password.decode())
        return AuthResult(success=self.logins[-1] == self.password, handled=False)


class Secret:
    """Stands in for Secrets Manager behind its cache, which keeps a value until told to fetch."""

    value = cached = '{"username": "sample", "password": "first"}'

    def get(self, name, *, force_fetch, max_age):
        if force_fetch:
            self.cached = self.value
        return self.cached


@pytest.fixture(scope="session")
def pem(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("smtp"), "smtp", "127.0.0.1")


@pytest.fixture
def secret(monkeypatch):
    secret = Secret()
    monkeypatch.setattr(secrets, "_provider", lambda: secret)
    return secret


@pytest.fixture
def smtp(service, pem, secret):
    with Smtp(pem) as server:
        service.configure(**server.variables, PIN_LANGUAGE="en")
        yield server
