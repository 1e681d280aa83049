"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.contacts.candidates.firms import is_owner
from scrapy_webstruct.contacts.judges.forest import Row, table_of
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Layout, keys_of
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.model.features.columns import unpack
from scrapy_webstruct.page.arrays import Flags, Scores
from scrapy_webstruct.page.looks import ELEMENT_CLASSES
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state

Block = NDArray[Any]  # some columns of a table with a row for each mention

_NEIGHBOURS = ("PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL", "HOURS")
_OUR_NAME, _OTHER_NAME = len(TYPES), len(TYPES) + 1
_KINDS_AROUND = np.array([*(TYPE_NUMBER[kind] for kind in _NEIGHBOURS), _OUR_NAME, _OTHER_NAME])
_IS_TYPE = np.eye(len(TYPES), dtype=np.float32)
_OFF_THE_PAGE = 10_000
_RIVALS = 6
_TINY_CHANCE = np.float32(1e-4)


class Candidates:
    """Describes mentions, in the order of the text, by themselves and by the sure ones around."""

    def __init__(self, layout: Layout, mentions: list[Mention], owner: Mention | None) -> None:
        self.layout, self.page, self.mentions = layout, layout.page, mentions
        traits = self._traits(owner)
        self.types, _, self.starts, self.ends, self.lines = traits[:5]
        self.is_ours, self.zones, *self.families = traits[5:]
        # The mentions by their ends, between two stand-ins far off the page.
        self.order = self.ends.argsort(kind="stable")
        far, beyond = len(self.page.lines) + FAR, len(self.page.text) + _OFF_THE_PAGE
        around = np.empty((4, len(mentions) + 2), np.intp)
        around[:, 1:-1] = traits[1:5].take(self.order, axis=1)
        around[:, 0] = -1, -_OFF_THE_PAGE, -_OFF_THE_PAGE, -far
        around[:, -1] = -1, beyond, beyond, far
        # Each one's line under its kind, and again with the sign turned.
        is_kind, lines = around[0, :, None] == _KINDS_AROUND, around[3, :, None]
        by_kind = np.where(is_kind, lines, -far), np.where(is_kind, -lines, -far)
        self.around = np.concatenate([around[:3].T, *by_kind], axis=1)

    def _traits(self, owner: Mention | None) -> NDArray[np.intp]:
        """Rows of types, kinds, starts, ends, lines, owner's names, zones, and two families."""
        tree, looks = self.page.tree, self.page.looks
        of_look: dict[tuple[int, str, int, str], int] = {}
        of_text: dict[tuple[int, str], int] = {}
        traits: list[int] = []
        for m in self.mentions:
            kind = number = TYPE_NUMBER[m.type]
            is_ours = m.type in ("ORG", "SUBJ") and is_owner(m, owner)
            # As a neighbour, a firm's name is either the owner's or another's.
            if m.type == "ORG":
                kind = _OUR_NAME if is_ours else _OTHER_NAME
            tag = tree.tags[m.element]
            look = (
                number,
                tag,
                tree.depths[m.element],
                "" if tag == "a" else tree.sources[m.element],
            )
            traits += number, kind, m.start, m.end, m.line, is_ours, looks.of(m.element)[0]
            traits.append(of_look.setdefault(look, len(of_look)))
            traits.append(of_text.setdefault((number, m.key), len(of_text)))
        return np.fromiter(traits, np.intp).reshape(len(self.mentions), -1).T.copy()

    def first_look(self, chances: Scores) -> Scores:
        """``chances`` are the CRF's, with a column for each type."""
        mentions = self.mentions
        is_sure = np.array([m.tagged > 0.4 or m.origin == "link" or m.has_cue for m in mentions])
        self._own = [
            _IS_TYPE.take(self.types, axis=0),
            self._chances(chances),
            table_of([_own_features(self.layout, mention) for mention in mentions]),
            unpack(self.zones, len(ELEMENT_CLASSES)),
        ]
        return np.concatenate([*self._own, *self._neighbours(is_sure)], axis=1, dtype=np.float32)

    def second_look(self, places: list[int], is_sure: Flags, chances: list[float]) -> Scores:
        """Some of the mentions again, now among those that the first judge has passed."""
        rivals = self._rivals(places, chances)
        peers = self._peers(is_sure, np.array(chances))
        columns = [*self._own, *self._neighbours(is_sure), *peers, rivals]
        rows: Scores = np.concatenate(columns, axis=1, dtype=np.float32).take(places, axis=0)
        return rows

    def _rivals(self, places: list[int], chances: list[float]) -> Block:
        """The best overlapping reading that is longer, shorter, or of another type."""
        mentions, best = self.mentions, [[0.0, 0.0, 0.0] for _ in chances]
        for rank, place in enumerate(places):
            for other in places[rank + 1 : rank + _RIVALS]:
                if mentions[other].start >= mentions[place].end:
                    break
                for one, rival in ((place, other), (other, place)):
                    is_shorter = len(mentions[rival].key) < len(mentions[one].key)
                    kind = 2 if mentions[rival].type != mentions[one].type else is_shorter
                    best[one][kind] = max(best[one][kind], chances[rival])
        return table_of(best)

    def _chances(self, chances: Scores) -> Block:
        """The CRF's chance of each type, of the own, of all others, and the own at the bounds."""
        padded = np.zeros((len(chances) + 3, len(TYPES)), np.float32)
        padded[1:-2] = chances
        firsts = self.page.ends.searchsorted(self.starts, "right")
        lasts = np.maximum(self.page.starts.searchsorted(self.ends), firsts + 1)
        bounds = np.array([firsts, firsts + 1, lasts, lasts + 1]).T
        means = np.add.reduceat(padded, bounds[:, 1::2].ravel())[::2] / (lasts - firsts)[:, None]
        own = means[np.arange(len(means)), self.types][:, None]
        others = np.add.reduce(means, 1, keepdims=True) - own
        found = np.concatenate([means, own, others, padded[bounds, self.types[:, None]]], axis=1)
        found[found < _TINY_CHANCE] = _TINY_CHANCE
        return found

    def _neighbours(self, is_sure: Flags) -> Iterator[Block]:
        """How far the nearest sure mention of each kind is, and of any."""
        around = self.around[np.concatenate([[True], is_sure[self.order], [True]])]
        (kinds, starts, ends), size = around[:, :3].T, len(_KINDS_AROUND)
        before = ends.searchsorted(self.starts, "right") - 1
        after = np.maximum.accumulate(starts).searchsorted(np.maximum(self.ends, self.starts + 1))
        last = np.maximum.accumulate(around[:, 3:-size])
        following = np.maximum.accumulate(around[::-1, -size:])[::-1]
        lines = self.lines[:, None]
        yield np.minimum(lines - last[before], FAR)
        yield np.minimum(-lines - following[after], FAR)
        gaps = self.starts - ends[before], starts[after] - self.ends
        yield np.array([kinds[before], kinds[after], after - before, self.is_ours, *gaps]).T

    def _peers(self, is_sure: Flags, chance: NDArray[np.float64]) -> Iterator[Block]:
        """In repeated cards, and of a repeated text, a mention is likely what its peers are."""
        rows: list[Block] = []
        for family in self.families:
            others = np.bincount(family)[family] - 1
            of_others = np.bincount(family, chance)[family] - chance
            rows += others, np.where(others, of_others / np.maximum(others, 1), -1), of_others
        yield np.array(rows).T
        type_of_text = np.zeros(len(self.mentions), np.intp)
        type_of_text[self.families[-1][is_sure]] = self.types[is_sure] + 1
        counts = np.bincount(type_of_text, minlength=len(TYPES) + 1)
        yield counts[None, 1:].repeat(len(self.mentions), axis=0)


def _own_features(layout: Layout, mention: Mention) -> Row:
    line, text = layout.lines[mention.line], layout.page.text
    return [
        mention.tagged,
        mention.guess or 0.0,
        mention.origin == "link",
        bool(mention.links),
        mention.has_cue,
        _validity(layout, mention),
        mention.text.count(" "),
        len(mention.key),
        mention.text.istitle(),
        mention.key.isalpha(),
        mention.text.count(","),
        text.count("\n", mention.start, mention.end),
        mention.key in keys_of("generic_titles"),
        mention.key in keys_of("head_office_words"),
        len(line),
        len(layout.page.starts),
        layout.share_of_line(mention),
        text[mention.start - 1 : mention.start] == "\n",
        text[mention.end : mention.end + 1] in "\n:,",
        line[-1:] in ".!?",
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
