#!/usr/bin/env python3
"""Times an epoch of `inlay train` on 1, 2, ... MPI ranks, at the same total batch."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

EXAMPLES = 8192


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inlay", type=Path, default=Path("build/inlay"))
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--batches", type=int, nargs="+", default=[64, 1024])
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()
    inlay = str(args.inlay.resolve())
    mpirun = ["mpirun", "--oversubscribe"] + ["--allow-run-as-root"] * (os.geteuid() == 0)

    with tempfile.TemporaryDirectory() as folder:
        random = np.random.default_rng(0)
        np.save(f"{folder}/x.npy", random.random((EXAMPLES, 784), np.float32))
        np.save(f"{folder}/y.npy", random.integers(0, 10, EXAMPLES))
        new = "new 784,512,512,10 --last softmax --output m.tflite"
        subprocess.run([inlay, *new.split()], cwd=folder, check=True, capture_output=True)
        train = "train m.tflite --data x.npy --data y.npy --loss sparse --output t.tflite"

        for batch in args.batches:
            for ranks in args.ranks:
                flags = f"--batch-size {batch // ranks} --epochs {args.epochs + 1}"
                command = [*mpirun, "-n", str(ranks), inlay, *train.split(), *flags.split()]
                with subprocess.Popen(
                    command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
                ) as run:
                    ends = [time.monotonic() for line in run.stderr or () if line[:5] == b"epoch"]
                if run.returncode:
                    raise SystemExit(f"this failed: {' '.join(command)}")
                seconds = np.median(np.diff(ends))
                print(f"batch {batch}, {ranks} rank(s): {EXAMPLES / seconds:,.0f} examples/s")


if __name__ == "__main__":
    main()
