"""Each way to run a model, behind one interface. Making an engine is what counts as a load."""

import ctypes
import functools
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt
import onnxruntime
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from cases import Case

Array = npt.NDArray[Any]


class Engine(Protocol):
    def set_input(self, key: str, value: Array) -> None: ...

    def run(self) -> float:
        """Runs once, and returns the seconds taken."""

    def output(self, key: str, like: Array) -> Array: ...


def seconds_of(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def call_cost(trivial: Callable[..., object], *arguments: object) -> float:
    """What Python adds to a call into a peer. inlay is timed in C, and so does not pay it."""
    return statistics.median(seconds_of(trivial, *arguments) for _ in range(1000))


@functools.cache
def timer_library(folder: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(folder / "timer.so"))
    for function in library.timer_open, library.timer_input, library.timer_output:
        function.restype = ctypes.c_void_p
    library.timer_run.restype = ctypes.c_double
    return library


class Native:
    """Whatever stands behind timer.h."""

    def __init__(self, case: Case, folder: Path, threads: int = 1) -> None:
        self.library = timer_library(folder)
        self.timer = ctypes.c_void_p(self.library.timer_open(bytes(case.model), threads))
        if not self.timer:
            raise RuntimeError(f"inlay cannot load {case.model}; `inlay run` says why")

    def __del__(self) -> None:
        if self.timer:
            self.library.timer_close(self.timer)

    def set_input(self, key: str, value: Array) -> None:
        if address := self.library.timer_input(self.timer, key.encode()):
            ctypes.memmove(address, value.ctypes.data, value.nbytes)

    def run(self) -> float:
        seconds: float = self.library.timer_run(self.timer)
        if seconds < 0:
            raise RuntimeError("a run failed")
        return seconds

    def output(self, key: str, like: Array) -> Array:
        address = self.library.timer_output(self.timer, key.encode())
        return np.frombuffer(ctypes.string_at(address, like.nbytes), like.dtype).reshape(like.shape)


class LiteRt:
    def __init__(self, case: Case, threads: int = 1, xnnpack: bool = True) -> None:
        builtin = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self.case = case
        self.interpreter = Interpreter(
            str(case.model),
            num_threads=threads,
            experimental_op_resolver_type=OpResolverType.AUTO if xnnpack else builtin,
        )
        self.interpreter.allocate_tensors()
        self.native = self.interpreter._interpreter

    @functools.cached_property
    def overhead(self) -> float:
        return call_cost(self.native.NumTensors, 0)

    def set_input(self, key: str, value: Array) -> None:
        self.interpreter.set_tensor(self.case.port("inputs", key)["tensor"], value)

    def run(self) -> float:
        return seconds_of(self.native.Invoke, 0) - self.overhead

    def output(self, key: str, like: Array) -> Array:
        return np.array(self.interpreter.get_tensor(self.case.port("outputs", key)["tensor"]))


class OnnxRuntime:
    """With its buffers bound beforehand, which is its fastest way. int8 goes in as uint8."""

    def __init__(self, case: Case, model: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        self.case = case
        self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.binding = self.session.io_binding()
        self.outputs = [output.name for output in self.session.get_outputs()]
        for name in self.outputs:
            self.binding.bind_output(name)

    @functools.cached_property
    def overhead(self) -> float:
        return call_cost(self.binding._iobinding.synchronize_inputs)

    def set_input(self, key: str, value: Array) -> None:
        # Always a copy, so that the input is as fresh in the cache as the other engines' is.
        value = value.view(np.uint8) ^ 128 if value.dtype == np.int8 else value.copy()
        self.binding.bind_cpu_input(self.case.port("inputs", key)["tensor_name"], value)

    def run(self) -> float:
        invoke = self.session._sess.run_with_iobinding
        return seconds_of(invoke, self.binding._iobinding, None) - self.overhead

    def output(self, key: str, like: Array) -> Array:
        position = self.outputs.index(self.case.port("outputs", key)["tensor_name"])
        value: Array = self.binding.copy_outputs_to_cpu()[position]
        return (value ^ 128).view(np.int8) if like.dtype == np.int8 else value
