"""Reading a robots.txt as RFC 9309 asks, with the parser that ``ROBOTSTXT_PARSER`` names."""

import re

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.utils.misc import build_from_crawler, load_object

_MOST_BYTES = 500 * 1024
_MOST_UNZIPPED = 10_000_000
_BYTES_LEFT = "_webstruct_robots_bytes_left"
_AGENT_LINE = re.compile(
    r"^user(?:-|[^\S\n]*+)agent(?:[^\S\n]|:)++(\*(?![^\s#])|[\w-]*+).*", re.I | re.M
)
_SITEMAP_LINE = re.compile(r"^site-?maps?[ \t:]++([^\s#]++)", re.I | re.M)
_WAY_TO_REACH = re.compile(r"\S+(?:://|@)\S+")
_PRODUCT = re.compile(r"(?:^|compatible; ?)([\w-]+)|([\w-]+)/")


class Robots:
    """One origin's rules, for our user agent."""

    def __init__(self, crawler: Crawler, body: bytes = b"") -> None:
        settings = crawler.settings
        self._agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"
        text = _with_whole_tokens(_whole_lines(body), self._agent)
        parser_class = load_object(settings["ROBOTSTXT_PARSER"])
        self._parser = build_from_crawler(parser_class, crawler, text.encode())
        self.crawl_delay: float = self._parser.crawl_delay(self._agent) or 0.0
        self.sitemaps: list[str] = _SITEMAP_LINE.findall(text)

    def allows(self, url: str) -> bool:
        return bool(self._parser.allowed(url, self._agent))


def _whole_lines(body: bytes) -> str:
    """A rule that is cut in two would forbid more than it means."""
    lines = f"{body[:_MOST_BYTES].decode('utf-8-sig', 'ignore')} ".splitlines()
    return "\n".join(map(str.strip, lines[:-1] if len(body) > _MOST_BYTES else lines))


def _with_whole_tokens(text: str, agent: str) -> str:
    """Parsers take a group for "scrapy" to be ours, but not one for "scrapy-webstruct/2".

    All other robots become one, or each rule would be stored for each of thousands.
    """
    products = _PRODUCT.findall(_WAY_TO_REACH.sub("", agent.lower()))
    ours = {"*", *(first or other for first, other in products)}

    def mended(line: re.Match[str]) -> str:
        return f"User-agent: {line[1] if line[1].lower() in ours else 'another-robot'}"

    return _AGENT_LINE.sub(mended, text)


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
