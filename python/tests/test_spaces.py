import itertools
import pickle
from pathlib import Path

import knobwise as kw
import numpy as np
import pytest

MODEL = {
    "options": {
        "sync": [False, True],
        "journal": ["$delete", "wal\x7f\N{ROCKET}"],
        "checkpoint": {"values": [10, 100], "when": 'journal != "$delete"'},
        "threads": [1, 2, 4],
    },
    "constraints": ["sync => threads < 4"],
}

GROUPED = """features
    root
        optional
            level
                alternative
                    level_1
                    level_5
                    level_9
            fast
"""


def test_counting_sampling_and_checking_agree():
    space = pickle.loads(pickle.dumps(kw.Space(MODEL)))
    values = [[False, True], MODEL["options"]["journal"], [None, 10, 100], [1, 2, 4]]
    every = [dict(zip(space.options, row, strict=True)) for row in itertools.product(*values)]
    valid = [each for each in every if each in space]
    drawn = space.sample("all")
    assert space.count() == len(valid) == len(drawn) == 15
    assert all(each in valid for each in drawn.to_dicts())
    assert all(row in space for _, row in drawn.to_pandas().iterrows())


def test_a_sample_is_that_of_a_study_and_leaves_no_file(folder):
    Path("model.uvl").write_text(GROUPED)
    space = kw.Space("model.uvl")
    drawn = space.sample(size=5, seed=3)
    assert [path.name for path in folder.iterdir()] == ["model.uvl"]
    steps = {
        "space": {"stage": "load", "model": "model.uvl"},
        "drawn": {"stage": "sample", "from": "space", "size": 5, "seed": 3},
    }
    assert drawn.to_csv() == kw.run({"steps": steps})["drawn"].to_csv()
    assert all(each in space for each in drawn.to_dicts())
    assert {"root": True, "level": 5} in space
    assert {"root": True, "level": 1, "level_1": 1, "level_5": 1} not in space
    assert {"root": True, "level": 0, "level_5": 1} not in space


def test_a_count_may_be_huge_and_a_range_holds_every_number():
    assert kw.Space({"options": [f"o{number}" for number in range(200)]}).count() == 2**200
    space = kw.Space({"options": {"x": {"low": 0.0, "high": 1.0}}, "constraints": "x < 0.4"})
    assert [{"x": x} in space for x in (1 / 3, 2 / 3, -0.1)] == [True, False, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda space: kw.Space("absent.uvl"), "absent.uvl: no such file"),
        (lambda space: kw.Space({"threads": [1, 2]}), "unknown key `threads`"),
        (lambda space: kw.Space({**MODEL, "constraints": "threads > 9"}), "contradictory"),
        (lambda space: kw.Space({"options": {"x": {"low": 0.0, "high": 1}}}).count(), "continuous"),
        (lambda space: space.sample("coverin"), "did you mean `covering`"),
        (lambda space: space.sample(sise=3), "did you mean `size`"),
        (lambda space: space.sample(size=99), "15"),
        (lambda space: space.check({"thread": 1}), "did you mean `threads`"),
        (lambda space: space.check({"journal": "$delete"}), "no value for `threads`"),
        (lambda space: space.check({"journal": "$delete", "threads": 3}), "values are 1, 2, 4"),
        (lambda space: space.check({"sync": 1, "journal": "$delete", "threads": 4}), "sync =>"),
        (lambda space: kw.discover([1, 2], target="time"), "expected a data frame"),
        (lambda space: kw.discover({"a": [1, 2], "time": [1, 2]}, target="tim"), "`time`"),
    ],
)
def test_bad_input_is_an_input_error_without_a_place_that_the_caller_never_saw(call, message):
    with pytest.raises(kw.InputError, match=message) as raised:
        call(kw.Space(MODEL))
    assert "\n" not in str(raised.value) and "knobwise-" not in str(raised.value)


def test_discover_finds_what_a_study_does(study, frame):
    found = kw.discover(frame, target="time", subgroups=2)
    assert "codec" in found["rule"][0] and "level" in found["rule"][0] and found["size"][0] == 24
    steps = {"data": study["steps"]["data"], "d": {"stage": "discover", "from": "data"}}
    assert found.to_csv() == kw.run({"steps": steps}, set={"d.subgroups": 2})["d"].to_csv()
    assert found.to_csv() == kw.discover("runs.csv", target="time", subgroups=2).to_csv()
    assert len(kw.discover(frame, target="time", method="syflow", lambda_=1, epochs=20)) > 0


def test_discover_finds_nothing_in_noise(frame):
    noise = frame.assign(time=np.random.default_rng(1).normal(10, 1, len(frame)))
    assert len(kw.discover(noise, target="time")) == 0
