"""The error that every office format shares."""

from blowsh.errors import FetchError, brief


def damaged(kind: str, error: BaseException) -> FetchError:
    cause = f"the {kind} is damaged or cut short ({brief(str(error), 100)})"
    return FetchError("bad_document", cause, "Get a fresh copy, or save it again")
