#!/usr/bin/env python3
"""Exports models with TensorFlow, and records its answers. It skips those that are there."""

import argparse
import importlib
import sys
import traceback
from pathlib import Path

from case import export


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "families", nargs="+", choices=["graph_models", "keras_models", "op_models", "policies"]
    )
    arguments, failures = parser.parse_args(), 0
    for family in arguments.families:
        for name, make in importlib.import_module(family).CASES.items():
            try:
                export(arguments.folder, name, make)
            except Exception:
                failures += 1
                print(f"cannot export {name}:\n{traceback.format_exc(-3)}", flush=True)
    return failures != 0


if __name__ == "__main__":
    sys.exit(main())
