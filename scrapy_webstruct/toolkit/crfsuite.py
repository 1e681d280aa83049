"""Pipelines that tag with CRFsuite."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn_crfsuite import CRF

from scrapy_webstruct.toolkit._pipeline import TaggingPipeline
from scrapy_webstruct.toolkit.feature_extraction import HtmlFeatureExtractor


class CRFsuitePipeline(TaggingPipeline):
    """A feature extractor ``fe`` and a ``crf``. ``fit`` also takes ``X_dev`` and ``y_dev``."""

    def __init__(self, fe: Any, crf: Any) -> None:
        super().__init__([("fe", fe), ("crf", crf)])

    @property
    def fe(self) -> Any:
        return self.steps[0][1]

    @fe.setter
    def fe(self, fe: Any) -> None:
        self.steps[0] = ("fe", fe)

    @property
    def crf(self) -> Any:
        return self.steps[-1][1]

    @crf.setter
    def crf(self, crf: Any) -> None:
        self.steps[-1] = ("crf", crf)

    def _validate_names(self, names: Any) -> None:
        """scikit-learn forbids a step named as an argument. Here the two are one thing."""

    def __getitem__(self, index: int | str | slice) -> Any:
        return Pipeline(self.steps)[index]


def create_crfsuite_pipeline(
    token_features: Any = None, global_features: Any = None, min_df: Any = 1, **crf_kwargs: Any
) -> CRFsuitePipeline:
    """A pipeline from tokens to tags. ``crf_kwargs`` go to ``sklearn_crfsuite.CRF``."""
    features = HtmlFeatureExtractor(token_features or [], global_features, min_df)
    return CRFsuitePipeline(features, CRF(**crf_kwargs))
