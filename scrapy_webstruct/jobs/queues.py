"""Where the sites to visit come from and where their reports go."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from scrapy_webstruct.inputs.targets import Target
from scrapy_webstruct.site.reports import SiteReport

LastTry: TypeAlias = Callable[[], Awaitable[None]]

_POLL_SECONDS = 0.5
# Sites that wait for their last try are in memory, and a stop would have them start afresh.
_MOST_POSTPONED = 500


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


class _Try(NamedTuple):
    host: str
    run: Callable[[], Awaitable[LastTry | None]]
    is_last: bool = False


async def visit_all(
    queue: SiteQueue,
    visit: Callable[[Target], Awaitable[LastTry | None]],
    *,
    at_once: int,
    a_host: int,
) -> None:
    """Keep ``at_once`` visits going, of which one host gets at most ``a_host``.

    A visit may give a last try, which is made once all other sites have had their first.
    """
    running: dict[asyncio.Future[LastTry | None], _Try] = {}
    done: asyncio.Queue[asyncio.Future[LastTry | None]] = asyncio.Queue()
    on_host: Counter[str] = Counter()
    # Sites of a busy host wait aside, so that their places go to other hosts.
    set_aside: defaultdict[str, deque[_Try]] = defaultdict(deque)
    postponed: deque[_Try] = deque()

    def take() -> _Try | None:
        if len(postponed) > _MOST_POSTPONED:
            return postponed.popleft()
        if target := queue.take():
            return _Try(target.scope.host, partial(visit, target))
        if postponed and all(each.is_last for each in running.values()):
            return postponed.popleft()
        return None

    def begin(attempt: _Try) -> None:
        task = asyncio.ensure_future(attempt.run())
        task.add_done_callback(done.put_nowait)
        running[task] = attempt

    def end(task: asyncio.Future[LastTry | None]) -> None:
        host = running.pop(task).host
        if last_try := task.result():
            postponed.append(_Try(host, last_try, is_last=True))
        if set_aside[host]:
            begin(set_aside[host].popleft())
            return
        del set_aside[host]
        on_host[host] -= 1
        if not on_host[host]:
            del on_host[host]

    try:
        while True:
            while len(running) < at_once and (attempt := take()):
                if on_host[attempt.host] < a_host:
                    on_host[attempt.host] += 1
                    begin(attempt)
                else:
                    set_aside[attempt.host].append(attempt)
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
