"""Where to go on a site whose links lead to no contact page."""

import re
from urllib.parse import urlsplit

from scrapy_webstruct.languages import by_code
from scrapy_webstruct.page.outline import Anchor, Outline
from scrapy_webstruct.site.page_kinds import LANGUAGE_SEGMENT, PAGE_ENDING, rate_label
from scrapy_webstruct.values.countries import region_of_host

_LINKS_OF_A_SPLASH_PAGE = 4
_NAME_IN_URL = re.compile(r"[^/_.=?&]+")


def entrances(outline: Outline, own_links: list[Anchor]) -> list[str]:
    """The ways in from a splash page, which only asks for a language or a click."""
    if not outline.is_short():
        return []
    by_language: dict[str, str] = {}
    for anchor in own_links:
        names = [*_NAME_IN_URL.findall(anchor.href[-100:])[-3:], anchor.label]
        for name in filter(LANGUAGE_SEGMENT.fullmatch, names):
            by_language.setdefault(name[:2].lower(), anchor.href)
    if by_language:
        return [by_language.get(outline.language) or next(iter(by_language.values()))]
    others = [anchor.href for anchor in own_links if not rate_label(anchor.label)[1]]
    is_splash = len(own_links) <= _LINKS_OF_A_SPLASH_PAGE and len(outline.text) < 200
    return others[:1] if is_splash else []


def usual_paths(outline: Outline, url: str, own_links: list[Anchor]) -> list[str]:
    """In the site's language, and with the file ending that its links have."""
    region = region_of_host(urlsplit(url).hostname or "")
    known = by_code()
    of_region = [language for language in known.values() if region in language.get("regions", ())]
    # Many templates say that they are English whatever is written in them.
    declared = [known[outline.language]] if outline.language in known else []
    candidates = [*declared, *of_region[:1]]
    candidates.sort(key=lambda language: language not in of_region)
    lists = [language.get("usual_paths", []) for language in [*candidates, known["en"]]]
    paths = dict.fromkeys(path for names in lists for path in names)
    endings = (PAGE_ENDING.search(anchor.href.partition("#")[0][-9:]) for anchor in own_links)
    ending = next((match[0] for match in endings if match), "")
    return [f"{path}{ending}" for path in paths]
