"""`python -m tests.benchmarks [name ...]` prints the `rows()` of each module here as a table."""

import argparse
import importlib
import warnings
from pathlib import Path

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)

parser = argparse.ArgumentParser(description="Measure mixviz beside its peers.")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

warnings.simplefilter("ignore")
for name in names:
    module = importlib.import_module(f"tests.benchmarks.bench_{name}")
    print(f"\n### {module.__doc__.splitlines()[0]}\n\n| Case | Measured | Target |\n|---|---|---|")
    for row in module.rows():
        verdict = " (missed)" if row.met is not None and not row.met else ""
        print(f"| {row.case} | {row.measured} | {row.target}{verdict} |", flush=True)
