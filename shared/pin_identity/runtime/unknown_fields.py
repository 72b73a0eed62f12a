"""Which unknown fields of a body are refused.

Most are ignored, so that a client can send a larger object than a route needs. But a field that the
caller meant to change the answer must not be: an ignored `endsAt` would make access permanent.
Each function here returns what to tell the caller, or `None` for a field that can be ignored.

The patterns are plain strings, which `re` compiles only if a request has an unknown field.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

from pin_identity.domain.resource import fold_name
from pin_identity.runtime.future_dates import is_future_date

_ALWAYS_REFUSED = r"expir|until|ttl|duration|dry\W?run"

# A word of a name, as camelCase, snake_case, capitals or spaces set it apart.
_WORD = r"[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[a-zа-яё]+"
# These words speak of a start or an end in any name, such as `contractEnd`.
_START = r"start(?:s|ing)?|begin(?:s|ning)?|schedule|scheduled|начал[оа]"
_END = r"end(?:s|ing)?|finish(?:es)?|deadline|validity|lifetime|temporary|окончани[ея]|конец|срок"
_END_IN_ANOTHER_SENSE = r"enduser|frontend|backend"
# These do so only in a name that has nothing but time in it: `validTo`, but not `assignedTo`.
_MAYBE_START = r"from|since|before|nbf|delay|activat(?:es?|ion)|effective(?=at|date|on)|с"
_MAYBE_END = (
    r"to|till?|thr(?:u|ough)|for|after|exp|due|term|termination|period|stops?|revoke|last|live|age"
    r"|ms|seconds|minutes|hours|days|weeks|months|years|до|по"
)
_TIME_WORDS = (
    r"access|active|at|available|by|date|day|effective|grant|in|max|not|on|role|stamp|time"
    r"|up(?=to)|utc|valid|дата|действует|действия"
)
# No name that is made of those words alone is longer, and the limit keeps matching quick.
_LONGEST_TIME_NAME = 32

_ANOTHER_MOMENT = r"at|asat|asof|at(?:date|time)|when"
_A_USER = r"(?:for|target)?(?:user|subject)(?:id)?s?"
_A_TEAM = r"(?:for|target)?team(?:id)?s?"
_WHAT_IS_ASKED_FOR = r"roleid|scopetype|projectgroupid|projectid"
_A_VERDICT = r"approved?|den(?:y|ied)|reject(?:ed)?|decision|verdict"
# These are about a field's value, and so hold whatever the field is called.
_AN_ID_OR_ADDRESS = r"(?i)[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}|[^@\s]+@[^@\s]+"
_A_DURATION = r"(?i)PT?\d[\d.,TYMWDHS]*[YMWDHS]"


def in_any_body(name: str, known: Collection[str]) -> str | None:
    folded = fold_name(name)
    if not re.search(_ALWAYS_REFUSED, folded):
        return None
    if "dry" in folded:
        return "a dry run is asked for in the URL, with ?dryRun=true"
    return _about_the_end(known)


def in_a_body_that_gives_access(
    name: str, texts: Iterable[str], known: Collection[str]
) -> str | None:
    """`texts` are all the strings in the field's value, however deeply they are nested."""
    if _speaks_of_a_start(name):
        return _about_the_start(known)
    if _speaks_of_an_end(name) or any(map(is_future_date, texts)):
        return _about_the_end(known)
    return None


def in_a_new_or_mirrored_user(name: str, texts: Iterable[str]) -> str | None:
    """A directory may send all its dates, so only a misspelling of `blockAt` is refused."""
    if _letters(name).startswith(("block", "blok")) and any(map(is_future_date, texts)):
        return "did you mean blockAt?"
    return None


def in_a_check(name: str, texts: Iterable[str]) -> str | None:
    """A check may carry facts about its resource, dates among them, so this refuses less."""
    if re.fullmatch(_ANOTHER_MOMENT, _letters(name)) or (
        (_speaks_of_a_start(name) or _speaks_of_an_end(name)) and any(map(is_future_date, texts))
    ):
        return "a check is always answered for the present moment"
    return None


def in_a_check_that_names_no_user(name: str, texts: Iterable[str]) -> str | None:
    """Such a check is about the caller, so ignoring `user` would answer for the wrong person."""
    if re.fullmatch(_A_USER, _letters(name)) and any(texts):
        return "the user whom a check is about is its userId"
    return None


def in_an_eligibility_for_everyone(_name: str, texts: Iterable[str]) -> str | None:
    """Ignoring the one person or team that was meant would make the whole company eligible."""
    if _holds(texts, _AN_ID_OR_ADDRESS):
        return "with neither a userId nor a teamId, an eligibility is for everyone"
    return None


def in_a_request(name: str, texts: Iterable[str]) -> str | None:
    """Ignoring the person who was meant would give the role to the caller."""
    if re.fullmatch(f"{_A_USER}|{_A_TEAM}", _letters(name)) and any(texts):
        return "a request is always for the caller"
    return None


def in_an_approval(name: str, texts: Iterable[str]) -> str | None:
    """Ignoring any of these would give more than the approver meant."""
    if re.fullmatch(_A_VERDICT, _letters(name)):
        return "this route always approves, and /deny denies"
    if re.fullmatch(_WHAT_IS_ASKED_FOR, _letters(name)) and any(texts):
        return "an approval can only shorten the term; deny the request, and grant what you mean"
    return "did you mean term?" if _holds(texts, _A_DURATION) else None


def in_an_adoption(name: str, texts: Iterable[str]) -> str | None:
    if ("sponsor" in _letters(name) or re.fullmatch(_A_USER, _letters(name))) and any(texts):
        return "it is always the caller who becomes the sponsor"
    return None


def meant_as(name: str, patterns: Mapping[str, str]) -> str | None:
    """`patterns` has, by a known field, what its other names contain. A misspelling counts too."""
    letters = _letters(name)
    for field, pattern in patterns.items():
        if re.search(pattern, letters) or get_close_matches(letters, [field.lower()], cutoff=0.8):
            return f"did you mean {field}?"
    return None


def _about_the_start(known: Collection[str]) -> str:
    if "startsAt" in known:
        return "the start of a term is startsAt, such as 2030-01-01T09:00:00Z"
    return (
        "this request takes effect at once; to give a user a role from a later instant, "
        "use POST /api/v1/scheduled-grants with startsAt"
    )


def _about_the_end(known: Collection[str]) -> str:
    if "term" in known:
        return "how long the access lasts is term, such as PT4H"
    if "maxTerm" in known and "expiresAt" in known:
        return "the longest term is maxTerm, such as PT8H; the eligibility's own end is expiresAt"
    if "expiresAt" in known:
        return "the end of a term is expiresAt, such as 2030-01-31T18:00:00Z"
    if "blockAt" in known:
        return "the end of all of a user's access is blockAt, and that of one grant its expiresAt"
    return "this request takes no end: only a grant and a change of term have expiresAt"


def _speaks_of_a_start(name: str) -> bool:
    return _has_word(name, _START) or _is_only_time(name, f"{_START}|{_MAYBE_START}")


def _speaks_of_an_end(name: str) -> bool:
    letters = _letters(name)
    return (
        (_has_word(name, _END) and not re.search(_END_IN_ANOTHER_SENSE, letters))
        or _is_only_time(name, f"{_END}|{_MAYBE_END}")
        or bool(get_close_matches(letters, ["expiresat"], cutoff=0.85))
    )


def _holds(texts: Iterable[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, text.strip()) for text in texts)


def _has_word(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word.lower()) for word in re.findall(_WORD, name))


def _is_only_time(name: str, key_words: str) -> bool:
    """Whether the name is one of `key_words` with only words of time around it.

    It goes by the letters alone, since names match in any case and `validTo` may come as `validto`.
    """
    letters = _letters(name)
    pattern = f"(?:{_TIME_WORDS})*(?:{key_words})(?:{_TIME_WORDS}|{_MAYBE_END})*"
    return len(letters) <= _LONGEST_TIME_NAME and bool(re.fullmatch(pattern, letters))


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))
