"""A pool of extraction processes in which one bad page costs only that page.

Workers are plain subprocesses. Unlike those of ``multiprocessing`` they never import the user's
main script, so that script needs no ``__main__`` guard on any platform.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, NamedTuple, Self, TypeVar, cast

from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.errors import ModelError, WebstructError
from scrapy_webstruct.workers import worker_main

T = TypeVar("T")

_START_SECONDS = 120.0
_START_ATTEMPTS = 3
_TICK_SECONDS = 0.1
# A start costs about a second of CPU time, so a burst of pages is no reason for another worker.
_LAG_SECONDS = 0.5
_PIPE_BYTES = 1 << 20
_THREAD_LIMITS = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class WorkerError(WebstructError):
    """A page was lost with its worker, or the pool was closed before its turn."""


class PageTimeoutError(WorkerError):
    """A page passed its time limit."""


class _NotTakenError(WorkerError):
    """The worker was gone before it began, so the page is not to blame."""


class WorkerStartError(ModelError):
    """Workers cannot start, so every page will fail."""


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def most_workers() -> int:
    """For a crawl, as Scrapy's one thread cannot keep more than a few busy."""
    return min(usable_cores(), 4)


class _Task(NamedTuple):
    future: Future[Any]
    request: bytes


class _Worker:
    """One process. One thread talks to it; any thread may kill it."""

    def __init__(self) -> None:
        environment = os.environ | dict.fromkeys(_THREAD_LIMITS, "1")
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        # In a group of its own, it is safe from Ctrl-C even before it can ignore the signal.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker_main.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self._clock = threading.Lock()
        self._seconds_left: float | None = None
        self._cpu_seconds = 0.0
        self.timed_out = False
        if sys.platform == "linux":
            import fcntl

            # A whole page then crosses in one write, without a switch between the processes.
            with suppress(OSError):
                fcntl.fcntl(self._requests, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                fcntl.fcntl(self._replies, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def ask(self, request: bytes, seconds: float) -> Any:
        """Raise what the worker raised, or WorkerError if it is gone."""
        self._set_clock(seconds)
        death: type[WorkerError] = _NotTakenError
        try:
            worker_main.send(self._requests, request)
            self._add_cpu_seconds(float(worker_main.receive(self._replies)))
            death = WorkerError
            reply = worker_main.receive(self._replies)
        except (OSError, EOFError):
            self.stop()
            if self.timed_out:
                raise PageTimeoutError(f"no result within the limit of {seconds:g} s") from None
            status = self.process.returncode
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise death(f"the worker process died ({cause})") from None
        finally:
            self._set_clock(None)
        value, error = pickle.loads(reply)
        if error is not None:
            raise error
        return value

    def _set_clock(self, seconds: float | None) -> None:
        with self._clock:
            self._seconds_left = seconds

    def _add_cpu_seconds(self, seconds: float) -> None:
        with self._clock:
            self._cpu_seconds += seconds

    def take_cpu_seconds(self) -> float:
        """Those that it has reported for pages since the last call."""
        with self._clock:
            seconds, self._cpu_seconds = self._cpu_seconds, 0.0
        return seconds

    def tick(self) -> None:
        """Time is counted in ticks, so that a suspended program loses no page on waking."""
        with self._clock:
            if self._seconds_left is None:
                return
            if self._seconds_left <= 0:
                self.timed_out = True
                self.process.kill()
            self._seconds_left -= _TICK_SECONDS

    def is_usable(self) -> bool:
        return not self.timed_out and self.process.poll() is None

    def stop(self) -> None:
        # A process that closed its pipes is already on its way out, with a status worth keeping.
        with suppress(OSError):
            self._requests.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        self.process.wait()
        self._replies.close()


class WorkerPool:
    """Runs ``extractor`` in ``workers`` processes, or with none in the calling thread.

    Futures are completed in the pool's threads. The queue has no bound: callers get back-pressure
    by waiting for their futures. The time limit needs at least one worker. While workers are
    what holds pages up, more are added, up to ``most_workers``.
    """

    def __init__(
        self, extractor: Any, workers: int, page_timeout: float, *, most_workers: int = 0
    ) -> None:
        self._free_slots = list(range(workers, most_workers))
        self._extractor = extractor
        self._page_timeout = page_timeout if page_timeout > 0 else float("inf")
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._started = threading.Event()
        self._start_error: WorkerStartError | None = None
        self._workers: dict[int, _Worker] = {}
        self._threads = [
            threading.Thread(target=self._serve, args=(slot,), daemon=True)
            for slot in range(workers)
        ]
        if not workers:
            self._started.set()
            return
        try:
            self._pickled_extractor = pickle.dumps(extractor)
        except Exception as error:
            raise _start_error(error) from error
        self._threads.append(threading.Thread(target=self._keep_time, daemon=True))
        for thread in self._threads:
            thread.start()
        atexit.register(self.close)

    def submit(
        self, html: bytes | str, url: str | None = None, encoding: str | None = None
    ) -> Future[Result]:
        return self.call(worker_main.extract_page, html, url, encoding)

    def call(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Run ``function(extractor, *arguments)``; the function must be importable."""
        future: Future[T] = Future()
        try:
            self._check_open()
            if self._threads:
                request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
                with self._lock:
                    self._check_open()
                    self._tasks.put(_Task(future, request))
            else:
                future.set_result(function(self._extractor, *arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def wait_until_ready(self) -> None:
        """Block until a worker has loaded the model; raise WorkerStartError if it cannot."""
        self._started.wait()
        self._check_open()

    def close(self) -> None:
        """End the workers now. Pages that are not done fail with WorkerError."""
        atexit.unregister(self.close)
        with self._lock:
            self._closed.set()
            for worker in self._workers.values():
                worker.process.kill()
            for _ in self._threads:
                self._tasks.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._start_error:
            raise WorkerStartError(*self._start_error.args)
        if self._closed.is_set():
            raise WorkerError("the worker pool is closed")

    def _keep_time(self) -> None:
        lag, used = 0.0, time.process_time()
        while not self._closed.wait(_TICK_SECONDS):
            workers = self._workers.copy().values()
            for worker in workers:
                worker.tick()
            # Another worker gains only where each has more to do than the process that feeds them.
            # CPU time tells that even on a busy machine, where pages wait in any case.
            before, used = used, time.process_time()
            of_each = sum(worker.take_cpu_seconds() for worker in workers) / (len(workers) or 1)
            gain = -_TICK_SECONDS / 2 if self._tasks.empty() else of_each - (used - before)
            lag = max(lag + gain, 0)
            if lag >= _LAG_SECONDS and self._free_slots:
                lag = 0
                self._add_worker()

    def _add_worker(self) -> None:
        with self._lock:
            if not self._closed.is_set():
                slot = self._free_slots.pop()
                self._threads.append(
                    threading.Thread(target=self._serve, args=(slot,), daemon=True)
                )
                self._threads[-1].start()

    def _serve(self, slot: int) -> None:
        with suppress(WebstructError):
            self._ready_worker(slot)
        self._started.set()
        while task := self._tasks.get():
            if not task.future.set_running_or_notify_cancel():
                continue
            try:
                value = self._run(slot, task.request)
            except Exception as error:
                task.future.set_exception(error)
            else:
                task.future.set_result(value)
        if slot in self._workers:
            self._workers[slot].stop()

    def _run(self, slot: int, request: bytes) -> Any:
        with suppress(_NotTakenError):
            return self._ready_worker(slot).ask(request, self._page_timeout)
        try:
            return self._ready_worker(slot).ask(request, self._page_timeout)
        except _NotTakenError as error:
            raise WorkerError(*error.args) from None

    def _ready_worker(self, slot: int) -> _Worker:
        self._check_open()
        if slot in self._workers and self._workers[slot].is_usable():
            return self._workers[slot]
        for _ in range(_START_ATTEMPTS):
            try:
                return self._start_worker(slot)
            except Exception as error:
                self._check_open()
                failure = error
                # Only a death may be chance; an error that the worker reports will come again.
                if type(error) not in (WorkerError, _NotTakenError):
                    break
        self._start_error = _start_error(failure)
        raise self._start_error

    def _start_worker(self, slot: int) -> _Worker:
        if slot in self._workers:
            self._workers[slot].stop()
        with self._lock:
            self._check_open()
            worker = self._workers[slot] = _Worker()
        worker.ask(self._pickled_extractor, _START_SECONDS)
        return worker


def _start_error(cause: Exception) -> WorkerStartError:
    if isinstance(cause, ModelError):
        return WorkerStartError(f"a worker process cannot load the model: {cause}")
    return WorkerStartError(
        f"a worker process cannot load the model: {cause}. Define the model's functions in an "
        "importable module, or extract in process (WEBSTRUCT_WORKERS=0, --workers 0)"
    )
