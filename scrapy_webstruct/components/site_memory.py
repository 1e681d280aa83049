"""What the first look knows of each site, in a bounded space."""

from array import array
from collections import OrderedDict
from collections.abc import Collection

from scrapy_webstruct.site.scope import shared_host_key
from scrapy_webstruct.site.urls import host_of

_MARKS_OF_SITE = 2_000
_MARKS = 1_000_000
_SITES = 20_000


class SiteMemory:
    """It forgets a site's oldest marks, and the sites that were longest unseen.

    That loses no value: a page with something forgotten is read in full.
    """

    def __init__(self) -> None:
        self._sites: OrderedDict[str, array[int]] = OrderedDict()
        self._count = 0

    def marks(self, url: str) -> Collection[int]:
        return self._sites.get(_site(url), ())

    def add(self, url: str, marks: set[int]) -> None:
        site = _site(url)
        known = self._sites.pop(site, array("Q"))
        self._sites[site] = kept = (known + array("Q", marks.difference(known)))[-_MARKS_OF_SITE:]
        self._count += len(kept) - len(known)
        while self._count > _MARKS or len(self._sites) > _SITES:
            self._count -= len(self._sites.popitem(last=False)[1])


def _site(url: str) -> str:
    """Never more than what the pipeline takes for one site when it drops duplicates."""
    return shared_host_key(url) or host_of(url)
