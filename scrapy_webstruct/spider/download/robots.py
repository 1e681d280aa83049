"""Reading a robots.txt as RFC 9309 asks, with the parser that ``ROBOTSTXT_PARSER`` names."""

import re

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.utils.misc import build_from_crawler, load_object

_MOST_BYTES = 500 * 1024
_MOST_UNZIPPED = 10_000_000
_BYTES_LEFT = "_webstruct_robots_bytes_left"
_AGENT_LINE = re.compile(rb"^[ \t]*+user[- ]?agent[ \t:]++([\w-]++)[^\n]*+", re.I | re.M)
_SITEMAP_LINE = re.compile(rb"^[ \t]*+site-?maps?[ \t:]++([^\s#]++)", re.I | re.M)
_WAY_TO_REACH = re.compile(r"\S+(?:://|@)\S+")
_PRODUCT = re.compile(r"(?:^|compatible; ?)([\w-]+)|([\w-]+)/")


class Robots:
    """One origin's rules, for our user agent."""

    def __init__(self, crawler: Crawler, body: bytes = b"") -> None:
        settings = crawler.settings
        self._agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"
        body = _with_whole_tokens(_whole_lines(body), self._agent)
        self._parser = build_from_crawler(load_object(settings["ROBOTSTXT_PARSER"]), crawler, body)
        self.crawl_delay: float = self._parser.crawl_delay(self._agent) or 0.0
        self.sitemaps = [url.decode("utf-8", "replace") for url in _SITEMAP_LINE.findall(body)]

    def allows(self, url: str) -> bool:
        return bool(self._parser.allowed(url, self._agent))


def _whole_lines(body: bytes) -> bytes:
    """A rule that is cut in two would forbid more than it means."""
    text = body[:_MOST_BYTES].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    text = text.replace(b"\r", b"\n").decode("utf-8", "ignore").encode()
    return text.rpartition(b"\n")[0] if len(body) > _MOST_BYTES else text


def _with_whole_tokens(body: bytes, agent: str) -> bytes:
    """Parsers take a group for "scrapy" to be ours, but not one for "scrapy-webstruct/2"."""
    agent = agent.lower()
    ours = {first or other for first, other in _PRODUCT.findall(_WAY_TO_REACH.sub("", agent))}

    def mended(line: re.Match[bytes]) -> bytes:
        token = line[1].decode().lower()
        if token in ours:
            return b"User-agent: " + line[1]
        is_part = token in agent and line[0].partition(b"#")[0].rstrip().endswith(line[1])
        return b"User-agent: another-robot" if is_part else line[0]

    return _AGENT_LINE.sub(mended, body)


def ask_for_the_start_only(request: Request) -> None:
    """Let the file be of any size, and stop its download after the part that counts."""
    request.headers["Accept-Encoding"] = "identity"
    request.meta.update({_BYTES_LEFT: _MOST_BYTES, "download_maxsize": 0, "download_warnsize": 0})


def stop_long_downloads(crawler: Crawler) -> None:
    crawler.signals.connect(_count_bytes, signals.bytes_received)
    crawler.signals.connect(_limit_unzipping, signals.response_downloaded)


def _count_bytes(data: bytes, request: Request) -> None:
    if _BYTES_LEFT in request.meta:
        request.meta[_BYTES_LEFT] -= len(data)
        if request.meta[_BYTES_LEFT] < 0:
            raise StopDownload(fail=False)


def _limit_unzipping(request: Request) -> None:
    if _BYTES_LEFT in request.meta:
        request.meta["download_maxsize"] = _MOST_UNZIPPED
