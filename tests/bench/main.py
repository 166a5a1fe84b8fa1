"""Runs each bench_NAME.py here, or those named."""

import importlib
import sys
from pathlib import Path

from report import Report

names = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(names)}.")
for name in sys.argv[1:] or names:
    importlib.import_module(f"bench_{name}").run(Report())
