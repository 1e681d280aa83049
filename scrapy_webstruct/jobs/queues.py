"""Where the sites to visit come from and where their reports go."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol

from scrapy_webstruct.inputs.targets import Target
from scrapy_webstruct.site.reports import SiteReport

_POLL_SECONDS = 0.5


class SiteQueue(Protocol):
    keeps_pages: bool

    def take(self) -> Target | None:
        """The next site, if one is free now."""

    def may_get_more(self) -> bool:
        """Whether ``take`` may yet give a site that another worker holds."""

    def finish(self, report: SiteReport) -> None: ...


class ListQueue:
    """Sites from memory, whose records go to the feeds alone."""

    keeps_pages = False

    def __init__(self, targets: Iterable[Target]) -> None:
        self._targets = deque(targets)

    def take(self) -> Target | None:
        return self._targets.popleft() if self._targets else None

    def may_get_more(self) -> bool:
        return False

    def finish(self, report: SiteReport) -> None:
        pass


async def visit_all(
    queue: SiteQueue, visit: Callable[[Target], Awaitable[None]], *, at_once: int, a_host: int
) -> None:
    """Keep ``at_once`` visits going, of which one host gets at most ``a_host``."""
    running: dict[asyncio.Future[None], str] = {}
    done: asyncio.Queue[asyncio.Future[None]] = asyncio.Queue()
    on_host: Counter[str] = Counter()
    # Sites of a busy host wait aside, so that their places go to other hosts.
    set_aside: defaultdict[str, deque[Target]] = defaultdict(deque)

    def begin(target: Target) -> None:
        task = asyncio.ensure_future(visit(target))
        task.add_done_callback(done.put_nowait)
        running[task] = target.scope.host

    def end(task: asyncio.Future[None]) -> None:
        host = running.pop(task)
        task.result()
        if set_aside[host]:
            begin(set_aside[host].popleft())
            return
        del set_aside[host]
        on_host[host] -= 1
        if not on_host[host]:
            del on_host[host]

    try:
        while True:
            while len(running) < at_once and (target := queue.take()):
                if on_host[target.scope.host] < a_host:
                    on_host[target.scope.host] += 1
                    begin(target)
                else:
                    set_aside[target.scope.host].append(target)
            if not running and not queue.may_get_more():
                return
            try:
                async with asyncio.timeout(_POLL_SECONDS):
                    task = await done.get()
            except TimeoutError:
                continue
            end(task)
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
