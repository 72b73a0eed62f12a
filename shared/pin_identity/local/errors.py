"""The one error that the local stack raises for what its user can put right."""


class StackError(Exception):
    """The message names the cause and, where there is one, the next step."""
