"""A stand-in for LiteRT's `ai_edge_litert.interpreter`: the same names, arguments, tensor indices
and exception types, over inlay's sessions."""

import enum
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ._errors import Error
from ._model import Model, StrPath
from ._session import Session
from ._tensors import Array, Shape, TensorInfo, convert

__all__ = ["Interpreter", "OpResolverType", "SignatureRunner", "load_delegate"]

Details = dict[str, Any]


class OpResolverType(enum.Enum):
    """inlay has one set of kernels, which serves for all of these."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: str, options: dict[str, str] | None = None) -> NoReturn:
    """Fails as LiteRT's does for a delegate that will not start, so a script can go on without."""
    raise ValueError(f"inlay cannot load LiteRT's delegate {library}; run without it")


def _checked(value: ArrayLike, info: TensorInfo) -> Array:
    """LiteRT converts no types."""
    array = np.asarray(value)
    if info.type == "string" and array.dtype.kind in "OSU":
        return convert(array, info)
    if array.dtype.newbyteorder("=") != info.dtype:
        raise ValueError(
            f"Cannot set tensor '{info.source_name}': it takes {info.type}, not {array.dtype}; "
            "convert the value with astype()"
        )
    return array


class _StrictSession(Session):
    def _convert(self, port: int, value: ArrayLike) -> Array:
        return _checked(value, self._declared[port])


class _Signature(NamedTuple):
    subgraph: int
    inputs: dict[str, int]
    outputs: dict[str, int]
    """Tensor indices, in the order of their names."""


def _by_name(names: Sequence[str | None], indices: Sequence[int]) -> dict[str, int]:
    return dict(sorted((n, i) for n, i in zip(names, indices, strict=True) if n is not None))


class _Subgraph:
    """A subgraph's tensors, by their indices in the file, over the session that runs it."""

    def __init__(self, model: Model, index: int) -> None:
        self.model, self.index = model._native, index
        self.count, self.inputs, self.outputs = self.model.subgraphs()[index]
        self.session: Session | None = None
        self.ports: dict[int, int] = {}
        self.is_allocated = False
        # Shapes that wait for allocate(), by tensor.
        self.resized: dict[int, Shape] = {}

    def attach(self, session: Session) -> None:
        self.session = session
        tensors = [*self.inputs, *self.outputs]
        # Any further outputs are some of the ops' results, in the ops' order.
        port_count = len(self.inputs) + len(session.outputs)
        if len(tensors) < port_count:
            results = (tensor for _, _, outputs in self.model.ops(self.index) for tensor in outputs)
            for port in range(len(tensors), port_count):
                name = session._info(port).source_name
                tensors.append(next((t for t in results if self.declared(t).name == name), -1))
        self.ports = {tensor: port for port, tensor in reversed(list(enumerate(tensors)))}
        self.ports.pop(-1, None)

    def declared(self, tensor: int) -> TensorInfo:
        description = self.model.tensor(self.index, tensor)
        if description is None:
            raise ValueError(f"Invalid tensor index {tensor}: there are {self.count} tensors")
        return TensorInfo._from(description)

    def shape(self, tensor: int) -> Shape:
        if tensor in self.resized:
            return self.resized[tensor]
        session, port = self.session, self.ports.get(tensor)
        if session and port is not None and (port < len(self.inputs) or session._knows_outputs()):
            return session._info(port).shape
        return self.declared(tensor).shape

    def details(self, tensor: int) -> Details:
        info, shape = self.declared(tensor), self.shape(tensor)
        q = info.quantization
        is_fixed = info.declared_shape in (None, info.shape)
        return {
            "name": info.source_name,
            "index": tensor,
            "shape": np.array(shape, np.int32),
            "shape_signature": np.array(shape if is_fixed else info.declared_shape, np.int32),
            "dtype": np.bytes_ if info.type == "string" else info.dtype.type,
            "quantization": (
                (float(q.scales[0]), int(q.zero_points[0]))
                if q and len(q.scales) == 1
                else (0.0, 0)
            ),
            "quantization_parameters": {
                "scales": np.array(q.scales if q else [], np.float32),
                "zero_points": np.array(q.zero_points if q else [], np.int32),
                "quantized_dimension": q.axis if q else 0,
                "block_size": 0,
            },
            "sparsity_parameters": {},
        }

    def read(self, tensor: int, as_view: bool = False) -> Array:
        info = self.declared(tensor)
        if self.session is not None and self.is_allocated and tensor in self.ports:
            return (self.session._view if as_view else self.session._copy)(self.ports[tensor])
        if (constant := self.model.constant(self.index, tensor)) is not None:
            constant.flags.writeable = not as_view
            return constant
        if self.session is None or not self.is_allocated:
            raise ValueError(f"Tensor {tensor} has no data yet; call allocate_tensors() first")
        if (state := self.session._variable_tensor(tensor, None)) is not None:
            state.flags.writeable = not as_view
            return state
        raise ValueError(
            f"Tensor {tensor} ('{info.name}') is not kept; to read it, create the Interpreter with "
            "experimental_preserve_all_tensors=True"
        )


class Interpreter:
    """Runs a model through the interface of LiteRT's Interpreter.

    Of the experimental options only `experimental_preserve_all_tensors` has an effect, and
    delegates are refused. An interpreter is for one thread at a time.
    """

    def __init__(
        self,
        model_path: StrPath | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
    ) -> None:
        # By name, so that LiteRT's own enum will do.
        if getattr(experimental_op_resolver_type, "name", None) not in OpResolverType.__members__:
            raise ValueError(f"{experimental_op_resolver_type!r} is not an OpResolverType")
        if num_threads is not None and not (isinstance(num_threads, int) and num_threads >= 1):
            raise ValueError(f"num_threads must be an int of at least 1, not {num_threads!r}")
        if experimental_delegates:
            raise ValueError("inlay cannot use LiteRT's delegates; run without them")
        source = model_path or model_content
        if not source or (model_path and model_content):
            raise ValueError("give one of model_path and model_content")
        if model_content and not isinstance(model_content, bytes | bytearray | memoryview):
            raise TypeError(f"model_content is bytes, not {type(model_content).__name__}")
        try:
            self._model = Model(os.fsdecode(model_path) if model_path else source)
        except Error as error:
            raise ValueError(str(error)) from None
        self._threads = num_threads or 1
        self._preserves = bool(experimental_preserve_all_tensors)
        self._layouts = self._model._native.subgraphs()
        self._signatures = {
            name: _Signature(
                graph,
                _by_name(ins, self._layouts[graph][1]),
                _by_name(outs, self._layouts[graph][2]),
            )
            for name, graph, ins, outs in self._model._native.signatures()
        }
        self._main = _Subgraph(self._model, 0)
        self._subgraphs = {0: self._main}
        self._first_session: Session | None = None
        # The first subgraph's session and ports, or None and none until it is allocated.
        self._session: Session | None = None
        self._ports: dict[int, int] = {}

    def _subgraph(self, index: int) -> _Subgraph:
        if not 0 <= operator.index(index) < len(self._layouts):
            raise ValueError(f"Invalid subgraph index {index}: there are {len(self._layouts)}")
        if index not in self._subgraphs:
            self._subgraphs[index] = _Subgraph(self._model, index)
        return self._subgraphs[index]

    def _session_of(self, graph: _Subgraph, signature: str | None) -> Session:
        if graph.session is not None:
            return graph.session
        session = _StrictSession._unplanned(
            self._model._native,
            signature,
            {"threads": self._threads},
            self._first_session,
            self._preserves,
            takes_numbers=False,
        )
        self._first_session = self._first_session or session
        graph.attach(session)
        return session

    def _allocate(self, graph: _Subgraph, signature: str | None) -> Session:
        session = self._session_of(graph, signature)
        session.resize({graph.ports[tensor]: shape for tensor, shape in graph.resized.items()})
        if graph.resized:
            session._reset_variable_tensors()
        graph.resized.clear()
        graph.is_allocated = True
        if graph is self._main:
            self._session, self._ports = session, graph.ports
        return session

    def allocate_tensors(self) -> None:
        """Plans the first subgraph, with the shapes that its inputs have been given."""
        self._allocate(self._main, None)

    def resize_tensor_input(
        self, input_index: int, tensor_size: ArrayLike, strict: bool = False
    ) -> None:
        """Takes effect in allocate_tensors(). With `strict`, only unset axes may change."""
        graph, sizes = self._main, np.array(tensor_size, np.int32)
        if sizes.ndim != 1:
            raise ValueError(f"a shape has one axis, not {sizes.ndim}")
        if operator.index(input_index) not in graph.inputs:
            raise RuntimeError(f"tensor {input_index} is not one of the inputs {graph.inputs}")
        shape, declared = tuple(sizes.tolist()), graph.details(input_index)["shape_signature"]
        if (sizes < 0).any():
            raise RuntimeError(f"the shape {shape} has a negative size")
        if strict and (
            len(shape) != len(declared) or ((declared >= 0) & (declared != sizes)).any()
        ):
            raise RuntimeError(f"with strict, only the -1s of {declared.tolist()} can change")
        if shape != graph.shape(input_index):
            graph.resized[input_index] = shape
            graph.is_allocated = False
            self._session, self._ports = None, {}

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        """Copies in a value of exactly the tensor's type and shape."""
        session, port = self._session, self._ports.get(operator.index(tensor_index))
        if session is not None and port is not None and session._store(port, value):
            return
        info = self._main.declared(tensor_index)
        array, shape = _checked(value, info), self._main.shape(tensor_index)
        if array.shape != shape:
            raise ValueError(
                f"Cannot set tensor '{info.name}': its shape is {shape}, not {array.shape}; "
                "reshape the value, or call resize_tensor_input()"
            )
        if session is None:
            raise ValueError(f"Cannot set tensor '{info.name}'; call allocate_tensors() first")
        if port is not None and tensor_index in self._main.inputs:
            session._fit({port: array})
        elif port is not None:
            session._view(port)[...] = array
        elif session._variable_tensor(tensor_index, np.array(array, info.dtype, order="C")) is None:
            raise ValueError(f"Cannot set tensor '{info.name}', which is no input or state")

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of an input, an output, a constant, a state or a preserved tensor."""
        session, port = self._session, self._ports.get(operator.index(tensor_index))
        if session is not None and port is not None and subgraph_index == 0:
            return session._copy(port)
        return self._subgraph(subgraph_index).read(tensor_index)

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that returns a view of the tensor. A view is safe to keep."""

        def view() -> Array:
            session, port = self._session, self._ports.get(operator.index(tensor_index))
            if session is not None and port is not None:
                return session._view(port)
            return self._main.read(tensor_index, as_view=True)

        return view

    def invoke(self) -> None:
        """Runs the first subgraph, without the GIL."""
        if self._session is None:
            raise RuntimeError("the model is not ready; call allocate_tensors() first")
        self._session.run()

    def reset_all_variables(self) -> None:
        """Clears recurrent state. As in LiteRT, resource variables keep their values."""
        if self._main.session is not None:
            self._main.session._reset_variable_tensors()

    def num_subgraphs(self) -> int:
        return len(self._layouts)

    def get_input_details(self) -> list[Details]:
        return [self._main.details(tensor) for tensor in self._main.inputs]

    def get_output_details(self) -> list[Details]:
        return [self._main.details(tensor) for tensor in self._main.outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        graph = self._subgraph(subgraph_index)
        return [graph.details(tensor) for tensor in range(graph.count)]

    def _get_ops_details(self) -> list[Details]:
        """It is private in LiteRT too, but many scripts call it."""

        def types(tensors: Sequence[int]) -> list[type]:
            return [self._main.details(tensor)["dtype"] for tensor in tensors if tensor >= 0]

        return [
            {
                "index": index,
                "op_name": name,
                "inputs": np.array(inputs, np.int32),
                "outputs": np.array(outputs, np.int32),
                "operand_types": types(inputs),
                "result_types": types(outputs),
            }
            for index, (name, inputs, outputs) in enumerate(self._model._native.ops(0))
        ]

    def _get_full_signature_list(self) -> dict[str, dict[str, dict[str, int]]]:
        return {
            key: {"inputs": dict(signature.inputs), "outputs": dict(signature.outputs)}
            for key, signature in self._signatures.items()
        }

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return {
            key: {"inputs": list(signature.inputs), "outputs": list(signature.outputs)}
            for key, signature in self._signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> "SignatureRunner":
        """The key may be left out if the model has one signature."""
        if signature_key is None and len(self._signatures) == 1:
            [signature_key] = self._signatures
        return SignatureRunner(self, signature_key)


class SignatureRunner:
    """Called with an array for each input, by name, it resizes to fit and returns the outputs."""

    def __init__(
        self, interpreter: Interpreter | None = None, signature_key: str | None = None
    ) -> None:
        if interpreter is None:
            raise ValueError("a SignatureRunner needs an interpreter")
        if signature_key is None or signature_key not in interpreter._signatures:
            keys = list(interpreter._signatures)
            raise ValueError(f"signature_key is {signature_key!r}, but must be one of {keys}")
        self._interpreter, self._key = interpreter, signature_key
        subgraph, self._inputs, self._outputs = interpreter._signatures[signature_key]
        self._graph = interpreter._subgraph(subgraph)

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        graph, tensors = self._graph, self._inputs
        if inputs.keys() != tensors.keys():
            raise ValueError(f"'{self._key}' takes {list(tensors)}, but was given {list(inputs)}")
        session, ports = graph.session, graph.ports
        if session is None or not graph.is_allocated:
            session, ports = self._fit(inputs), graph.ports
        else:
            store = session._store
            for name, value in inputs.items():
                if not store(ports[tensors[name]], value):
                    self._fit(inputs)
                    break
        session.run()
        return {name: session._copy(ports[tensor]) for name, tensor in self._outputs.items()}

    def _fit(self, inputs: dict[str, ArrayLike]) -> Session:
        graph = self._graph
        arrays = {
            tensor: _checked(inputs[name], graph.declared(tensor))
            for name, tensor in self._inputs.items()
        }
        graph.resized |= {t: a.shape for t, a in arrays.items() if a.shape != graph.shape(t)}
        try:
            session = self._interpreter._allocate(graph, self._key)
        except Error:
            graph.resized.clear()
            raise
        session._fit({graph.ports[tensor]: array for tensor, array in arrays.items()})
        return session

    def get_input_details(self) -> dict[str, Details]:
        return {name: self._graph.details(tensor) for name, tensor in self._inputs.items()}

    def get_output_details(self) -> dict[str, Details]:
        return {name: self._graph.details(tensor) for name, tensor in self._outputs.items()}
