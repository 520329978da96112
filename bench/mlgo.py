#!/usr/bin/env python3
"""Prints the time of a decision, and the object's size, for policies as LLVM would embed them.

Inlay and XLA are given the flags that LLVM's build passes, and their classes are called alike.
LiteRT's time is the better of its XNNPACK and builtin kernels, less the cost of a call from Python.
The engines take turns over a policy's recorded inputs, and each time is the best round's median.
Needs `pip install ai-edge-litert`, and tensorflow-cpu 2.19.1 in an environment of its own.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

ROUNDS = 15
# Every class is named Model, so their statics must not be shared between libraries.
CXX = ["g++", "-std=c++17", "-O3", "-DNDEBUG", "-fPIC", "-fno-gnu-unique", "-w"]
# The part of tf_xla_runtime that these policies link.
XLA_RUNTIME = [
    "tensorflow/compiler/tf2xla/xla_compiled_cpu_function.cc",
    "xla/cpu_function_runtime.cc",
    "xla/executable_run_options.cc",
    "xla/service/cpu/runtime_single_threaded_matmul_f32.cc",
    "xla/service/custom_call_status.cc",
    "xla/tsl/framework/contraction/eigen_contraction_kernel.cc",
]

Sample = dict[str, np.ndarray[Any, Any]]


@dataclass
class Engine:
    name: str
    file: Path
    decide: Callable[[Sample], tuple[float, int]]  # The seconds taken, and the decision.


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout.strip()


def build_xla_runtime(environment: Path, folder: Path) -> list[str]:
    """Returns what a program adds to its command line to use XLA's classes."""
    package = next(environment.glob("lib/python*/site-packages/tensorflow"))
    include = f"-I{package}/include"
    sources = (package / "xla_aot_runtime_src" / source for source in XLA_RUNTIME)
    run(*CXX, include, "-c", *sources, cwd=folder)
    return [include, *map(str, folder.glob("*.o"))]


def ahead_of_time(
    name: str, compiler: list[str], runtime: list[str], policy: Path, decision: str, folder: Path
) -> Engine:
    here = Path(tempfile.mkdtemp(dir=folder))
    flags = "--multithreading false --tag_set serve --signature_def_key action --cpp_class Model"
    triple = run("cc", "-dumpmachine")
    paths = f"--dir={policy}", f"--output_prefix={here}/Model"
    run(*compiler, *flags.split(), *paths, f"--target_triple={triple}")
    timer = Path(__file__).with_name("mlgo_timer.cpp")
    run(*CXX, "-shared", f"-I{here}", timer, here / "Model.o", *runtime, "-o", here / "timer.so")
    library = ctypes.CDLL(str(here / "timer.so"))
    library.argument.restype = ctypes.c_void_p
    library.result.restype = ctypes.POINTER(ctypes.c_int64)
    library.timed_run.restype = ctypes.c_double

    def decide(sample: Sample) -> tuple[float, int]:
        for feature, array in sample.items():
            if address := library.argument(f"feed_{feature}".encode()):
                ctypes.memmove(address, array.tobytes(), array.nbytes)
        return library.timed_run(), library.result(f"fetch_{decision}".encode())[0]

    return Engine(name, here / "Model.o", decide)


def seconds_of(action: Callable[[int], object]) -> float:
    start = time.perf_counter()
    action(0)
    return time.perf_counter() - start


def litert(policy: Path, decision: str, kernels: Any) -> Engine:
    file = policy / "model.tflite"
    interpreter = Interpreter(str(file), num_threads=1, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    signature = interpreter._get_full_signature_list()["action"]
    native = interpreter._interpreter
    call_cost = statistics.median(seconds_of(native.NumTensors) for _ in range(1000))

    def decide(sample: Sample) -> tuple[float, int]:
        for feature, array in sample.items():
            interpreter.set_tensor(signature["inputs"][feature], array)
        seconds = seconds_of(native.Invoke) - call_cost
        return seconds, interpreter.get_tensor(signature["outputs"][decision]).item()

    return Engine("LiteRT", file, decide)


def race(policy: Path, decision: str, engines: list[Engine]) -> None:
    inputs = dict(np.load(policy / "inputs.npz"))
    expected = np.load(policy / "expected.npz")[decision].ravel().tolist()
    samples = [{name: array[i] for name, array in inputs.items()} for i in range(len(expected))]
    best = {engine.name: float("inf") for engine in engines}
    for _ in range(ROUNDS):
        for engine in engines:
            times, decisions = zip(*map(engine.decide, samples), strict=True)
            if list(decisions) != expected:
                raise SystemExit(f"{engine.name} does not give the decisions of {policy}")
            best[engine.name] = min(best[engine.name], statistics.median(times))
    for name, file in {engine.name: engine.file for engine in engines}.items():
        print(f"| `{policy.name}` | {name} | {1e6 * best[name]:.2f} | {file.stat().st_size:,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+", type=Path, metavar="POLICY")
    parser.add_argument("--tensorflow", type=Path, required=True, metavar="VENV")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()
    inlay = [str(args.build / "inlay"), "aot_compile_cpu"]
    xla = [str(args.tensorflow / "bin/saved_model_cli"), "aot_compile_cpu"]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compilers = [
            ("inlay", inlay, []),
            ("inlay, `--isa portable`", [*inlay, "--isa=portable"], []),
            ("XLA AOT", xla, build_xla_runtime(args.tensorflow.resolve(), folder)),
        ]
        print("| Policy | Engine | Decision, µs | Object or model, bytes |")
        print("| --- | --- | ---: | ---: |")
        for policy in args.policies:
            decision = json.loads((policy / "output_spec.json").read_text())[0]["logging_name"]
            engines = [ahead_of_time(*row, policy, decision, folder) for row in compilers]
            for kernels in OpResolverType.AUTO, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES:
                engines.append(litert(policy, decision, kernels))
            race(policy, decision, engines)


if __name__ == "__main__":
    main()
