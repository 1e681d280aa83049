"""Wapiti's data lines and templates."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from scrapy_webstruct.errors import InputError

_Page = Sequence[Mapping[str, Any]]
_MACRO = re.compile(
    r"(%[xXtTmM]\[)\s*(@?[-+]?\d+)\s*,\s*((?:[^\s,\[\]]|\[[-+]?\d+\])+)\s*(?=[,\]])"
)
_SEPARATOR = re.compile(r"[\s\0]")


class WapitiFeatureEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each feature a column, with those in ``move_to_front`` first."""

    def __init__(self, move_to_front: Iterable[str] = ("token",)) -> None:
        self.move_to_front = tuple(move_to_front)
        self.reset()

    def reset(self) -> None:
        self.feature_names_: tuple[str, ...] = ()
        self.vocabulary_: dict[str, int] = {}

    def fit(self, X: Iterable[_Page], y: Any = None) -> Self:
        self.reset()
        return self.partial_fit(X)

    def partial_fit(self, X: Iterable[_Page], y: Any = None) -> Self:
        names = sorted({name for page in X for features in page for name in features})
        self.feature_names_ = tuple(
            dict.fromkeys([*self.move_to_front, *self.feature_names_, *names])
        )
        self.vocabulary_ = {name: column for column, name in enumerate(self.feature_names_)}
        return self

    def transform(self, X: Iterable[_Page]) -> list[list[str]]:
        return [self.transform_single(page) for page in X]

    def transform_single(self, feature_dicts: _Page) -> list[str]:
        """A line of a data file for each token."""
        return [
            " ".join(_cell(features.get(name)) for name in self.feature_names_)
            for features in feature_dicts
        ]

    def prepare_template(self, template: str) -> str:
        return prepare_wapiti_template(template, self.vocabulary_)

    def unigram_features_template(self, scope: str = "*") -> str:
        """A template with a line for each feature."""
        lines = (
            f"{scope}feat:{_cell(name).replace('%', '_').replace('#', '_')}=%x[0,{column}]\n"
            for name, column in self.vocabulary_.items()
        )
        return "\n# Unigrams for all custom features\n" + "".join(lines)


def prepare_wapiti_template(template: str, vocabulary: Mapping[str, int]) -> str:
    """Replace the feature names in macros such as ``%x[-1,token]`` with their columns."""

    def with_column(macro: re.Match[str]) -> str:
        opening, row, name = macro.groups()
        if name not in vocabulary and not name.isdigit():
            raise InputError(f"the Wapiti template uses {name!r}, which is no feature")
        return f"{opening}{row},{name if name.isdigit() else vocabulary[name]}"

    return "\n".join(
        line if line.lstrip().startswith("#") else _MACRO.sub(with_column, line)
        for line in template.split("\n")
    )


def _cell(value: Any) -> str:
    """White space parts columns, so a value may neither hold any nor be empty."""
    text = str(int(value) if isinstance(value, bool) else value)
    return _SEPARATOR.sub("_", text) or "_"
