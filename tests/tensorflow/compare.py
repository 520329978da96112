#!/usr/bin/env python3
"""Compares `inlay run` with the answers that export.py recorded. It needs only NumPy."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def difference(got, expected, facts):
    """Words for how an output is wrong, or None."""
    if (got.dtype.kind, got.shape) != (expected.dtype.kind, expected.shape) or (
        got.dtype.kind != "S" and got.dtype != expected.dtype
    ):
        return f"is {got.dtype}{list(got.shape)}, not {expected.dtype}{list(expected.shape)}"
    if got.dtype.kind in "fc":
        wrong = ~np.isclose(got, expected, facts["rtol"], facts["atol"], equal_nan=True)
    else:
        wrong = got != expected
    if not wrong.any():
        return None
    return f"differs in {wrong.sum()} of {got.size}: {got[wrong][0]}, not {expected[wrong][0]}"


def faults(inlay, case, scratch):
    facts = json.loads((case / "case.json").read_text())
    files = ["--inputs", case / "inputs.npz", "--outputs", scratch / "got.npz"]
    command = [inlay, "run", case / "saved_model", "--signature", facts["signature"], "--series"]
    done = subprocess.run([*command, *files], capture_output=True, text=True)
    if done.returncode:
        return [f"status {done.returncode}: {done.stderr.strip()}"]
    with np.load(scratch / "got.npz") as got, np.load(case / "expected.npz") as expected:
        problems = {name: difference(got[name], expected[name], facts) for name in expected}
    return [f"{name} {problem}" for name, problem in sorted(problems.items()) if problem]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inlay", help="the command to test")
    parser.add_argument("folder", type=Path, help="where export.py wrote")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="of the cases' names")
    arguments, failed = parser.parse_args(), 0
    cases = sorted(path.parent for path in arguments.folder.glob(arguments.only + "/case.json"))
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            found = faults(arguments.inlay, case, Path(scratch))
            failed += bool(found)
            for fault in found:
                print(f"{case.name}: {fault}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
