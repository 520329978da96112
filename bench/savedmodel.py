#!/usr/bin/env python3
"""Prints a table of SavedModels' load time, latency and memory, beside TensorFlow's.

Both run on one thread, with inputs of zeros and each unknown size set to 1. Each measurement has a
process of its own. Needs `pip install tensorflow-cpu`, and GNU time.
"""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROUNDS = 7
RUNS = 300


class Figures(NamedTuple):
    load_seconds: float
    run_seconds: float
    resident_kib: int


def measure_inlay(build: Path, model: Path, signature: str) -> Figures:
    options = ["--signature", signature, "--zeros"]
    command = [str(build / "inlay"), "bench", str(model), *options, "--seconds", "0.2", "--json"]
    rounds = [json.loads(subprocess.check_output(command)) for _ in range(ROUNDS)]
    watched = ["time", "--format", "%M", str(build / "inlay"), "run", str(model), *options]
    return Figures(
        min(found["load_seconds"] + found["first_run_seconds"] for found in rounds),
        min(found["median_seconds"] for found in rounds),
        int(subprocess.run(watched, check=True, capture_output=True).stderr),
    )


def measure_tensorflow(model: Path, signature: str) -> Figures:
    """The time to import TensorFlow is left out."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    # A session has less of Python in each call than tf.saved_model.load() has.
    start = time.perf_counter()
    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        ports = tf.compat.v1.saved_model.load(session, ["serve"], str(model)).signature_def[
            signature
        ]
    inputs = list(ports.inputs.values())
    call = session.make_callable([o.name for o in ports.outputs.values()], [i.name for i in inputs])
    zeros = [
        tf.zeros([max(axis.size, 1) for axis in port.tensor_shape.dim], port.dtype).numpy()
        for port in inputs
    ]
    call(*zeros)
    load_seconds = time.perf_counter() - start
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        call(*zeros)
        times.append(time.perf_counter() - start)
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Figures(load_seconds, statistics.median(times), resident)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()

    print("| Model | Load, ms | TensorFlow's | Latency, µs | TensorFlow's |", end="")
    print(" Resident, MB | TensorFlow's |\n| --- |" + " ---: |" * 6)
    for model in args.models:
        listing = subprocess.check_output([args.build / "inlay", "inspect", "--json", model])
        signatures = json.loads(listing)["signatures"]
        signature = next(found["name"] for found in signatures if found["subgraph"] == 0)
        ours = measure_inlay(args.build, model, signature)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            theirs = pool.apply(measure_tensorflow, (model, signature))
        name = model.parent.name if model.name == "saved_model" else model.name
        cells = [
            f"{side[column] * scale:,.{digits}f} |"
            for column, (scale, digits) in enumerate([(1e3, 1), (1e6, 2), (1.024e-3, 0)])
            for side in (ours, theirs)
        ]
        print(f"| `{name}` |", *cells)


if __name__ == "__main__":
    main()
