#!/usr/bin/env python3
"""Times each way of running a model from Python, in LiteRT and in inlay: python_calls.py MODEL

It needs inlay-ml and ai-edge-litert, and a model that has a signature. Inputs are zeros.
"""

import sys
import timeit
from collections.abc import Callable
from typing import Any

import inlay
import numpy as np
from ai_edge_litert.interpreter import Interpreter

Calls = dict[str, Callable[[], object]]


def microseconds(call: Callable[[], object]) -> float:
    """The best of many short rounds."""
    count = max(1, int(2e-3 / min(timeit.repeat(call, number=1, repeat=5))))
    return min(timeit.repeat(call, number=count, repeat=30)) / count * 1e6


def zeros(detail: dict[str, Any]) -> Any:
    return np.zeros(detail["shape"], detail["dtype"])


def interpreter_calls(kind: Any, path: str) -> Calls:
    interpreter = kind(path)
    interpreter.allocate_tensors()
    inputs = [(detail["index"], zeros(detail)) for detail in interpreter.get_input_details()]
    outputs = [detail["index"] for detail in interpreter.get_output_details()]

    def whole() -> object:
        for tensor, value in inputs:
            interpreter.set_tensor(tensor, value)
        interpreter.invoke()
        return [interpreter.get_tensor(tensor) for tensor in outputs]

    whole()
    runner = kind(path).get_signature_runner(inlay.Model(path).signatures[0])
    named = {name: zeros(detail) for name, detail in runner.get_input_details().items()}
    return {
        "invoke()": interpreter.invoke,
        "set_tensor(), invoke(), get_tensor()": whole,
        "A signature runner": lambda: runner(**named),
    }


def session_calls(path: str) -> Calls:
    session = inlay.Session(path)
    arrays = {name: view.copy() for name, view in session.inputs.items()}
    calls: Calls = {"session.run()": session.run, "session(**arrays)": lambda: session(**arrays)}
    if all(array.size == 1 for array in arrays.values()):
        numbers = {name: array.item() for name, array in arrays.items()}
        calls["session(**numbers)"] = lambda: session(**numbers)
    return calls


def main() -> None:
    [path] = sys.argv[1:]
    theirs = interpreter_calls(Interpreter, path)
    print("| Call | LiteRT, µs | inlay, µs |\n| --- | ---: | ---: |")
    for name, call in (interpreter_calls(inlay.Interpreter, path) | session_calls(path)).items():
        peer = f"{microseconds(theirs[name]):.2f}" if name in theirs else ""
        print(f"| {name} | {peer} | {microseconds(call):.2f} |")


if __name__ == "__main__":
    main()
