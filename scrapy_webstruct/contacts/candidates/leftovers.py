"""Entities that are in no record, such as a town in prose. No judge has passed these."""

import re
from collections.abc import Iterator

from scrapy_webstruct.contacts.mentions import TYPES, Mention, text_mention
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.states import countries_of_state

_LIKELY_PLACE = 0.25
_SURE_PLACE = 0.5
_TOWN = BIT["town"] | BIT["town_part"]
_NAME_GOES_ON = re.compile(r" [A-Z][a-z]")
_WORD = re.compile(r"\w{3,}")


def is_believable(page: Page, mention: Mention, lexicon: dict[str, int]) -> bool:
    """Outside a record, a street needs a number, and an unsure place must be a known one."""
    if mention.type == "STREET":
        return mention.has_digit()
    if mention.type not in ("CITY", "STATE"):
        return True
    is_sure = mention.confidence >= _SURE_PLACE
    # "Oxford Blue" is no town.
    if not is_sure and _NAME_GOES_ON.match(page.text, mention.end):
        return False
    if mention.type == "STATE":
        return bool(countries_of_state(mention.text))
    return is_sure or all(lexicon.get(w, 0) & _TOWN for w in _WORD.findall(mention.text.lower()))


def likely_places(page: Page, probabilities: Scores) -> Iterator[Mention]:
    """Towns and states in prose, where the CRF's best path misses more than it gets wrong."""
    for kind in ("CITY", "STATE"):
        of_kind = probabilities[:, TYPES.index(kind)]
        tokens = (of_kind > _LIKELY_PLACE).nonzero()[0].tolist()
        likely = set(tokens)
        firsts = [token for token in tokens if token - 1 not in likely]
        lasts = [token for token in tokens if token + 1 not in likely]
        for first, last in zip(firsts, lasts, strict=True):
            start, end = page.starts.item(first), page.ends.item(last)
            if page.text[start].isupper() and "\n" not in page.text[start:end]:
                yield text_mention(page, kind, start, end, of_kind.item(first))
