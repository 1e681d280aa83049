"""Line templates: what the CRF knows of a whole line, and where sequences are cut."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.features.words import BIT, WORD_CLASSES
from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.tokens import Page

Integers = NDArray[np.int64]

_SHORTEST_SEQUENCE, _LONGEST_SEQUENCE = 10, 30
# Where one value of a column ends and the next starts.
_LENGTHS = np.array([1, 2, 3, 4, 6, 9, 14, 25])
_PROGRESS = np.array([0.1, 0.5, 0.85])
_CLIMBS = np.array([0, 2, 4, 7])
_PEER_SHARES = np.array([0, 0.2, 0.5])
_SHARES = ("alone", "none", "few", "some", "most")
_SOUGHT = {
    **{name: BIT[name] for name in ("copyright", "time", "weekday", "number", "postcode", "year")},
    **{name: BIT[name] for name in ("legal_form", "role", "common")},
    "email": 1 << len(WORD_CLASSES),
    "phone": 0b11110 << len(WORD_CLASSES),
    "street": BIT["street_type"] | BIT["street_ending"] | BIT["po_box"],
    "person": BIT["name"] | BIT["honorific"],
    "body": BIT["department"] | BIT["org_word"],
    "place": BIT["town"] | BIT["country"],
}
_SOUGHT_BITS = np.array(list(_SOUGHT.values()))[:, None]
_COUNTED = np.array([BIT["capital"] | BIT["upper"], BIT["lower"], BIT["common"]])[:, None]

VALUES = {
    "length": (*(f"up to {length}" for length in _LENGTHS), "more"),
    "case": ("no letters", "lower", "sentence", "mixed", "capitals"),
    "joint": ("same block", "sibling", "cousin", "near", "far"),
    "progress": ("first line", "top", "upper", "lower", "bottom", "last lines"),
    "profile": (
        "prose", "copyright", "email", "phone", "hours", "street", "postcode", "company", "name",
        "role", "label", "department", "town", "proper", "short", "other",
    ),
    "peers_named": _SHARES,
    "peers_titled": _SHARES,
}  # fmt: skip


def describe_lines(page: Page, of_token: Integers, looks: Integers) -> dict[str, Integers]:
    """``of_token`` holds word classes; lines with the same number in ``looks`` are peers."""
    firsts, count = page.line_tokens, len(page.lines)
    contents = np.bitwise_or.reduceat(of_token, firsts)
    lengths = np.bincount(page.line_of_token)
    has = dict(zip(_SOUGHT, contents & _SOUGHT_BITS != 0, strict=True))
    capitals, lower, common = np.add.reduceat(of_token & _COUNTED != 0, firsts, 1, np.intp)
    is_short, is_brief, has_capitals = lengths < 9, lengths < 13, capitals > 1
    profiles = [
        lengths > 25,
        has["copyright"],
        has["email"],
        has["phone"],
        has["time"] | (has["weekday"] & (has["number"] | (lengths < 5))),
        has["street"] & has["number"],
        has["postcode"] & (capitals > 0) & (is_short | ~has["year"]),
        has["legal_form"] & is_short & has_capitals,
        has["person"] & has_capitals & is_brief,
        has["role"] & is_brief,
        (of_token[firsts + lengths - 1] & BIT["colon"]) != 0,
        has["body"] & is_short,
        has["place"] & ~has["common"] & is_short,
        has_capitals & (common < capitals) & is_short,
        is_short,
        ~is_short,
    ]
    cases = [capitals + lower == 0, capitals == 0, capitals * 2 < lower, lower > 0, lower == 0]
    depths = np.fromiter(map(page.tree.depths.__getitem__, page.line_blocks), np.intp, count)
    climbs = depths - 2 * page.line_joints
    climbs[1:] += depths[:-1]
    progress = _PROGRESS.searchsorted(np.arange(count) / count) + 2
    progress[-3:], progress[0] = 6, 1
    peers = np.bincount(looks)[looks] - 1
    return {
        "contents": contents,
        "length": _LENGTHS.searchsorted(lengths) + 1,
        "case": np.array(cases).argmax(axis=0) + 1,
        "joint": _CLIMBS.searchsorted(climbs) + 1,
        "progress": progress,
        "profile": np.array(profiles).argmax(axis=0) + 1,
        "peers_named": _share_of_peers(profiles[8], looks, peers),
        "peers_titled": _share_of_peers(profiles[9], looks, peers),
    }


def _share_of_peers(marked: Flags, looks: Integers, peers: Integers) -> Integers:
    """In repeated cards, a line is likely to be what its peers are."""
    share = (np.bincount(looks, marked)[looks] - marked) / np.maximum(peers, 1)
    return _PEER_SHARES.searchsorted(share) + (peers > 0) + 1


def cut_into_sequences(page: Page) -> Indices:
    """The bounds of sequences of like length, so that they can be decoded side by side.

    Each cut falls between the two lines in reach that have least to do with each other.
    """
    firsts, joints = page.line_tokens.tolist(), page.line_joints.tolist()
    # The title runs on into nothing.
    bounds = (
        [0, firsts[1]] if len(firsts) > 1 and page.title and firsts[1] < _LONGEST_SEQUENCE else [0]
    )
    while (limit := bounds[-1] + _LONGEST_SEQUENCE) < len(page.words):
        earliest = bounds[-1] + _SHORTEST_SEQUENCE
        in_reach = range(bisect_right(firsts, limit) - 1, bisect_left(firsts, earliest) - 1, -1)
        if in_reach:
            bounds.append(firsts[min(in_reach, key=joints.__getitem__)])
        else:
            in_prose = (t for t in range(limit, earliest, -1) if page.words[t].islower())
            bounds.append(next(in_prose, limit))
    return np.array([*bounds, len(page.words)])
