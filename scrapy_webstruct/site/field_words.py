"""The words of a name, street or postcode, by which two spellings are compared."""

import re
from functools import cache

from scrapy_webstruct import languages
from scrapy_webstruct.values.characters import fold

Words = frozenset[str]


def plain_words(text: str) -> list[str]:
    """Lower case, without accents and punctuation."""
    return re.findall(r"[^\W_]+", fold(text))


def words_of_field(name: str, text: str | None) -> Words:
    if not text:
        return frozenset()
    if name == "postcode":
        return frozenset(["".join(plain_words(re.sub(r"^[A-Z]{1,2}-|-\d{4}$", "", text)))])
    if name == "person":
        named = [word for word in plain_words(text) if word not in languages.words("honorifics")]
        in_full = [word for word in named if len(word) > 1]
        return frozenset(in_full if len(in_full) > 1 else named or [text])
    if name != "street":
        return frozenset(plain_words(text) or [text])
    text = _street_ending().sub(r" \g<0>", text.casefold())
    text = re.sub(r"(?<=\d) (?=[a-h]\b)", "", text)
    text = re.sub(r"(?<=[^\W\d]{4})(?=\d)", " ", text)
    return frozenset(_abbreviations().get(word, word) for word in plain_words(text))


@cache
def _street_ending() -> re.Pattern[str]:
    endings = "|".join(map(re.escape, sorted(languages.words("street_endings"))))
    return re.compile(rf"(?:{endings})\b")


@cache
def _abbreviations() -> dict[str, str]:
    entries = map(str.split, sorted(languages.words("street_abbreviations")))
    return {word: short for short, word in entries}
