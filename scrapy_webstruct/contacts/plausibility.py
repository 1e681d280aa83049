"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Census, Layout, keys_of
from scrapy_webstruct.contacts.mentions import TYPES, Mention, key_of
from scrapy_webstruct.contacts.owner import is_owner
from scrapy_webstruct.model.columns import unpack
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.looks import ELEMENT_CLASSES
from scrapy_webstruct.page.tokens import Indices, Page
from scrapy_webstruct.page.tree import common_ancestor
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state

Flags = NDArray[np.bool_]

_NEIGHBOURS = ("PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL", "HOURS")
_OUR_NAME, _OTHER_NAME = len(TYPES), len(TYPES) + 1
_LISTED = sum(BIT[name] for name in LISTED_CLASSES)
_RIVALS = 6
_TINY_CHANCE = 1e-4


class Candidates:
    """Describes mentions, in the order of the text, by themselves and by the sure ones around."""

    def __init__(self, layout: Layout, mentions: list[Mention], owner: Mention | None) -> None:
        self.layout, self.page, self.mentions = layout, layout.page, mentions
        places = [(TYPE_NUMBER[m.type], m.start, m.end, m.line) for m in mentions]
        self.types, self.starts, self.ends, self.lines = np.array(places).T
        self.is_ours = np.array(
            [m.type in ("ORG", "SUBJ") and is_owner(m, owner) for m in mentions]
        )
        self.families = [
            _numbered(map(_look, mentions)),
            _numbered((m.type, m.key) for m in mentions),
        ]

    def first_look(self, chances: Scores, lexicon: dict[str, int]) -> Scores:
        """``chances`` are the CRF's, with a column for each type."""
        mentions = self.mentions
        is_sure = np.array([m.tagged > 0.4 or m.origin == "link" or m.has_cue for m in mentions])
        own_chance, *of_tagger = self._chances(chances)
        columns = [
            self.types[:, None] == np.arange(len(TYPES)),
            own_chance,
            *of_tagger,
            np.array([_own_features(self.layout, mention) for mention in mentions], np.float32),
            self._word_classes(lexicon),
            self._zones(),
            self._mail_features(),
            *self._neighbours(is_sure),
            *self._peers(is_sure, own_chance),
        ]
        self._rows: Scores = np.column_stack(columns).astype(np.float32)
        return self._rows

    def second_look(self, places: list[int], is_sure: Flags, chances: Scores) -> Scores:
        """Some of the mentions again, now among those that the first judge has passed."""
        around = np.column_stack([*self._neighbours(is_sure), *self._peers(is_sure, chances)])
        sure = [self.mentions[place] for place in np.flatnonzero(is_sure).tolist()]
        in_tree = list(_tree_features(self.page, [self.mentions[place] for place in places], sure))
        rivals = list(self._rivals(places, chances.tolist()))
        return np.hstack([self._rows[places], around[places], in_tree, rivals], dtype=np.float32)

    def _rivals(self, places: list[int], chances: list[float]) -> Iterator[Row]:
        """The best overlapping reading that is longer, shorter, or of another type."""
        for rank, place in enumerate(places):
            mention, best = self.mentions[place], [0.0, 0.0, 0.0]
            for other_place in places[max(rank - _RIVALS, 0) : rank + _RIVALS]:
                other = self.mentions[other_place]
                if other.start < mention.end and mention.start < other.end and other is not mention:
                    kind = 2 if other.type != mention.type else len(other.key) < len(mention.key)
                    best[kind] = max(best[kind], chances[other_place])
            yield best

    def _chances(self, chances: Scores) -> list[Scores]:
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

    def _word_classes(self, lexicon: dict[str, int]) -> Scores:
        """The share of each mention's words that are in each list."""
        words = [mention.text.lower().split(None, 8)[:8] or [""] for mention in self.mentions]
        classes = [lexicon.get(w.strip(".,:()"), 0) & _LISTED for some in words for w in some]
        sizes = np.array([len(some) for some in words])
        bits = unpack(np.array(classes), len(LISTED_CLASSES))
        shares: Scores = np.add.reduceat(bits, sizes.cumsum() - sizes) / sizes[:, None]
        return shares

    def _zones(self) -> ArrayLike:
        found = np.array([self.page.looks[mention.element][0] for mention in self.mentions])
        return unpack(found, len(ELEMENT_CLASSES))

    def _neighbours(self, is_sure: Flags) -> Iterator[ArrayLike]:
        """How many lines away the nearest mention of each type is, and the nearest of any."""
        is_name = self.types == TYPE_NUMBER["ORG"]
        kinds = np.where(is_name, np.where(self.is_ours, _OUR_NAME, _OTHER_NAME), self.types)
        sure = np.flatnonzero(is_sure)
        sure = sure[np.argsort(self.ends[sure], kind="stable")]
        before = self.ends[sure].searchsorted(self.starts, "right")
        after = np.maximum.accumulate(self.starts[sure]).searchsorted(
            self.ends + (self.starts == self.ends)
        )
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

    def _peers(self, is_sure: Flags, chance: Scores) -> Iterator[ArrayLike]:
        """In repeated cards, and of a repeated text, a mention is likely what its peers are."""
        for family in self.families:
            others = np.bincount(family)[family] - 1
            of_others = np.bincount(family, chance)[family] - chance
            yield from (others, np.where(others, of_others / np.maximum(others, 1), -1), of_others)
        _, distinct = np.unique(self.families[1][is_sure], return_index=True)
        counts = np.bincount(self.types[is_sure][distinct], minlength=len(TYPES))
        yield np.broadcast_to(counts, (len(self.mentions), len(TYPES)))

    def _mail_features(self) -> list[Row]:
        """An address's share of its domain; whether a name or heading has a mailbox."""
        emails = [m.value.partition("@") for m in self.mentions if m.type == "EMAIL"]
        hosts = Counter(host for *_, host in emails)
        pieces = {box[n : n + 4] for box, *_ in emails for n in range(len(box) - 2)}
        return [
            [hosts[m.value.partition("@")[2]] / len(emails), -1]
            if m.type == "EMAIL"
            else [
                -1,
                sum(word[:4] in pieces for word in fold(m.text[:60]).split()) if emails else -1,
            ]
            for m in self.mentions
        ]


def _numbered(keys: Iterable[object]) -> Indices:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _tree_features(page: Page, mentions: list[Mention], sure: list[Mention]) -> Iterator[Row]:
    """How near in the tree the values before and after are, and what else is in there."""
    census = Census(page, sure)
    starts = census.starts[""]
    towns = {mention.key for mention in sure if mention.type == "CITY"}
    for mention in mentions:
        before = bisect_left(starts, mention.start) - 1
        row: Row = []
        depths = []
        after = bisect_left(starts, max(mention.end, mention.start + 1))
        # Words left over between a street and its town say that the street is cut short.
        stop = min(starts[after] if after < len(sure) else mention.end, mention.end + 60)
        row.append(sum(map(str.isalpha, page.text[mention.end : stop])))
        for place in (before, after):
            other = sure[place].element if 0 <= place < len(sure) else page.elements[0]
            parent = common_ancestor(mention.element, other)
            inside = census.inside(parent)
            row += [mention.element.depth - parent.depth, inside[0] / (len(sure) or 1), *inside]
            depths.append(parent.depth)
        words = (mention.text, *mention.text.split()[:4]) if mention.type == "SUBJ" else ()
        is_town = any(key_of(word) in towns for word in words)
        yield [*row, depths[1] - depths[0], is_town]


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
        len(layout.page.words),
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
