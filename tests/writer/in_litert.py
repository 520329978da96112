#!/usr/bin/env python3
"""Converts recorded cases, and checks that LiteRT gives their answers from the new files."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

KERNELS = {
    "XNNPACK": OpResolverType.AUTO,
    "builtin kernels": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
}
LLVM_TYPES = {"int64_t": np.int64, "int32_t": np.int32, "float": np.float32}


def answer_faults(file, folder, case):
    inputs, expected = (dict(np.load(folder / f"{name}.npz")) for name in ("inputs", "expected"))
    for label, kernels in KERNELS.items():
        interpreter = Interpreter(file, experimental_op_resolver_type=kernels)
        run = interpreter.get_signature_runner(case["signature"])
        count = len(next(iter(expected.values())))
        samples = [run(**{k: np.array(v[i]) for k, v in inputs.items()}) for i in range(count)]
        for name, want in expected.items():
            got = np.stack([sample[name] for sample in samples])
            slack = (case["rtol"], case["atol"]) if want.dtype.kind == "f" else (0, 0)
            alike = (got.dtype, got.shape) == (want.dtype, want.shape)
            if not (alike and np.allclose(got, want, *slack, equal_nan=True)):
                yield f"{name} differs with {label}"


def name_faults(file, folder):
    """What LLVM's development mode relies on."""
    interpreter = Interpreter(file)
    inputs = [(d["index"], d["name"]) for d in interpreter.get_input_details()]
    features = sorted(np.load(folder / "inputs.npz"))
    if inputs != [(i, f"action_{name}:0") for i, name in enumerate(features)]:
        yield "the inputs are not the first tensors, named action_FEATURE:0"
    outputs = {d["name"]: (d["dtype"], list(d["shape"])) for d in interpreter.get_output_details()}
    for entry in json.loads((folder / "output_spec.json").read_text()):
        spec = entry["tensor_spec"]
        name = f"{spec['name']}:{spec['port']}"
        if outputs.get(name) != (LLVM_TYPES[spec["type"]], spec["shape"]):
            yield f"no output is {name}, as output_spec.json describes it"


def faults(inlay, folder, file):
    case = json.loads((folder / "case.json").read_text())
    model = folder / "saved_model" if (folder / "saved_model").is_dir() else folder
    command = [inlay, "convert", model, "--signature", case["signature"], "--output", file]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or done.stderr:
        yield done.stderr.strip() or f"status {done.returncode}"
        return
    yield from answer_faults(file, folder, case)
    if (folder / "output_spec.json").exists():
        yield from name_faults(file, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inlay", help="the command to test")
    parser.add_argument("cases", type=Path, nargs="+", help="folders that hold a SavedModel's case")
    arguments, failed = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.cases:
            found = list(faults(arguments.inlay, folder, f"{scratch}/model.tflite"))
            failed += bool(found)
            print(f"{folder.name}: {'; '.join(found) or 'ok'}")
    print(f"{len(arguments.cases) - failed} of {len(arguments.cases)} passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
