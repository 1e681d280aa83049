"""Bounds the bytes of the large pages that a crawl holds at once.

A page's size is known only once it has come. So a download first reserves its whole limit, or
else may bring no more than ``SMALL_PAGE`` and is made again, with a reservation, if it has more.
"""

import asyncio
from collections import deque

SMALL_PAGE = 1_000_000
_POOL_BYTES = 80_000_000


class BytePool:
    def __init__(self, size: int = _POOL_BYTES) -> None:
        self.size = size
        self.free = size
        self.waiting: deque[tuple[Reservation, int, asyncio.Future[None]]] = deque()


class Reservation:
    """One site's part of the pool. It must hold nothing while it waits for more."""

    def __init__(self, pool: BytePool) -> None:
        self._pool = pool
        self._held = 0

    def take_if_plenty(self, size: int) -> bool:
        """Half of the pool is kept for the pages that are known to be large."""
        if self._pool.waiting or self._pool.free - size < self._pool.size / 2:
            return False
        self._add(size)
        return True

    async def take(self, size: int) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._pool.waiting.append((self, min(size, self._pool.size), turn))
        self.shrink(0)
        await turn

    def shrink(self, size: int) -> None:
        pool = self._pool
        self._add(min(0, size - self._held))
        while pool.waiting and (pool.waiting[0][1] <= pool.free or pool.waiting[0][2].done()):
            other, wanted, turn = pool.waiting.popleft()
            if not turn.cancelled():
                other._add(wanted)
                turn.set_result(None)

    def _add(self, size: int) -> None:
        self._held += size
        self._pool.free -= size
