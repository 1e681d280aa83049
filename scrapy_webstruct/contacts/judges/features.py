"""Declare a judge's features: each is a small function, and goes by that function's name."""

import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Subject = TypeVar("Subject")
Function = TypeVar("Function", bound=Callable[..., Any])
Table = NDArray[np.float32]  # (subjects, features)


class Features(Generic[Subject]):
    """Features that are worked out for one subject at a time."""

    def __init__(self) -> None:
        self._single: list[Callable[[Subject], float]] = []
        self._families: list[Callable[[Subject], Iterable[float]]] = []
        self._names_in_families: list[str] = []

    def __call__(self, function: Callable[[Subject], float]) -> Callable[[Subject], float]:
        self._single.append(function)
        return function

    def each(self, members: Iterable[str]) -> Callable[[Function], Function]:
        """For a function that gives a number for each member, named ``function:member``."""

        def declare(function: Function) -> Function:
            self._families.append(function)
            self._names_in_families += _names(function, members)
            return function

        return declare

    @property
    def names(self) -> list[str]:
        return [function.__name__ for function in self._single] + self._names_in_families

    def table(self, subjects: Sequence[Subject]) -> Table:
        # One function for all subjects in turn is quicker than all functions for one.
        numbers: list[float] = []
        for function in self._single if subjects else ():
            numbers += map(function, subjects)
        count = len(subjects)
        rows: list[float] = []
        for row, subject in enumerate(subjects):
            rows += numbers[row::count]
            for family in self._families:
                rows += family(subject)
        # This reads Python's numbers several times as fast as numpy.array does.
        packed = struct.pack(f"{len(rows)}f", *rows)
        width = len(self._single) + len(self._names_in_families)
        return np.ndarray((count, width), np.float32, packed)


class ColumnFeatures(Generic[Subject]):
    """Features that NumPy works out for all of a page's subjects at once."""

    def __init__(self) -> None:
        self._functions: list[Callable[[Subject], NDArray[Any]]] = []
        self.names: list[str] = []

    def __call__(self, function: Function) -> Function:
        """For a function that gives an array of the shape (subjects,)."""
        self._functions.append(function)
        self.names.append(function.__name__)
        return function

    def each(self, members: Iterable[str]) -> Callable[[Function], Function]:
        """For a function that gives an array of the shape (members, subjects)."""

        def declare(function: Function) -> Function:
            self._functions.append(function)
            self.names += _names(function, members)
            return function

        return declare

    def table(self, subjects: Subject) -> Table:
        columns = [function(subjects) for function in self._functions]
        rows = [each if each.ndim == 2 else each[None] for each in columns]
        return np.concatenate(rows, dtype=np.float32).T


def _names(function: Callable[..., Any], members: Iterable[str]) -> list[str]:
    return [f"{function.__name__}:{member}" for member in members]
