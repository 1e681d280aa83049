"""Long work in a thread, which the interface can watch and stop."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scrapy_webstruct.errors import InputError, WebstructError

logger = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


class Task:
    """Runs one piece of work at a time. The work calls ``report`` often, and stops there."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._is_stopping = threading.Event()
        self._starting = threading.Lock()
        self.title, self.share, self.error = "", 0.0, ""

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def state(self) -> dict[str, Any]:
        running = self.is_running
        return {"running": running, "title": self.title, "share": self.share, "error": self.error}

    def start(self, title: str, work: Callable[[], None]) -> None:
        with self._starting:
            if self.is_running:
                raise InputError("wait for the running task to end, or stop it")
            self._is_stopping.clear()
            self.title, self.share, self.error = title, 0.0, ""
            self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
            self._thread.start()

    def report(self, share: float, title: str = "") -> None:
        if self._is_stopping.is_set():
            raise _Stopped
        self.share, self.title = share, title or self.title

    def stop(self) -> None:
        self._is_stopping.set()
        self.wait()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, work: Callable[[], None]) -> None:
        try:
            with suppress(_Stopped):
                work()
        except (WebstructError, OSError) as error:
            self.error = str(error)
        except Exception as error:
            logger.exception("%s failed", self.title)
            self.error = f"unexpected failure: {error!r}"
