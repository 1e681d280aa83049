import numpy as np
import pytest

from scrapy_webstruct.model.products import product


@pytest.mark.parametrize(
    ("rows", "inner", "columns"), [(0, 3, 2), (5, 0, 2), (5, 3, 0), (1000, 70, 80), (3, 600, 600)]
)
def test_a_product_in_parts_is_the_whole_product(rows, inner, columns):
    rng = np.random.default_rng(0)
    left = rng.integers(-9, 9, (rows, inner)).astype(np.float32)
    right = rng.integers(-9, 9, (inner, columns)).astype(np.float32)
    assert np.array_equal(product(left, right), left @ right)
