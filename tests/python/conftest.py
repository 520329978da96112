"""Small models, written with LiteRT's schema classes."""

from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema


def table(kind, **fields):
    result = getattr(schema, f"{kind}T")()
    for key, value in fields.items():
        getattr(result, key)  # A misspelt field would be dropped in silence.
        setattr(result, key, value)
    return result


class File:
    def __init__(self):
        self.model = table("Model", version=3, buffers=[table("Buffer")])
        self.model.subgraphs, self.model.operatorCodes, self.model.signatureDefs = [], [], []
        self.subgraph()

    def subgraph(self):
        self.graph = table("SubGraph", tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, name, shape, type="float32", **fields):
        tensor = table("Tensor", name=name, shape=[abs(size) for size in shape], **fields)
        tensor.type = getattr(schema.TensorType, type.upper())
        tensor.shapeSignature = shape if -1 in shape else None
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, *arguments, **fields):
        self.graph.inputs.append(self.tensor(*arguments, **fields))
        return self.graph.inputs[-1]

    def output(self, *arguments, **fields):
        self.graph.outputs.append(self.tensor(*arguments, **fields))
        return self.graph.outputs[-1]

    def constant(self, name, values, type="float32"):
        values = np.array(values, type)
        self.model.buffers.append(table("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        return self.tensor(name, list(values.shape), type, buffer=len(self.model.buffers) - 1)

    def op(self, name, inputs, outputs, options=None, **fields):
        code, codes = getattr(schema.BuiltinOperator, name), self.model.operatorCodes
        op = table("Operator", inputs=inputs, outputs=outputs, opcodeIndex=len(codes))
        codes.append(table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127)))
        if options:
            op.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            op.builtinOptions = table(f"{options}Options", **fields)
        self.graph.operators.append(op)
        return outputs[0] if outputs else None

    def signature(self, key, inputs, outputs):
        def named(names, tensors):
            pairs = zip(names, tensors, strict=True)
            return [table("TensorMap", name=name, tensorIndex=tensor) for name, tensor in pairs]

        signature = table("SignatureDef", signatureKey=key)
        signature.subgraphIndex = len(self.model.subgraphs) - 1
        signature.inputs = named(inputs, self.graph.inputs)
        signature.outputs = named(outputs, self.graph.outputs)
        self.model.signatureDefs.append(signature)

    def bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


@pytest.fixture
def policy():
    return Path(__file__).parents[2] / "examples/inlining.tflite"


@pytest.fixture
def scaled():
    """sum = x * [1, 2, 3] + y, and minus = -x, for any number of rows."""
    f = File()
    factors = f.constant("factors", [1, 2, 3])
    x, y = f.input("x:0", [-1, 3]), f.input("y:0", [-1, 3])
    product = f.op("MUL", [x, factors], [f.tensor("product", [-1, 3])], "Mul")
    f.op("ADD", [product, y], [f.output("call:0", [-1, 3])], "Add")
    f.op("NEG", [x], [f.output("call:1", [-1, 3])])
    f.signature("serving_default", ["x", "y"], ["sum", "minus"])
    return f.bytes()


@pytest.fixture
def quantized():
    f = File()
    encoding = table("QuantizationParameters", scale=[0.5], zeroPoint=[3])
    x = f.input("x", [1, 4], "int8", quantization=encoding)
    f.op("DEQUANTIZE", [x], [f.output("real", [1, 4])])
    return f.bytes()


@pytest.fixture
def picks_words():
    f = File()
    words, at = f.input("words", [-1], "string"), f.input("at", [2], "int32")
    f.op("GATHER", [words, at], [f.output("picked", [2], "string")], "Gather")
    f.signature("pick", ["words", "at"], ["picked"])
    return f.bytes()


@pytest.fixture
def finds():
    """The output's shape depends on data."""
    f = File()
    f.op("WHERE", [f.input("flags", [4096], "bool")], [f.output("found", [-1, 1], "int64")])
    return f.bytes()


@pytest.fixture
def recurrent():
    """h = x + h, with h in tensor 4."""
    f = File()
    inputs = [f.input("x", [1, 1]), f.constant("w", [[1]]), f.constant("u", [[1]])]
    inputs += [f.constant("b", [0]), f.tensor("h", [1, 1], isVariable=True)]
    f.op("RNN", inputs, [f.output("y", [1, 1])], "RNN")
    return f.bytes()


@pytest.fixture
def remembers():
    """The signature "get" returns the value that "set" was last given."""
    f = File()

    def handle():
        return f.op("VAR_HANDLE", [], [f.tensor("v", [], "resource")], "VarHandle", sharedName="v")

    x = f.input("x", [2])
    f.op("ASSIGN_VARIABLE", [handle(), x], [])
    f.op("NEG", [x], [f.output("minus", [2])])
    f.signature("set", ["x"], ["minus"])
    f.subgraph()
    f.op("READ_VARIABLE", [handle()], [f.output("value", [2])])
    f.signature("get", [], ["value"])
    return f.bytes()


@pytest.fixture
def counts_down():
    """Takes `n` turns of a loop, and returns 0."""
    f = File()
    n, rest = f.input("n", [1], "int64"), f.output("rest", [1], "int64")
    f.op("WHILE", [n], [rest], "While", condSubgraphIndex=1, bodySubgraphIndex=2)
    for op, operand, type in (("GREATER", 0, "bool"), ("SUB", 1, "int64")):
        f.subgraph()
        operands = [f.input("n", [1], "int64"), f.constant("c", [operand], "int64")]
        f.op(op, operands, [f.output("result", [1], type)])
    return f.bytes()


@pytest.fixture
def needs_four():
    """Its one axis is unset, and the size of 1 that the file gives it cannot be planned."""
    f = File()
    operands = [f.input("x", [-1]), f.constant("shape", [-1, 4], "int32")]
    f.op("RESHAPE", operands, [f.output("rows", [-1, 4])])
    return f.bytes()
