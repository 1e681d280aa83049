"""Telling our own network's outage from dead sites, and waiting for its end.

When several sites in a row are silent, listed sites that have answered before are asked for their
robots.txt again. If these witnesses are silent too, the fault is on our side.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from enum import Enum, auto
from itertools import islice
from time import monotonic
from typing import NamedTuple

from scrapy_webstruct.errors import WebstructError

_SUSPICIOUS_SITES = 5
_WITNESSES = 8
_GRACE_SECONDS = 1.0
_LONGEST_PAUSE = 2.0
# Where nothing has ever answered, an outage looks like a dead list. That gets one short wait.
_SITES_FOR_BLIND_WAIT = 20
_SHARE_FOR_BLIND_WAIT = 0.05


class Reach(Enum):
    ANSWER = auto()
    SILENCE = auto()
    NO_PROXY = auto()


class Origin(NamedTuple):
    """``private`` says that it may be at a private address."""

    url: str
    private: bool


class NetworkDownError(WebstructError):
    pass


class Network:
    """``probe`` asks an origin for its robots.txt; ``announce`` tells the user.

    ``earlier_witnesses`` answered in an earlier run, and are asked only if none does in this one.
    """

    def __init__(
        self,
        probe: Callable[[Origin], Awaitable[Reach]],
        announce: Callable[[str], None],
        longest_wait: float,
        earlier_witnesses: Iterable[Origin] = (),
    ) -> None:
        self._probe = probe
        self._announce = announce
        self._longest_wait = longest_wait
        self._witnesses: dict[object, Origin] = {}
        self._earlier_witnesses = iter(earlier_witnesses)
        self._silent_sites: set[str] = set()
        self._check: asyncio.Future[None] | None = None
        self._is_down = False
        self._back_since = 0.0
        self._blind_wait_end: float | None = None

    def note_first_answer(self, origin: Origin, server: object) -> None:
        """Later answers prove less, as they need no name to be looked up."""
        self._silent_sites.clear()
        self._witnesses.pop(server, None)
        self._witnesses[server] = origin
        if len(self._witnesses) > _WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]

    def note_silence(self, site: str, origin: Origin, reach: Reach) -> None:
        if len(self._silent_sites) < _SITES_FOR_BLIND_WAIT:
            self._silent_sites.add(site)
        if len(self._silent_sites) == _SITES_FOR_BLIND_WAIT and not self._witnesses:
            earlier = islice(self._earlier_witnesses, _WITNESSES)
            self._witnesses = {each.url: each for each in earlier}
        is_suspicious = self._witnesses and len(self._silent_sites) >= _SUSPICIOUS_SITES
        if self._check is None and (is_suspicious or reach is Reach.NO_PROXY):
            self._check = asyncio.ensure_future(self._sit_out_any_outage(origin))

    async def was_down_since(self, start: float) -> bool:
        """Returns only when the network is up."""
        if self._check:
            await asyncio.shield(self._check)
        return start < self._back_since

    async def wait_until_up(self) -> None:
        if self._is_down and self._check:
            await asyncio.shield(self._check)

    async def wait_if_none_answered(self) -> None:
        if self._witnesses or len(self._silent_sites) < _SITES_FOR_BLIND_WAIT:
            return
        if self._blind_wait_end is None:
            seconds = _SHARE_FOR_BLIND_WAIT * self._longest_wait
            self._blind_wait_end = monotonic() + seconds
            self._announce(f"No site has answered; trying them again in {seconds:g} s")
        await asyncio.sleep(self._blind_wait_end - monotonic())

    def close(self) -> None:
        if self._check:
            self._check.cancel()

    async def _sit_out_any_outage(self, origin: Origin) -> None:
        """After giving up, this stays the current check, so that it ends every visit."""
        suspects = set(self._silent_sites)
        await asyncio.sleep(_GRACE_SECONDS)
        if suspects <= self._silent_sites and not await self._is_up(origin):
            await self._sit_out(origin)
        self._silent_sites.clear()
        self._check = None

    async def _sit_out(self, origin: Origin) -> None:
        self._is_down, start, pause = True, monotonic(), _GRACE_SECONDS
        self._announce(
            f"The network or the proxy is down; waiting for up to {self._longest_wait:g} s"
        )
        while self._is_down:
            left = start + self._longest_wait - monotonic()
            if left <= 0:
                raise NetworkDownError(
                    f"the network or the proxy has been down for {self._longest_wait:g} s"
                )
            await asyncio.sleep(min(pause, left))
            pause = min(1.5 * pause, _LONGEST_PAUSE)
            self._is_down = not await self._is_up(origin)
        self._back_since = monotonic()
        self._announce(f"The network is back after {self._back_since - start:.0f} s; going on")

    async def _is_up(self, silent_origin: Origin) -> bool:
        if not self._witnesses:
            return await self._probe(silent_origin) is not Reach.NO_PROXY
        # The witnesses take turns, and one answer is enough.
        server, origin = next(iter(self._witnesses.items()))
        self._witnesses[server] = self._witnesses.pop(server)
        if await self._probe(origin) is Reach.ANSWER:
            return True
        others = [each for each in self._witnesses.values() if each != origin]
        return Reach.ANSWER in await asyncio.gather(*map(self._probe, others))
