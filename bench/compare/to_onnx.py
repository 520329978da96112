"""to_onnx.py (MODEL.tflite OUTPUT.onnx)... converts with tf2onnx, in one start of TensorFlow.

A model that it cannot convert leaves an empty file, so that it is not tried again."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import tf2onnx
from onnx import TensorProto, helper, numpy_helper

OPSET = 18


def translate_gelu(model: Any) -> None:
    """tf2onnx lacks the op, and passes it on under its TFLite name."""
    for node in model.graph.node:
        if node.op_type == "TFL_GELU":
            approximate = any(a.name == "approximate" and a.i for a in node.attribute)
            node.domain, node.op_type = "com.microsoft", "FastGelu" if approximate else "Gelu"
            del node.attribute[:]
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def make_activations_unsigned(graph: Any) -> None:
    """The same numbers, 128 higher. With int8 ones, ONNX Runtime runs many layers in float."""
    signed = {each.name: each for each in graph.initializer if each.data_type == TensorProto.INT8}
    unsigned = {}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in signed:
            continue  # Weights stay as they are.
        for position, name in enumerate(node.input):
            if name in signed:
                node.input[position] = f"{name}_unsigned"
                unsigned[node.input[position]] = numpy_helper.to_array(signed[name]).view(np.uint8)
    graph.initializer.extend(numpy_helper.from_array(x ^ 128, name) for name, x in unsigned.items())
    for port in *graph.input, *graph.output:
        if port.type.tensor_type.elem_type == TensorProto.INT8:
            port.type.tensor_type.elem_type = TensorProto.UINT8
    del graph.value_info[:]


def converted(source: str) -> bytes:
    try:
        model, _ = tf2onnx.convert.from_tflite(source, opset=OPSET)
    except Exception:  # It has no type of error of its own.
        return b""
    translate_gelu(model)
    make_activations_unsigned(model.graph)
    return bytes(model.SerializeToString())


def main() -> None:
    for source, output in zip(sys.argv[1::2], map(Path, sys.argv[2::2]), strict=True):
        output.with_suffix(".part").write_bytes(converted(source))
        output.with_suffix(".part").rename(output)


if __name__ == "__main__":
    main()
