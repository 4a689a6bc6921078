"""Times knobwise beside its peers: `python benches/run.py [SUITE ...]`.

A suite is a module in `suite/` whose `run(folder)` yields rows. The output is Markdown.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path


def main() -> None:
    # Peers get one thread, as knobwise gets one job; idle threads would add to their CPU time.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    modules = sorted(path.stem for path in (Path(__file__).parent / "suite").glob("*.py"))
    suites = [name for name in modules if name not in ("harness", "__init__")]
    unknown = [name for name in sys.argv[1:] if name not in suites]
    if unknown:
        sys.exit(f"no suite {unknown[0]}; there are {', '.join(suites)}")
    for name in sys.argv[1:] or suites:
        print(f"\n## {name}\n\n| job | CPU s | MB | peer | its CPU s | times faster | |")
        print("|---|--:|--:|---|--:|--:|---|")
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"suite.{name}").run(Path(folder)):
                print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
