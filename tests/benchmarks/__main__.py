"""Time every feature on fresh inputs, and print tables of the results. docs/performance.md has the method."""

import argparse
import importlib
import os
import platform
import random

SECTIONS = ["panels", "kits", "odds", "searches", "conversions", "design", "files", "commands"]

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a new one each run")
given = parser.parse_args()
os.environ["TQDM_DISABLE"] = "1"
print(f"Seed {given.seed}; Python {platform.python_version()}; {os.cpu_count()} cores, {platform.machine()}.")
for name in given.sections or SECTIONS:
    rows = importlib.import_module(f"tests.benchmarks.{name}").run(given.seed)
    headings = next(rows)
    print(f"\n## {name.title()}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join([*row, *[''] * (len(headings) - len(row))])} |", flush=True)
