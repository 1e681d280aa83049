"""From a list's addresses to the sites to visit, each once."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from scrapy_webstruct.site.scope import Scope
from scrapy_webstruct.site.urls import BadAddress, read_address
from scrapy_webstruct.values.sites import site_of

_ADDRESSES_A_SITE = 3


@dataclass(frozen=True, slots=True)
class Target:
    """One site, and the ways in which the list spells it."""

    key: str
    addresses: tuple[str, ...]
    scope: Scope

    def to_json(self) -> str:
        scope = self.scope
        place = [scope.host, scope.path, scope.query, sorted(scope.fenced), scope.whole_domain]
        return json.dumps([self.key, self.addresses, place])

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        key, addresses, (host, path, query, fenced, whole_domain) = json.loads(text)
        return cls(key, tuple(addresses), Scope(host, path, query, frozenset(fenced), whole_domain))


class Plan(NamedTuple):
    """``rows`` has, for each address, its site's key or what is wrong with it."""

    targets: list[Target]
    rows: list[str | BadAddress]


def plan_sites(typed_addresses: Iterable[str], known_keys: Container[str] = ()) -> Plan:
    """Sites that were stored under ``known_keys`` keep them."""
    rows: list[str | BadAddress] = []
    scopes: dict[str, Scope] = {}
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for typed in typed_addresses:
        try:
            address = read_address(typed)
        except BadAddress as error:
            rows.append(BadAddress(*error.args))
            continue
        scope = Scope.around(address, known_keys)
        key = scope.key
        rows.append(key)
        scopes[key] = scope
        if address not in spellings[key] and len(spellings[key]) < _ADDRESSES_A_SITE:
            spellings[key].append(address)
    targets = [
        Target(key, tuple(sorted(spellings[key], key=_depth)), scope)
        for key, scope in _kept_apart(scopes).items()
    ]
    return Plan(targets, rows)


def _depth(address: str) -> int:
    return len(urlsplit(address).path)


def _kept_apart(scopes: dict[str, Scope]) -> dict[str, Scope]:
    """Widen each scope as far as no other listed site is in the way."""
    sites_on_host = Counter(scope.host for scope in scopes.values())
    domain_of = {host: site_of(host) for host in sites_on_host}
    hosts_in_domain = Counter(domain_of.values())
    parents = {host.partition(".")[2] for host in sites_on_host}
    fenced: defaultdict[str, set[str]] = defaultdict(set)
    for key, scope in scopes.items():
        for outer in scope.enclosing_keys():
            if outer != key and outer in scopes:
                fenced[outer].add(key)

    def widened(key: str, scope: Scope) -> Scope:
        if sites_on_host[scope.host] > 1 or scope.is_on_shared_host():
            return replace(scope, fenced=frozenset(fenced.get(key, ())))
        is_alone = hosts_in_domain[domain_of[scope.host]] == 1 and scope.host not in parents
        return Scope(scope.host, whole_domain=is_alone)

    return {key: widened(key, scope) for key, scope in scopes.items()}
