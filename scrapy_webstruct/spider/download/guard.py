"""Keeps a public site from sending the crawl to a private address."""

import ipaddress
import socket
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, TypeAlias

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.resolver import HostResolution
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer  # type: ignore[import-untyped]

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address

# In a request's meta: the first is set by the sender, the second by the guard.
MAY_BE_PRIVATE = "_webstruct_may_be_private"
IS_PRIVATE = "_webstruct_is_private"

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_PINNED_NAMES = 5000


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


class AddressGuardMiddleware:
    """Comes after the proxy middleware, as names behind a proxy are the proxy's to resolve."""

    async def process_request(self, request: Request) -> None:
        if MAY_BE_PRIVATE not in request.meta:
            return
        host = urlparse_cached(request).hostname or ""
        if not request.meta.get("proxy"):
            private = is_private((await _pinning_resolver().pin(host))[0])
        elif address := literal_address(host):
            private = is_private(address)
        else:
            private = host == "localhost" or host.endswith(".localhost")
        if private and not request.meta[MAY_BE_PRIVATE]:
            raise PrivateAddress(f"{host} is a private address")
        request.meta[IS_PRIVATE] = private


@implementer(IHostnameResolver)
class _PinningResolver:
    """Gives a connection the very addresses that were checked, whatever DNS would say by then."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner
        self._pinned: OrderedDict[str, list[Address]] = OrderedDict()

    async def pin(self, host: str) -> list[Address]:
        """Addresses that are all public or all private."""
        if host not in self._pinned:
            literal = literal_address(host)
            found = [literal] if literal else await self._look_up(host)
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
        if not receiver.addresses:
            raise CannotResolveHostError(host)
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
