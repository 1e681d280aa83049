"""Who reads a crawl's pages: Scrapy's own process while that is the cheaper way, or workers."""

import gc
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

from scrapy_webstruct.components.config import Config, setting_name
from scrapy_webstruct.errors import InputError, ModelError
from scrapy_webstruct.workers.pool import WorkerPool, WorkerStartError, most_workers
from scrapy_webstruct.workers.worker_main import ExtractorRecipe, kept_from_collector

T = TypeVar("T")

# In process there is no time limit. Up to this size, the worst page takes under ten seconds.
_SMALL_PAGE = 500_000
# A worker takes over a second to start, so a burst of front pages is no reason for one.
_LAG_SECONDS = 2.0


class Readers:
    """With ``in_process``, workers take only the large pages at first.

    They take all once reading has outweighed the rest of the crawl, its waiting included.
    """

    def __init__(self, config: Config, *, in_process: bool) -> None:
        self._config = config
        self._recipe = ExtractorRecipe(
            model=config.model,
            region=config.region,
            scope=config.scope,
            min_confidence=config.min_confidence,
            max_bytes=config.max_bytes,
            cloaked_emails=config.cloaked_emails,
            allow_pickle=config.allow_pickle,
        )
        self._in_process = in_process
        self._pool = None if in_process else self._start_pool(1)
        self._is_closed = False
        self._lag = self._last_end = 0.0

    def call(self, size: int, read: Callable[..., T], *arguments: Any) -> Future[T]:
        """Run ``read(extractor, *arguments)`` for a page of ``size`` bytes."""
        if self._is_closed:  # a callback has kept a result, and reads it only now
            return self._own.call(read, *arguments)
        if not self._in_process or size > _SMALL_PAGE:
            # What has outweighed the rest of the crawl would hold it up in a lone worker too.
            self._pool = self._pool or self._start_pool(1 if self._in_process else 2)
            return self._pool.call(read, *arguments)
        own = self._own
        between, used = time.monotonic() - self._last_end, time.thread_time()
        future = own.call(read, *arguments)
        self._lag = max(self._lag - between, 0) + time.thread_time() - used
        self._in_process, self._last_end = self._lag < _LAG_SECONDS, time.monotonic()
        return future

    def close(self) -> None:
        self._is_closed = True
        if self._pool:
            self._pool.close()
        if "_own" in vars(self):
            gc.unfreeze()

    @cached_property
    def _own(self) -> WorkerPool:
        try:
            # After the close, nothing would unfreeze the objects again.
            with nullcontext() if self._is_closed else kept_from_collector():
                return WorkerPool(self._recipe.build(), 0, 0)
        except ModelError as error:
            raise WorkerStartError(*error.args) from None

    def _start_pool(self, first: int) -> WorkerPool:
        config, most = self._config, most_workers()
        workers, most = (min(first, most), most) if config.workers is None else (config.workers, 0)
        try:
            # Only workers load the bundled model. A user's own is also loaded here, for its errors.
            extractor = self._recipe if workers and config.model is None else self._recipe.build()
            pool = WorkerPool(extractor, workers, config.page_timeout, most_workers=most)
            if config.model is not None:
                pool.wait_until_ready()
        except InputError as error:
            raise InputError(f"{setting_name('model')}: {error}") from None
        return pool
