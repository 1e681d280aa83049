"""What is known of a host while its sites are visited: its robots.txt and the pace it asks for."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from scrapy_webstruct.spider.download.robots import Robots
from scrapy_webstruct.spider.download.servers import Server

T = TypeVar("T")


@dataclass
class Host:
    """``robots`` and ``servers`` are by origin. No request goes out before ``next_turn``."""

    name: str
    robots: dict[str, Robots] = field(default_factory=dict)
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    hung_up_on_robots: set[str] = field(default_factory=set)
    servers: dict[str, Server] = field(default_factory=dict)
    crawl_delay: float = 0.0
    next_turn: float = 0.0


class Recent(Generic[T]):
    """Forgets the entries used longest ago, which Scrapy's robots.txt middleware never does."""

    def __init__(self, make: Callable[[str], T], size: int) -> None:
        self._make = make
        self._size = size
        self._entries: OrderedDict[str, T] = OrderedDict()

    def __getitem__(self, name: str) -> T:
        if name not in self._entries:
            self._entries[name] = self._make(name)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        self._entries.move_to_end(name)
        return self._entries[name]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
