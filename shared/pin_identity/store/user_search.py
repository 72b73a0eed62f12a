"""The table `user_search`, which finds the few users whose name or address may hold some text.

Triggers on `users` keep it. It only narrows a search down, and `HOLDS_TEXT` has the last word.
"""

from pin_identity.domain.pages import Window
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.store.database import Database, Parameters
from pin_identity.store.pages import cursor_values
from pin_identity.store.rows import scalar
from pin_identity.store.timeouts import LONGEST_SILENCE

# Unlike LIKE, strpos gives no character a special meaning.
HOLDS_TEXT = "(strpos(folded_name, %(search)s) > 0 OR strpos(folded_email, %(search)s) > 0)"
IS_CANDIDATE = "user_id = ANY (%(candidates)s::uuid[])"

# A text is common if one row in this many holds it, or if more users than `_MOST` may.
_TRIED_FOR_EACH_ROW = 20
_MOST = 2000
_PIECE_LENGTH = 3


def candidates(
    db: Database, listed: str, matches: str, *, values: Parameters, window: Window, within: Within
) -> str | None:
    """The text of an array that has at least every user who holds `values["search"]`.

    It is `None` if walking the list costs less, because the text is common or the list is short.
    `listed` is the list without the search, from `in_order`. `matches` judges a row `i` of it.
    """
    with db.waiting_at_most(LONGEST_SILENCE):
        found: str | None = db.query(
            f"""SELECT CASE
                WHEN EXISTS (
                    SELECT FROM ({listed} LIMIT %(tried)s) i WHERE {matches} OFFSET %(rows)s)
                    OR NOT EXISTS ({listed} OFFSET %(tried)s) THEN NULL
                ELSE (
                    SELECT coalesce(array_agg(user_id), '{{}}')::text FROM (
                        SELECT user_id FROM identity.user_search
                        WHERE pieces @@ %(pieces)s::tsquery LIMIT %(most)s + 1) found
                    HAVING count(*) <= %(most)s) END""",
            scalar,
            **values,
            **cursor_values(window),
            rows=window.limit,
            tried=_TRIED_FOR_EACH_ROW * window.limit,
            pieces=_query(str(values["search"]), within),
            most=_MOST,
        )
    return found


def _query(folded: str, within: Within) -> str:
    """Asks for pieces as the database function `search_pieces` cuts them."""
    # Most of a company shares a domain, so its pieces would take long to read and rule out nobody.
    mailbox, at, _ = folded.partition("@")
    if len(mailbox) >= _PIECE_LENGTH:
        folded = mailbox + at
    starts = range(len(folded) - _PIECE_LENGTH + 1)
    terms = [_quoted(folded[start : start + _PIECE_LENGTH]) for start in starts]
    # A text that is shorter than a piece is the beginning of one.
    terms = terms or [f"{_quoted(folded)}:*"]
    if within is not ALL_COMPANIES:
        terms.append(_quoted(f"C{within}"))
    return " & ".join(terms)


def _quoted(piece: str) -> str:
    return "'" + piece.replace("\\", "\\\\").replace("'", "''") + "'"
