"""Tables that give each person or place a column, where the text's order would mix them up."""

from itertools import groupby

from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.page.parsing.tree import Element, Tree

Cells = list[list[Mention]]

_HEADS = ("PER", "FUNC", "SUBJ", "STREET")
_LEVELS = 5


def find_columns(tree: Tree, values: list[Mention]) -> list[list[Mention]]:
    """Runs of rows in which all cells hold the same, and each row something new."""
    parents = tree.parents
    placed = [(cell, m) for m in values if (cell := _cell_of(tree, m.element))]
    columns: list[list[Mention]] = []
    for _, in_table in groupby(placed, lambda pair: parents[parents[pair[0]]]):
        band: list[Cells] = []
        opening: set[str] = set()  # the types in the band's first cell
        for _, in_row in groupby(in_table, lambda pair: parents[pair[0]]):
            cells = [[m for _, m in some] for _, some in groupby(in_row, lambda pair: pair[0])]
            if not _goes_on(band, cells) or cells[0][0].type in opening:
                columns += _columns(band)
                band, opening = [], {mention.type for mention in cells[0]}
            if band or (len(cells) > 1 and _are_alike(cells) and cells[0][0].type in _HEADS):
                band.append(cells)
        columns += _columns(band)
    return columns


def _goes_on(band: list[Cells], cells: Cells) -> bool:
    return bool(band) and len(cells) == len(band[0]) and _are_alike(cells)


def _are_alike(cells: Cells) -> bool:
    return len({cell[0].type for cell in cells}) == 1


def _columns(band: list[Cells]) -> list[list[Mention]]:
    if len(band) < 2:
        return []
    return [[mention for cell in column for mention in cell] for column in zip(*band, strict=True)]


def _cell_of(tree: Tree, element: Element) -> Element | None:
    for _ in range(_LEVELS):
        if tree.tags[element] in ("td", "th"):
            return element
        element = tree.parents[element]
    return None
