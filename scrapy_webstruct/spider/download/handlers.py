"""Scrapy's HTTP handler, made fit for thousands of hosts.

No setting reaches these limits, so they are set on this handler's own pool and connections.
That takes private names, for which the versions are bounded and tests/spider/download has a test.
"""

from typing import Any

from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler

_IDLE_SECONDS = 5
_BYTES_A_READ = 1024 * 1024
_LONGEST_HEADER = 256 * 1024


class ManyHostsHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Twisted keeps idle connections for four minutes, and so would run out of sockets.
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
        self._pool._factory = _ConnectionFactory


class _Connection(http11._LenientHTTP11ClientProtocol):
    def connectionMade(self) -> None:
        socket: Any = self.transport
        while hasattr(socket, "transport"):  # under TLS
            socket = socket.transport
        # At 64 kB for each turn of a busy event loop, large pages would time out through our fault.
        socket.bufferSize = _BYTES_A_READ

    def request(self, request: Any) -> Any:
        response = super().request(request)
        parser: Any = self._parser
        # Twisted hangs up on a line over 16 kB, which content security policies do reach.
        parser.MAX_LENGTH = _LONGEST_HEADER
        return response


class _ConnectionFactory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Connection:
        return _Connection(self._quiescentCallback)  # type: ignore[no-untyped-call]
