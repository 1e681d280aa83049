"""All that might be a value of a record: the channels, the CRF's spans, and guesses."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, zip_longest

from scrapy_webstruct.contacts.candidates.addresses import StreetFinder
from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.candidates.guesses import Neighbours, probable_runs
from scrapy_webstruct.contacts.candidates.people import NameFinder, Proposal, honorifics
from scrapy_webstruct.contacts.hours import readable_blocks, with_whole_hours
from scrapy_webstruct.contacts.layout import Layout, keys_of
from scrapy_webstruct.contacts.mentions import (
    CHANNELS,
    TYPES,
    Guess,
    Mention,
    key_of,
    start_of,
    text_mention,
)
from scrapy_webstruct.languages import words
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import is_postcode
from scrapy_webstruct.values.hours import to_opening_hours

_EDGE_SIGNS = " \n,;:|·•/–—-*>»"
_ICONS = re.compile(r"^[\u2190-\u2bff\ue000-\uf8ff\ufe0f\U0001f000-\U0001faff\s]+")
_HYPHENATED = re.compile(r"(?:-[^\W\d_]+)+")
# A role whose element follows the name's without a space; "MacLeod" has fewer letters before.
_GLUED = re.compile(r"(?<=[a-zß-ÿ]{4})[A-ZÀ-Þ][a-zß-ÿ]{3}")
_BRACKETS = (("(", ")"), ("[", "]"))
_LONGEST_STREET = 120
_RIFE = frozenset({"ORG", "CITY", "STATE", "COUNTRY", "SUBJ"})
_ANCHORS = ("STREET", "ZIPCODE")
_WITH_NEIGHBOURS = ("PER", "FUNC")
_NEAR, _BESIDE = 120, 35
_SENTENCE = 60
_CARD_LINE = 90
_PREFIX = r"\b(?:[ABDFIL]|DE|AT|CH|BE|NL|FR|IT|PL|LU) ?- ?"
_COUNTRY_PREFIX = re.compile(rf"{_PREFIX}\Z")
_PREFIXED_POSTCODE = re.compile(rf"{_PREFIX}\d{{4}}")
_BETWEEN_HOURS = 30
_LONGEST_VALUE = {"HOURS": 1000}

Taken = list[tuple[int, int]]


def find_mentions(page: Page, spans: list[Span], lexicon: dict[str, int]) -> list[Mention]:
    """What the rules and the CRF's best path give, in the order of the text."""
    mentions = find_channels(page, spans)
    taken = _places_of_channels(mentions)
    spans = _with_towns_mended(page, with_whole_hours(page, _joined(page, spans)), lexicon)
    for kind, start, end, confidence in _with_whole_words(page, spans):
        if (
            kind in TYPES
            and kind not in CHANNELS
            and (place := _trimmed(page, kind, start, end, taken))
        ):
            mentions.append(text_mention(page, kind, *place, confidence))
    return sorted([m for m in mentions if m.key], key=start_of)


def find_candidates(
    layout: Layout, found: list[Mention], probabilities: Scores, lexicon: dict[str, int]
) -> list[Mention]:
    """The ``found`` mentions that may be values, and guesses, which may overlap them."""
    page = layout.page
    names = NameFinder(layout, lexicon).proposals(found)
    runs = probable_runs(page, probabilities) + list(StreetFinder(page, found).proposals())
    reach = _Reach(page, found, runs)
    candidates = [m for m in found if m.type not in _RIFE or reach.covers(m.type, m.start)]
    candidates = [m for m in candidates if m.type != "SUBJ" or m.key not in _mere_labels()]
    taken = _places_of_channels(found)
    seen = {(m.type, m.start, m.end) for m in found}
    runs = [run for run in runs if run[0] not in _RIFE or reach.covers(*run[:2])]
    for kind, start, end, guess in _proposals(page, candidates, runs, names):
        if start < len(page.title) or (kind, start, end) in seen:
            continue
        seen.add((kind, start, end))
        place = _trimmed(page, kind, start, end, taken)
        if place and (place == (start, end) or (kind, *place) not in seen):
            seen.add((kind, *place))
            mention = text_mention(page, kind, *place)
            mention.guess = guess
            if mention.key and mention.key not in _mere_labels():
                candidates.append(mention)
    return sorted(candidates, key=start_of)


def trimmed_mention(page: Page, kind: str, start: int, end: int) -> Mention | None:
    """A part of the text less the signs at its ends, unless it is a label such as "Phone"."""
    place = _trimmed(page, kind, start, end, [])
    mention = place and text_mention(page, kind, *place)
    return mention if mention and mention.key and mention.key not in _mere_labels() else None


class _Reach:
    """Prose is full of towns and firms; only those near an address or a phone are of a record."""

    def __init__(self, page: Page, found: list[Mention], runs: list[Proposal]) -> None:
        self.page = page
        self.addresses = [m.start for m in found if m.type in _ANCHORS]
        self.addresses += [start for kind, start, _, _ in runs if kind in _ANCHORS]
        self.addresses.sort()
        self.channels = [m.start for m in found if m.type in CHANNELS]

    def covers(self, kind: str, start: int) -> bool:
        if start < len(self.page.title):
            return False
        if _is_near(self.addresses, start):
            return True
        is_short = len(self.page.lines[self.page.line_at(start)]) < _SENTENCE
        is_free = is_short or kind in ("ORG", "SUBJ")
        return _is_near(self.channels, start, _NEAR if is_free else _BESIDE)


def _is_near(places: list[int], start: int, reach: int = _NEAR) -> bool:
    place = bisect_left(places, start - reach)
    return place < len(places) and places[place] < start + reach


def _proposals(
    page: Page, found: list[Mention], runs: list[Proposal], names: list[Proposal]
) -> list[Proposal]:
    neighbours = Neighbours(page, found)
    likely = [run for run in runs if run[-1] is Guess.LIKELY]
    places = [(m.type, m.start, m.end) for m in found if m.type in _WITH_NEIGHBOURS and page.lines]
    places += [run[:3] for run in likely if run[0] in ("PER", "FUNC")]
    around = [proposal for place in dict.fromkeys(places) for proposal in neighbours.around(*place)]
    around += [
        role for name in names if _opens_card(page, name) for role in neighbours.after(*name[1:3])
    ]
    tagged = [(m.start, m.end) for m in found if m.type == "HOURS"]
    weeks = [("HOURS", start, end, Guess.FORM) for start, end in readable_blocks(page, tagged)]
    return [*likely, *names, *around, *runs[len(likely) :], *weeks]


def _opens_card(page: Page, name: Proposal) -> bool:
    _, start, end, guess = name
    is_whole = not page.text[start:end].isalpha() or guess is not Guess.GIVEN_NAME
    return is_whole and len(page.lines[page.line_at(start)]) < _CARD_LINE


@cache
def _mere_labels() -> frozenset[str]:
    lists = ("generic_titles", "phone_cues", "fax_cues", "email_cues")
    return frozenset().union(*map(keys_of, lists))


def _places_of_channels(mentions: list[Mention]) -> Taken:
    return sorted([(m.start, m.end) for m in mentions if m.type in CHANNELS and m.origin == "text"])


def _joined(page: Page, spans: list[Span]) -> list[Span]:
    """The CRF may tag each day's line, or a building and its street, apart: each is one value."""
    joined: list[Span] = []
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        last = joined[-1] if joined else None
        if (
            last
            and last.type == "STREET"
            and following
            and _is_district(page, last, span, following)
        ):
            joined[-1] = last._replace(end=span.end)
        elif last and last.type == span.type and _continues(page, last, span):
            joined[-1] = last._replace(end=span.end, confidence=max(last[3], span.confidence))
        else:
            joined.append(span)
    return joined


def _is_district(page: Page, street: Span, district: Span, town: Span) -> bool:
    """Of two places after a street, the second is the town."""
    if district.type != "CITY" or town.type != "CITY":
        return False
    first, second = page.text[district.start : district.end], page.text[town.start : town.end]
    gaps = page.text[street.end : district.start], page.text[district.end : town.start]
    return first != second and all(gap in (", ", "\n", ",\n") for gap in gaps)


def _continues(page: Page, first: Span, second: Span) -> bool:
    between, size = page.text[first.end : second.start], second.end - first.start
    if first.type == "STREET":
        return size < _LONGEST_STREET and not between.strip(" \n,;")
    if first.type != "HOURS" or len(between) > _BETWEEN_HOURS or size > _LONGEST_VALUE["HOURS"]:
        return False
    return between.count("\n") < 2 or bool(to_opening_hours(page.text[first.start : second.end]))


def _with_towns_mended(page: Page, spans: list[Span], lexicon: dict[str, int]) -> list[Span]:
    """Only a list of towns tells "St. | North Las Vegas" from "Street West | Toronto"."""
    for place, (street, town) in enumerate(pairwise(spans)):
        if (
            street.type != "STREET"
            or town.type != "CITY"
            or page.text[street.end : town.start] != " "
        ):
            continue
        last_word = page.text.rfind(" ", street.start, street.end) + 1
        for start in (last_word, town.start):
            word, _, rest = page.text[start : town.end].lower().partition(" ")
            if start > street.start and rest and word in words("compass_words"):
                is_town = f"{word} {rest}".replace(" ", "_") in lexicon
                cut = start if is_town else start + len(word) + 1
                spans[place : place + 2] = street._replace(end=cut - 1), town._replace(start=cut)
                break
    return spans


def _with_whole_words(page: Page, spans: list[Span]) -> Iterator[Span]:
    """A double name goes on after its hyphen, unless the rest is a value of its own."""
    for span, following in zip_longest(spans, spans[1:]):
        rest = span.type in ("CITY", "PER") and _HYPHENATED.match(page.text, span.end)
        if rest and (not following or rest.end() <= following.start):
            span = span._replace(end=rest.end())
        yield span


def _trimmed(page: Page, kind: str, start: int, end: int, taken: Taken) -> tuple[int, int] | None:
    """Without signs at its ends, and stopping where a phone or an e-mail starts."""
    place = bisect_left(taken, (start, 0))
    if place and taken[place - 1][1] > start:
        return None
    if place < len(taken) and taken[place][0] < end:
        end = taken[place][0]
    if end - start > _LONGEST_VALUE.get(kind, 200):
        return None
    whole = page.text[start:end]
    if "(" in whole and whole.rfind("(") > whole.rfind(")") and page.text.startswith(")", end):
        whole += ")"
    text = whole.strip(_EDGE_SIGNS)
    if not text[:1].isalnum():
        text = _ICONS.sub("", text)
    for opening, closing in _BRACKETS:
        if opening in text or closing in text:
            text = _without_lone_brackets(text, opening, closing).strip(_EDGE_SIGNS)
    if kind == "PER" and (titles := honorifics().match(text)):
        text = text[titles.end() :]
    if kind == "PER" and (glued := _GLUED.search(text)):
        text = text[: glued.start()]
    if not text or (kind == "ZIPCODE" and not any(map(str.isdigit, text))):
        return None
    if kind == "ZIPCODE" and not is_postcode(text) and is_postcode(text.rpartition(" ")[2]):
        text = text.rpartition(" ")[2]  # it has taken in the house's number
    if kind == "STREET" and _is_register_number(text):
        return None
    start += whole.index(text)
    end = start + len(text)
    if kind == "ZIPCODE" and (
        prefix := _COUNTRY_PREFIX.search(page.text, max(start - 6, 0), start)
    ):
        start = prefix.start()
    elif kind == "STREET" and _PREFIXED_POSTCODE.match(
        page.text, cut := page.text.rfind("\n", start, end) + 1
    ):
        end = cut - 1 if cut > start else end
    return start, end


def _is_register_number(text: str) -> bool:
    cue, _, rest = text.partition(" ")
    is_cue = key_of(cue) in keys_of("not_phone_cues") and key_of(cue) not in keys_of("po_box_words")
    return is_cue and key_of(rest).isdigit()


def _without_lone_brackets(text: str, opening: str, closing: str) -> str:
    text = text.lstrip(closing).rstrip(opening)
    if text.rfind(opening) == 0 and text.find(closing) in (-1, len(text) - 1):
        return text[1:].removesuffix(closing)
    return text if opening in text else text.removesuffix(closing)
