import json
import pickle

import knobwise as kw
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

LEARNERS = [getattr(kw, name) for name in dir(kw) if name.endswith("Regressor")]

# It minimizes the relative error, as published. That check asks for a high R² on a target around 0.
EXPECTED_FAILURES = {"influence-model": ["check_regressors_train"]}


@pytest.fixture
def data(frame):
    return frame.drop(columns="time"), frame.time


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_finds_no_fault(learner):
    checks = check_estimator(learner(), on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in checks if each["status"] == "failed"
    }
    assert len(checks) > 40 and list(failed) == EXPECTED_FAILURES.get(learner._method, []), failed


def test_every_learner_has_its_declared_parameters(command):
    declared = json.loads(command("help", "learn", "--json").stdout)
    declared = {each["method"]: each for each in declared if each["method"] != "command"}
    assert declared.keys() == {learner._method for learner in LEARNERS}
    forest = declared["random-forest"]["parameters"]
    defaults = {each["name"].replace("trans", "target_trans"): each["default"] for each in forest}
    assert kw.RandomForestRegressor().get_params() == defaults
    assert "The number of trees." in kw.RandomForestRegressor.__doc__


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_estimator_and_its_pickle_predict_what_a_study_does(learner, study):
    steps = {
        "data": study["steps"]["data"],
        "drawn": {"stage": "sample", "from": "data", "size": 40},
        "model": {"stage": "learn", "from": "drawn", "method": learner._method},
        "predicted": {"stage": "predict", "from": "model"},
    }
    run = kw.run({"steps": steps})
    drawn, rest = run["drawn"].to_pandas(), run["predicted"].to_pandas().query("not measured")
    model = learner().fit(drawn.drop(columns="time"), drawn.time)
    np.testing.assert_allclose(model.predict(rest), rest.time, rtol=1e-9)
    assert list(pickle.loads(pickle.dumps(model)).predict(rest)) == list(model.predict(rest))


def test_intervals_hold_new_rows_and_promise_nothing_for_unseen_values(data):
    X, y = data
    train = X.sample(60, random_state=0).index
    model, rest = kw.AutoRegressor().fit(X.loc[train], y[train]), X.drop(train)
    low, high = model.predict_interval(rest, 0.9).T
    assert y.drop(train).between(low, high).mean() > 0.8
    assert np.median(high / low) < 1.5
    far = X.head(2).assign(level=[1, 100], codec=["z", "a"])
    with pytest.warns(kw.KnobwiseWarning, match="`codec` has a value .* such as `z`"):
        assert model.predict_interval(far).tolist() == [[-np.inf, np.inf]] * 2
    with pytest.raises(kw.InputError, match="does not say how sure"):
        kw.CartRegressor().fit(X, y).predict_interval(X)


def test_every_kind_of_table_gives_one_model(data):
    X, y = data
    expected = list(kw.RidgeRegressor().fit(X, y).predict(X))
    typed = X.astype({"codec": "category", "level": "Int16", "fast": bool, "jobs": "float32"})
    for same in [pl.from_pandas(X), X.to_dict("list"), X.to_numpy(), X.to_numpy().tolist(), typed]:
        assert list(kw.RidgeRegressor().fit(same, list(y)).predict(same)) == expected
    assert list(kw.RidgeRegressor().fit(X, y).predict(X[X.columns[::-1]])) == expected


def test_an_empty_entry_is_an_inactive_option():
    X = pd.DataFrame({"size": [1, 2, 3, None], "mode": ["a", "a", None, "a"]})
    assert list(kw.CartRegressor().fit(X, [1, 2, 3, 50]).predict(X)) == [1, 2, 3, 50]


def test_none_is_no_limit_also_where_the_default_is_one(data):
    X, y = data
    depths = [None, "none", 3]
    fits = [kw.GradientBoostingRegressor(max_depth=each).fit(X, y).score(X, y) for each in depths]
    assert fits[0] == fits[1] > fits[2]


def test_pipelines_and_searches_take_text_columns(data):
    scaler = make_column_transformer((StandardScaler(), ["level"]), remainder="passthrough")
    pipeline = make_pipeline(scaler.set_output(transform="pandas"), kw.RandomForestRegressor())
    grid = {"randomforestregressor__max_depth": np.array([1, 6])}
    search = GridSearchCV(clone(pipeline), grid, cv=KFold(3, shuffle=True, random_state=0))
    assert list(search.fit(*data).best_params_.values()) == [6] and search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: kw.RandomForestRegressor(trees=0).fit(X, y), "`trees`: expected a whole"),
        (lambda X, y: kw.CartRegressor(target_transform="log").fit(X, -y), "positive"),
        (lambda X, y: kw.CartRegressor().fit(X, y[:5]), "144 rows, but the target has 5"),
        (lambda X, y: kw.CartRegressor().fit(X, y.where(y > 20)), "the target is NaN"),
        (lambda X, y: kw.CartRegressor().fit(X, X.codec), "y holds text"),
        (lambda X, y: kw.CartRegressor().fit(X.assign(jobs=np.inf), y), "`jobs` is inf"),
        (lambda X, y: kw.CartRegressor().fit({"a": [1], "b": [1, 2]}, [1]), "`b` has 2 rows"),
        (lambda X, y: kw.CartRegressor().fit([[1], [1, 2]], [1, 2]), "no matrix"),
        (lambda X, y: kw.CartRegressor().predict(X), "not fitted"),
        (lambda X, y: kw.CartRegressor().fit(X, y).predict(X[["level"]]), "no column `codec`"),
        (lambda X, y: kw.CartRegressor().fit(X, y).predict(X.assign(jobs="4")), "holds text"),
        (lambda X, y: kw.CartRegressor().fit(X, y).predict(X.assign(jobs=None)), "is empty"),
        (lambda X, y: kw.AutoRegressor().fit(X[:9], y[:9]).predict_interval(X, 90), "between 0"),
    ],
)
def test_bad_input_is_an_input_error(data, call, message):
    with pytest.raises(kw.InputError, match=message):
        call(*data)
