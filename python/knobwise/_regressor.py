"""What all estimators share. Some messages are worded as scikit-learn's checks expect them."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from . import _columns, _json, _native
from ._errors import InputError, warn
from ._progress import Progress
from ._sklearn import Base, DataConversionWarning, NotFittedError


class UnfittedError(InputError, NotFittedError):
    pass


class Model:
    """A model of the library that can be pickled and copied."""

    def __init__(self, handle: object) -> None:
        self.handle = handle

    def __getstate__(self) -> bytes:
        return _native.save_model(self.handle)

    def __setstate__(self, state: bytes) -> None:
        with Progress() as progress:
            self.handle = _native.load_model(state, progress)


class Regressor(Base):
    """A method of `learn`.

    Attributes
    ----------
    n_features_in_, feature_names_in_
        The number of columns, and their names if they have any.
    description_
        The model in one line: a formula, or what was chosen.
    """

    _method: ClassVar[str]

    def fit(self, X: Any, y: Any) -> Self:
        """Learns from a data frame or a matrix. Text is a category, and an empty entry inactive."""
        names, columns = _split(X)
        spelled = names or [f"x{index}" for index in range(len(columns))]
        given = list(map(_columns.column, spelled, columns))
        settings = _json.dumps(_json.declared_names(self.get_params(deep=False)))
        target = self._target(y)
        with Progress() as progress:
            self._model = Model(_native.fit(self._method, settings, given, target, progress))
        self.n_features_in_ = len(columns)
        self.description_ = _native.describe_model(self._model.handle)
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, object)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """A value for each row. The columns of a data frame are found by their names."""
        return self._estimates(X, None)[:, 1].copy()

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float64]:
        """For each row, two bounds that are meant to hold the share `level` of new measurements.

        They widen if the rows of `X` lie further from the training rows than those do from each
        other. A row with a value that the model has not seen gets infinite bounds.
        """
        return self._estimates(X, float(level))[:, ::2].copy()

    def _estimates(self, X: Any, level: float | None) -> NDArray[np.float64]:
        own = type(self).__name__
        if not hasattr(self, "_model"):
            raise UnfittedError(f"this {own} is not fitted yet; call `fit` first")
        names, columns = _split(X)
        if names and hasattr(self, "feature_names_in_"):
            by_name = dict(zip(names, columns, strict=True))
            if missing := [name for name in self.feature_names_in_ if name not in by_name]:
                raise InputError(f"X has no column `{missing[0]}`, which the model learnt from")
            columns = [by_name[name] for name in self.feature_names_in_]
        if len(columns) != self.n_features_in_:
            raise InputError(
                f"X has {len(columns)} features, but {own} is expecting "
                f"{self.n_features_in_} features as input"
            )
        given = [_columns.column(f"x{index}", entries) for index, entries in enumerate(columns)]
        with Progress() as progress:
            estimates, warnings = _native.predict(self._model.handle, given, level, progress)
        for text in warnings:
            warn(text)
        return np.frombuffer(estimates).reshape(-1, 3)

    def _target(self, y: Any) -> NDArray[np.float64]:
        if y is None:
            raise InputError("the learner requires y to be passed, but the target y is None")
        if np.asarray(y).ndim == 2:
            y = np.asarray(y)
            if y.shape[1] != 1:
                raise InputError(f"y has {y.shape[1]} columns; fit a model to each")
            warn("A column-vector y was passed when a 1d array was expected", DataConversionWarning)
            y = y[:, 0]
        _, kind, entries, empty = _columns.column("y", y)
        if kind == "text" and entries:
            raise InputError("Unknown label type: y holds text, but a target is numbers")
        target = np.array(entries, np.float64)
        return target if empty is None else np.where(empty, np.nan, target)


def _split(X: Any) -> tuple[list[str] | None, list[Any]]:
    """The names of the columns, if they all have one, and the columns."""
    if hasattr(X, "toarray"):
        raise InputError("a sparse matrix is not supported; call its `toarray`")
    if named := _columns.by_name(X):
        names = [name for name, _ in named if isinstance(name, str)]
        if len(set(names)) < len(names):
            raise InputError("two columns of X have the same name; rename one")
        return names if len(names) == len(named) else None, [entries for _, entries in named]
    try:
        matrix = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    except ValueError as error:
        raise InputError(f"X is no matrix: {error}") from None
    if matrix.dtype.kind == "U" and not isinstance(X, np.ndarray):
        matrix = np.asarray(X, object)
    if matrix.ndim != 2:
        raise InputError(
            f"X has the shape {matrix.shape}. Reshape your data to a row for each configuration"
        )
    if matrix.shape[1] == 0:
        raise InputError(
            f"X has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required."
        )
    return None, list(matrix.T)
