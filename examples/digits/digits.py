#!/usr/bin/env python3
"""Trains a small CNN from scratch with `inlay train`, and scores its export in LiteRT.

    pip install scikit-learn ai-edge-litert
    python3 examples/digits/digits.py

The 1,797 images of 8x8 pixels come with scikit-learn. They are from "Optical Recognition of
Handwritten Digits", by E. Alpaydin and C. Kaynak, in the UCI Machine Learning Repository.
It fails unless 97% of the held-out digits are right, and LiteRT gets as many right as inlay.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from sklearn.datasets import load_digits  # type: ignore[import-not-found, unused-ignore]

HELD_OUT = 450
LEAST_ACCURACY = 0.97
SETTINGS = {
    "loss": "sparse",
    "epochs": 30,
    "optimizer": {"name": "adamw", "learning_rate": 0.01, "weight_decay": 0.05},
    "schedule": "cosine",
}


class Network:
    """A .tflite file of layers, each of which reads the one before."""

    def __init__(self, shape: list[int], random: np.random.Generator) -> None:
        self.random = random
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.last = self.add_tensor("image", shape)

    def add_tensor(self, name: str, shape: list[int], values: NDArray[Any] | None = None) -> int:
        tensor = schema.TensorT(name=name, shape=shape, type=schema.TensorType.FLOAT32)
        if values is not None:
            tensor.buffer = len(self.buffers)
            self.buffers.append(schema.BufferT(data=values.astype("<f4").ravel().view(np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def add_layer(
        self, op: str, options: Any, shape: list[int], kernel: list[int] | None = None
    ) -> None:
        name = f"{op.lower()}_{len(self.graph.operators)}"
        inputs = [self.last]
        if kernel:
            weights = self.random.normal(0, np.sqrt(2 / np.prod(kernel[1:])), kernel)
            inputs.append(self.add_tensor(f"{name}/kernel", kernel, weights))
            inputs.append(self.add_tensor(f"{name}/bias", kernel[:1], np.zeros(kernel[0])))
        self.last = self.add_tensor(name, shape)
        self.graph.operators.append(
            schema.OperatorT(
                opcodeIndex=len(self.codes),
                inputs=inputs,
                outputs=[self.last],
                builtinOptionsType=getattr(schema.BuiltinOptions, type(options).__name__[:-1]),
                builtinOptions=options,
            )
        )
        self.codes.append(getattr(schema.BuiltinOperator, op))

    def save(self, path: Path) -> None:
        self.graph.outputs = [self.last]
        codes = [schema.OperatorCodeT(deprecatedBuiltinCode=c, builtinCode=c) for c in self.codes]
        model = schema.ModelT(
            version=3, operatorCodes=codes, subgraphs=[self.graph], buffers=self.buffers
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        path.write_bytes(builder.Output())


def write_untrained(path: Path, random: np.random.Generator) -> None:
    relu = schema.ActivationFunctionType.RELU
    conv = schema.Conv2DOptionsT(strideW=1, strideH=1, fusedActivationFunction=relu)
    pool = schema.Pool2DOptionsT(strideW=2, strideH=2, filterWidth=2, filterHeight=2)
    network = Network([1, 8, 8, 1], random)
    network.add_layer("CONV_2D", conv, [1, 8, 8, 16], [16, 3, 3, 1])
    network.add_layer("CONV_2D", conv, [1, 8, 8, 32], [32, 3, 3, 16])
    network.add_layer("MAX_POOL_2D", pool, [1, 4, 4, 32])
    network.add_layer("FULLY_CONNECTED", schema.FullyConnectedOptionsT(), [1, 10], [10, 512])
    network.add_layer("SOFTMAX", schema.SoftmaxOptionsT(beta=1.0), [1, 10])
    network.save(path)


def classify_in_litert(path: Path, images: NDArray[np.float32]) -> NDArray[np.intp]:
    interpreter = Interpreter(str(path))
    index = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(index, images.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(index, images)
    interpreter.invoke()
    scores = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    return np.asarray(scores.argmax(axis=1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--inlay", type=Path, default=Path("build/inlay"))
    parser.add_argument("--output", type=Path, default=Path("build/digits"), help="a folder")
    parser.add_argument("--seed", type=int, default=0, help="for the split, weights and order")
    args = parser.parse_args()
    folder = args.output
    folder.mkdir(parents=True, exist_ok=True)

    random = np.random.default_rng(args.seed)
    digits = load_digits()
    order = random.permutation(len(digits.target))
    images = (digits.images[order, ..., None] / 16).astype(np.float32)
    labels = digits.target[order]
    np.savez(folder / "held_out.npz", x=images[:HELD_OUT], y=labels[:HELD_OUT])
    np.savez(folder / "train.npz", x=images[HELD_OUT:], y=labels[HELD_OUT:])
    write_untrained(folder / "untrained.tflite", random)
    (folder / "train.json").write_text(json.dumps(SETTINGS | {"seed": args.seed}, indent=2))

    # The held-out digits are only scored: with no early stopping, they choose nothing.
    arguments = (
        "train untrained.tflite --data train.npz --validation-data held_out.npz "
        "--config train.json --output digits.tflite --history history.json --curve loss.svg"
    )
    subprocess.run([args.inlay.resolve(), *arguments.split()], cwd=folder, check=True)

    accuracy = json.loads((folder / "history.json").read_text())["epochs"][-1][
        "validation_accuracy"
    ]
    answers = classify_in_litert(folder / "digits.tflite", images[:HELD_OUT])
    in_inlay, in_litert = round(accuracy * HELD_OUT), int(np.sum(answers == labels[:HELD_OUT]))
    for name, right in ("inlay", in_inlay), ("LiteRT", in_litert):
        print(f"{name}: {right} of {HELD_OUT} held-out digits are right ({right / HELD_OUT:.1%})")
    return 0 if accuracy >= LEAST_ACCURACY and in_litert == in_inlay else 1


if __name__ == "__main__":
    sys.exit(main())
