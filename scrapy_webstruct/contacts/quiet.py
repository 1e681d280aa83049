"""Turn off, while any thread reads a page, two things that only cost time there.

A page's many objects form no cycles, but set off garbage collections. Its matrices are small, but
wake the threads of NumPy's BLAS, which then spin and double the CPU time.
"""

import gc
import threading

import numpy  # noqa: F401  The controller knows only the libraries that are loaded.
from threadpoolctl import ThreadpoolController


class _Quiet:
    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._lock = threading.Lock()
        self._readers = 0
        self._threads: list[int] = []
        self._collects = False

    def __enter__(self) -> None:
        with self._lock:
            if not self._readers:
                self._threads = [library.num_threads or 1 for library in self._libraries]
                self._collects = gc.isenabled()
                gc.disable()
                self._set_threads(quiet=True)
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if not self._readers:
                self._set_threads(quiet=False)
                if self._collects:
                    gc.enable()

    def _set_threads(self, *, quiet: bool) -> None:
        for library, threads in zip(self._libraries, self._threads, strict=True):
            if threads > 1:
                library.set_num_threads(1 if quiet else threads)


quiet_process = _Quiet()
