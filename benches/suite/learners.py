"""Every learner beside its scikit-learn twin, on the same training and test rows."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import mean_absolute_percentage_error
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from .harness import SHARED, Cost, Row, fastest, in_process, knobwise, run_cold

# Seconds of a whole run.
SHORT = 0.5

GRID: dict[str, list[Any]] = {
    "max_depth": [5, 10, 20, None],
    "max_features": [1.0, "sqrt", "log2"],
    "min_samples_leaf": [0.001, 0.003, 0.005],
    "n_estimators": [100, 200, 400],
}
OUR_GRID = (
    "{max_depth: [5, 10, 20, none], max_features: [all, sqrt, log2], "
    "min_samples_leaf: [0.001, 0.003, 0.005], trees: [100, 200, 400]}"
)


def standardized(model: Any) -> Any:
    pipeline = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler(), check_inverse=False)


def twin(method: str, columns: int, seed: int) -> Any:
    kernel = ConstantKernel() * Matern(np.ones(columns), nu=2.5) + WhiteKernel(0.01)
    twins: dict[str, Callable[[], Any]] = {
        "random-forest": lambda: RandomForestRegressor(random_state=seed),
        "cart": lambda: DecisionTreeRegressor(random_state=seed),
        "gradient-boosting": lambda: GradientBoostingRegressor(random_state=seed),
        "ridge": lambda: standardized(Ridge()),
        "lasso": lambda: standardized(Lasso(alpha=0.01)),
        "knn": lambda: standardized(KNeighborsRegressor()),
        "svr": lambda: standardized(SVR()),
        "kernel-ridge": lambda: standardized(KernelRidge(alpha=0.1, kernel="rbf")),
        "gaussian-process": lambda: standardized(GaussianProcessRegressor(kernel)),
    }
    return twins["gaussian-process" if method == "auto" else method]()


def table(folder: Path, name: str) -> Path:
    """A published table without its constant columns, or a generated one."""
    if name == "switches":
        random = np.random.default_rng(0)
        on = random.integers(0, 2, (13_200, 33))
        effects = on @ (0.5 * 0.8 ** np.arange(33)) + 0.4 * on[:, 0] * on[:, 5] * (1 - on[:, 9])
        frame = pd.DataFrame(on).add_prefix("o").add_suffix("x")
        frame["y"] = np.exp(effects + random.normal(0, 0.01, len(on)))
    elif name == "continuous":
        # Friedman's function of ten real numbers.
        x = np.random.default_rng(0).random((30_000, 10)).T
        y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + 5
        frame = pd.DataFrame({**{f"x{letter}": v for letter, v in zip("abcdefghij", x)}, "y": y})
    else:
        frame = pd.read_csv(next((SHARED / "data/tables").glob(f"{name}*.csv")))
        frame = frame.loc[:, frame.nunique() > 1].rename(columns={frame.columns[-1]: "y"})
    frame.to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"


class Case:
    """Samples of one table, as both programs see them."""

    def __init__(self, folder: Path, name: str, rows: int, seeds: int) -> None:
        self.folder, self.label, self.seeds = folder, f"{name}, {rows:,} rows", seeds
        file = table(folder, name)
        options = list(pd.read_csv(file, nrows=0).columns[:-1])
        self.steps = f"""steps:
  data: {{stage: load, measurements: {file}, options: {options}, target: y}}
  drawn: {{stage: sample, from: data, size: {rows}, sweep: {{seed: {list(range(seeds))}}}}}
"""
        self.run("")
        data, drawn = self.show("data"), self.show("drawn")
        self.splits = []
        for _, sample in drawn.groupby("drawn.seed"):
            marked = data.merge(sample[data.columns], how="left", indicator=True)
            is_sampled = (marked.pop("_merge") == "both").to_numpy()
            values = marked.to_numpy(dtype=float)
            self.splits.append((values[is_sampled], values[~is_sampled]))

    def run(self, steps: str) -> Cost:
        (self.folder / "study.yaml").write_text(self.steps + steps)
        return knobwise(self.folder, "run", "study.yaml", "--json", "--jobs", "1")

    def show(self, step: str) -> Any:
        text = knobwise(self.folder, "show", "study.yaml", step, "--format", "csv").output
        return pd.read_csv(io.StringIO(text), float_precision="round_trip")

    def compare(self, method: str, has_twin: bool = True) -> Row:
        """Fitting and predicting the other rows, per sample."""
        steps = f"""  model: {{stage: learn, from: drawn, method: {method}, seed: $seed}}
  error: {{stage: score, from: model}}
"""
        cost = self.run(steps)
        # Short times are mostly noise, so they are taken again on a cache without the models.
        if cost.cpu < SHORT:
            costs = [cost, *(run_cold(self.folder, self.steps + steps) for _ in range(2))]
            cost = min(costs, key=lambda each: each.step("model", "error"))
        ours = Cost(cost.step("model", "error") / self.seeds, megabytes=cost.megabytes)
        job, remark = f"`{method}`: {self.label}", f"MAPE {self.show('error').mape.mean():.3g}"
        if not has_twin:
            return Row(job, ours, remark=remark)
        errors: list[float] = []

        def fit_and_score(seed: int, train: Any, test: Any) -> None:
            model = twin(method, train.shape[1] - 1, seed).fit(train[:, :-1], train[:, -1])
            errors.append(mean_absolute_percentage_error(test[:, -1], model.predict(test[:, :-1])))

        jobs = [partial(fit_and_score, seed, *two) for seed, two in enumerate(self.splits)]
        costs = [fastest(partial(in_process, job), 3 if cost.cpu < SHORT else 1) for job in jobs]
        theirs = Cost(sum(cost.cpu for cost in costs) / self.seeds)
        return Row(job, ours, "scikit-learn", theirs, f"{remark} and {100 * np.mean(errors):.3g}")

    def compare_grid(self) -> Row:
        cost = self.run(f"  tuned: {{stage: tune, from: drawn, grid: {OUR_GRID}}}\n")
        # GridSearchCV takes minutes, so one of its five equal folds is timed.
        train = self.splits[0][0]
        fold = list(KFold(5, shuffle=True, random_state=0).split(train))[:1]
        scoring = "neg_mean_absolute_percentage_error"
        search = GridSearchCV(RandomForestRegressor(), GRID, scoring=scoring, cv=fold, refit=False)
        theirs = Cost(5 * in_process(lambda: search.fit(train[:, :-1], train[:, -1])).cpu)
        ours = Cost(cost.step("tuned"), megabytes=cost.megabytes)
        return Row(f"`tune`, 108 forests: {self.label}", ours, "GridSearchCV", theirs)


def forest(folder: Path) -> Iterator[Row]:
    sizes = [("x264", 65, 20), ("Dune", 250, 10), ("hsmgp", 1000, 5), ("Lrzip", 2500, 5)]
    for name, rows, seeds in [*sizes, ("7z", 5000, 2), ("7z", 20_000, 1), ("continuous", 2000, 1)]:
        yield Case(folder, name, rows, seeds).compare("random-forest")


def others(folder: Path) -> Iterator[Row]:
    for name, rows, seeds in [("Dune", 200, 3), ("7z", 2000, 3)]:
        case = Case(folder, name, rows, seeds)
        for method in ["cart", "gradient-boosting", "ridge", "lasso", "knn", "svr", "kernel-ridge"]:
            yield case.compare(method)
        yield case.compare("influence-model", has_twin=False)
    case = Case(folder, "7z", 20_000, 3)
    for method in ["cart", "gradient-boosting", "ridge", "lasso", "knn"]:
        yield case.compare(method)
    yield case.compare("influence-model", has_twin=False)


def processes(folder: Path) -> Iterator[Row]:
    for name, rows in [("Dune", 50), ("hsmgp", 300)]:
        yield Case(folder, name, rows, 1).compare("gaussian-process")
    yield Case(folder, "switches", 200, 3).compare("auto")
    yield Case(folder, "Lrzip", 1000, 1).compare("auto", has_twin=False)
    yield Case(folder, "7z", 20_000, 1).compare("gaussian-process", has_twin=False)


def run(folder: Path) -> Iterator[Row]:
    with threadpool_limits(1):
        yield from forest(folder)
        yield Case(folder, "Dune", 500, 1).compare_grid()
        yield from others(folder)
        yield from processes(folder)
