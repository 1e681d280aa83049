"""A judge: one forest, or one for each kind of row."""

from typing import Any

import numpy as np

from scrapy_webstruct.contacts.judges.features import Table
from scrapy_webstruct.contacts.judges.forest import Forest
from scrapy_webstruct.page.arrays import Indices


class Judge:
    """``stored`` has the features' ``names``, the ``forests``, and the ``kinds`` of row.

    A kind lists features of which its rows have one. The first forest takes all other rows.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self.names: list[str] = stored["names"]
        self._forests = [Forest(forest) for forest in stored["forests"]]
        self._kinds = stored["kinds"]

    def probabilities(self, table: Table) -> list[float]:
        if not self._kinds or not len(table):
            return self._forests[0].probabilities(table)
        found, numbers = np.empty(len(table)), forest_numbers(table, self.names, self._kinds)
        for number in set(numbers.tolist()):
            rows = (numbers == number).nonzero()[0]
            found[rows] = self._forests[number].probabilities(table.take(rows, axis=0))
        probabilities: list[float] = found.tolist()
        return probabilities

    def contributions(self, row: Table) -> dict[str, float]:
        """What each feature adds to one row's log-odds."""
        forest = self._forests[forest_numbers(row[None], self.names, self._kinds)[0]]
        return {self.names[feature]: gain for feature, gain in forest.contributions(row).items()}


def forest_numbers(table: Table, names: list[str], kinds: list[list[str]]) -> Indices:
    """Which forest judges each row; the shape is (rows,)."""
    numbers = np.zeros(len(table), np.intp)
    for number, features in enumerate(kinds, 1):
        for feature in features:
            numbers[table[:, names.index(feature)] > 0] = number
    return numbers
