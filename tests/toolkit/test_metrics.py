import pytest

from scrapy_webstruct.toolkit import metrics


@pytest.mark.parametrize(
    ("true", "predicted", "score"),
    [
        ("B-A I-A O", "B-A I-A O", 1),
        ("B-A I-A", "B-B I-B", 0),
        ("B-A I-A", "B-A O", 0),
        ("B-A O B-A", "B-A O O", 2 / 3),
        ("O O", "O O", 0),
    ],
)
def test_entities_must_match_exactly(true, predicted, score):
    assert metrics.bio_f_score(true.split(), predicted.split()) == pytest.approx(score)


def test_average_over_pages():
    assert metrics.avg_bio_f1_score([["B-A"], ["B-A"]], [["B-A"], ["O"]]) == 0.5


def test_report_leaves_out_o():
    report = metrics.bio_classification_report(
        [["B-B", "O", "B-A", "I-A"]], [["B-B", "O", "O", "O"]]
    )
    rows = [line.split() for line in report.splitlines()[2:6]]
    assert [row[:3] for row in rows] == [
        ["B-A", "0.00", "0.00"],
        ["I-A", "0.00", "0.00"],
        ["B-B", "1.00", "1.00"],
        [],
    ]
