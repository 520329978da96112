#!/usr/bin/env python3
"""Compares `inlay run` with LiteRT's interpreter on random models of one op each."""

import argparse
import collections
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from cases import CASES
from model import Draw

ISAS = ("portable", "avx2", "avx512", "avx512vnni", "neon", "neondot")
KERNELS = (OpResolverType.BUILTIN_REF, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def interpret(op, folder, kernels):
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    interpreter = Interpreter(str(folder / "model.tflite"), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for detail, t in zip(interpreter.get_input_details(), op.fed, strict=True):
        interpreter.set_tensor(detail["index"], t.values)
    interpreter.invoke()
    outputs = [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]
    np.savez(folder / "expected.npz", *outputs)


def arrays(path):
    with np.load(path) as saved:
        return list(saved.values())


def run_litert(op, folder, kernels):
    """None if LiteRT refuses. It has a process of its own, since it may refuse by aborting."""
    child = multiprocessing.get_context("fork").Process(
        target=interpret, args=(op, folder, kernels)
    )
    child.start()
    child.join()
    return None if child.exitcode else arrays(folder / "expected.npz")


def run_inlay(inlay, folder, isa):
    """The outputs, or the message of a failure."""
    files = ["--inputs", folder / "inputs.npz", "--outputs", folder / "got.npz"]
    command = [inlay, "run", folder / "model.tflite", f"--isa={isa}", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        return f"status {done.returncode}: {done.stderr.strip()}"
    return arrays(folder / "got.npz")


def difference(op, got, expected):
    """Words for the first output that is wrong, or None. A quantized one may be a step off."""
    for t, a, b in zip(op.outputs, got, expected, strict=True):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return f"gives {a.dtype}{list(a.shape)}, not {b.dtype}{list(b.shape)}"
        slack = 1e-4 if a.dtype.kind == "f" else 0
        a, b = a.astype(np.float64).ravel(), b.astype(np.float64).ravel()
        wrong = ~np.isclose(a, b, slack, 1 if t.encoding else slack, equal_nan=True)
        if wrong.any():
            at = np.argmax(np.where(wrong, np.abs(a - b), 0))
            return f"{wrong.sum()} of {a.size} differ; element {at} is {a[at]:g}, not {b[at]:g}"
    return None


def fault(op, folder, inlay, isas, expected):
    """What inlay does wrong, or None. Where LiteRT's two sets of kernels part, either will do."""
    first = None
    for isa in isas:
        got = run_inlay(inlay, folder, isa)
        if isinstance(got, str):
            return f"{isa}: {got}"
        if problem := difference(op, got, expected):
            other = run_litert(op, folder, KERNELS[1])
            if other is None or difference(op, got, other):
                return f"{isa}: {problem}"
        first = first or got
        for t, a, b in zip(op.outputs, got, first, strict=True):
            if t.encoding and not np.array_equal(a, b):
                return f"{isa} and {isas[0]} give different bytes"
    return None


def write(op, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(op.file())
    np.savez(folder / "inputs.npz", *(t.values for t in op.fed))


def usable_isas(inlay, folder):
    write(CASES["FAKE_QUANT"](Draw(0), "FAKE_QUANT"), folder)
    results = {isa: run_inlay(inlay, folder, isa) for isa in ISAS}
    if isinstance(results["portable"], str):
        sys.exit(f"{inlay} does not run: {results['portable']}")
    return [isa for isa, result in results.items() if not isinstance(result, str)]


def compare(arguments, folder):
    isas, counts = usable_isas(arguments.inlay, folder), collections.Counter()
    for name in arguments.op or sorted(CASES):
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            op = CASES[name](Draw(f"{name} {seed}"), name)
            write(op, folder)
            expected = run_litert(op, folder, KERNELS[0])
            if expected is None:
                counts["refused by LiteRT"] += 1
            elif problem := fault(op, folder, arguments.inlay, isas, expected):
                counts["failed"] += 1
                print(f"--op {name} --seed {seed}: {op}\n  {problem}", flush=True)
                if arguments.keep:
                    write(op, arguments.keep / f"{name}_{seed}")
            else:
                counts["passed"] += 1
    print(", ".join(f"{n} {what}" for what, n in sorted(counts.items())), "on", ", ".join(isas))
    return counts["passed"] and not counts["failed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inlay", help="the command to test")
    parser.add_argument("--op", action="append", choices=CASES, metavar="NAME", help="only these")
    parser.add_argument("--seed", type=int, default=0, help="the first model's (default 0)")
    parser.add_argument("--count", type=int, default=100, help="models for each op (default 100)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to put failing models")
    with tempfile.TemporaryDirectory() as folder:
        return 0 if compare(parser.parse_args(), Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
