"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.contacts.forest import Row, table_of
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Census, Layout, keys_of
from scrapy_webstruct.contacts.mentions import TYPES, Mention, key_of
from scrapy_webstruct.contacts.owner import is_owner
from scrapy_webstruct.model.columns import unpack
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.looks import ELEMENT_CLASSES
from scrapy_webstruct.page.tags import Indices
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.page.tree import ROOT, Tree
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state

Flags = NDArray[np.bool_]
Block = NDArray[Any]  # some columns of a table with a row for each mention

_NEIGHBOURS = ("PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL", "HOURS")
_OUR_NAME, _OTHER_NAME = len(TYPES), len(TYPES) + 1
_KINDS_AROUND = np.array([*(TYPE_NUMBER[kind] for kind in _NEIGHBOURS), _OUR_NAME, _OTHER_NAME])
_RANKED = [_NEIGHBOURS.index(kind) for kind in ("STREET", "TEL", "EMAIL")]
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
            _numbered(_look(self.page.tree, m) for m in mentions),
            _numbered((m.type, m.key) for m in mentions),
        ]
        # As a neighbour, a firm's name is either the owner's or another's.
        self.kinds = self.types.copy()
        self.kinds[self.types == TYPE_NUMBER["ORG"]] = _OTHER_NAME
        self.kinds[self.is_ours & (self.kinds == _OTHER_NAME)] = _OUR_NAME

    def first_look(self, chances: Scores, lexicon: dict[str, int]) -> Scores:
        """``chances`` are the CRF's, with a column for each type."""
        mentions = self.mentions
        is_sure = np.array([m.tagged > 0.4 or m.origin == "link" or m.has_cue for m in mentions])
        of_tagger = self._chances(chances)
        columns = [
            self.types[:, None] == np.arange(len(TYPES)),
            of_tagger,
            table_of([_own_features(self.layout, mention) for mention in mentions]),
            self._word_classes(lexicon),
            self._zones(),
            table_of(self._mail_features()),
            np.array([self.layout.page_kinds]).repeat(len(mentions), axis=0),
            *self._neighbours(is_sure),
            *self._peers(is_sure, of_tagger[:, 0]),
        ]
        self._rows: Scores = np.concatenate(columns, axis=1, dtype=np.float32)
        return self._rows

    def second_look(self, places: list[int], is_sure: Flags, chances: Scores) -> Scores:
        """Some of the mentions again, now among those that the first judge has passed."""
        around = [*self._neighbours(is_sure), *self._peers(is_sure, chances)]
        sure = [self.mentions[place] for place in is_sure.nonzero()[0].tolist()]
        in_tree = list(_tree_features(self.page, [self.mentions[place] for place in places], sure))
        rivals = list(self._rivals(places, chances.tolist()))
        of_all = np.concatenate([self._rows, *around], axis=1, dtype=np.float32)
        return np.concatenate(
            [of_all.take(places, axis=0), table_of(in_tree), table_of(rivals)], axis=1
        )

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

    def _chances(self, chances: Scores) -> Block:
        """The CRF's chance of the own type, of each type, and of the own type at the bounds."""
        padded = np.zeros((len(chances) + 3, len(TYPES)), np.float32)
        padded[1:-2] = chances
        firsts = self.page.ends.searchsorted(self.starts, "right") + 1
        ends = np.maximum(self.page.starts.searchsorted(self.ends) + 1, firsts + 1)
        sums = np.add.reduceat(padded, np.array([firsts, ends]).T.ravel())[::2]
        means = sums / (ends - firsts)[:, None]
        at_bounds = padded[np.array([firsts - 1, firsts, ends - 1, ends]), self.types]
        own = means[np.arange(len(means)), self.types]
        found = [own[:, None], means, (means.sum(axis=1) - own)[:, None], at_bounds.T]
        return np.concatenate(found, axis=1).clip(_TINY_CHANCE)

    def _word_classes(self, lexicon: dict[str, int]) -> Scores:
        """The share of each mention's words that are in each list."""
        words = [mention.text.lower().split(None, 8)[:8] or [""] for mention in self.mentions]
        classes = [lexicon.get(w.strip(".,:()"), 0) & _LISTED for some in words for w in some]
        sizes = np.array([len(some) for some in words])
        bits = unpack(np.array(classes), len(LISTED_CLASSES))
        shares: Scores = np.add.reduceat(bits, sizes.cumsum() - sizes) / sizes[:, None]
        return shares

    def _zones(self) -> Block:
        found = np.array([self.page.looks[mention.element][0] for mention in self.mentions])
        return unpack(found, len(ELEMENT_CLASSES))

    def _neighbours(self, is_sure: Flags) -> Iterator[Block]:
        """How far the nearest mention of each type is, and of any; how many came before."""
        sure = is_sure.nonzero()[0]
        sure = sure[self.ends[sure].argsort(kind="stable")]
        # The sure mentions, between two stand-ins far off the page.
        around = np.zeros((4, len(sure) + 2), np.intp)
        around[:, 1:-1] = self.kinds[sure], self.starts[sure], self.ends[sure], self.lines[sure]
        far, beyond = len(self.page.lines) + FAR, len(self.page.text) + 10_000
        around[:, 0], around[:, -1] = (-1, -10_000, -10_000, -far), (-1, beyond, beyond, far)
        kinds, starts, ends, lines = around
        before = ends.searchsorted(self.starts, "right") - 1
        after = np.maximum.accumulate(starts).searchsorted(np.maximum(self.ends, self.starts + 1))
        is_kind = kinds[:, None] == _KINDS_AROUND
        last = np.maximum.accumulate(np.where(is_kind, lines[:, None], -far))
        following = np.minimum.accumulate(np.where(is_kind, lines[:, None], far)[::-1])[::-1]
        yield np.minimum(self.lines[:, None] - last[before], FAR)
        yield is_kind.cumsum(axis=0)[before].take(_RANKED, axis=1)
        yield np.minimum(following[after] - self.lines[:, None], FAR)
        gaps = self.starts - ends[before], starts[after] - self.ends
        yield np.array([kinds[before], kinds[after], after - before - 1, self.is_ours, *gaps]).T

    def _peers(self, is_sure: Flags, chance: Scores) -> Iterator[Block]:
        """In repeated cards, and of a repeated text, a mention is likely what its peers are."""
        for family in self.families:
            others = np.bincount(family)[family] - 1
            of_others = np.bincount(family, chance)[family] - chance
            yield np.array(
                [others, np.where(others, of_others / np.maximum(others, 1), -1), of_others]
            ).T
        type_of_text = np.zeros(len(self.mentions), np.intp)
        type_of_text[self.families[1][is_sure]] = self.types[is_sure] + 1
        counts = np.bincount(type_of_text, minlength=len(TYPES) + 1)
        yield counts[None, 1:].repeat(len(self.mentions), axis=0)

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
    census, tree = Census(page, sure), page.tree
    starts = census.starts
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
            other = sure[place].element if 0 <= place < len(sure) else ROOT
            parent = tree.common_ancestor(mention.element, other)
            inside = census.inside(parent)
            climb = tree.depths[mention.element] - tree.depths[parent]
            row += [climb, inside[0] / (len(sure) or 1), *inside]
            depths.append(tree.depths[parent])
        words = (mention.text, *mention.text.split()[:4]) if mention.type == "SUBJ" else ()
        is_town = not towns.isdisjoint(map(key_of, words))
        yield [*row, depths[1] - depths[0], is_town]


def _look(tree: Tree, mention: Mention) -> tuple[str, str, int, str]:
    element, tag = mention.element, tree.tags[mention.element]
    return mention.type, tag, tree.depths[element], "" if tag == "a" else tree.sources[element]


def _own_features(layout: Layout, mention: Mention) -> Row:
    parts = mention.text.split() or [" "]
    line, text = layout.lines[mention.line], layout.page.text
    return [
        mention.tagged,
        mention.guess or 0,
        mention.origin == "link",
        bool(mention.links),
        mention.has_cue,
        _validity(layout, mention),
        len(parts),
        len(mention.key),
        len([part for part in parts if part[0].isupper()]) / len(parts),
        0 if mention.key.isalpha() else sum(map(str.isdigit, mention.key)),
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
