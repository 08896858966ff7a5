"""An SMTP server that requires STARTTLS and then a password, and keeps its mail in a folder.

ca.pem          the authority that signed its certificate, for localhost and 127.0.0.1
mail/0001.json  each accepted mail: `to` (a list), `subject`, `text` and `html` (or null)
refuse          while this file exists, mail is answered with 451
"""

import json
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


def body(message: EmailMessage, subtype: str) -> str | None:
    part = message.get_body((subtype,))
    return None if part is None else str(part.get_content()).replace("\r\n", "\n")


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self.refusal = folder / "refuse"
        self.draft = folder / "mail.partial"
        self.mail = folder / "mail"
        self.mail.mkdir(parents=True, exist_ok=True)
        self.count = len(list(self.mail.iterdir()))

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:  # noqa: N802
        if self.refusal.exists():
            return "451 4.3.0 Try again later"
        message = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        saved = {
            "to": envelope.rcpt_tos,
            "subject": str(message.get("subject", "")),
            "text": body(message, "plain"),
            "html": body(message, "html"),
        }
        self.count += 1
        self.draft.write_text(json.dumps(saved))
        self.draft.replace(self.mail / f"{self.count:04}.json")
        return "250 OK"


@contextmanager
def receiver(folder: Path, host: str, port: int, user: str, password: str) -> Iterator[None]:
    def authenticate(
        _server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, given: object
    ) -> AuthResult:
        expected = LoginPassword(user.encode(), password.encode())
        return AuthResult(success=given == expected, handled=False)

    # aiosmtpd warns of its own deprecated attribute at every login.
    logging.getLogger("mail.log").setLevel(logging.ERROR)
    mailbox = Mailbox(folder)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost", host).configure_cert(tls)
    controller = Controller(
        mailbox,
        hostname=host,
        port=port,
        ready_timeout=60,
        server_hostname="localhost",
        tls_context=tls,
        require_starttls=True,
        auth_required=True,
        authenticator=authenticate,
    )
    controller.start()
    try:
        yield
    finally:
        controller.stop()
