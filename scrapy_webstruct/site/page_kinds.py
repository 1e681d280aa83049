"""Telling from a link's text and path whether it leads to a page with contacts."""

import re
from functools import cache, lru_cache
from urllib.parse import unquote

from scrapy_webstruct import languages
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.phrases import any_of

WORTH = {"contact": 1.0, "imprint": 0.9, "location": 0.6, "team": 0.55, "about": 0.5}
MAIN_KINDS = ("contact", "imprint")
PAGE_ENDING = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm)$", re.IGNORECASE)
LANGUAGE_SEGMENT = re.compile(
    rf"(?:{'|'.join(languages.languages())})(?:[-_][a-z]{{2}})?", re.IGNORECASE
)

_WORD = re.compile(r"[^\W\d_]+")
# Thai, Korean, Khmer, Japanese and Chinese, in which a label's words run together.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u1780-\u17ff\u3040-\u9fff]")
_LONGEST_LABEL = 6
# Words that name a page when they stand alone, but are common in other headings.
_WEAK_IN_PHRASES = ("about", "team", "location")


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@cache
def _kinds() -> dict[str, str]:
    """Phrases without their spaces, so that ``contactus`` and ``contact-us`` are one."""
    words = languages.link_words()
    return {"".join(words_of(phrase)): kind for kind in reversed(WORTH) for phrase in words[kind]}


@lru_cache(maxsize=20_000)
def rate_label(label: str) -> tuple[float, str]:
    """The worth and kind of a link text or path segment; ``(0, "")`` if it names no such page."""
    words, kinds = words_of(label), _kinds()
    if kind := kinds.get("".join(words)):
        return WORTH[kind], kind
    best = (0.0, "")
    if len(words) > _LONGEST_LABEL:
        return best
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            kind = kinds.get("".join(words[start:end]))
            if kind and not (kind in _WEAK_IN_PHRASES and len(words) - (end - start) > 2):
                share = (end - start) / len(words)
                best = max(best, (WORTH[kind] * (0.5 + 0.4 * share), kind))
    if not best[1] and (found := _unspaced_phrase().search("".join(words))):
        return 0.7 * WORTH[kinds[found[0]]], kinds[found[0]]
    if not best[1] and _ends_in_a_trade(words):
        return (0.8 if words[0] in folded_words("our_words") else 0.6) * WORTH["team"], "team"
    # Compounds: Kontaktdaten, contactpagina.
    if len(words) == 1 and words[0].startswith(tuple(languages.words("contact_stems"))):
        best = max(best, (0.45, "contact"))
    return best


@cache
def _unspaced_phrase() -> re.Pattern[str]:
    return re.compile(any_of(filter(_UNSPACED_SCRIPT.match, _kinds())))


def _ends_in_a_trade(words: list[str]) -> bool:
    """Such as "Podiatrists" or "Unsere Fachärzte"."""
    return 0 < len(words) <= 3 and words[-1][4:].endswith(tuple(folded_words("trade_endings")))


@cache
def folded_words(key: str) -> frozenset[str]:
    """A list of the language files, spelt as ``words_of`` gives words."""
    return frozenset(" ".join(words_of(phrase)) for phrase in languages.words(key))


def rate_path(path: str, query: str = "") -> tuple[float, str]:
    """By the last segment, or else by a value in the query or the folder above."""
    segments = [PAGE_ENDING.sub("", unquote(each[:100])) for each in path.split("/") if each]
    if segments and segments[-1].lower() in languages.words("index_pages"):
        segments.pop()
    values = [unquote(pair.partition("=")[2][:100]) for pair in query.split("&", 5) if pair]
    worth, kind = max(map(rate_label, segments[-1:] + values), default=(0.0, ""))
    if not kind and len(segments) > 1:
        worth, kind = rate_label(segments[-2])
        worth = 0.5 * worth if kind and worth == WORTH[kind] and kind != "about" else 0.0
    return (worth * 0.95 ** len(segments), kind) if worth else (0.0, "")


def names_a_page(segment: str) -> bool:
    """Whether a path segment is just the name of a contact, imprint or about page."""
    kind = _kinds().get("".join(words_of(segment)))
    return kind in (*MAIN_KINDS, "about") and not any(map(str.isdigit, segment))
