"""Scrapy components for crawls under test."""

import ipaddress
import json
from collections import Counter
from pathlib import Path

from scrapy import signals
from twisted.internet import defer
from twisted.internet.error import DNSLookupError
from twisted.internet.interfaces import IResolverSimple
from zope.interface import implementer


@implementer(IResolverSimple)
class FakeResolver:
    """Knows only the names in FAKE_DNS, and gives only loopback addresses.

    A name's list of addresses is given out in turn. Look-ups are noted in FAKE_DNS_LOG.
    """

    def __init__(self, settings, reactor):
        self._names = settings.getdict("FAKE_DNS")
        self._log = settings.get("FAKE_DNS_LOG")
        self._reactor = reactor
        self._asked = Counter()

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls(crawler.settings, reactor)

    def install_on_reactor(self):
        self._reactor.installResolver(self)

    def getHostByName(self, name, timeout=()):
        if self._log:
            with open(self._log, "a") as log:
                print(name, file=log)
        answers = self._names.get(name, [name] if name == "127.0.0.1" else [])
        if not answers:
            return defer.fail(DNSLookupError(name))
        address = answers[min(self._asked[name], len(answers) - 1)]
        self._asked[name] += 1
        assert ipaddress.ip_address(address).is_loopback
        return defer.succeed(address)


class StatsFile:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        extension.stats = crawler.stats
        crawler.signals.connect(extension.write, signals.engine_stopped)
        return extension

    def write(self):
        Path("stats.json").write_text(json.dumps(self.stats.get_stats(), default=str))
