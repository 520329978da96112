"""Running a model. What needs no conversion and no resize is done in the extension."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError, ShapeError
from ._model import Model, Source, open_signature
from ._options import Key, RunOptions, Shapes, session_settings, shape_of
from ._tensors import Array, TensorInfo, convert


class Session(_native.Session):
    """One signature of a model, planned, with the memory to run it.

    `session(x, y=...)` takes every input, by position or name, and returns a dict of new arrays.
    `session.run()` works in place, on `inputs` and `outputs`. Both release the GIL, and threads
    that share a session take turns.

    `shapes` are those that inputs start with. `share_state` is a session of the same Model whose
    variables this one uses too. `all_tensors` adds every op's results to the outputs.
    """

    def __new__(
        cls,
        model: Model | Source,
        signature: str | None = None,
        *,
        shapes: Shapes | None = None,
        share_state: "Session | None" = None,
        all_tensors: bool = False,
        **options: Unpack[RunOptions],
    ) -> Self:
        source = open_signature(model, signature)._native
        self = cls._unplanned(source, signature, options, share_state, all_tensors)
        self._start(shapes)
        return self

    @classmethod
    def _unplanned(
        cls,
        source: _native.Model | _native.Trainer,
        signature: str | None,
        options: RunOptions,
        share_state: "Session | None" = None,
        all_tensors: bool = False,
        takes_numbers: bool = True,
    ) -> Self:
        settings = session_settings(signature, options, all_tensors)
        self = _native.Session.__new__(cls, source, settings, share_state, takes_numbers)
        self.timeout = options.get("timeout")
        return self

    def _start(self, shapes: Shapes | None) -> None:
        try:
            self.resize(shapes or {})
        except ShapeError:
            # A file gives each unset axis a size of 1, which the model may be unable to take.
            if shapes or all(info.declared_shape == info.shape for info in self._declared):
                raise

    @property
    def inputs(self) -> "Inputs":
        """Views of the inputs, which start as zeros and which a run leaves alone."""
        return Inputs(self, False)

    @property
    def outputs(self) -> "Tensors":
        """Views of the outputs, which each run overwrites."""
        return Tensors(self, True)

    @property
    def state(self) -> dict[str, Array]:
        """Copies of the variables, recurrent state and random generators."""
        return dict(self._state())

    def resize(self, shapes: Shapes) -> None:
        """Gives inputs new shapes, all at once. On failure nothing changes.

        An input that changes becomes zeros. If any does, every earlier view is left behind: it
        keeps its last values, and becomes read-only.
        """
        changes = ((self._port(key, False), shape_of(sizes)) for key, sizes in shapes.items())
        self._replan(tuple(changes), ())

    @cached_property
    def _declared(self) -> list[TensorInfo]:
        """The inputs, for what no resize changes."""
        return [self._info(port) for port in range(len(self._keys(False)))]

    def _info(self, port: int) -> TensorInfo:
        return TensorInfo._from(self._describe(port))

    def _port(self, key: Key, is_output: bool) -> int:
        if (port := self._find(key, is_output)) < 0:
            side = "output" if is_output else "input"
            raise KeyError(f"there is no {side} {key!r}; choose from {self._keys(is_output)}")
        return port

    def _convert(self, port: int, value: ArrayLike) -> Array:
        info = self._declared[port]
        array = convert(value, info)
        if info.declared_shape is None or array.ndim == len(shape := self._info(port).shape):
            return array
        if array.ndim == 0:
            return array.reshape([1] * len(shape))
        raise ShapeError(
            f"input '{info.name}' has the shape {shape}, but was given {array.shape}; "
            "give it as many axes, or call resize() first"
        )

    def _fit(self, values: Mapping[int, ArrayLike]) -> None:
        """Converts values, resizes to fit them, and stores them. The extension calls this."""
        arrays = {port: self._convert(port, value) for port, value in values.items()}
        strings = {port: tuple(a.flat) for port, a in arrays.items() if a.dtype.kind == "O"}
        self._replan(
            tuple((port, array.shape) for port, array in arrays.items()),
            tuple((port, _room_for(texts)) for port, texts in strings.items()),
        )
        for port, array in arrays.items():
            if port in strings:
                self._set_strings(port, strings[port])
            else:
                self._bind(port, None)
                self._view(port)[...] = array


def _room_for(strings: tuple[bytes, ...]) -> int:
    """Rooms double, so that strings which grow little by little cause few plans."""
    room, longest = _native.string_room, max(map(len, strings), default=0)
    while room < longest:
        room *= 2
    return room


class Tensors(Mapping[str, Array]):
    """A session's inputs or outputs, by name or by position.

    A view is safe to keep for any time. Strings, and outputs whose shape depends on data, are
    copies instead, so fetch those after each run.
    """

    def __init__(self, session: Session, is_output: bool) -> None:
        self._session = session
        self._is_output = is_output

    def __getitem__(self, key: Key) -> Array:
        return self._session._view(self._port(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._session._keys(self._is_output))

    def __len__(self) -> int:
        return len(self._session._keys(self._is_output))

    def __repr__(self) -> str:
        infos = ((key, self.info(key)) for key in self)
        return "{" + ", ".join(f"{key!r}: {i.type}{list(i.shape)}" for key, i in infos) + "}"

    def _port(self, key: Key) -> int:
        return self._session._port(key, self._is_output)

    def info(self, key: Key) -> TensorInfo:
        return self._session._info(self._port(key))

    def bind(self, key: Key, array: Array | None) -> None:
        """Makes `array` the tensor's storage, so that runs read or write it with no copy.

        It has the tensor's type and shape, and is C-contiguous. The binding ends with None, when
        the tensor changes shape, or when an input is given a value.
        """
        port = self._port(key)
        self._session.resize({})  # It may have no plan yet.
        self._session._bind(port, None if array is None else self._bytes_of(array, port))

    def _bytes_of(self, array: Array, port: int) -> Array:
        info = self._session._info(port)
        if not isinstance(array, np.ndarray):
            raise TypeError(f"only a NumPy array can be bound, not {type(array).__name__}")
        if info.type == "string":
            raise ArgumentError(f"'{info.name}' holds strings, which cannot be bound")
        if (array.dtype, array.shape) != (info.dtype, info.shape):
            raise ArgumentError(
                f"'{info.name}' is {info.type}{list(info.shape)}, but the array is "
                f"{array.dtype}{list(array.shape)}; convert the array, or call resize() first"
            )
        if not array.flags.c_contiguous:
            raise ArgumentError(f"the array for '{info.name}' must be C-contiguous")
        if self._is_output and not array.flags.writeable:
            raise ArgumentError(f"the array for '{info.name}' must be writeable")
        return np.asarray(array).reshape(-1).view(np.uint8)


class Inputs(Tensors):
    def __setitem__(self, key: Key, value: ArrayLike) -> None:
        """Copies a value in, converting its type and resizing the input as need be."""
        port = self._port(key)
        if not self._session._store(port, value):
            self._session._fit({port: value})
