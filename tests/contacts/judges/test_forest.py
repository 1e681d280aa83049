import numpy as np
import pytest

from scrapy_webstruct.contacts.judges.forest import DEPTH, Forest


@pytest.mark.parametrize("count", [1, 7, 1100])
def test_each_row_gets_the_leaves_that_a_walk_down_the_trees_reaches(count):
    chance, inner = np.random.default_rng(count), 2**DEPTH - 1
    stored = {
        "bias": 0.25,
        "features": chance.integers(0, 5, (6, inner)).tolist(),
        "limits": chance.integers(-2, 3, (6, inner)).tolist(),
        "leaves": chance.normal(size=(6, inner + 1)).tolist(),
        "sizes": chance.integers(1, 50, (6, inner + 1)).tolist(),
    }
    rows = chance.integers(-3, 4, (count, 5)).astype(np.float32)

    def walk(row):
        score = stored["bias"]
        for tree in range(6):
            node = 0
            while node < inner:
                goes_right = row[stored["features"][tree][node]] > stored["limits"][tree][node]
                node = 2 * node + 1 + goes_right
            score += stored["leaves"][tree][node - inner]
        return 1 / (1 + np.exp(-score))

    assert Forest(stored).probabilities(rows) == pytest.approx(list(map(walk, rows)), abs=1e-5)
    mean = np.average(stored["leaves"], axis=1, weights=stored["sizes"]).sum()
    log_odds = stored["bias"] + mean + sum(Forest(stored).contributions(rows[0]).values())
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(walk(rows[0]), abs=1e-4)
