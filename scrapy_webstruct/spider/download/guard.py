"""Keeps a public site from sending the crawl to a private address."""

import asyncio
import ipaddress
import socket
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self, TypeAlias

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.resolver import CachingThreadedResolver, HostResolution
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from twisted.internet.threads import deferToThread
from zope.interface import implementer  # type: ignore[import-untyped]

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address

# In a request's meta. The guard sets the last; the sender sets the others.
MAY_BE_PRIVATE = "_webstruct_may_be_private"
LOOKS_UP_ANEW = "_webstruct_looks_up_anew"
ON_ADDRESS = "_webstruct_on_address"  # called with the request and the address that it will go to
IS_PRIVATE = "_webstruct_is_private"

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_PINNED_NAMES = 5000
_RESOLVER_SETTINGS = ("TWISTED_DNS_RESOLVER", "DNS_RESOLVER")


class PrivateAddress(IgnoreRequest):
    pass


def is_private(address: Address) -> bool:
    """All that is not one host on the public internet, also IPv4 wrapped in IPv6."""
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64 or int(address) < 2**32:
            return is_private(ipaddress.IPv4Address(int(address) % 2**32))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_private(inner)
        if address.is_site_local or address.is_reserved:
            return True
    return not address.is_global or address.is_multicast


def literal_address(host: str) -> Address | None:
    """Also the forms that resolvers and proxies take for one: 127.1, 0x7f.1, 2130706433."""
    try:
        if ":" in host:
            return ipaddress.IPv6Address(host)
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_written_as_private(host: str) -> bool:
    address = literal_address(host)
    return is_private(address) if address else host == "localhost" or host.endswith(".localhost")


class AddressGuardMiddleware:
    """Comes after the proxy middleware, as names behind a proxy are the proxy's to resolve."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        # Scrapy's default resolver knows no IPv6. One that a project has chosen is used.
        resolvers = (load_object(settings[each]) for each in _RESOLVER_SETTINGS)
        self._asks_system = all(each is CachingThreadedResolver for each in resolvers)
        self._timeout = settings.getfloat("DNS_TIMEOUT")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if MAY_BE_PRIVATE not in request.meta:
            return
        host = urlparse_cached(request).hostname or ""
        address = None if request.meta.get("proxy") else await self._address(host, request)
        private = is_private(address) if address else is_written_as_private(host)
        if private and not request.meta[MAY_BE_PRIVATE]:
            raise PrivateAddress(f"{host} is a private address")
        request.meta[IS_PRIVATE] = private
        if address and ON_ADDRESS in request.meta:
            request.meta[ON_ADDRESS](request, address)

    async def _address(self, host: str, request: Request) -> Address:
        look_up = self._ask_system if self._asks_system else None
        anew = LOOKS_UP_ANEW in request.meta
        addresses = await _pinning_resolver().pin(host, look_up, anew=anew)
        # Name servers rotate their answers, and a server must always go by the same address.
        return min(addresses, key=lambda address: (address.version, int(address)))

    async def _ask_system(self, host: str) -> list[Address]:
        asked = deferToThread(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
        try:
            found = await asyncio.wait_for(maybe_deferred_to_future(asked), self._timeout)
        except (OSError, UnicodeError):
            return []
        addresses = dict.fromkeys(ipaddress.ip_address(each[4][0]) for each in found)
        return sorted(addresses, key=lambda address: address.version)


@implementer(IHostnameResolver)
class _PinningResolver:
    """Gives a connection the very addresses that were checked, whatever DNS would say by then."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self._pinned: OrderedDict[str, list[Address]] = OrderedDict()

    async def pin(
        self,
        host: str,
        look_up: Callable[[str], Awaitable[list[Address]]] | None = None,
        *,
        anew: bool = False,
    ) -> list[Address]:
        """Addresses that are all public or all private. ``anew`` tests that DNS still works."""
        if anew or host not in self._pinned:
            literal = literal_address(host)
            found = [literal] if literal else await (look_up or self._look_up)(host)
            if not found:
                raise CannotResolveHostError(host)
            public = [address for address in found if not is_private(address)]
            self._pinned.setdefault(host, public or found)
        self._pinned.move_to_end(host)
        if len(self._pinned) > _PINNED_NAMES:
            self._pinned.popitem(last=False)
        return self._pinned[host]

    async def _look_up(self, host: str) -> list[Address]:
        receiver = _Receiver()
        self._inner.resolveHostName(receiver, host)
        await maybe_deferred_to_future(receiver.done)
        return receiver.addresses

    def resolveHostName(
        self,
        resolutionReceiver: Any,
        hostName: str,
        portNumber: int = 0,
        addressTypes: Sequence[Any] | None = None,
        transportSemantics: str = "TCP",
    ) -> Any:
        if hostName not in self._pinned:
            return self._inner.resolveHostName(
                resolutionReceiver, hostName, portNumber, addressTypes, transportSemantics
            )
        resolution = HostResolution(hostName)
        resolutionReceiver.resolutionBegan(resolution)
        for address in self._pinned[hostName]:
            kind = IPv4Address if address.version == 4 else IPv6Address
            if addressTypes is None or kind in addressTypes:
                resolutionReceiver.addressResolved(kind("TCP", str(address), portNumber))
        resolutionReceiver.resolutionComplete()
        return resolution


@implementer(IResolutionReceiver)
class _Receiver:
    def __init__(self) -> None:
        self.addresses: list[Address] = []
        self.done: Deferred[None] = Deferred()

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(ipaddress.ip_address(address.host))

    def resolutionComplete(self) -> None:
        self.done.callback(None)


def _pinning_resolver() -> _PinningResolver:
    # Installed on first use, as Scrapy installs its own resolver after the components are built.
    from twisted.internet import reactor

    pluggable: Any = reactor
    if not isinstance(pluggable.nameResolver, _PinningResolver):
        pluggable.installNameResolver(_PinningResolver(pluggable.nameResolver))
    resolver: _PinningResolver = pluggable.nameResolver
    return resolver
