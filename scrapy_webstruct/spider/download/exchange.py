"""One request and its answer, when the server has room and our network is up."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from time import monotonic
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.spider.download.failures import (
    TimedOut,
    failure_of_error,
    is_marked_as_wall,
    reach_of,
    retry_after,
)
from scrapy_webstruct.spider.download.guard import MAY_BE_PRIVATE, ON_ADDRESS, Address
from scrapy_webstruct.spider.download.hosts import origin_of
from scrapy_webstruct.spider.download.outages import Origin, Reach
from scrapy_webstruct.spider.download.rules import Rules
from scrapy_webstruct.spider.download.servers import Place


class _ServerIsBusy(IgnoreRequest):
    """Only the last downloader middleware learns a request's server, and sends it back to wait."""


class Exchange:
    """Sends one site's requests. ``listed_host`` is the site's host in the list."""

    def __init__(
        self,
        crawler: Crawler,
        rules: Rules,
        listed_host: str,
        clock_stopped: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._crawler = crawler
        self._rules = rules
        self._listed_host = listed_host
        self._clock_stopped = clock_stopped
        self.answered: set[str] = set()
        self.is_expected_to_answer = True

    async def send(self, request: Request) -> Response:
        """Made again after an outage of our own network. ``request`` gets the last try's meta."""
        network = self._rules.network
        origin = Origin(origin_of(request.url), request.meta[MAY_BE_PRIVATE])
        while True:
            with self._clock_stopped():
                await network.wait_until_up()
            start = monotonic()
            sent, outcome = await self._send_in_turn(request)
            reach = reach_of(sent, outcome)
            if reach is Reach.ANSWER:
                self._note_answer(origin, outcome)
                break
            if self.is_expected_to_answer or reach is Reach.NO_PROXY:
                network.note_silence(self._listed_host, origin, reach)
            with self._clock_stopped():
                if not await network.was_down_since(start):
                    break
        request.meta.update(sent.meta)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def send_at_once(self, request: Request) -> Response:
        """For what a page in the browser asks for, as that cannot wait."""
        return await self._crawler.engine.download_async(request)

    def _note_answer(self, origin: Origin, outcome: Response | Exception) -> None:
        if isinstance(outcome, Exception) or origin.url in self.answered:
            return
        self.answered.add(origin.url)
        if host_of(origin.url) == self._listed_host and "cached" not in outcome.flags:
            host = self._rules.host(origin.url)
            self._rules.network.note_first_answer(origin, host.servers.get(origin.url, host.name))

    async def _send_in_turn(self, request: Request) -> tuple[Request, Response | Exception]:
        """Gives the copy that was sent, with what the middlewares noted in its meta."""
        host, origin = self._rules.host(request.url), origin_of(request.url)
        while True:
            with Place(host.name, urlsplit(origin).scheme) as place:
                with self._clock_stopped():
                    if origin in host.servers:
                        await host.servers[origin].enter(place)
                    await self._rules.wait_for_engine()
                sent = request.replace(
                    meta={**request.meta, ON_ADDRESS: partial(self._enter, place)}
                )
                outcome: Response | Exception
                try:
                    outcome = await self.send_at_once(sent)
                except _ServerIsBusy:
                    continue
                except Exception as error:
                    # Its frames would keep a page that was too large in memory.
                    outcome = error.with_traceback(None)
                    outcome.__cause__ = outcome.__context__ = None
                _tell_server(place, outcome)
                return sent, outcome

    def _enter(self, place: Place, request: Request, address: Address) -> None:
        server = place.server or self._rules.servers[f"{address} {urlsplit(request.url).port}"]
        self._rules.host(request.url).servers[origin_of(request.url)] = server
        if not (place.server or server.try_to_enter(place)):
            raise _ServerIsBusy
        if server.is_shared:
            request.headers["Connection"] = "close"


def _tell_server(place: Place, outcome: Response | Exception) -> None:
    if (server := place.server) is None:
        return
    if isinstance(outcome, Exception):
        failure = failure_of_error(outcome, "", 0)
        is_turned_away = failure.retries and not isinstance(failure, TimedOut)
        if is_turned_away and place.scheme in server.answering_schemes:
            server.note_refusal(place)
    elif outcome.status in (429, 503) and not is_marked_as_wall(outcome):
        server.note_refusal(place, retry_after(outcome))
    else:
        server.note_answer(place)
