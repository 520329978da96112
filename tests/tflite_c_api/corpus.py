"""Runs recorded cases through a libtensorflowlite_c.so: corpus.py LIBRARY TOOLS CASES...

TOOLS is the folder with cases.py, which finds the cases and holds them to their tolerances.
"""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np

sys.path.insert(0, sys.argv[2])
import itertools

import cases

library = ctypes.CDLL(sys.argv[1])


def call(name, result, *arguments):
    """Addresses must be given as c_void_p, and sizes as c_size_t."""
    function = getattr(library, "TfLite" + name)
    function.restype = result
    value = function(*arguments)
    if result is c_void_p and not value:
        raise cases.Failure(f"TfLite{name} gave NULL")
    return c_void_p(value) if result is c_void_p else value


def do(name, *arguments):
    if status := call(name, c_int, *arguments):
        raise cases.Failure(f"TfLite{name} gave status {status}")


def write(tensor, array):
    data = array.tobytes()
    if array.dtype.kind == "S":
        texts = array.ravel().tolist()
        offsets = np.cumsum([4 * (len(texts) + 2), *map(len, texts)])
        data = np.array([len(texts), *offsets], np.int32).tobytes() + b"".join(texts)
        do("TensorRealloc", c_size_t(len(data)), tensor)
    do("TensorCopyFromBuffer", tensor, data, c_size_t(len(data)))


def read(tensor):
    rank = call("TensorNumDims", c_int, tensor)
    shape = [call("TensorDim", c_int, tensor, axis) for axis in range(rank)]
    size = call("TensorByteSize", c_size_t, tensor)
    buffer = ctypes.create_string_buffer(size)
    do("TensorCopyToBuffer", tensor, buffer, c_size_t(size))
    data = buffer.raw
    kind = call("TypeGetName", c_char_p, call("TensorType", c_int, tensor)).decode().lower()
    if kind != "string":
        return np.frombuffer(data, kind).reshape(shape)
    offsets = np.frombuffer(data, np.int32, int(np.prod(shape)) + 1, 4)
    texts = [data[start:end] for start, end in itertools.pairwise(offsets)]
    return np.array(texts, "S").reshape(shape)


def run(interpreter, case):
    given = case.arrays("inputs")
    inputs = [given[str(i)] for i in range(len(given))]
    for i, series in enumerate(inputs):
        shape = series.shape[1:]
        do("InterpreterResizeInputTensor", interpreter, i, (c_int * len(shape))(*shape), len(shape))
    do("InterpreterAllocateTensors", interpreter)
    outputs = [[] for _ in range(call("InterpreterGetOutputTensorCount", c_int, interpreter))]
    for sample in range(len(case.arrays("expected")["0"])):
        for i, series in enumerate(inputs):
            write(call("InterpreterGetInputTensor", c_void_p, interpreter, i), series[sample, ...])
        do("InterpreterInvoke", interpreter)
        for i, series in enumerate(outputs):
            series.append(read(call("InterpreterGetOutputTensor", c_void_p, interpreter, i)))
    case.check({str(i): np.stack(series) for i, series in enumerate(outputs)})


def problem_with(case):
    try:
        model = call("ModelCreateFromFile", c_void_p, bytes(case.model))
        interpreter = call("InterpreterCreate", c_void_p, model, None)
        call("ModelDelete", None, model)
        run(interpreter, case)
        call("InterpreterDelete", None, interpreter)
    except cases.Failure as failure:
        return f"{case.name}: {failure}"
    return None


found = cases.find(map(Path, sys.argv[3:]), False, [], [])
problems = [problem for case in found if (problem := problem_with(case))]
print(*problems, f"{len(found) - len(problems)} passed, {len(problems)} failed", sep="\n")
sys.exit(bool(problems) or not found)
