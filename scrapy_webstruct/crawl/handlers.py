"""Scrapy's HTTP handler, made fit for thousands of hosts."""

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.web._newclient import HTTPClientParser

_IDLE_SECONDS = 5
_LONGEST_HEADER = 256 * 1024


class ManyHostsHandler(HTTP11DownloadHandler):
    """Twisted keeps idle connections for four minutes, and so would run out of sockets."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
        # Twisted hangs up on a line over 16 kB, which content security policies do reach.
        HTTPClientParser.MAX_LENGTH = max(HTTPClientParser.MAX_LENGTH, _LONGEST_HEADER)
