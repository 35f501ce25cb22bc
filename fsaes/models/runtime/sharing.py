"""Let the judges of one experiment share their replies, wherever in it they are made."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fsaes.models.runtime.reply import Reply

SHARED: ContextVar[dict[str, Reply]] = ContextVar("shared replies")


def new_replies() -> dict[str, Reply]:
    return SHARED.get({})


@contextmanager
def sharing_replies() -> Iterator[None]:
    token = SHARED.set(new_replies())
    try:
        yield
    finally:
        SHARED.reset(token)
