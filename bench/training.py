#!/usr/bin/env python3
"""Prints the time and peak memory of a training step, beside TensorFlow's and PyTorch's.

A step is the forward pass, sparse cross-entropy, the backward pass and Adam, for every weight.
Each contender is a process of its own. All get the same layers, weights and batch, and take turns
on the same core. A worker first prints the losses of two steps. Then for each line that it reads
it steps for that many seconds, and prints the time of each step; the table has their median.
PyTorch pads a strided convolution on both sides, which spares it a copy but changes its losses.
Needs `pip install ai-edge-litert`.
"""

import argparse
import itertools
import os
import pickle
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

BENCH = Path(__file__).resolve().parent
RATE = 1e-6  # A trained model with its batch norm folded diverges at the usual rates.
OP_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


def write_mlp(path: Path, sizes: list[int]) -> None:
    random = np.random.default_rng(0)
    model, graph, dense = schema.ModelT(), schema.SubGraphT(), schema.OperatorCodeT()
    dense.builtinCode = dense.deprecatedBuiltinCode = schema.BuiltinOperator.FULLY_CONNECTED
    model.version, model.subgraphs, model.operatorCodes = 3, [graph], [dense]
    model.buffers, graph.tensors, graph.operators = [schema.BufferT()], [], []

    def add_tensor(shape: list[int], spread: float = 0) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.name = shape, f"t{len(graph.tensors)}"
        if spread:
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = random.normal(0, spread, shape).astype("f4").ravel().view("u1")
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    graph.inputs = graph.outputs = [add_tensor([1, sizes[0]])]
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(sizes), 2):
        op = schema.OperatorT()
        op.inputs = [
            *graph.outputs,
            add_tensor([outputs, inputs], inputs**-0.5),
            add_tensor([outputs], 0.01),
        ]
        op.outputs = graph.outputs = [add_tensor([1, outputs])]
        op.builtinOptionsType = schema.BuiltinOptions.FullyConnectedOptions
        op.builtinOptions = schema.FullyConnectedOptionsT()
        op.builtinOptions.fusedActivationFunction = int(layer < len(sizes))
        graph.operators.append(op)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())


def read_layers(path: Path) -> dict[str, Any]:
    """A classifier whose only pooling is a global average, as plain data for the peers."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    ops: list[dict[str, Any]] = []
    weights, from_logits = {}, True
    for op in graph.operators:
        code, options = model.operatorCodes[op.opcodeIndex], op.builtinOptions
        kind = OP_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)].replace(
            "AVERAGE_POOL_2D", "MEAN"
        )
        if kind == "SOFTMAX":
            from_logits = False
        elif kind == "RESHAPE":
            ops[-1]["output"] = int(op.outputs[0])
        elif kind in (*WEIGHTED, "ADD", "MEAN"):
            ops.append(
                {
                    "kind": kind,
                    "inputs": [int(i) for i in op.inputs],
                    "output": int(op.outputs[0]),
                    "activation": getattr(options, "fusedActivationFunction", 0),
                    "stride": getattr(options, "strideW", 1),
                    "same": getattr(options, "padding", 0) == 0,
                }
            )
        else:
            raise SystemExit(f"{path}: training_peer.py has no {kind}")
        for index in op.inputs[1:] if kind in WEIGHTED else ():
            if index >= 0:
                tensor = graph.tensors[index]
                data = model.buffers[tensor.buffer].data.view("f4")
                weights[int(index)] = (kind, data.reshape(tensor.shape))
    first, last = graph.tensors[graph.inputs[0]], graph.tensors[graph.outputs[0]]
    return {
        "ops": ops,
        "weights": weights,
        "input": int(graph.inputs[0]),
        "from_logits": from_logits,
        "shape": [int(size) for size in first.shape[1:]],
        "classes": int(last.shape[-1]),
    }


class Worker:
    def __init__(self, command: list[Any], cores: list[int]) -> None:
        self.process = subprocess.Popen(
            ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "OMP_NUM_THREADS": "1", "TF_CPP_MIN_LOG_LEVEL": "3"},
        )
        self.losses = self.read()
        self.times: list[float] = []

    def read(self) -> list[float]:
        assert self.process.stdout
        numbers = [float(word) for word in self.process.stdout.readline().split()]
        if not numbers:
            raise SystemExit(f"{self.process.args!r} stopped")
        return numbers

    def run(self, seconds: float) -> None:
        print(seconds, file=self.process.stdin, flush=True)
        self.times += self.read()

    def finish(self) -> float:
        """Returns the most megabytes that the process had resident."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.process.communicate()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def measure(name: str, path: Path, args: argparse.Namespace, scratch: Path) -> None:
    net, random = read_layers(path), np.random.default_rng(0)
    layers, batch = scratch / "layers", scratch / "batch"
    layers.write_bytes(pickle.dumps(net))
    x = random.random((args.batch_size, *net["shape"]), np.float32)
    batch.write_bytes(
        x.tobytes() + random.integers(net["classes"], size=len(x), dtype="i4").tobytes()
    )

    cores, settings = sorted(os.sched_getaffinity(0)), [batch, args.batch_size, RATE]
    inlay = [scratch / "training_step", path, *settings, int(net["from_logits"])]
    workers = {"inlay": Worker([*inlay, 1], cores[-1:])}
    if args.threads > 1:
        workers[f"inlay, {args.threads} threads"] = Worker([*inlay, args.threads], cores)
    peers = {
        "TensorFlow": args.tensorflow,
        "TensorFlow, XLA": args.tensorflow,
        "PyTorch": args.pytorch,
    }
    if len(net["shape"]) == 3:
        peers["PyTorch, channels last"] = args.pytorch
    if name in args.no_xla:
        del peers["TensorFlow, XLA"]
    for peer, python in peers.items():
        if python:
            workers[peer] = Worker(
                [python, BENCH / "training_peer.py", peer, layers, *settings], cores[-1:]
            )

    for _ in range(args.rounds):
        for worker in workers.values():
            worker.run(args.seconds)
    base = statistics.median(workers["inlay"].times)
    for label, worker in workers.items():
        seconds = statistics.median(worker.times)
        figures = f"{seconds * 1e3:.3f} | {seconds / base:.2f} | {worker.finish():.0f}"
        losses = ", ".join(f"{loss:.4f}" for loss in worker.losses)
        print(f"| {name} | {label} | {figures} | {losses} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="NAME=FILE.tflite, or an MLP's sizes: 784-128-10")
    parser.add_argument("--build", type=Path, default=Path("build"), help="has libinlay.so")
    parser.add_argument("--tensorflow", metavar="PYTHON", help="a Python that has TensorFlow")
    parser.add_argument("--pytorch", metavar="PYTHON", help="a Python that has PyTorch")
    parser.add_argument("--no-xla", action="append", default=[], metavar="NAME", help="for a model")
    parser.add_argument("--batch-size", type=int, default=32)
    parser.add_argument("--threads", type=int, default=1, help="also times inlay on this many")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each contender takes")
    parser.add_argument("--seconds", type=float, default=0.3, help="of each turn")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, build = Path(folder), args.build.resolve()
        source = [BENCH / "training_step.c", f"-I{BENCH.parent / 'include'}"]
        library = [f"-L{build}", f"-Wl,-rpath,{build}", "-linlay"]
        subprocess.run(
            ["cc", "-O2", *map(str, source), *library, "-o", f"{folder}/training_step"], check=True
        )
        print("| Model | Trainer | Step, ms | Over inlay's | Peak, MB | First two losses |")
        print("| --- | --- | ---: | ---: | ---: | --- |", flush=True)
        for model in args.models:
            name, _, file = model.partition("=")
            if not file:
                write_mlp(scratch / "mlp.tflite", [int(size) for size in name.split("-")])
            measure(name, Path(file) if file else scratch / "mlp.tflite", args, scratch)


if __name__ == "__main__":
    main()
