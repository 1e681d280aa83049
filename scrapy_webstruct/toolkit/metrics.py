"""Scores for IOB2-tagged sequences."""

from collections.abc import Iterable, Sequence

from scrapy_webstruct.errors import InputError

_Tags = Sequence[str]


def bio_f_score(y_true: _Tags, y_pred: _Tags) -> float:
    """The F1 of one sequence's entities. An entity is a ``B-`` tag and the ``I-`` tags after it."""
    if len(y_true) != len(y_pred):
        raise InputError(f"{len(y_true)} true tags cannot be compared with {len(y_pred)}")
    true, predicted = _segments(y_true), _segments(y_pred)
    return 2 * len(true & predicted) / (len(true) + len(predicted) or 1)


def avg_bio_f1_score(y_true: Iterable[_Tags], y_pred: Iterable[_Tags]) -> float:
    """The mean of each sequence's ``bio_f_score``. A sequence without entities scores 0."""
    scores = [bio_f_score(*pair) for pair in zip(y_true, y_pred, strict=True)]
    return sum(scores) / len(scores) if scores else 0.0


def bio_classification_report(y_true: Iterable[_Tags], y_pred: Iterable[_Tags]) -> str:
    """A table of precision, recall and F1 by tag, counted in tokens and without ``O``."""
    from sklearn.metrics import classification_report

    true, predicted = ([tag for tags in y for tag in tags] for y in (y_true, y_pred))
    labels = sorted({*true, *predicted} - {"O"}, key=lambda tag: (tag[2:], tag[:2]))
    return str(classification_report(true, predicted, labels=labels, zero_division=0))


def _segments(tags: _Tags) -> set[tuple[int, int, str]]:
    segments = set()
    for start, tag in enumerate(tags):
        if tag.startswith("B"):
            end = start + 1
            while end < len(tags) and tags[end].startswith("I"):
                end += 1
            segments.add((start, end, tag))
    return segments
