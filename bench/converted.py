#!/usr/bin/env python3
"""Times SavedModels in inlay, beside the .tflite that TensorFlow's converter makes of each.

A case is a folder from tests/tensorflow/export.py. Its .tflite is made once, and kept there."""

import argparse
import json
import subprocess
from pathlib import Path

ROUNDS = 5


def converted(case: Path) -> Path:
    path = case / "converted.tflite"
    if not path.exists():
        import tensorflow as tf

        load = tf.lite.TFLiteConverter.from_saved_model
        path.write_bytes(load(str(case / "saved_model"), ["serving_default"]).convert())
    return path


def microseconds(inlay: str, model: Path) -> float:
    command = [inlay, "bench", str(model), "--zeros", "--seconds=0.1", "--json"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return 1e6 * float(report["median_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inlay", help="the command to time")
    parser.add_argument("cases", nargs="+", type=Path)
    arguments = parser.parse_args()
    print("| Model | SavedModel, µs | .tflite, µs | Ratio |\n| --- | --- | --- | --- |")
    for case in arguments.cases:
        forms = case / "saved_model", converted(case)
        rounds = [[microseconds(arguments.inlay, form) for form in forms] for _ in range(ROUNDS)]
        saved, lite = (min(times) for times in zip(*rounds, strict=True))
        print(f"| `{case.name}` | {saved:.1f} | {lite:.1f} | {saved / lite:.2f} |", flush=True)


if __name__ == "__main__":
    main()
