"""Arrays of places, flags and scores, and the ways from them to Python's own sequences."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Scores = NDArray[np.float32]


def compact(numbers: Indices) -> Sequence[int]:
    """Far quicker to make than a list, for numbers of which few will be read."""
    return array(numbers.dtype.char, numbers.tobytes())


def slices(text: str, starts: Indices, ends: Indices) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
