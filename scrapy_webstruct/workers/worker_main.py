"""The program that a worker process runs, and the messages that it trades with its pool.

The first message is the pickled extractor, and each later one a function with its arguments.
Each is answered twice: with a receipt, then ``(value, None)`` or ``(None, exception)``. A receipt
gives the CPU seconds of the function before.
"""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from scrapy_webstruct.errors import WebstructError

_LENGTH_BYTES = 8
_PR_SET_PDEATHSIG = 1
_WARM_UP_PAGE = "<p>Birch Ltd, 14 Mill Row, Leeds. Tel. +44 113 496 0123, info@example.com</p>"


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    prefix = stream.read(_LENGTH_BYTES)
    length = int.from_bytes(prefix)
    message = stream.read(length)
    if len(prefix) < _LENGTH_BYTES or len(message) < length:
        raise EOFError
    return message


def _failure(error: Exception) -> bytes:
    error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        message = pickle.dumps((None, error))
        pickle.loads(message)
    except Exception:
        return pickle.dumps((None, WebstructError(f"{type(error).__name__}: {error}")))
    return message


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    """End the process as soon as the pool's end of the pipe closes, even in mid-page."""
    try:
        while True:
            inbox.put(receive(requests))
    finally:
        os._exit(0)


def _die_with_parent() -> None:
    """Have the kernel end us too, since ``_listen`` cannot run while C code holds the GIL."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _answer(extractor: Any, request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(extractor, *arguments), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        return _failure(error)


@contextmanager
def kept_from_collector() -> Iterator[None]:
    """For loading the model, which each full collection would walk until ``gc.unfreeze``."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a user's feature function prints must not end up among the replies.
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    def take(cpu_seconds: float = 0) -> bytes:
        message = inbox.get()
        send(replies, b"%f" % cpu_seconds)
        return message

    with kept_from_collector():
        try:
            extractor = pickle.loads(take())
        except Exception as error:
            send(replies, _failure(error))
            return
        # Whatever loads on first use should not count against the first page's time limit.
        _answer(extractor, pickle.dumps((extract_page, (_WARM_UP_PAGE, None, None))))
    send(replies, pickle.dumps((None, None)))
    cpu_seconds = 0.0
    while True:
        request, started = take(cpu_seconds), time.process_time()
        send(replies, _answer(extractor, request))
        cpu_seconds = time.process_time() - started


def extract_page(extractor: Any, html: bytes | str, url: str | None, encoding: str | None) -> Any:
    result = extractor.extract(html, url=url, encoding=encoding)
    _ = result.entities  # now, where a failure counts against this page alone
    return result


class ExtractorRecipe:
    """Unpickles as an extractor, so that a pool's owner need not load the model too."""

    def __init__(self, **arguments: Any) -> None:
        self._arguments = arguments

    def build(self) -> Any:
        return _build_extractor(self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _build_extractor, (self._arguments,)


def _build_extractor(arguments: dict[str, Any]) -> Any:
    from scrapy_webstruct.contacts.extractor import ContactExtractor

    return ContactExtractor(**arguments)


if __name__ == "__main__":
    try:
        main()
    except BrokenPipeError:
        os._exit(0)
