"""Telling an entry on a social network, directory or booking platform from a firm's own site."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site.page_kinds import folded_words, words_of
from scrapy_webstruct.site.scope import section_of
from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.values.phrases import any_of
from scrapy_webstruct.values.sites import site_of

# A name that ends in a dot stands under any suffix: yelp.com, yelp.co.uk.
_KNOWN = """
about.me beacons.ai bsky.app facebook.com fb.com fb.me instagram.com linkedin.com linktr.ee m.me
nextdoor. pinterest. snapchat.com t.me threads.com threads.net tiktok.com twitter.com vk.com wa.me
whatsapp.com x.com xing.com youtu.be youtube.com

11880.com 192.com allabolag.se angi.com avvo.com bbb.org checkatrade.com crunchbase.com cylex.
cylex-uk.co.uk dasoertliche.de dastelefonbuch.de degulesider.dk detelefoongids.nl dnb.com eniro.se
europages. findlaw.com finder.fi firmy.cz fonecta.fi foursquare.com freeindex.co.uk g.page
gelbeseiten.de goldenpages. goudengids. gulesider.no healthgrades.com herold.at hitta.se hotfrog.
houzz. indiamart.com justdial.com kompass.com krak.dk local.ch manta.com mybuilder.com
pagesjaunes. paginasamarillas. paginebianche.it paginegialle.it pai.pt panoramafirm.pl pkt.pl
proff. search.ch societe.com sulekha.com thomsonlocal.com thumbtack.com tripadvisor. trustpilot.com
wlw.de yell.com yellowpages. yelp. zomato.com

agoda.com airbnb. bokadirekt.se booking.com booksy.com calendly.com deliveroo. doctolib. doctoralia.
doordash.com ebay. etsy.com eventbrite. expedia. fresha.com glovoapp.com grubhub.com hotels.com
ifood.com.br jameda.de just-eat. justeat. lafourchette.com lieferando. miodottore.it opentable.
planity.com practo.com pyszne.pl quandoo. resy.com swiggy.com thefork. thuisbezorgd.nl treatwell.
ubereats.com vagaro.com vrbo.com wolt.com znanylekarz.pl zocdoc.com
"""
_KNOWN_NAMES = frozenset(_KNOWN.split())
_MAPS = re.compile(r"maps\.(?:google|apple|app\.goo)\.|(?:google\.[a-z.]{2,6}|goo\.gl)/maps\b")
_ENTRY_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3,}")


def known_platform(url: str) -> str | None:
    """Its name. A firm's own subdomain there is an entry too."""
    site = site_of(url) or ""
    name, _, suffix = site.partition(".")
    is_national = suffix.partition(".")[0] in ("com", "co") or len(suffix) == 2
    is_known = site in _KNOWN_NAMES or (is_national and f"{name}." in _KNOWN_NAMES)
    return site if is_known or _MAPS.match(host_of(url) + urlsplit(url).path) else None


def looks_like_an_entry(outline: Outline, url: str, listed_url: str) -> bool:
    """Whether the front page at ``url`` is one entry of many on a site that is not the firm's.

    A group's site has a page for each of its firms too, but it does not number them or ask
    their owners to sign up.
    """
    has_moved = site_of(url) != site_of(listed_url)
    parts = urlsplit(url)
    if not (section_of(url) or parts.query) or (has_moved and _is_in_domain(listed_url, url)):
        return False
    labels = (anchor.label for anchor in outline.links[:500])
    text = " ".join(words_of(" ".join([outline.title, outline.text, *labels])))
    if _phrases("listing_notices").search(text):
        return True
    *folders, _ = ["", *filter(None, unquote(parts.path).lower().split("/"))]
    is_filed = not folded_words("listing_folders").isdisjoint(folders)
    is_numbered = bool(_ENTRY_NUMBER.search(f"{parts.path} {parts.query}"))
    is_named_so = any(part in _name(url) for part in folded_words("platform_name_parts"))
    cues = len(set(_phrases("listing_cues").findall(text)))
    signs = is_filed + is_numbered + is_named_so + (cues > 0) * 0.5 + (cues > 2) * 0.5
    # A listed address is the firm's own unless much speaks against it.
    return signs >= 2 if has_moved else is_filed and signs >= 3


def is_lodger(url: str, listed_url: str) -> bool:
    """Whether the firm's domain leads to a page named after it, on somebody else's site."""
    if site_of(url) == site_of(listed_url) or _is_in_domain(listed_url, url):
        return False
    path_words = words_of(unquote(urlsplit(url).path))
    name = _name(listed_url)
    return name in "".join(path_words) or any(len(word) > 4 and word in name for word in path_words)


def _is_in_domain(listed_url: str, url: str) -> bool:
    old, new = _name(listed_url), _name(url)
    return old in new or new in old


def _name(url: str) -> str:
    return "".join(words_of((site_of(url) or "").partition(".")[0]))


@cache
def _phrases(key: str) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(folded_words(key))}\b")
