#!/usr/bin/env python3
"""Exports the models of architectures.py, float and int8, with inputs and LiteRT's answers.

Each becomes a folder with model.tflite, inputs.npz, expected.npz and case.json. A folder that is
already complete is kept. Needs tensorflow-cpu and ai-edge-litert.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import keras
import numpy as np
import numpy.typing as npt
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from architectures import ARCHITECTURES, VOCABULARY

Array = npt.NDArray[Any]
SAMPLES = 4
# The converter cannot calibrate the loop that a GRU becomes, so only the weights are int8 there.
HYBRID = {"gru"}


def random_inputs(model: Any, random: np.random.Generator) -> Array:
    """One batch. Images have coarse patches under their noise, so that pooling tells them apart."""
    shape = (SAMPLES, *model.inputs[0].shape[1:])
    if model.inputs[0].dtype == "int32":
        return random.integers(0, VOCABULARY, shape, np.int32)
    noise = random.uniform(-1, 1, shape).astype(np.float32)
    if len(shape) != 4:
        return noise
    patches = tf.image.resize(random.uniform(-1, 1, (SAMPLES, 4, 4, 3)), shape[1:3]).numpy()
    pixels: Array = 0.8 * patches + 0.2 * noise
    rescales = any(isinstance(layer, keras.layers.Rescaling) for layer in model.layers)
    return 127.5 * (pixels + 1) if rescales else pixels


def settle(model: Any, inputs: Array, random: np.random.Generator) -> None:
    """Stands in for training. Biases and scales move off 0 and 1, which a converter would drop,
    and batch norms take the statistics of `inputs`, so that activations neither grow nor vanish.
    Their low gain keeps a deep stack from amplifying rounding errors."""
    for weight in model.trainable_weights:
        if weight.name in ("bias", "beta", "gamma", "scale"):
            weight.assign(weight + random.normal(0, 0.1, weight.shape))
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.gamma.assign(0.5 * layer.gamma)
            layer.beta.assign(layer.beta + 0.5)
        elif isinstance(layer, keras.layers.Dropout):
            layer.rate = 0.0
    if any(weight.name == "moving_mean" for weight in model.weights):
        model(inputs, training=True)


def convert(saved: str, form: str, inputs: Array) -> bytes:
    converter = tf.lite.TFLiteConverter.from_saved_model(saved)
    if form != "f32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "i8":
        converter.representative_dataset = lambda: ([sample[None]] for sample in inputs)
        converter.inference_output_type = tf.int8
        if inputs.dtype == np.float32:
            converter.inference_input_type = tf.int8
    return bytes(converter.convert())


def answers(content: bytes, kernels: Any, inputs: Array) -> Array:
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    outputs = []
    for sample in inputs:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample)
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
    return np.stack(outputs)


def write_case(folder: Path, content: bytes, form: str, inputs: Array) -> None:
    """The tolerance follows from how far LiteRT's two sets of kernels are from each other."""
    (detail,) = Interpreter(model_content=content).get_input_details()
    if detail["dtype"] == np.int8:
        scale, zero_point = detail["quantization"]
        inputs = np.clip(np.round(inputs / scale) + zero_point, -128, 127).astype(np.int8)
    inputs = inputs[:2, None]
    expected = answers(content, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, inputs)
    other = answers(content, OpResolverType.AUTO, inputs)
    spread = float(np.abs(expected.astype(np.float64) - other).max())
    atol = {"f32": max(1e-5, 4 * spread), "hybrid": max(0.01, 2 * spread), "i8": 2 * spread + 2}
    tags = ["bench", {"f32": "float", "hybrid": "hybrid", "i8": "int8"}[form]]
    facts = {"tags": tags, "atol": atol[form], "rtol": 1e-4, "spread": spread}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(content)
    (folder / "case.json").write_text(json.dumps(facts) + "\n")
    for stem, array in ("inputs", inputs), ("expected", expected):
        by_position: dict[str, Any] = {"0": array}
        np.savez(folder / f"{stem}.npz", **by_position)
    print(f"{folder.name}: outputs vary by {expected.std():.3g}, LiteRT's kernels by {spread:.3g}")


def export(name: str, output: Path) -> None:
    forms = ["f32", "hybrid" if name in HYBRID else "i8"]
    if all((output / f"{name}_{form}" / "expected.npz").exists() for form in forms):
        return
    keras.utils.set_random_seed(1)
    random = np.random.default_rng(1)
    model = ARCHITECTURES[name]()
    inputs = random_inputs(model, random)
    settle(model, inputs, random)
    with tempfile.TemporaryDirectory() as saved:
        signature = [tf.TensorSpec(inputs[:1].shape, inputs.dtype)]
        model.export(saved, verbose=False, input_signature=signature)
        for form in forms:
            write_case(output / f"{name}_{form}", convert(saved, form, inputs), form, inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to fill")
    parser.add_argument("--only", nargs="+", choices=ARCHITECTURES, default=ARCHITECTURES)
    arguments = parser.parse_args()
    for name in arguments.only:
        export(name, arguments.output)


if __name__ == "__main__":
    main()
