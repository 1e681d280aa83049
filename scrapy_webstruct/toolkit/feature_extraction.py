"""Turn tokens into feature dicts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from scrapy_webstruct.toolkit.features.global_features import Document

_Features = dict[str, Any]


class HtmlFeatureExtractor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer from pages of tokens to pages of feature dicts.

    Each of ``token_features`` maps a token to a dict. Each of ``global_features`` then changes a
    page's ``(token, dict)`` pairs in place. When fitting, a feature's value is dropped if fewer
    than ``min_df`` pages have it; a mapping sets that number by feature name.
    """

    def __init__(
        self,
        token_features: Sequence[Callable[[Any], Mapping[str, Any]]],
        global_features: Sequence[Callable[[Document], None]] | None = None,
        min_df: int | Mapping[str, int] = 1,
    ) -> None:
        self.token_features = token_features
        # An empty list is kept as it is, since scikit-learn's clone checks identity.
        self.global_features = [] if global_features is None else global_features
        self.min_df = min_df

    def fit(self, html_token_lists: Iterable[Sequence[Any]], y: Any = None) -> Self:
        return self

    def fit_transform(
        self, html_token_lists: Iterable[Sequence[Any]], y: Any = None, **fit_params: Any
    ) -> list[list[_Features]]:
        pages = self.transform(html_token_lists)
        if not isinstance(self.min_df, Mapping) and (self.min_df or 1) <= 1:
            return pages
        frequencies = Counter(
            key for page in pages for key in {_key(*pair) for one in page for pair in one.items()}
        )
        rare = {key for key, count in frequencies.items() if count < self._threshold(key[0])}
        return [
            [dict(pair for pair in one.items() if _key(*pair) not in rare) for one in page]
            for page in pages
        ]

    def transform(self, html_token_lists: Iterable[Sequence[Any]]) -> list[list[_Features]]:
        return [self.transform_single(html_tokens) for html_tokens in html_token_lists]

    def transform_single(self, html_tokens: Sequence[Any]) -> list[_Features]:
        doc = []
        for token in html_tokens:
            features: _Features = {}
            for token_feature in self.token_features:
                features.update(token_feature(token))
            doc.append((token, features))
        for global_feature in self.global_features or ():
            global_feature(doc)
        return [features for _, features in doc]

    def _threshold(self, name: str) -> int:
        return self.min_df.get(name, 1) if isinstance(self.min_df, Mapping) else self.min_df

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _key(name: str, value: Any) -> tuple[str, Hashable]:
    """CRFsuite also takes lists and dicts as values."""
    return name, repr(value) if isinstance(value, list | dict | set) else value
