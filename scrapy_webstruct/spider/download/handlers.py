"""Scrapy's HTTP handler, made fit for thousands of hosts."""

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.internet.tcp import Client
from twisted.web._newclient import HTTPClientParser

_IDLE_SECONDS = 5
_BYTES_A_READ = 1024 * 1024
_LONGEST_HEADER = 256 * 1024


class ManyHostsHandler(HTTP11DownloadHandler):
    """Twisted keeps idle connections for four minutes, and so would run out of sockets."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
        # At 64 kB for each turn of a busy event loop, large pages would time out through our fault.
        Client.bufferSize = _BYTES_A_READ
        # Twisted hangs up on a line over 16 kB, which content security policies do reach.
        HTTPClientParser.MAX_LENGTH = max(HTTPClientParser.MAX_LENGTH, _LONGEST_HEADER)
