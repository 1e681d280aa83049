"""A pipeline that takes development data."""

from typing import Any, Self

from sklearn.pipeline import Pipeline


class TaggingPipeline(Pipeline):  # type: ignore[misc]
    """``fit`` passes ``X_dev`` through the feature extractor, and it and ``y_dev`` to the CRF."""

    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Self:
        name = self.steps[-1][0]
        if (X_dev := fit_params.pop("X_dev", None)) is not None:
            for _, transformer in self.steps[:-1]:
                X_dev = transformer.transform(X_dev)
            fit_params[f"{name}__X_dev"] = X_dev
        if (y_dev := fit_params.pop("y_dev", None)) is not None:
            fit_params[f"{name}__y_dev"] = y_dev
        super().fit(X, y, **fit_params)
        return self

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit, and return what the last step makes of ``X``: for a CRF, its tags."""
        self.fit(X, y, **fit_params)
        return self.transform(X) if hasattr(self.steps[-1][1], "transform") else self.predict(X)

    def predict(self, X: Any, **params: Any) -> list[list[str]]:
        # sklearn-crfsuite gives an array, which has two dimensions if the pages are equally long.
        return [list(tags) for tags in super().predict(X, **params)]
