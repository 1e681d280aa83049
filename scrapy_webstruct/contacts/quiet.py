"""Turn off, while any thread reads a page, two things that only cost time there.

A page's many objects form no cycles, but set off garbage collections. Its matrices are small, but
wake the threads of NumPy's BLAS, which then spin and double the CPU time.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  The controller knows only the libraries that are loaded.
from threadpoolctl import ThreadpoolController

_blas = ThreadpoolController().select(user_api="blas")
_lock = threading.Lock()
_undo = ExitStack()
_readers = 0


@contextmanager
def quiet_process() -> Iterator[None]:
    global _readers
    with _lock:
        if not _readers:
            for library in _blas.lib_controllers:
                if (threads := library.num_threads or 1) > 1:
                    library.set_num_threads(1)
                    _undo.callback(library.set_num_threads, threads)
            if gc.isenabled():
                gc.disable()
                _undo.callback(gc.enable)
        _readers += 1
    try:
        yield
    finally:
        with _lock:
            _readers -= 1
            if not _readers:
                _undo.close()
