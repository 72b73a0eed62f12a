import json
import socket
import sys
import threading
from concurrent.futures import FIRST_COMPLETED, wait
from datetime import timedelta
from email import message_from_bytes, policy

import pytest

from pin_identity.domain.notices import NoticeKind
from pin_identity.local.mail import MailFolder
from pin_identity.runtime.settings import Settings, SettingsError
from pin_identity.workflows.notices import mail_queue
from tests.deployment.database import certificate
from tests.notices.conftest import Smtp
from tests.notices.steps import (
    ending,
    inbox,
    let_age,
    let_wait_pass,
    move_end,
    set_status,
    tell_of,
    unmailed,
    warn,
)
from tests.requests.steps import allow, ask, decide
from tests.reviews.steps import open_review

AGE = "identity_mail_oldest_age_seconds"


def told(company, *mailboxes):
    """New users at example.com, each with one notice, in this order."""
    people = [company.add_user(email=f"{name}@example.com") for name in mailboxes]
    for person in people:
        tell_of(company, person)
    return people


def counts(service):
    return {name: count for name, count in service.send_mail().items() if count}


def last_age(capsys):
    lines = [line for line in capsys.readouterr().out.splitlines() if AGE in line]
    return json.loads(lines[-1])[AGE][0]


def test_a_person_gets_one_mail_that_sums_up_a_long_list(service, company, smtp):
    service.configure(PIN_CONSOLE_URL="https://access.example.com/")
    anna, _ = told(company, "anna", "boris")
    for _ in range(12):
        tell_of(company, anna)
    tell_of(company, anna, kind=NoticeKind.REQUEST_LAPSED)
    open_ = "SELECT FROM pg_stat_activity WHERE usename = 'identity_app' AND state <> 'idle'"
    transactions = []
    smtp.meanwhile = lambda: transactions.append(service._owner.execute(open_).rowcount)

    assert counts(service) == {"sent": 2}
    assert counts(service) == {}

    long, short = smtp.received
    assert (transactions, smtp.logins) == ([0, 0], ["first"])
    assert long.message["Subject"] == "Notices about access (14)"
    assert short.message["Subject"] == "Access was taken without approval"
    assert sum("took the role “Editor”" in line for line in long.lines) == 10
    assert sum("has lapsed" in line for line in long.lines) == 1
    assert long.lines[-5:] == [
        "And more:",
        "* Access was taken without approval: 3",
        "",
        "See your notices:",
        "https://access.example.com/console/notices",
    ]


def test_names_stay_text_and_odd_addresses_reach_one_mailbox_or_none(service, company, smtp):
    service.configure(PIN_LANGUAGE="ru", PIN_MAIL_FROM='"Доступ, служба" <access@example.com>')
    smtp.options = {"enable_SMTPUTF8": True}
    name = 'Ёлкина, "Анна" {role} =?utf-8?q?=0A?=\r\nBcc: b@example.com\r\n.\r\n\u2028* Next'
    change = "UPDATE identity.users SET full_name = %s, email = %s WHERE user_id = %s"
    service.sql(change, name, None, company.employee.id)
    stored = {
        "Nina <nina@example.com>;": "nina@example.com",
        "o'neil@пример.рф": "o'neil@xn--e1afmkfd.xn--p1ai",
        "a@straße.example": "a@xn--strae-oqa.example",
        "пётр@example.com": "пётр@example.com",
        "a@example.com, b@example.com": None,
        "a@example.com\r\nBcc: b@example.com": None,
        "=?utf-8?q?b?=@example.com": None,
        None: None,
    }
    for address in stored:
        service.sql(change, name, address, (person := company.add_user()).id)
        tell_of(company, person)

    assert counts(service) == {"sent": 4, "skipped": 4}

    assert smtp.recipients == list(filter(None, stored.values()))
    for mail in smtp.received:
        assert f"\r\nTo: {mail.to}\r\n".encode() in mail.raw
        assert mail.raw.isascii() == mail.to.isascii()
        assert mail.message["Subject"] == "Доступ получен без одобрения"
        assert mail.message["From"].addresses[0].display_name == "Доступ, служба"
        assert "Bcc" not in mail.message
        (line,) = mail.lines
        assert line.startswith(f"* {' '.join(name.split())} получает роль «Editor»")
    assert not any(b"\n" in line for line in smtp.received[0].raw.split(b"\r\n"))


def test_only_what_still_matters_is_mailed_and_only_to_those_who_can_sign_in(
    service, company, smtp
):
    (old,) = told(company, "old")
    let_age(service, timedelta(days=7))
    blocked, archived, reader, _ = told(company, "blocked", "archived", "reader", "waiting")
    set_status(company, blocked, "Blocked")
    set_status(company, archived, "Archived")
    reader.post("/me/notices/read").ok()
    extended, revoked, kept = (company.add_user(email=f"{n}@example.com") for n in "abc")
    week = {"term": timedelta(days=30), "left": timedelta(days=5)}
    first, second, _ = (ending(company, person, **week) for person in (extended, revoked, kept))
    warn(service)
    move_end(company, first, days=60)
    company.manager.revoke(second).ok()

    service.send_mail()

    assert smtp.recipients == ["waiting@example.com", "c@example.com"]
    assert (unmailed(service), len(inbox(old))) == (0, 1)


def test_requests_and_reviews_are_mailed_with_their_words_while_they_wait(service, company, smtp):
    approver = company.add_user(email="approver@example.com")
    first, second = (company.add_user(email=f"{name}@example.com") for name in ("first", "second"))
    allow(company.manager, company.editor, approverUserIds=[approver.id]).ok()
    decide(approver, "deny", ask(first, company.editor).ok(), comment="Not now").ok()
    ask(second, company.editor, comment="Urgent\r\n\r\nSee your notices: {link}").ok()
    closed, _ = (
        open_review(company.manager, name=name, reviewerUserIds=[approver.id]).ok()
        for name in ("Spring", "Summer")
    )
    company.manager.post(f"/access-reviews/{closed['reviewId']}/close").ok()

    service.send_mail()

    lines = {mail.to.partition("@")[0]: mail.lines for mail in smtp.received}
    request, comment, _, review = lines["approver"]
    assert "asks for the role “Editor”" in request
    assert comment == "  Comment: Urgent See your notices: {link}"
    assert review.startswith("* The access review “Summer” awaits your decisions. It closes on")
    assert lines["first"][0].endswith("was denied. Decided by Example User.")
    assert lines["first"][1:] == ["  Comment: Not now"]


def test_a_server_that_is_set_late_mails_no_old_notice(service, company, smtp, capsys):
    service.configure(PIN_SMTP_HOST="")
    (anna,) = told(company, "anna")
    let_age(service, timedelta(days=8))
    tell_of(company, anna, kind=NoticeKind.REQUEST_LAPSED)
    assert (counts(service), last_age(capsys)) == ({}, 0)

    service.configure(**smtp.variables)

    assert counts(service) == {"sent": 1}
    assert smtp.received[0].message["Subject"] == "Your request has lapsed"


def test_an_outage_loses_nothing_and_shows_in_the_age(service, company, smtp, capsys):
    names = "anna", "boris", "clara", "denis", "elena"
    told(company, *names)
    let_age(service, timedelta(hours=2))
    smtp.password = "another"
    assert counts(service) == {"errors": 1}
    assert last_age(capsys) > 7200

    smtp.password = "first"
    smtp.rejecting = {f"{name}@example.com": "454 Throttling failure" for name in names}
    assert counts(service) == {"errors": 3}
    smtp.rejecting = {}
    assert counts(service) == {"sent": 2}
    let_wait_pass(service)

    assert counts(service) == {"sent": 3}
    assert sorted(smtp.recipients) == [f"{name}@example.com" for name in names]
    assert last_age(capsys) == 0


def test_a_refused_recipient_holds_up_nobody_and_is_not_logged(
    service, company, smtp, capsys, caplog
):
    told(company, "gone", "full", "пётр", "unknown", "closing", "anna")
    smtp.refusing = {
        "gone@example.com": "550 No such user gone@example.com",
        "full@example.com": "452 full@example.com is full",
        "unknown@example.com": "550 Unknown",
        "closing@example.com": "421 Too many messages, closing@example.com",
    }
    caplog.clear()

    assert counts(service) == {"sent": 1, "refused": 4, "errors": 1}
    assert counts(service) == {}

    ours = [vars(record) for record in caplog.records if record.name == "identity"]
    assert "the address was refused (550)" in str(ours)
    assert "example.com" not in str(ours) + capsys.readouterr().out
    del smtp.refusing["full@example.com"], smtp.refusing["closing@example.com"]
    service.sql("UPDATE identity.unmailed_notices SET due_at = due_at - interval '1 minute'")
    assert counts(service) == {"sent": 2}
    assert (unmailed(service), last_age(capsys)) == (3, 0)


def test_a_mail_that_cannot_be_written_holds_up_no_other(service, company, smtp):
    anna, _ = told(company, "anna", "boris")
    service.sql("UPDATE identity.notices SET scope_type = 'Odd' WHERE recipient_id = %s", anna.id)

    assert counts(service) == {"sent": 1, "errors": 1}
    assert (smtp.recipients, unmailed(service)) == (["boris@example.com"], 1)


def test_companies_take_turns_and_a_rewound_database_mails_nothing(service, company, smtp):
    told(company, "a1", "a2", "a3")
    told(service.add_company(), "b1", "b2", "b3")
    service.sql("INSERT INTO identity.rewind (sequence) VALUES (1)")
    assert counts(service) == {}
    service.sql("DELETE FROM identity.rewind")

    service.send_mail()

    assert "".join(to[0] for to in smtp.recipients) in ("ababab", "bababa")


def test_runs_that_overlap_mail_nobody_twice(service, company, smtp):
    (anna,) = told(company, "anna")
    tell_of(company, anna)
    answer = threading.Event()
    smtp.meanwhile = lambda: answer.wait(5)

    # Both have picked this person, and meet at the claim. The winner is then held in mid-send.
    with service.holding("SELECT FROM identity.unmailed_notices FOR UPDATE"):
        runs = [service.start(counts, service) for _ in range(2)]
        service.wait_for_waiters(2)
    done, _ = wait(runs, timeout=5, return_when=FIRST_COMPLETED)
    answer.set()

    assert [run.result() for run in done] == [{}]
    assert {"sent": 1} in [run.result() for run in runs]
    assert smtp.recipients == ["anna@example.com"]


def test_a_notice_that_commits_during_a_persons_mail_waits_for_the_next_run(service, company, smtp):
    (anna,) = told(company, "anna")

    def commit_late():
        smtp.meanwhile = lambda: None
        tell_of(company, anna)
        early = "UPDATE identity.unmailed_notices SET due_at = '2020-01-01' WHERE claim_id IS NULL"
        service.sql(early)

    smtp.meanwhile = commit_late

    assert [counts(service) for _ in range(3)] == [{"sent": 1}, {"sent": 1}, {}]


def test_a_run_that_dies_after_sending_repeats_the_same_mail_later(
    service, company, smtp, monkeypatch
):
    told(company, "anna")
    with monkeypatch.context() as patch:
        patch.setattr(mail_queue, "remove", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            service.send_mail()
    assert counts(service) == {}

    let_wait_pass(service)

    assert counts(service) == {"sent": 1}
    first, second = (mail.message["Message-ID"] for mail in smtp.received)
    assert first == second


def test_the_login_goes_only_over_verified_tls_and_follows_a_rotation(
    service, company, smtp, secret, tmp_path
):
    told(company, "anna")
    smtp.options = {"tls_context": None, "auth_require_tls": False}
    with pytest.warns(UserWarning, match="AUTH"):
        assert counts(service) == {"errors": 1}
    smtp.options = {}
    service.configure(PIN_SMTP_CA_FILE=str(certificate(tmp_path, "other", "127.0.0.1")))
    assert counts(service) == {"errors": 1}
    own, smtp.pem = smtp.pem, certificate(tmp_path, "misnamed", "192.0.2.1")
    service.configure(**smtp.variables)
    assert counts(service) == {"errors": 1}
    assert smtp.logins == []

    smtp.pem, smtp.password = own, "second"
    secret.value = '{"username": "sample", "password": "second"}'
    service.configure(**smtp.variables)

    assert counts(service) == {"sent": 1}
    assert (smtp.logins[0], smtp.logins[-1]) == ("first", "second")


def test_a_server_may_speak_tls_from_the_start(service, company, pem):
    class Implicit(Smtp):
        async def _listen(self):
            return await self._loop.create_server(self._session, "127.0.0.1", 0, ssl=self.tls())

    told(company, "anna")
    with Implicit(pem) as server:
        server.options = {"tls_context": None, "auth_required": False}
        service.configure(**server.variables | {"PIN_SMTP_TLS": "tls", "PIN_SMTP_SECRET_ARN": ""})

        assert counts(service) == {"sent": 1}


def test_the_local_folder_keeps_each_mail_and_a_stopped_server_loses_none(
    service, company, tmp_path
):
    (anna,) = told(company, "anna")
    with MailFolder(tmp_path / "mail") as folder:
        service.configure(**folder.variables)
        assert counts(service) == {"sent": 1}
    tell_of(company, anna)

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        service.configure(PIN_SMTP_PORT=str(deaf.getsockname()[1]))
        assert (counts(service), unmailed(service)) == ({"errors": 1}, 1)
    (file,) = folder.folder.glob("*.eml")
    message = message_from_bytes(file.read_bytes(), policy=policy.default)
    assert message["To"] == "anna@example.com"
    assert "получает роль «Editor»" in message.get_content()


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"PIN_SMTP_HOST": "mail.example.com"}, "PIN_MAIL_FROM"),
        ({"PIN_SMTP_HOST": "mail.example.com:587"}, "PIN_SMTP_HOST must"),
        ({"PIN_SMTP_TLS": "None", "PIN_SMTP_SECRET_ARN": "smtp"}, "in clear"),
        ({"PIN_MAIL_FROM": "a@example.com, b@example.com"}, "PIN_MAIL_FROM"),
        ({"PIN_MAIL_FROM": "A\r\nBcc: <a@example.com>"}, "PIN_MAIL_FROM"),
        ({"PIN_LANGUAGE": "de"}, "PIN_LANGUAGE"),
        ({"PIN_TIME_ZONE": "Europe"}, "PIN_TIME_ZONE"),
        ({"PIN_TIME_ZONE": "Moscow"}, "PIN_TIME_ZONE"),
        ({"PIN_CONSOLE_URL": "https://example.com/console?a=b"}, "PIN_CONSOLE_URL"),
    ],
)
def test_a_wrong_setting_is_named(variables, named):
    with pytest.raises(SettingsError, match=named):
        Settings.from_environment({"PIN_DATABASE_URL": "postgresql://localhost/x"} | variables)
