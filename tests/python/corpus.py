"""Runs recorded cases through inlay.Interpreter: corpus.py TOOLS CASES...

TOOLS is the folder of `score`, whose rules and tolerances judge the answers.
"""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np
from inlay import Interpreter


def outputs_of(case):
    interpreter = Interpreter(model_path=case.model)
    series = case.arrays("inputs")
    inputs = {d["index"]: series[str(i)] for i, d in enumerate(interpreter.get_input_details())}
    for tensor, samples in inputs.items():
        interpreter.resize_tensor_input(tensor, samples.shape[1:])
    interpreter.allocate_tensors()
    outputs = [detail["index"] for detail in interpreter.get_output_details()]
    runs = []
    for sample in range(len(case.arrays("expected")["0"])):
        for tensor, samples in inputs.items():
            interpreter.set_tensor(tensor, samples[sample])
        interpreter.invoke()
        runs.append([interpreter.get_tensor(tensor) for tensor in outputs])
    return {str(i): np.stack(samples) for i, samples in enumerate(zip(*runs, strict=True))}


def main():
    sys.path.insert(0, sys.argv[1])
    cases = import_module("cases")
    found = cases.find(map(Path, sys.argv[2:]), False, [], [])
    failed = 0
    for case in found:
        try:
            case.check(outputs_of(case))
        except (cases.Failure, ValueError, RuntimeError) as failure:
            print(f"{case.name}: {failure}")
            failed += 1
    print(f"{len(found) - failed} passed, {failed} failed")
    return 1 if failed or not found else 0


if __name__ == "__main__":
    sys.exit(main())
