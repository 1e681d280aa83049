"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from scrapy_webstruct.contacts.forest import Row, Rows
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Layout, keys_of
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.contacts.owner import is_owner
from scrapy_webstruct.model.columns import unpack
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.looks import ELEMENT_CLASSES
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state

_NEIGHBOURS = ("PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL", "HOURS")
_OUR_NAME, _OTHER_NAME = len(TYPES), len(TYPES) + 1
_LISTED = sum(BIT[name] for name in LISTED_CLASSES)
_TINY_CHANCE = 1e-4


def describe_mentions(
    layout: Layout,
    mentions: list[Mention],
    owner: Mention | None,
    chances: Scores,
    lexicon: dict[str, int],
) -> Rows:
    """``mentions`` are in the order of the text, and ``chances`` has a column for each type."""
    if not mentions:
        return []
    table = _Table(layout, mentions, owner)
    own_chance, *of_tagger = table.chances(chances)
    columns = [
        table.types[:, None] == np.arange(len(TYPES)),
        own_chance,
        *of_tagger,
        np.array([_own_features(layout, mention) for mention in mentions], np.float32),
        table.word_classes(lexicon),
        table.zones(),
        *table.neighbours(),
        *table.peers(own_chance),
    ]
    return np.column_stack(columns).astype(np.float32)


class _Table:
    """The mentions as arrays. The sure ones are the surroundings of all."""

    def __init__(self, layout: Layout, mentions: list[Mention], owner: Mention | None) -> None:
        self.page, self.mentions = layout.page, mentions
        places = [(TYPE_NUMBER[m.type], m.start, m.end, m.line) for m in mentions]
        self.types, self.starts, self.ends, self.lines = np.array(places).T
        self.is_sure = np.array([m.tagged > 0.4 or m.origin == "link" or m.has_cue for m in mentions])
        self.is_ours = np.array([m.type in ("ORG", "SUBJ") and is_owner(m, owner) for m in mentions])

    def chances(self, chances: Scores) -> list[Scores]:
        """The CRF's chance of the own type, of each type, and of the own type at the bounds."""
        padded = np.pad(chances, ((1, 2), (0, 0)))
        firsts = self.page.ends.searchsorted(self.starts, "right") + 1
        ends = np.maximum(self.page.starts.searchsorted(self.ends) + 1, firsts + 1)
        sums = np.add.reduceat(padded, np.column_stack([firsts, ends]).ravel())[::2]
        means = sums / (ends - firsts)[:, None]
        at_bounds = [padded[token, self.types] for token in (firsts - 1, firsts, ends - 1, ends)]
        own = means[np.arange(len(means)), self.types]
        found = [own, means, means.sum(axis=1) - own, *at_bounds]
        return [np.maximum(chance, _TINY_CHANCE) for chance in found]

    def word_classes(self, lexicon: dict[str, int]) -> Scores:
        """The share of each mention's words that are in each list."""
        words = [mention.text.lower().split(None, 8)[:8] or [""] for mention in self.mentions]
        classes = [lexicon.get(w.strip(".,:()"), 0) & _LISTED for some in words for w in some]
        sizes = np.array([len(some) for some in words])
        bits = unpack(np.array(classes), len(LISTED_CLASSES))
        shares: Scores = np.add.reduceat(bits, sizes.cumsum() - sizes) / sizes[:, None]
        return shares

    def zones(self) -> ArrayLike:
        classes = self.page.looks.classes
        found = np.array([classes[mention.element.index] for mention in self.mentions])
        return unpack(found, len(ELEMENT_CLASSES))

    def neighbours(self) -> Iterator[ArrayLike]:
        """How many lines away the nearest mention of each type is, and the nearest of any."""
        is_name = self.types == TYPE_NUMBER["ORG"]
        kinds = np.where(is_name, np.where(self.is_ours, _OUR_NAME, _OTHER_NAME), self.types)
        sure = np.flatnonzero(self.is_sure)
        sure = sure[np.argsort(self.ends[sure], kind="stable")]
        before = self.ends[sure].searchsorted(self.starts, "right")
        after = np.maximum.accumulate(self.starts[sure]).searchsorted(self.ends + (self.starts == self.ends))
        wanted = [*map(TYPE_NUMBER.__getitem__, _NEIGHBOURS), _OUR_NAME, _OTHER_NAME]
        is_kind, lines = kinds[sure, None] == np.array(wanted), self.lines[sure, None]
        far = np.full((1, len(wanted)), len(self.page.lines) + FAR)
        last = np.maximum.accumulate(np.vstack([-far, np.where(is_kind, lines, -far)]))
        following = np.minimum.accumulate(np.vstack([np.where(is_kind, lines, far), far])[::-1])
        yield np.minimum(self.lines[:, None] - last[before], FAR)
        yield np.minimum(following[::-1][after] - self.lines[:, None], FAR)
        types = np.concatenate([[-1], kinds[sure], [-1]])
        yield from (types[before], types[after + 1], after - before, self.is_ours)
        yield self.starts - np.append(-10_000, self.ends[sure])[before]
        yield np.append(self.starts[sure], len(self.page.text) + 10_000)[after] - self.ends

    def peers(self, chance: Scores) -> Iterator[ArrayLike]:
        """In repeated cards, and of a repeated text, a mention is likely what its peers are."""
        mentions = self.mentions
        for keys in (map(_look, mentions), ((m.type, m.key) for m in mentions)):
            numbers: dict[object, int] = {}
            family = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
            others = np.bincount(family)[family] - 1
            of_others = np.bincount(family, chance)[family] - chance
            yield from (others, np.where(others, of_others / np.maximum(others, 1), -1))
        hosts = [m.value.rpartition("@")[2] if m.type == "EMAIL" else "" for m in mentions]
        counts = Counter(filter(None, hosts))
        yield np.array([counts[host] for host in hosts]) / (counts.total() or 1)
        sure = {(m.type, m.key) for m, is_sure in zip(mentions, self.is_sure, strict=True) if is_sure}
        distinct = Counter(kind for kind, _ in sure)
        of_page = [*(distinct[kind] for kind in _NEIGHBOURS), len(self.page.words)]
        yield np.broadcast_to(of_page, (len(mentions), len(of_page)))


def _look(mention: Mention) -> tuple[str, str, int, str]:
    element = mention.element
    return mention.type, element.tag, element.depth, "" if element.tag == "a" else element.source


def _own_features(layout: Layout, mention: Mention) -> Row:
    parts = mention.text.split() or [" "]
    line, text = layout.line_of(mention), layout.page.text
    return [
        mention.tagged,
        mention.guess or 0,
        mention.origin == "link",
        bool(mention.links),
        mention.has_cue,
        _validity(layout, mention),
        len(parts),
        len(mention.key),
        sum(part[0].isupper() for part in parts) / len(parts),
        sum(map(str.isdigit, mention.key)),
        mention.text.count(","),
        ":" in mention.text,
        text.count("\n", mention.start, mention.end),
        mention.key in keys_of("generic_titles"),
        mention.key in keys_of("head_office_words"),
        len(line),
        layout.share_of_line(mention),
        text[mention.start - 1 : mention.start] == "\n",
        text[mention.end : mention.end + 1] in "\n:,",
        line[-1:] in ".!?",
        line.endswith(":"),
        mention.start / (len(text) or 1),
        layout.lines_after_third_party(mention.line),
    ]


def _validity(layout: Layout, mention: Mention) -> float:
    """What the validator of the mention's type says: from 0, no, to 2, yes."""
    match mention.type:
        case "TEL" | "FAX":
            return 1 + mention.phone.valid if mention.phone else 0
        case "EMAIL":
            host = mention.value.rpartition("@")[2].partition(".")[0]
            return 2 if host in (layout.page.host or "") else 1
        case "ZIPCODE":
            return 2 * is_postcode(mention.text)
        case "STATE":
            return 1 + bool(countries_of_state(mention.text))
        case "COUNTRY":
            return 2 * bool(country_code(mention.text))
        case "HOURS":
            return 2 * bool(to_opening_hours(layout.page.text[mention.start : mention.end]))
    return 1
