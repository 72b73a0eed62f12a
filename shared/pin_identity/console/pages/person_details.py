"""Inviting a person, and correcting their details."""

from typing import Literal
from uuid import UUID

from starlette.responses import Response

from pin_identity.client.errors import Refused
from pin_identity.console.choices import ROLES
from pin_identity.console.forms import Form
from pin_identity.console.language import _
from pin_identity.console.pickers import pick
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.people import address_of, get_person, read_block_at
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.errors import Code

pages = Pages()

# An invitation's role is held in the whole company, with no end and no comment.
_NOT_WITH_AN_INVITATION = ("maxTerm", "commentRequired")


@pages.form("/people/invite", needs=Can.EDIT_PEOPLE)
def invite(visit: Visit) -> Response:
    form = visit.form
    name, email, phone = form.text("full_name", required=True), _email(form), _phone(form)
    role = pick(visit, form, "role", ROLES) if visit.viewer.can(Can.MANAGE_ALL) else None
    if "role" not in form.fields and (form.values.get("role") or form.values.get("role_id")):
        form.refuse("role", _("Your rights do not cover this."))
    block_at = read_block_at(form)
    if form.accepted:
        with form.refusals():
            try:
                user = visit.api.invite_user(
                    company=visit.company,
                    full_name=name,
                    email=email,
                    phone=phone,
                    role_id=role.role_id if role else None,
                    block_at=block_at,
                    dry_run=not form.confirmed,
                )
            except Refused as refused:
                needs_an_end = refused.code == Code.DELEGATION_EXCEEDED
                if not (needs_an_end or refused.rule in _NOT_WITH_AN_INVITATION):
                    raise
                advice = _(
                    "This role cannot come with an invitation, which gives it with no end and no "
                    "reason. Invite them without it, and then grant it."
                )
                form.refuse("role", advice)
            else:
                if form.confirmed:
                    message = _("%(name)s is invited.", name=user.full_name)
                    return visit.done(address_of(user), message)
                return visit.render("people/invite_preview.html", user=user, role=role)
    return visit.render("people/invite.html")


@pages.form("/people/{user_id:uuid}/edit", needs=Can.EDIT_PEOPLE)
def edit(visit: Visit, user_id: UUID) -> Response:
    form, user = visit.form, get_person(visit, user_id)
    form.start_with(full_name=user.full_name, email=user.email, phone=user.phone)
    name, phone = form.text("full_name", required=True), _phone(form)
    # A form that was sent with an address is judged by the API, whoever sent it.
    may_change_address = visit.viewer.can(Can.FULL_CONTROL) and not user.synced
    has_address = "email" in form.values if form.sent else may_change_address
    email = _email(form) if has_address else user.email

    clear: list[Literal["email", "phone"]] = []
    if user.email and not email:
        clear.append("email")
    if user.phone and not phone:
        clear.append("phone")
    if form.accepted:
        if (name, email, phone) == (user.full_name, user.email, user.phone):
            return visit.done(visit.back(address_of(user)), _("The details are saved."))
        # The address decides who signs in as this person, so its change is shown first.
        is_preview = email != user.email and not form.confirmed
        with form.refusals():
            edited = visit.api.edit_user(
                company=visit.company,
                user_id=user_id,
                full_name=name,
                email=email if email != user.email else None,
                phone=phone,
                clear=clear,
                dry_run=is_preview,
            )
            if is_preview:
                return visit.render("people/edit_preview.html", user=user, edited=edited)
            return visit.done(visit.back(address_of(user)), _("The details are saved."))
    return visit.render("people/edit.html", user=user)


def _email(form: Form) -> str | None:
    return form.text("email", longest=limits.EMAIL_LENGTH) or None


def _phone(form: Form) -> str | None:
    return form.text("phone", longest=limits.PHONE_LENGTH) or None
