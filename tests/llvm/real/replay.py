"""Runs a build of replay.cpp on a policy's recorded inputs, and compares with its answers."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np


def rows_of_bytes(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).reshape(len(array), -1).view(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=Path)
    parser.add_argument("policy", type=Path)
    parser.add_argument("--release", metavar="CLASS", help="or a selector")
    parser.add_argument("--also", type=Path, help="a policy whose other features are offered too")
    args = parser.parse_args()

    inputs = dict(np.load(args.policy / "inputs.npz"))
    expected = np.load(args.policy / "expected.npz")
    samples = len(next(iter(inputs.values())))
    if args.also:
        others = np.load(args.also / "inputs.npz")
        inputs = {name: array[:samples] for name, array in others.items()} | inputs
    if args.release:
        for name in "step_type", "reward", "discount":
            inputs.pop(name, None)
    specs = json.loads((args.policy / "output_spec.json").read_text())
    names = [spec["logging_name"] for spec in (specs[:1] if args.release else specs)]

    rows = {name: rows_of_bytes(array) for name, array in inputs.items()}
    command = [args.replay, args.release or args.policy, names[0]]
    command += [f"{name}:{row.shape[1]}" for name, row in rows.items()]
    printed = subprocess.check_output(command, input=np.hstack(list(rows.values())).tobytes())

    # A policy that samples has no recorded decision.
    fields = [(names[0], np.int64)]
    fields += [(name, expected[name].dtype, expected[name].shape[1:]) for name in names[1:]]
    answers = np.frombuffer(printed, np.dtype(fields))
    assert len(answers) == samples, f"{len(answers)} answers to {samples} questions"
    case = json.loads((args.policy / "case.json").read_text())
    compared = [name for name in names if name in expected]
    assert compared, "nothing is recorded"
    for name in compared:
        np.testing.assert_allclose(
            answers[name].ravel(), expected[name].ravel(), case["rtol"], case["atol"], err_msg=name
        )
    with_nan = np.any([np.isnan(a).reshape(samples, -1).any(1) for a in inputs.values()], 0).sum()
    print(f"{args.policy.name}: {samples} runs ({with_nan} with NaN) agree on", *compared)


if __name__ == "__main__":
    main()
