"""Cached, auditable studies of configurable software.

`run` runs a study, `Space` counts and samples configurations, `discover` finds subgroups, and
`optimize` searches for the best configuration. `AutoRegressor` and the other learners follow
scikit-learn's conventions.
"""

from typing import TYPE_CHECKING

from . import _native, _parameters
from ._discover import discover as discover
from ._errors import Error as Error
from ._errors import ExpectationError as ExpectationError
from ._errors import InputError as InputError
from ._errors import KnobwiseWarning as KnobwiseWarning
from ._errors import RunError as RunError
from ._optimize import Optimizer as Optimizer
from ._optimize import Result as Result
from ._optimize import optimize as optimize
from ._run import Run as Run
from ._run import Slurm as Slurm
from ._run import run as run
from ._space import Configuration as Configuration
from ._space import Space as Space
from ._study import check as check
from ._study import plan as plan
from ._study import show as show
from ._study import why as why
from ._table import Figure as Figure
from ._table import Table as Table

__version__: str = _native.VERSION

if TYPE_CHECKING:
    from ._learners import *
else:
    # They import NumPy and scikit-learn, which takes a second.
    def __getattr__(name):
        if name not in _parameters.LEARNERS:
            raise AttributeError(f"module 'knobwise' has no attribute {name!r}")
        from . import _learners

        return getattr(_learners, name)

    def __dir__():
        return [*globals(), *_parameters.LEARNERS]
