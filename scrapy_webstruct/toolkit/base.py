"""The base class for sequence taggers."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin

from scrapy_webstruct.toolkit.metrics import avg_bio_f1_score


class BaseSequenceClassifier(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An estimator whose observation is a page. Subclasses define ``fit`` and ``predict``."""

    def score(self, X: Any, y: Sequence[Sequence[str]]) -> float:
        """The mean over pages of the F1 of exactly matched entities."""
        return avg_bio_f1_score(y, self.predict(X))
