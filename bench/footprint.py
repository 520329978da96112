#!/usr/bin/env python3
"""Prints a table of load times beside LiteRT's, and of arenas beside what each file needs.

A load is opening the file and getting ready to run it. Each figure is the best of several, taken
in turns in one process. Needs `pip install ai-edge-litert`.
"""

import argparse
import ctypes
import json
import math
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

ROUNDS = 21


def inlay_loader(build: Path) -> Callable[[Path], float]:
    library = ctypes.CDLL(str(build.resolve() / "libinlay.so"))
    library.inlay_model_open.restype = library.inlay_session_create.restype = ctypes.c_void_p

    def load(path: Path) -> float:
        start = time.perf_counter()
        model = ctypes.c_void_p(library.inlay_model_open(bytes(path), None))
        session = ctypes.c_void_p(library.inlay_session_create(model, None, None))
        seconds = time.perf_counter() - start
        if not session:
            raise SystemExit(f"inlay cannot load {path}; `inlay inspect` says why")
        library.inlay_session_free(session)
        library.inlay_model_free(model)
        return seconds

    return load


def load_in_litert(path: Path) -> float:
    start = time.perf_counter()
    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()
    return time.perf_counter() - start


def most_bytes_alive(path: Path) -> int:
    """With the file's ops run as they stand, and its inputs always alive."""
    graph = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0).subgraphs[0]
    end = len(graph.operators)
    first = dict.fromkeys(graph.inputs, 0)
    last: dict[int, int] = {}
    for step, op in enumerate(graph.operators):
        if any(index in first for index in op.inputs):  # Otherwise it only prepares a constant.
            first |= dict.fromkeys(op.outputs, step)
        last |= dict.fromkeys([*op.inputs, *op.outputs], step)
    last |= dict.fromkeys([*graph.inputs, *graph.outputs], end)
    tensors = Interpreter(str(path)).get_tensor_details()
    size = {t["index"]: math.prod(map(int, t["shape"])) * t["dtype"]().itemsize for t in tensors}
    return max(sum(size[i] for i in first if first[i] <= step <= last[i]) for step in range(end))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()
    load_in_inlay = inlay_loader(args.build)

    print("| Model | Load, ms | LiteRT's load, ms | Arena | Most alive | Most alive in the file |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for path in args.models:
        rounds = [(load_in_inlay(path), load_in_litert(path)) for _ in range(ROUNDS)]
        ours, theirs = (1e3 * min(times) for times in zip(*rounds, strict=True))
        command = [args.build / "inlay", "inspect", "--json", path]
        plan = json.loads(subprocess.check_output(command))["plan"]
        name = path.parent.name if path.stem == "model" else path.stem
        sizes = plan["tensor_bytes"], plan["live_bytes"], most_bytes_alive(path)
        print(f"| `{name}` | {ours:.2f} | {theirs:.2f} |", *(f"{size:,} |" for size in sizes))


if __name__ == "__main__":
    main()
