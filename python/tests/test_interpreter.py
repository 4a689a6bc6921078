"""What the module does to the process that it lives in."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

# Each takes far longer than the test.
SLOW = {
    "fit": """
import numpy as np
X = np.random.default_rng(0).random((20_000, 10))
model = kw.GradientBoostingRegressor(trees=100_000)
work = lambda: model.fit(X, X[:, 0])""",
    "forest": """
import numpy as np
X = np.random.default_rng(0).random((20_000, 10))
work = lambda: kw.RandomForestRegressor(trees=100_000, max_depth=8).fit(X, X[:, 0])""",
    "cell": """
data = {"stage": "synthesize", "system": "dataset-4"}
model = {"stage": "learn", "from": "data", "method": "gradient-boosting", "trees": 100_000, "max_depth": 5}
model["sweep"] = {"seed": range(1000)}
work = lambda: kw.run({"steps": {"data": data, "model": model}}, jobs=1)""",
    "program": """
measure = {"stage": "measure", "from": "space", "command": ["sh", "-c", "echo $$$$ > pid; exec sleep 60{a}"]}
study = {"steps": {"space": {"stage": "load", "model": {"options": ["a"]}}, "measured": measure}}
work = lambda: kw.run(study)""",
}

# The second thread gets to speak only if the work has released the lock.
INTERRUPTED = """
import threading, time
threading.Timer(1, lambda: print("working", flush=True)).start()
try:
    work()
except KeyboardInterrupt:
    print("stopped", flush=True)
assert kw.Space({"options": ["a"]}).count() == 2
# Work that went on in the background would never let the process rest.
while True:
    spent = time.process_time()
    time.sleep(0.3)
    if time.process_time() - spent < 0.003:
        break
"""


def python(script, **options):
    return subprocess.Popen([sys.executable, "-c", script], text=True, **options)


@pytest.mark.parametrize("name", SLOW)
def test_long_calls_release_the_lock_and_stop_on_ctrl_c(name):
    script = f"import knobwise as kw{SLOW[name]}{INTERRUPTED}"
    # A shell makes the jobs that it runs in the background deaf to Ctrl-C.
    script = f"import signal; signal.signal(2, signal.default_int_handler)\n{script}"
    with python(script, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == "working\n"
            while name == "program" and not Path("pid").exists() and process.poll() is None:
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=20) == 0
            assert process.stdout.read() == "stopped\n"
        finally:
            process.kill()
    if name == "program":
        with pytest.raises(ProcessLookupError):
            os.kill(int(Path("pid").read_text()), 0)


def test_a_fork_is_refused_rather_than_left_waiting_for_threads_that_it_lacks():
    script = """
import knobwise as kw, multiprocessing
def draw(size):
    return len(kw.Space({"options": ["a", "b"]}).sample(size=size))
def forked():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(draw, [2])
assert forked() == draw(2) == 2
try:
    forked()
except kw.Error as error:
    print(error)
"""
    assert "spawn" in python(script, stdout=subprocess.PIPE).communicate()[0]


def test_importing_loads_no_other_package_and_only_numpy_is_needed():
    script = """
import pickle, sys
for name in ("pandas", "polars", "pyarrow", "sklearn", "scipy"):
    sys.modules[name] = None
import knobwise as kw
assert "numpy" not in sys.modules
model = kw.CartRegressor(max_depth=1).set_params(max_depth=2).fit([[1], [2], [3]], [1, 2, 4])
assert pickle.loads(pickle.dumps(model)).score([[1], [2], [3]], [1, 2, 4]) == 1
assert "max_depth=2" in repr(model)
space = kw.Space({"options": {"n": [1, 2]}})
assert list(space.sample("all")["n"]) == [1, 2]
assert kw.optimize(lambda c: c["n"], space, budget=2).value == 1
"""
    assert python(script).wait() == 0
