"""Search for many phrases at once."""

import re
from collections.abc import Iterable
from itertools import groupby


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest phrase. It branches letter by letter, which is far quicker."""
    ordered = sorted(set(phrases))
    if len(ordered) == 1:
        return re.escape(ordered[0])
    branches = [
        re.escape(first) + any_of(phrase[1:] for phrase in alike)
        for first, alike in groupby(filter(None, ordered), key=lambda phrase: phrase[0])
    ]
    if not branches or (len(branches) == 1 and "" not in ordered):
        return "".join(branches)
    return f"(?:{'|'.join(branches)})" + "?" * ("" in ordered)
