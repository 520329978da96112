"""Writes a .tflite file of one op, and draws random operands for it."""

import random
from dataclasses import dataclass

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

NARROW = ("int8", "uint8", "int16")


@dataclass
class Encoding:
    """real = scale * (stored - zero point). Several scales lie along `axis`."""

    scales: list[float]
    zero_points: list[int]
    axis: int = 0

    @property
    def scale(self):
        return self.scales[0]


def encoding(scale, zero_point=0):
    return Encoding([float(np.float32(scale))], [zero_point])


@dataclass
class Tensor:
    type: str
    encoding: Encoding | None = None
    values: np.ndarray | None = None  # None for an output.
    constant: bool = False

    def like(self):
        """An output of the same type and encoding."""
        return Tensor(self.type, self.encoding)

    def __str__(self):
        shape = "" if self.values is None else list(self.values.shape)
        listed = self.constant and self.type == "int32" and self.values.size <= 8
        return f"{self.type}{shape}" + (f"={self.values.tolist()}" if listed else "")


def integers(values, type="int32"):
    return Tensor(type, None, np.array(values, type), constant=True)


class Op:
    """`options` names a table of the schema, and `fields` fill it. An input may be None."""

    def __init__(self, name, inputs, outputs, options=None, **fields):
        self.name, self.inputs, self.options, self.fields = name, inputs, options, fields
        self.outputs = outputs if isinstance(outputs, list) else [outputs]

    @property
    def fed(self):
        return [t for t in self.inputs if t and not t.constant]

    def __str__(self):
        inputs, outputs = (", ".join(map(str, side)) for side in (self.inputs, self.outputs))
        return f"{self.name}({inputs}) -> {outputs} {self.fields or ''}"

    def file(self):
        tensors = [t for t in self.inputs + self.outputs if t]
        place = {id(t): i for i, t in enumerate(tensors)}
        inputs, fed, outputs = (
            [place.get(id(t), -1) for t in side] for side in (self.inputs, self.fed, self.outputs)
        )
        operator = table("Operator", inputs=inputs, outputs=outputs)
        if self.options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{self.options}Options")
            operator.builtinOptions = table(f"{self.options}Options", **self.fields)
        code = getattr(schema.BuiltinOperator, self.name)
        graph = table("SubGraph", inputs=fed, outputs=outputs, operators=[operator])
        graph.tensors = [tensor_table(t, i) for i, t in enumerate(tensors)]
        model = table("Model", version=3, subgraphs=[graph], buffers=[table("Buffer")])
        model.operatorCodes = [
            table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
        ]
        if self.name == "BROADCAST_TO":  # It alone has no version 1.
            model.operatorCodes[0].version = 2
        for t in tensors:
            data = np.frombuffer(t.values.tobytes(), np.uint8) if t.constant else None
            model.buffers.append(table("Buffer", data=data))
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def table(kind, **fields):
    result = getattr(schema, f"{kind}T")()
    for key, value in fields.items():
        getattr(result, key)  # A misspelt field would be dropped in silence.
        setattr(result, key, value)
    return result


def tensor_table(t, index):
    result = table("Tensor", name=f"t{index}", buffer=index + 1)
    result.type = getattr(schema.TensorType, t.type.upper())
    result.shape = [] if t.values is None else list(t.values.shape)
    if e := t.encoding:
        result.quantization = table(
            "QuantizationParameters",
            scale=e.scales,
            zeroPoint=e.zero_points,
            quantizedDimension=e.axis,
        )
    return result


class Draw(random.Random):
    """Seeded shapes, encodings and tensors. Narrow types are quantized, and others are not."""

    def flag(self):
        return self.random() < 0.5

    def type(self, *others):
        return self.choice(("float32", *NARROW, *others))

    def shape(self, least_rank=1, most_rank=4):
        """One axis may be long, to pass the width of a vector."""
        shape = [self.randint(1, 5) for _ in range(self.randint(least_rank, most_rank))]
        if shape and self.flag():
            shape[self.choice((-1, self.randrange(len(shape))))] = self.randint(6, 70)
        return shape

    def image(self):
        channels = self.choice((1, 3, 8, 16, self.randint(1, 70)))
        return [self.randint(1, 2), self.randint(1, 12), self.randint(1, 12), channels]

    def part_of(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.choice((1, size, size)) for size in shape[self.randint(0, len(shape)) :]]

    def encoding(self, type, low=-4.0, high=4.0):
        """One that covers about [low, high], as a converter's would."""
        low, high = low * self.uniform(0.3, 1.5), high * self.uniform(0.3, 1.5)
        if type == "int16":
            return encoding(max(-low, high) / 32767)
        if type not in NARROW:
            return None
        low = min(low, 0)
        scale = (high - low) / 255
        return encoding(scale, round(-low / scale) + int(np.iinfo(type).min))

    def result(self, type, low=-4.0, high=4.0):
        return Tensor(type, self.encoding(type, low, high))

    def numbers(self, shape, low, high):
        return np.random.default_rng(self.getrandbits(32)).uniform(low, high, shape)

    def tensor(self, type, shape, low=-4.0, high=4.0, encoded=None, constant=False):
        e = encoded or self.encoding(type, low, high)
        values = self.numbers(shape, low, high)
        if e:
            limits = np.iinfo(type)
            values = np.clip(np.round(values / e.scale) + e.zero_points[0], limits.min, limits.max)
        elif type == "bool":
            values = values > 0
        return Tensor(type, e, np.array(values).astype(type), constant)

    def indices(self, shape, size, type="int32"):
        return Tensor(type, None, np.array(self.numbers(shape, 0, size)).astype(type))

    def weights(self, type, shape, axis, per_channel):
        """Constant, and about as large as keeps a product's result near its input."""
        size = (shape[axis] / np.prod(shape)) ** 0.5
        if type != "int8":
            return self.tensor(type, shape, -size, size, constant=True)
        count = shape[axis] if per_channel else 1
        scales = [float(np.float32(size / 127 * self.uniform(0.5, 1.5))) for _ in range(count)]
        values = self.numbers(shape, -127.9, 127.9).astype(type)
        return Tensor(type, Encoding(scales, [0] * count, axis), values, constant=True)
