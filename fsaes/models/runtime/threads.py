"""Work that goes on in the background."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any


def in_background(function: Callable[..., Any], *arguments: Any) -> Future:
    """Python waits for an executor's threads as it exits, so a hung server would outlast Ctrl+C."""
    future: Future = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
