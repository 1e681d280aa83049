"""Line templates: what the CRF knows of a whole line, and where sequences are cut."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.words import BIT, WORD_CLASSES
from scrapy_webstruct.page.tokens import Indices, Page

Integers = NDArray[np.int64]

_SHORTEST_SEQUENCE, _LONGEST_SEQUENCE = 10, 30
# Where one value of a column ends and the next starts.
_LENGTHS = np.array([1, 2, 3, 4, 6, 9, 14, 25])
_PROGRESS = np.array([0.1, 0.5, 0.85])
_CLIMBS = np.array([0, 2, 4, 7])
_PEER_SHARES = np.array([0, 0.2, 0.5])
_SHARES = ("alone", "none", "few", "some", "most")
_EMAIL = 1 << len(WORD_CLASSES)
_PHONE = 0b11110 << len(WORD_CLASSES)
_STREET = BIT["street_type"] | BIT["street_ending"] | BIT["po_box"]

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

    def number_of(classes: int) -> Integers:
        return np.add.reduceat(np.minimum(of_token & classes, 1), firsts)

    def has(classes: int) -> NDArray[np.bool_]:
        return (contents & classes).astype(bool)

    capitals, lower = number_of(BIT["capital"] | BIT["upper"]), number_of(BIT["lower"])
    is_short = lengths < 9
    profiles = [
        lengths > 25,
        has(BIT["copyright"]),
        has(_EMAIL),
        has(_PHONE),
        has(BIT["time"]) | (has(BIT["weekday"]) & (has(BIT["number"]) | (lengths < 5))),
        has(_STREET) & has(BIT["number"]),
        has(BIT["postcode"]) & (capitals > 0) & (is_short | ~has(BIT["year"])),
        has(BIT["legal_form"]) & is_short & (capitals > 1),
        has(BIT["name"] | BIT["honorific"]) & (capitals > 1) & (lengths < 13),
        has(BIT["role"]) & (lengths < 13),
        (of_token[firsts + lengths - 1] & BIT["colon"]) != 0,
        has(BIT["department"] | BIT["org_word"]) & is_short,
        has(BIT["town"] | BIT["country"]) & ~has(BIT["common"]) & is_short,
        (capitals > 1) & (number_of(BIT["common"]) < capitals) & is_short,
        is_short,
        np.ones(count, bool),
    ]
    cases = [capitals + lower == 0, capitals == 0, capitals * 2 < lower, lower > 0, lower == 0]
    depths = np.array([block.depth for block in page.line_blocks])
    climbs = depths - 2 * page.line_joints
    climbs[1:] += depths[:-1]
    progress = _PROGRESS.searchsorted(np.arange(count) / count) + 2
    progress[-3:], progress[0] = 6, 1
    return {
        "contents": contents,
        "length": _LENGTHS.searchsorted(lengths) + 1,
        "case": np.array(cases).argmax(axis=0) + 1,
        "joint": _CLIMBS.searchsorted(climbs) + 1,
        "progress": progress,
        "profile": np.array(profiles).argmax(axis=0) + 1,
        "peers_named": _share_of_peers(profiles[8], looks),
        "peers_titled": _share_of_peers(profiles[9], looks),
    }


def _share_of_peers(marked: NDArray[np.bool_], looks: Integers) -> Integers:
    """In repeated cards, a line is likely to be what its peers are."""
    peers = np.bincount(looks)[looks] - 1
    share = (np.bincount(looks, marked)[looks] - marked) / np.maximum(peers, 1)
    return np.where(peers, _PEER_SHARES.searchsorted(share) + 2, 1)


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
