import gc
import pickle
import sys
import time
import types

import knobwise as kw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ROWS = [
    {"<b>": "<script>é", "n": 1, "x": 0.1, "on": True, "gap": None},
    {"<b>": None, "n": 2**62 + 1, "x": None, "on": False, "gap": 3},
]


@pytest.fixture
def table():
    return kw.run({"steps": {"t": {"stage": "table", "file": pl.DataFrame(ROWS)}}})["t"]


def test_every_form_has_the_same_entries(table):
    assert table.to_dicts() == table.to_polars().to_dicts() == pa.table(table).to_pylist() == ROWS
    assert pickle.loads(pickle.dumps(table)).to_dicts() == ROWS
    from_columns = pd.DataFrame({name: table[name] for name in table.columns})
    pd.testing.assert_frame_equal(table.to_pandas(), from_columns)


def test_arrow_shares_the_memory_and_outlives_the_table(study):
    table = kw.run(study)["data"]
    first, second = pa.table(table), pa.table(table)
    addresses = [each["time"].chunk(0).buffers()[1].address for each in (first, second)]
    assert addresses[0] == addresses[1]
    expected, unread = table["time"], table.__arrow_c_stream__()
    del table, second, unread
    gc.collect()
    assert list(first["time"].to_numpy()) == list(expected)


def test_a_table_without_rows_keeps_its_columns(study):
    table = kw.run(study).show("data", where="time < 0")
    assert table.to_polars().shape == table.to_pandas().shape == (0, 5)
    assert table["time"].shape == (0,) and "codec" in repr(table)


def test_text_stays_text_in_a_notebook(table):
    html = table._repr_html_()
    assert "<th>&lt;b&gt;</th>" in html and "<td>&lt;script&gt;é</td>" in html
    assert repr(table).splitlines()[1].split() == ["<script>é", "1", "0.1", "True"]


def test_figures_and_the_report_show_themselves(study):
    study["steps"]["figure"] = {"stage": "plot", "from": "error", "method": "box", "y": "mape"}
    run = kw.run(study)
    [figure] = run["figure"].figures
    assert figure._repr_svg_() == figure.path.read_text() and "<svg" in figure.svg
    assert run["figure"]._repr_html_().startswith('<img src="data:image/svg+xml')
    assert "the start of 144 rows" in run["data"]._repr_html_()
    assert 'srcdoc="&lt;!doctype html' in run._repr_html_().lower()


@pytest.fixture
def shown(monkeypatch):
    """What a notebook is given to show. It interrupts work as soon as that shows a share."""
    texts = []

    def show(bundle, **_):
        texts.append(bundle["text/plain"])
        if "%" in texts[-1]:
            raise KeyboardInterrupt
        return types.SimpleNamespace(update=show)

    shell = types.SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=show))
    return texts


def test_a_fit_and_a_lone_cell_show_how_far_they_are(shown):
    X = np.random.default_rng(0).random((20_000, 10))
    with pytest.raises(KeyboardInterrupt):
        kw.GradientBoostingRegressor(trees=100_000).fit(X, X[:, 0])
    assert shown[0].startswith("boosting trees, ")
    data = {"stage": "load", "measurements": pl.DataFrame(X), "target": "column_0"}
    data["options"] = [f"column_{index}" for index in range(1, 10)]
    model = {"stage": "learn", "from": "data", "method": "gradient-boosting", "trees": 100_000}
    with pytest.raises(KeyboardInterrupt):
        kw.run({"steps": {"data": data, "model": model}})
    assert any("1 of 2 cells; model: boosting trees, " in text for text in shown)


def test_long_work_shows_its_progress_in_a_notebook(shown):
    space = {"options": {"n": [1, 2, 3]}}
    measure = {"stage": "measure", "from": "space", "command": ["sleep", "0.3{n}"], "repeat": 1}
    kw.run({"steps": {"space": {"stage": "load", "model": space}, "slow": measure}})
    assert "of 3 single runs of slow" in shown[-2] and shown[-1] == ""
    kw.optimize(lambda _: time.sleep(0.3) or 1, space, budget=3)
    assert shown[-2:] == ["2 of 3 trials", ""]
