"""Moving the end of access, later or earlier."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.client.replies import Assignment
from pin_identity.console import terms, times
from pin_identity.console.addresses import link
from pin_identity.console.forms import Form
from pin_identity.console.language import _, ngettext
from pin_identity.console.outcomes import attempt
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import ticked
from pin_identity.console.subjects.ticked import Ticked
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit

pages = Pages()


class Move(NamedTuple):
    row: Assignment
    end: datetime | None

    @property
    def is_later(self) -> bool:
        old = self.row.expires_at
        return old is not None and (self.end is None or self.end > old)

    @property
    def is_made(self) -> bool:
        """While a person is blocked, their access can only be shortened."""
        return self.end != self.row.expires_at and (self.row.in_force or not self.is_later)

    @property
    def field(self) -> str:
        """How the preview hands it on. `_shown_moves` reads it."""
        return f"{self.row.assignment_id} {self.end.isoformat() if self.end else ''}"


@pages.form("/access/extend", needs=Can.MANAGE)
def change_end(visit: Visit) -> Response:
    form = visit.form
    chosen = ticked.read(visit)
    has_ends = any(row.expires_at for row in chosen.changeable)
    new_end = terms.read_new_end(form, has_end=has_ends)
    comment = form.comment()

    def write(move: Move, *, dry_run: bool = False) -> Assignment:
        return visit.api.change_term(
            company=visit.company,
            assignment_id=move.row.assignment_id,
            expires_at=move.end,
            comment=comment,
            dry_run=dry_run,
        )

    if form.confirmed:
        outcomes = attempt(_shown_moves(form, chosen), write)
        if outcomes.done and not outcomes.refused:
            return _done(visit, [move for move, _changed in outcomes.done])
        if outcomes.refused and not outcomes.refuse_if_alike(form, is_one_row=chosen.is_one):
            return visit.render("access/extended.html", outcomes=outcomes)
    elif form.accepted:
        moves = [Move(row, new_end.instead_of(row.expires_at)) for row in chosen.changeable]
        made = [move for move in moves if move.is_made]
        if len(made) == 1:
            with form.refusals():
                write(made[0], dry_run=True)
        if form.accepted:
            return visit.render("access/extend_preview.html", chosen=chosen, moves=moves, made=made)
    return visit.render("access/extend.html", chosen=chosen, has_ends=has_ends)


def _shown_moves(form: Form, chosen: Ticked) -> list[Move]:
    """The ends that the preview showed. Working them out again could add the same week twice."""
    rows = {row.assignment_id: row for row in chosen.rows}
    try:
        pairs = (value.partition(" ") for value in form.values.getlist("move"))
        ends = {UUID(id_): datetime.fromisoformat(end) if end else None for id_, _gap, end in pairs}
    except ValueError:
        raise HTTPException(400) from None
    if ends.keys() - rows.keys():
        form.refuse("", _("Nothing was changed, because you may no longer see some of this."))
        return []
    return [Move(rows[id_], end) for id_, end in ends.items()]


def _done(visit: Visit, moves: list[Move]) -> Response:
    if len(moves) > 1:
        message = ngettext("%(num)d end was changed.", "%(num)d ends were changed.", len(moves))
        return visit.done(visit.back(link("/access")), message)
    row, end = moves[0]
    if end:
        message = _("The access now ends %(end)s.", end=times.end(end))
    else:
        message = _("The access now has no end date.")
    return visit.done(visit.back(link(f"/access/{row.assignment_id}")), message)
