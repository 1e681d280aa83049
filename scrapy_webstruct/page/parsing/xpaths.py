"""The XPath by which lxml finds each element."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scrapy_webstruct.page.arrays import Indices, compact
from scrapy_webstruct.page.parsing.rules import BREAKING
from scrapy_webstruct.page.parsing.tree import ROOT, Element, Tree

_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]{0,60}")
_USUAL_TAGS = BREAKING | {"a", "span"}
_LONG_PATH = 500  # from here on, steps go without names, since each value has its own copy


class XPaths(dict[Element, str]):
    """Worked out when first asked for; ask only for elements that lxml has."""

    def __init__(self, tree: Tree) -> None:
        self[ROOT] = ""
        self._tree = tree
        self._parents = np.fromiter(tree.parents, np.intp, len(tree))
        self._parents[[ROOT, *tree.unknown_to_lxml]] = -1
        self._among_like = _positions((self._parents << 32) + tree.tag_numbers)

    def __missing__(self, element: Element) -> str:
        tags, parents, steps = self._tree.tags, self._tree.parents, []
        while element not in self:
            steps.append(element)
            element = parents[element]
        path = self[element]
        for element in reversed(steps):
            tag = tags[element]
            if len(path) > _LONG_PATH or not (tag in _USUAL_TAGS or _PLAIN_TAG.fullmatch(tag)):
                path = f"{path}/*[{self._among_all[element] or 1}]"
            elif position := self._among_like[element]:
                path = f"{path}/{tag}[{position}]"
            else:
                path = f"{path}/{tag}"
            self[element] = path
        return path

    @cached_property
    def _among_all(self) -> Sequence[int]:
        return _positions(self._parents)


def _positions(keys: Indices) -> Sequence[int]:
    """Each key's position among its equals, from 1; 0 for one that has none."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    is_first = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
    places = np.arange(len(keys))
    ranks = places - np.maximum.accumulate(places * is_first[:-1]) + 1
    positions = np.empty_like(order)
    positions[order] = ranks - (is_first[:-1] & is_first[1:])
    return compact(positions)
