"""What is known of a host while its sites are visited: its robots.txt and the pace it asks for."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field

from protego import Protego

from scrapy_webstruct.site.urls import host_of


@dataclass
class Host:
    """``robots`` is by origin. No request goes out before ``next_turn``, a monotonic time."""

    name: str
    robots: dict[str, Protego] = field(default_factory=dict)
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    hung_up_on_robots: set[str] = field(default_factory=set)
    crawl_delay: float = 0.0
    next_turn: float = 0.0


class Hosts:
    """Forgets the hosts used longest ago, which Scrapy's robots.txt middleware never does."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._hosts: OrderedDict[str, Host] = OrderedDict()

    def of(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._hosts:
            self._hosts[name] = Host(name)
            if len(self._hosts) > self._size:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(name)
        return self._hosts[name]
