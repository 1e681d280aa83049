"""A resolver for Scrapy that knows the simulated sites' names, and no others."""

from simulated_sites import number_named, shared_address_of
from twisted.internet import defer
from twisted.internet.error import DNSLookupError
from twisted.internet.interfaces import IResolverSimple
from zope.interface import implementer


@implementer(IResolverSimple)
class Resolver:
    def __init__(self, reactor):
        self._reactor = reactor

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls(reactor)

    def install_on_reactor(self):
        self._reactor.installResolver(self)

    def getHostByName(self, name, timeout=()):
        if name.startswith("127."):
            return defer.succeed(name)
        if (number := number_named(name)) is None:
            return defer.fail(DNSLookupError(name))
        return defer.succeed(shared_address_of(number))
