"""Random ops. Each function takes a Draw and the builtin's name, and returns an Op. It may draw
what LiteRT refuses, which is then skipped."""

import numpy as np
from model import NARROW, Encoding, Op, Tensor, encoding, integers

CASES = {}


def makes(names):
    def register(function):
        CASES.update(dict.fromkeys(names.split(), function))
        return function

    return register


def fixed_result(type, steps, zero_point):
    """An output whose scale TFLite dictates: `steps` and `zero_point` are those for int8."""
    if type == "int16":
        return Tensor(type, encoding(1 / 32768))
    shift = 128 if type == "uint8" else 0
    return Tensor(type, encoding(1 / steps, zero_point + shift) if type in NARROW else None)


def operands(d, type, low=-4.0, encoded=None):
    shape = d.shape(0, 5)
    shapes = [shape, shape] if d.flag() else [d.part_of(shape), d.choice((shape, d.part_of(shape)))]
    d.shuffle(shapes)
    return [
        d.tensor(type, shapes[0], encoded=encoded),
        d.tensor(type, shapes[1], low, encoded=encoded, constant=d.random() < 0.2),
    ]


@makes("ABS CEIL COS ELU EXP FLOOR HARD_SWISH RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND")
@makes("SIGN SIN SQUARE GELU LEAKY_RELU")
def unary(d, name):
    x = d.tensor(d.type(), d.shape(0))
    options = {
        "GELU": {"options": "Gelu", "approximate": d.flag()},
        "LEAKY_RELU": {"options": "LeakyRelu", "alpha": d.choice((0.01, 0.2, 1.5, -0.5))},
    }
    return Op(name, [x], d.result(x.type, d.choice((0, -1, -4))), **options.get(name, {}))


@makes("NEG")
def negation(d, name):
    """LiteRT negates the stored numbers, which is right only for one symmetric encoding."""
    type = d.type("int32")
    x = d.tensor(type, d.shape(0), encoded=encoding(0.04) if type in NARROW else None)
    return Op(name, [x], x.like())


@makes("LOG RSQRT SQRT")
def of_positive(d, name):
    x = d.tensor(d.type(), d.shape(), 0.1)
    return Op(name, [x], d.result(x.type, -3 if name == "LOG" else 0, 3))


@makes("LOGISTIC TANH")
def squashing(d, name):
    type, reach = d.type(), d.choice((1, 4, 8, 30))
    exact = encoding(d.choice((2**-12, 2**-11))) if type == "int16" and d.random() < 0.2 else None
    x = d.tensor(type, d.shape(), -reach, reach, exact)
    return Op(name, [x], fixed_result(type, *((128, 0) if name == "TANH" else (256, -128))))


@makes("ADD SUB MUL DIV")
def arithmetic(d, name):
    type = d.type("int32", "int64")
    inputs, activation = operands(d, type, 1 if name == "DIV" else -4), d.choice((0, 0, 1, 2, 3))
    if name == "DIV" and type in NARROW:  # LiteRT saturates a quotient that is near zero.
        inputs[0] = d.tensor(type, inputs[0].values.shape, 1)
    return Op(name, inputs, d.result(type, -8, 8), name.title(), fusedActivationFunction=activation)


@makes("ATAN2")
def angle(d, name):
    """LiteRT neither broadcasts these nor checks their shapes."""
    shape = d.shape(0)
    return Op(name, [d.tensor("float32", shape) for _ in range(2)], Tensor("float32"))


@makes("FLOOR_DIV FLOOR_MOD")
def division(d, name):
    type = d.choice(("float32", "int32", "int8", "int16"))
    return Op(name, operands(d, type, 1), d.result(type))


@makes("SQUARED_DIFFERENCE")
def squared_difference(d, name):
    type = d.type("int32")
    return Op(name, operands(d, type), d.result(type, 0, 40))


@makes("MAXIMUM MINIMUM")
def extreme(d, name):
    type = d.type("int32", "int64")
    inputs = operands(d, type, encoded=d.encoding(type))
    return Op(name, inputs, inputs[0].like())


@makes("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
def comparison(d, name):
    type, reach = d.type("int32", "int64"), d.choice((0.1, 4))
    shared = d.encoding(type, -reach, reach) if d.flag() else None
    return Op(name, operands(d, type, encoded=shared), Tensor("bool"))


@makes("PRELU")
def prelu(d, name):
    """Not int16, whose negative results LiteRT cuts to a byte."""
    type, shape = d.choice(("float32", "int8", "uint8")), d.shape()
    slopes = d.tensor(type, d.part_of(shape), -1, 1, constant=True)
    return Op(name, [d.tensor(type, shape), slopes], d.result(type))


@makes("SELECT SELECT_V2")
def select(d, name):
    x = d.tensor(d.type("int32"), shape := [*d.shape(0, 3), d.randint(2, 40)])
    test = d.choice((shape, shape[:1]) if name == "SELECT" else (shape, d.part_of(shape)))
    return Op(
        name, [d.tensor("bool", test), x, d.tensor(x.type, shape, encoded=x.encoding)], x.like()
    )


@makes("CAST")
def cast(d, name):
    x = d.tensor(d.type("int32", "int64", "bool"), d.shape(0), 0, 100)
    return Op(name, [x], Tensor(d.type("int32", "int64", "bool")))


@makes("QUANTIZE")
def quantize(d, name):
    x, type = d.tensor(d.type(), d.shape(0)), d.choice((*NARROW, "int32"))
    return Op(name, [x], Tensor(type, d.encoding(type) or encoding(d.uniform(1e-6, 1e-4))))


@makes("DEQUANTIZE")
def dequantize(d, name):
    shape = d.shape()
    x = d.tensor(d.choice((*NARROW, "float16")), shape)
    if x.encoding and d.flag():
        axis = d.randrange(len(shape))
        each = [d.encoding(x.type) for _ in range(shape[axis])]
        x.encoding = Encoding([e.scale for e in each], [e.zero_points[0] for e in each], axis)
    return Op(name, [x], Tensor("float32"))


@makes("FAKE_QUANT")
def fake_quant(d, name):
    x = d.tensor("float32", d.shape())
    bounds = {"min": d.uniform(-4, 0.5), "max": d.uniform(1, 4)}
    return Op(name, [x], x.like(), "FakeQuant", numBits=d.choice((2, 4, 8, 16)), **bounds)


@makes("MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD")
def reduction(d, name):
    shape = d.shape(1, 5)
    axes = [d.randrange(-len(shape), len(shape)) for _ in range(d.randint(1, 3))]
    if name == "REDUCE_PROD":
        shape = [min(size, 3) for size in shape]
    x = d.tensor(d.type("int32"), shape, *((-1.5, 1.5) if name == "REDUCE_PROD" else (-4, 4)))
    reach = 20 if name == "SUM" else 2
    y = x.like() if name.startswith("REDUCE_M") or d.flag() else d.result(x.type, -reach, reach)
    return Op(name, [x, integers(axes)], y, "Reducer", keepDims=d.flag())


@makes("ARG_MAX ARG_MIN")
def position(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape())
    axis = integers([d.randrange(-len(shape), len(shape))])
    return Op(name, [x, axis], Tensor("int32"), name.title().replace("_", ""), outputType=2)


@makes("TOPK_V2")
def top_k(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape())
    return Op(name, [x, integers(d.randint(1, shape[-1]))], [x.like(), Tensor("int32")])


@makes("CUMSUM")
def running_sum(d, name):
    x = d.tensor(d.choice(("float32", "int32")), shape := d.shape())
    axis = integers(d.randrange(-len(shape), len(shape)))
    return Op(name, [x, axis], x.like(), "Cumsum", exclusive=d.flag(), reverse=d.flag())


@makes("SOFTMAX")
def softmax(d, name):
    reach = d.choice((1, 4, 20))
    x = d.tensor(d.type(), d.shape(), -reach, reach)
    wider = x.type in NARROW and d.random() < 0.2 and x.type != "int16"
    y = Tensor("int16", encoding(2**-16, -32768)) if wider else fixed_result(x.type, 256, -128)
    return Op(name, [x], y, "Softmax", beta=d.choice((1.0, 1.0, 0.3, 2.0)))


@makes("LOG_SOFTMAX")
def log_softmax(d, name):
    x = d.tensor(d.type(), d.shape(), -8, 8)
    return Op(name, [x], fixed_result(x.type, 16, 127))


@makes("L2_NORMALIZATION")
def l2_normalization(d, name):
    x = d.tensor(d.type(), d.shape())
    return Op(name, [x], fixed_result(x.type, 128, 0), "L2Norm")


def window(d):
    return {
        "padding": d.randint(0, 1),
        "strideH": d.randint(1, 3),
        "strideW": d.randint(1, 3),
        "fusedActivationFunction": d.choice((0, 0, 1, 2, 3)),
    }


@makes("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D")
def pool(d, name):
    x = d.tensor(d.type(), shape := d.image(), -8, 8)
    size = {"filterHeight": d.randint(1, shape[1]), "filterWidth": d.randint(1, shape[2])}
    return Op(name, [x], x.like(), "Pool2D", **size, **window(d))


def product(d, x_shape, weights_shape, axis):
    """The input, weights, bias and result of a float, hybrid or integer product."""
    x = d.tensor(d.type(), x_shape)
    weights_type = {"float32": d.choice(("float32", "int8")), "uint8": "uint8"}.get(x.type, "int8")
    weights = d.weights(weights_type, weights_shape, axis, d.flag())
    bias = d.tensor("float32", [weights_shape[axis]], -1, 1, constant=True)
    if x.encoding:
        scales = [float(np.float32(x.encoding.scale * s)) for s in weights.encoding.scales]
        bias.type = "int64" if x.type == "int16" else "int32"
        bias.encoding = Encoding(scales, [0] * len(scales))
        bias.values = (bias.values / scales).astype(bias.type)
    return x, weights, bias, d.result(x.type)


@makes("CONV_2D DEPTHWISE_CONV_2D")
def convolution(d, name):
    shape, fields = d.image(), window(d)
    dilations = [d.choice((1, 1, 2)) for _ in range(2)]
    taps = [d.choice((1, 3, 3, d.randint(1, 5))) for _ in range(2)]
    for axis in range(2):
        shape[axis + 1] += (taps[axis] - 1) * dilations[axis]
    fields |= {"dilationHFactor": dilations[0], "dilationWFactor": dilations[1]}
    if name == "CONV_2D":
        groups = d.choice((1, 1, 1, 2))
        filters = [groups * d.randint(1, 40), *taps, shape[3]]
        *inputs, y = product(d, [*shape[:3], groups * shape[3]], filters, 0)
        return Op(name, inputs, y, "Conv2D", **fields)
    times = d.choice((1, 1, 2, 3))
    *inputs, y = product(d, shape, [1, *taps, times * shape[3]], 3)
    return Op(name, inputs, y, "DepthwiseConv2D", depthMultiplier=times, **fields)


@makes("TRANSPOSE_CONV")
def transposed_convolution(d, name):
    shape, fields = d.image(), window(d)
    filters = [d.randint(1, 20), d.randint(1, 4), d.randint(1, 4), shape[3]]
    x, weights, bias, y = product(d, shape, filters, 0)
    size = [
        shape[axis] * stride + fields["padding"] * max(filters[axis] - stride, 0)
        for axis, stride in ((1, fields["strideH"]), (2, fields["strideW"]))
    ]
    inputs = [integers([shape[0], *size, filters[0]]), weights, x, bias]
    return Op(name, inputs[: d.randint(3, 4)], y, "TransposeConv", **fields)


@makes("FULLY_CONNECTED")
def fully_connected(d, name):
    shape = [*d.shape(1, 2), d.randint(1, 150)]
    x, weights, bias, y = product(d, shape, [d.randint(1, 70), shape[-1]], 0)
    fields = {"keepNumDims": d.flag(), "asymmetricQuantizeInputs": d.flag()}
    fields["fusedActivationFunction"] = d.randint(0, 3)
    return Op(name, [x, weights, d.choice((bias, None))], y, "FullyConnected", **fields)


@makes("BATCH_MATMUL")
def batch_matmul(d, name):
    type, batch = d.type(), [d.randint(1, 3) for _ in range(d.randint(0, 2))]
    rows, depth, columns = (d.randint(1, 40) for _ in range(3))
    flips = {"adjX": d.flag(), "adjY": d.flag()}
    x = d.tensor(type, d.part_of(batch) + ([depth, rows] if flips["adjX"] else [rows, depth]))
    shape = d.part_of(batch) + ([columns, depth] if flips["adjY"] else [depth, columns])
    y = d.tensor(type, shape, -0.3, 0.3, constant=d.flag())
    return Op(name, [x, y], d.result(type), "BatchMatMul", **flips)


@makes("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def resize(d, name):
    x, mode = d.tensor(d.type(), d.image()), d.randrange(3)
    size = integers([d.randint(1, 30), d.randint(1, 30)])
    options = name.title().replace("_", "")
    return Op(
        name, [x, size], x.like(), options, alignCorners=mode == 1, halfPixelCenters=mode == 2
    )


@makes("CONCATENATION")
def concatenation(d, name):
    shape = d.shape()
    axis, y = d.randrange(-len(shape), len(shape)), d.result(d.type("int32"))
    parts = []
    for _ in range(d.randint(1, 4)):
        shape[axis] = d.randint(1, 9)
        parts.append(d.tensor(y.type, shape, encoded=None if y.type == "uint8" else y.encoding))
    return Op(name, parts, y, "Concatenation", axis=axis)


@makes("PACK")
def pack(d, name):
    shape, y = d.shape(0, 3), d.result(d.type("int32"))
    parts = [d.tensor(y.type, shape, encoded=y.encoding) for _ in range(d.randint(1, 4))]
    return Op(name, parts, y, "Pack", valuesCount=len(parts), axis=d.randint(-1, len(shape)))


@makes("SPLIT UNPACK")
def split(d, name):
    shape, count = d.shape(), d.randint(1, 4)
    axis = d.randrange(-len(shape), len(shape))
    shape[axis] = count * (shape[axis] if name == "SPLIT" else 1)
    x = d.tensor(d.type("int32"), shape)
    parts = [x.like() for _ in range(count)]
    if name == "SPLIT":
        return Op(name, [integers(axis), x], parts, "Split", numSplits=count)
    return Op(name, [x], parts, "Unpack", num=count, axis=axis)


@makes("PAD PADV2 MIRROR_PAD")
def pad(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape())
    inputs = [x, integers([[d.randrange(min(size, 4)) for _ in range(2)] for size in shape])]
    if name == "PADV2":
        inputs.append(d.tensor(x.type, [1], encoded=x.encoding, constant=d.flag()))
    options = {"options": "MirrorPad", "mode": d.randint(0, 1)} if name == "MIRROR_PAD" else {}
    return Op(name, inputs, x.like(), **options)


@makes("TRANSPOSE TILE REVERSE_V2 BROADCAST_TO SLICE")
def rearranging(d, name):
    x = d.tensor(d.type("int32", "int64", "bool"), shape := d.shape(1, 5))
    starts = [d.randrange(size) for size in shape]
    lists = {
        "TRANSPOSE": [d.sample(range(len(shape)), len(shape))],
        "TILE": [[d.randint(1, 2) for _ in shape]],
        "REVERSE_V2": [[d.randrange(len(shape))]],
        "BROADCAST_TO": [[2] + [size if size > 1 else 3 for size in shape]],
        "SLICE": [
            starts,
            [d.choice((-1, d.randint(1, n - at))) for n, at in zip(shape, starts, strict=True)],
        ],
    }
    return Op(name, [x, *map(integers, lists[name])], x.like())


@makes("STRIDED_SLICE")
def strided_slice(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape(1, 5))
    begin, end = ([d.randrange(-size, size) for size in shape] for _ in range(2))
    steps = [d.choice((1, 1, 2, -1, -2)) for _ in shape]
    masks = {key: d.getrandbits(len(shape)) for key in ("beginMask", "endMask")}
    forward = sum(1 << axis for axis, step in enumerate(steps) if step == 1)
    masks["shrinkAxisMask"] = d.getrandbits(len(shape)) & forward & ~masks["beginMask"]
    return Op(name, [x, *map(integers, (begin, end, steps))], x.like(), "StridedSlice", **masks)


@makes("DEPTH_TO_SPACE SPACE_TO_DEPTH")
def blocks(d, name):
    (n, y, x, c), side = d.image(), d.randint(1, 3)
    shape = [n, y, x, c * side**2] if name == "DEPTH_TO_SPACE" else [n, y * side, x * side, c]
    image = d.tensor(d.type("int32"), shape)
    return Op(name, [image], image.like(), name.title().replace("_", ""), blockSize=side)


@makes("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def batches(d, name):
    shape, block = d.image(), [d.randint(1, 3), d.randint(1, 3)]
    if name == "SPACE_TO_BATCH_ND":
        edges = [[1, -(shape[axis + 1] + 1) % block[axis]] for axis in range(2)]
    else:
        shape[0] *= block[0] * block[1]
        edges = [[d.randrange(side), 0] for side in block]
    x = d.tensor(d.type("int32"), shape)
    return Op(name, [x, integers(block), integers(edges)], x.like())


@makes("GATHER")
def gather(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape())
    axis = d.randrange(len(shape))
    batch = d.randint(0, axis)
    indices = d.indices(shape[:batch] + d.shape(0, 1), shape[axis], d.choice(("int32", "int64")))
    return Op(name, [x, indices], x.like(), "Gather", axis=axis, batchDims=batch)


@makes("GATHER_ND")
def gather_nd(d, name):
    x = d.tensor(d.type("int32"), shape := d.shape())
    depth = d.randint(1, len(shape))
    return Op(name, [x, d.indices([*d.shape(0, 2), depth], min(shape[:depth]))], x.like())


@makes("EMBEDDING_LOOKUP")
def embedding_lookup(d, name):
    shape, type = d.shape(2, 3), d.choice(("float32", "int8", "uint8"))
    rows = d.weights(type, shape, 0, d.flag())
    return Op(name, [d.indices(d.shape(1, 1), shape[0]), rows], Tensor("float32"))
