"""Features of a token's spelling."""

import re
from collections.abc import Iterable

from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken

_SHAPE = re.compile(
    r"""(?P<number>[-+]?[0-9]|\.[0-9]+$) | (?P<punct>\W+$) | (?P<upcase>[A-Z][a-z'`]+$)
    | (?P<caps>[A-Z][A-Z'`]+$) | (?P<downcase>[a-z]+$) | (?P<mixedcase>\w+$)""",
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\WX]")


def bias(html_token: HtmlToken) -> dict[str, int]:
    return {"bias": 1}


def token_identity(html_token: HtmlToken) -> dict[str, str]:
    return {"token": html_token.token}


def token_lower(html_token: HtmlToken) -> dict[str, str]:
    return {"lower": html_token.token.lower()}


def token_shape(html_token: HtmlToken) -> dict[str, str | bool]:
    token = html_token.token
    shape = _SHAPE.match(token)
    return {"shape": str(shape.lastgroup) if shape else "other", "first_upper": token[:1].isupper()}


def token_endswith_dot(html_token: HtmlToken) -> dict[str, bool]:
    return {"endswith_dot": html_token.token.endswith(".") and html_token.token != "."}


def token_endswith_colon(html_token: HtmlToken) -> dict[str, bool]:
    return {"endswith_colon": html_token.token.endswith(":") and html_token.token != ":"}


def token_has_copyright(html_token: HtmlToken) -> dict[str, bool]:
    return {"has_copyright": "©" in html_token.token}


def number_pattern(html_token: HtmlToken) -> dict[str, str]:
    """For a token of at least 30% digits: ``X`` for each digit, then also ``C`` for each letter."""
    token = html_token.token
    if not token or sum(map(str.isdigit, token)) / len(token) < 0.3:
        return {}
    pattern = _DIGIT.sub("X", token)
    return {"num_pattern": pattern, "num_pattern2": _LETTER.sub("C", pattern)}


class PrefixFeatures:
    """A token's first characters. ``lenghts`` is spelt as Webstruct spells it."""

    def __init__(
        self, lenghts: Iterable[int] = (2, 3, 4), featname: str = "prefix", lower: bool = True
    ) -> None:
        self.featname = featname
        self.lower = lower
        self.sizes = {f"{featname}{size}": size for size in lenghts}

    def __call__(self, html_token: HtmlToken) -> dict[str, str]:
        token = html_token.token.lower() if self.lower else html_token.token
        return {name: self._affix(token, size) for name, size in self.sizes.items()}

    def _affix(self, token: str, size: int) -> str:
        return token[:size]


class SuffixFeatures(PrefixFeatures):
    """A token's last characters."""

    def __init__(
        self, lenghts: Iterable[int] = (2, 3, 4), featname: str = "suffix", lower: bool = True
    ) -> None:
        super().__init__(lenghts, featname, lower)

    def _affix(self, token: str, size: int) -> str:
        return token[-size:]


def prefixes_and_suffixes(html_token: HtmlToken) -> dict[str, str]:
    token = html_token.token.lower()
    return {
        "prefix2": token[:2],
        "suffix2": token[-2:],
        "prefix3": token[:3],
        "suffix3": token[-3:],
        "prefix4": token[:4],
        "suffix4": token[-4:],
    }
