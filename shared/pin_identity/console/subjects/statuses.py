"""The status filter of a list of things that are retired but never deleted, such as roles."""

from pin_identity.console.forms import Form


def read_status(filters: Form, retired: str) -> str | None:
    """The status to ask the API for. Only what is active is listed, unless the filter says more.

    `retired` is the API's word for the rest. `field.status` draws the field.
    """
    status = filters.choice("status", ["Active", retired, "All"]) or "Active"
    return None if status == "All" else status
