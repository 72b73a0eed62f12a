"""A role's permissions in words, and the fields in which they are edited."""

import re
from collections.abc import Collection
from typing import NamedTuple

from pin_identity.console.forms import Form
from pin_identity.console.language import N_, _
from pin_identity.domain import limits
from pin_identity.domain.roles import Right

# What a role's code and a permission are made of.
_CODE = re.compile(r"[A-Za-z0-9.:_-]+")
_SEPARATORS = re.compile(r"[\s,;]+")
_RIGHTS: dict[str, tuple[str, str]] = {
    Right.READ: (
        N_("See access"),
        N_("See who has access, wherever the role is held."),
    ),
    Right.MANAGE: (
        N_("Manage access"),
        N_("Grant and revoke any role and decide requests, wherever the role is held."),
    ),
    Right.USERS: (
        N_("Manage people"),
        N_("Invite, block and offboard people. It counts only when held in the whole company."),
    ),
    Right.ROLES: (
        N_("Manage roles"),
        N_("Edit roles and their policies. It counts only when held in the whole company."),
    ),
    Right.PLATFORM: (
        N_("Run the platform"),
        N_("Work in every company. Only the platform's staff can have this."),
    ),
}
# The checkbox for each right that a company can put into a role.
_BOXES: dict[str, str] = {
    f"right_{right.name.lower()}": right for right in map(Right, _RIGHTS) if right != Right.PLATFORM
}


class Wording(NamedTuple):
    label: str
    meaning: str


class Described(NamedTuple):
    # The rights over this service.
    rights: list[Wording]
    # The permissions of other services, which only they can explain.
    others: list[str]


def describe(permissions: Collection[str]) -> Described:
    rights = [_wording(right) for right in _RIGHTS if right in permissions]
    return Described(rights, sorted(each for each in permissions if each not in _RIGHTS))


def in_words(permissions: Collection[str]) -> str:
    rights, others = describe(permissions)
    return ", ".join([*(right.label for right in rights), *others])


def boxes() -> dict[str, Wording]:
    return {name: _wording(right) for name, right in _BOXES.items()}


def form_values(permissions: Collection[str]) -> dict[str, str]:
    """What `Form.start_with` needs in order to show these permissions."""
    ticked = {name: "yes" for name, right in _BOXES.items() if right in permissions}
    return ticked | {"permissions": "\n".join(describe(permissions).others)}


def read_permissions(form: Form) -> list[str]:
    """Those that were ticked, and those that were typed or pasted."""
    typed = [word for word in _SEPARATORS.split(form.declare("permissions")) if word]
    for word in typed:
        if fault := _fault(word):
            form.refuse("permissions", fault)
    ticked = {str(right) for name, right in _BOXES.items() if form.flag(name)}
    wanted = sorted(ticked | {word.lower() for word in typed})
    if len(wanted) > (most := limits.PERMISSIONS_PER_ROLE):
        form.refuse("permissions", _("A role can have at most %(most)d permissions.", most=most))
    return wanted


def read_code(form: Form) -> str:
    code = form.text("code", required=True, longest=limits.CODE_LENGTH)
    if not _CODE.fullmatch(code):
        form.refuse("code", _("Use only Latin letters, digits and . : - _ with no spaces."))
    return code


def _fault(word: str) -> str | None:
    most = limits.PERMISSION_LENGTH
    if len(word) > most:
        return _("“%(word)s…” is longer than %(most)d characters.", word=word[:most], most=most)
    if not _CODE.fullmatch(word):
        return _("“%(word)s” may have only Latin letters, digits and . : - _", word=word)
    if word.lower().startswith("identity.platform."):
        return _("Only the platform's staff can have “%(word)s”.", word=word)
    return None


def _wording(right: str) -> Wording:
    label, meaning = _RIGHTS[right]
    return Wording(_(label), _(meaning))
