"""Matrix products that stay in the calling thread."""

import numpy as np

from scrapy_webstruct.page.arrays import Scores

# Above this, OpenBLAS shares a product among threads. They save no time at a page's sizes, and
# spin long after, which triples the CPU time of extraction.
_MOST_MULTIPLICATIONS = 2**18


def product(rows: Scores, weights: Scores) -> Scores:
    """``rows`` (n, k) times ``weights`` (k, m), a few rows at a time."""
    result = np.empty((len(rows), weights.shape[1]), np.float32)
    at_once = _MOST_MULTIPLICATIONS // max(weights.size, 1) or 1
    for start in range(0, len(rows), at_once):
        np.matmul(rows[start : start + at_once], weights, result[start : start + at_once])
    return result
