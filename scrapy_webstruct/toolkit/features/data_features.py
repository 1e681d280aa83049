"""Features that recognise dates, times, e-mail addresses and streets.

They know the English and Dutch words that Webstruct's do, gaps included, so that a ported
pipeline learns the same model.
"""

import re

from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MONTHS = _words(
    """january february march april may june july august september october november december
    januari februari maart mei juni juli augustus oktober
    jan feb mar apr jun jul aug sep oct nov dec maa mrt okt
    jan. feb. apr. jun. jul. aug. sep. nov. dec. maa. mrt. okt."""
)
_WEEKDAYS = _words(
    """monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
    ma di wo do vr za zo ma. di. wo. do. vr. za. zo."""
)
_RANGES = _words("- from t/m to tot van")
_STREET_PARTS = _words(
    """ave ave. avenue block blvd blvd. boulevard circle court dr dr. drive highway lane ln ln.
    park parkway pl place rd rd. ridgeway road st. street unit"""
)
_ADDRESS_PARTS = _words("center floor p.o. po suite")
_DIRECTIONS = _words(
    "north east south west northeast northwest southeast southwest n e s w n. e. s. w. ne nw se sw"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_TIME = re.compile(r"\d\d?[.:]\d\d")
_EMAIL = re.compile(
    r"""\w[.-]*+@\w[\w.-]*\.
    (?:[a-z]{2}|aero|asia|biz|cat|com|coop|edu|gov|info|int|jobs|mil|museum|name|net|org|pro|tel
    |travel|xxx)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def looks_like_year(html_token: HtmlToken) -> dict[str, bool]:
    return {"looks_like_year": bool(_YEAR.fullmatch(html_token.token))}


def looks_like_month(html_token: HtmlToken) -> dict[str, bool]:
    return {"looks_like_month": html_token.token.lower() in _MONTHS}


def looks_like_time(html_token: HtmlToken) -> dict[str, bool]:
    return {"looks_like_time": bool(_TIME.match(html_token.token))}


def looks_like_weekday(html_token: HtmlToken) -> dict[str, bool]:
    return {"looks_like_weekday": html_token.token.lower() in _WEEKDAYS}


def looks_like_email(html_token: HtmlToken) -> dict[str, bool]:
    token = html_token.token
    return {"looks_like_email": "@" in token and bool(_EMAIL.search(token))}


def looks_like_street_part(html_token: HtmlToken) -> dict[str, bool]:
    token = html_token.token.lower()
    return {
        "common_street_part": token in _STREET_PARTS,
        "common_address_part": token in _ADDRESS_PARTS,
        "direction": token in _DIRECTIONS,
    }


def looks_like_range(html_token: HtmlToken) -> dict[str, bool]:
    return {"looks_like_range": html_token.token.lower() in _RANGES}
