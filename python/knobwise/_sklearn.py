"""scikit-learn's base classes where it is installed, and else what estimators need of them."""

import inspect
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._errors import InputError

if not TYPE_CHECKING and find_spec("sklearn"):
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import DataConversionWarning, NotFittedError

    class Base(RegressorMixin, BaseEstimator):
        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = tags.input_tags.string = True
            return tags

else:

    class DataConversionWarning(UserWarning):
        pass

    class NotFittedError(ValueError, AttributeError):
        pass

    class Base:
        def get_params(self, deep: bool = True) -> dict[str, Any]:
            return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

        def set_params(self, **params: Any) -> Self:
            for name in params.keys() - self.get_params().keys():
                raise InputError(f"{type(self).__name__} has no parameter `{name}`")
            vars(self).update(params)
            return self

        def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
            """The coefficient of determination."""
            y, predicted = np.ravel(y), self.predict(X)  # type: ignore[attr-defined]
            spread = np.average((y - np.average(y, weights=sample_weight)) ** 2, 0, sample_weight)
            return float(1 - np.average((y - predicted) ** 2, weights=sample_weight) / spread)

        def __repr__(self) -> str:
            params = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
            return f"{type(self).__name__}({params})"


__all__ = ["Base", "DataConversionWarning", "NotFittedError"]
