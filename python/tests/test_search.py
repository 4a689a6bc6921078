import functools
import math
import subprocess
import sys

import knobwise as kw
import numpy as np
import pytest

SPACE = {
    "options": {
        "size": {"first": 1, "last": 30},
        "mode": ["a", "b"],
        "depth": {"values": [1, 2], "when": 'mode == "b"'},
        "fast": [False, True],
    }
}


def cost(c):
    return 1 + (c["size"] - 21) ** 2 + 40 * (c["depth"] != 2) + 20 * (not c["fast"])


class Counted:
    def __init__(self, stop_at=None):
        self.calls, self.stop_at = 0, stop_at

    def __call__(self, configuration):
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        self.calls += 1
        return cost(configuration)


def test_the_search_finds_the_best_and_gives_plain_values():
    result = kw.optimize(cost, SPACE, budget=30)
    assert (result.best, result.value) == ({"size": 21, "mode": "b", "depth": 2, "fast": True}, 1)
    assert list(map(type, result.best.values())) == [int, str, int, bool]
    assert list(result.trials["value"]) == list(map(cost, result.configurations))


def test_it_makes_the_trials_of_the_stage_and_of_ask_and_tell():
    space = {"options": {"size": {"first": 1, "last": 30}, "depth": [1, 2, 3]}}
    measure = {
        "command": ["sh", "-c", "echo $$(( ({size} - 9) * ({size} - 9) + {depth} ))"],
        "parse": {"value": r"(\d+)"},
        "repeat": 1,
    }
    asked = {"budget": 14, "minimize": "value", "seed": 4, "baseline": {"size": 3, "depth": 2}}
    steps = {
        "space": {"stage": "load", "model": space},
        "trials": {"stage": "optimize", "from": "space", "measure": measure, "confirm": 0, **asked},
    }
    ours = kw.optimize(lambda c: (c["size"] - 9) ** 2 + c["depth"], space, **asked).trials
    assert ours.to_polars().equals(kw.run({"steps": steps})["trials"].to_polars()[ours.columns])
    optimizer = kw.Optimizer(space, seed=4, baseline=asked["baseline"])
    for value in ours["value"]:
        optimizer.tell(optimizer.ask(), value)
    assert optimizer.result().trials.to_csv() == ours.to_csv()


def test_an_exception_or_nan_is_a_failed_trial():
    def fragile(c):
        return math.nan if c["size"] < 5 else cost(c) / c["fast"]

    with pytest.warns(kw.KnobwiseWarning, match="of 20 trials failed"):
        result = kw.optimize(fragile, SPACE, budget=20)
    failures = {None, "ZeroDivisionError: division by zero", "`value` is NaN"}
    assert set(result.trials["failure"]) == failures and result.best["fast"]


def test_objectives_limits_and_further_properties():
    def several(c):
        return {"time": cost(c), "memory": np.float32(c["size"]), "extra": 7}

    limit = "memory < 10 and mode == 'b'"
    result = kw.optimize(several, SPACE, budget=25, minimize="time", subject_to=limit)
    assert result.best["size"] == 9 and set(result.trials["mode"]) == {"b"}
    assert set(result.trials["extra"]) == {7}
    both = kw.optimize(several, SPACE, budget=15, minimize=["time", "memory"])
    assert len(both.front) == both.trials["on_front"].sum() > 1
    with pytest.raises(kw.Error, match="several objectives"):
        _ = both.best


def test_a_small_space_is_asked_for_once():
    optimizer = kw.Optimizer({"options": {"n": [1, 2, 3]}}, baseline={"n": 2}, maximize="rate")
    assert len(optimizer.result().trials) == 0
    asked = [each["n"] for each in iter(optimizer.ask, None)]
    assert asked[0] == 2 and sorted(asked) == [1, 2, 3]
    for n in asked:
        optimizer.tell({"n": n}, n)
    assert optimizer.result().best == {"n": 3}


def test_an_interrupted_search_is_resumed_and_survives_a_collection(command):
    kept = {"cache": "cache", "name": "cost"}
    with pytest.raises(KeyboardInterrupt):
        kw.optimize(Counted(stop_at=12), SPACE, budget=16, **kept)
    command("cache", "gc", "--cache=cache")
    command("cache", "verify", "--cache=cache")
    function = Counted()
    resumed = kw.optimize(function, SPACE, budget=16, **kept)
    assert function.calls == 4
    assert resumed.trials.to_csv() == kw.optimize(cost, SPACE, budget=16).trials.to_csv()
    assert len(kw.optimize(function, SPACE, budget=5, **kept).trials) == 5 and function.calls == 4


def test_told_trials_survive_a_kill():
    script = f"""if True:
        import knobwise as kw, os
        optimizer = kw.Optimizer({SPACE}, cache="cache", name="told")
        optimizer.tell(optimizer.ask(), OSError("broken"))
        optimizer.tell(optimizer.ask(), 3.2)
        os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    optimizer = kw.Optimizer(SPACE, cache="cache", name="told")
    assert (len(optimizer), optimizer.result().value) == (2, 3.2)


def test_no_trial_of_another_function_or_question_is_reused():
    def value(function, space=SPACE, name="same", **parameters):
        return kw.optimize(function, space, budget=1, cache="cache", name=name, **parameters).value

    def scaled(c, factor):
        return factor

    assert [value(lambda c: 1), value(lambda c: 2)] == [1, 2]
    assert [value(functools.partial(scaled, factor=factor)) for factor in (3, 4)] == [3, 4]
    assert [value(lambda c, factor=factor: factor) for factor in (5, 6)] == [5, 6]
    calls = iter(range(99))
    changes = [{}, {}, {"name": "other"}, {"maximize": "value"}, {"space": {"options": ["a"]}}]
    assert [value(lambda c: next(calls), **change) for change in changes] == [0, 0, 1, 2, 3]


def test_a_search_in_which_nothing_worked_raises_and_is_tried_again():
    files = {}

    def read(c):
        return files["data"]

    with pytest.raises(kw.Error, match=r"every trial failed.*KeyError") as raised:
        kw.optimize(read, SPACE, budget=3, cache="cache", name="read")
    assert isinstance(raised.value.__cause__, KeyError)
    files["data"] = 1
    assert kw.optimize(read, SPACE, budget=3, cache="cache", name="read").value == 1


@pytest.mark.parametrize(
    ("function", "parameters", "message"),
    [
        (cost, {"budget": 0}, "`budget`: expected a whole number"),
        (cost, {"budget": "many"}, "`budget`: expected a whole number"),
        (cost, {"method": "randm"}, "did you mean `random`"),
        (cost, {"minimise": "time"}, "did you mean `minimize`"),
        (cost, {"cache": "cache"}, "`name`"),
        (cost, {"baseline": {"size": 99}}, "`baseline`"),
        (cost, {"subject_to": "sise < 5"}, "needs `value`.*`sise`"),
        (lambda c: None, {}, "the outcome is `None`"),
        (lambda c: {"tim": 1}, {"minimize": "time"}, "no `time`; did you mean `tim`"),
        (lambda c: {"value": 1, "size": 2}, {}, "two columns named `size`"),
    ],
)
def test_bad_input_is_an_input_error(function, parameters, message):
    with pytest.raises(kw.InputError, match=message):
        kw.optimize(function, SPACE, **{"budget": 3, **parameters})
