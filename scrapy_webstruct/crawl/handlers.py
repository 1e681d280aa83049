"""Scrapy's HTTP handler, made fit for thousands of hosts."""

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler

_IDLE_SECONDS = 5


class ManyHostsHandler(HTTP11DownloadHandler):
    """Twisted keeps idle connections for four minutes, and so would run out of sockets."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.cachedConnectionTimeout = _IDLE_SECONDS
