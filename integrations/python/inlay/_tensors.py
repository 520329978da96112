"""What a tensor is like, and how the caller's values become its elements."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import DataError, UnsupportedError

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
Description: TypeAlias = tuple[str, str, str, Shape, Shape | None, tuple[bytes, bytes, int] | None]


def dtype_of(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        try:
            import_module("ml_dtypes")  # It adds the name to NumPy's.
        except ImportError:
            raise UnsupportedError("NumPy has no bfloat16; run `pip install ml_dtypes`") from None
    return np.dtype(object if name in ("string", "resource", "variant", "unknown") else name)


@dataclass(frozen=True, eq=False)
class Quantization:
    """real = scale * (stored - zero point). Several scales lie along `axis`."""

    scales: NDArray[np.float32]
    zero_points: NDArray[np.int32]
    axis: int


@dataclass(frozen=True)
class TensorInfo:
    name: str
    """The name in the signature if there is one, otherwise the name in the file."""
    source_name: str
    """The name in the file, such as "serving_default_x:0"."""
    type: str
    """Such as "float32" or "string"."""
    shape: Shape
    declared_shape: Shape | None
    """`shape`, with -1 for each axis that was exported unset. None if its rank was too."""
    quantization: Quantization | None

    @property
    def dtype(self) -> np.dtype[Any]:
        """Strings are arrays of bytes objects."""
        return dtype_of(self.type)

    @classmethod
    def _from(cls, description: Description) -> Self:
        name, source_name, type_name, shape, declared_shape, encoded = description
        quantization = encoded and Quantization(
            np.frombuffer(encoded[0], np.float32), np.frombuffer(encoded[1], np.int32), encoded[2]
        )
        return cls(name, source_name, type_name, shape, declared_shape, quantization)


def wrap(elements: Any, type_name: str, shape: Shape) -> Array:
    """The extension calls this, with a buffer or a tuple of strings."""
    if type_name == "string":
        return np.array(elements, object).reshape(shape)
    return np.frombuffer(elements, dtype_of(type_name)).reshape(shape)


def _encode(element: object, name: str) -> bytes:
    if isinstance(element, str):
        return element.encode()
    if isinstance(element, bytes):
        return bytes(element)
    raise DataError(f"'{name}' takes strings or bytes, not {type(element).__name__}")


def convert(value: ArrayLike, info: TensorInfo) -> Array:
    """Floats round, and any other change of a value is an error."""
    if info.type == "string":
        # As objects, strings keep any NUL bytes at their ends.
        texts = np.asarray(value, object)
        return wrap([_encode(text, info.name) for text in texts.flat], info.type, texts.shape)
    given, dtype = np.asarray(value), info.dtype
    if given.dtype == dtype:
        return given
    if given.dtype.kind in "OSUMm" or (given.dtype.kind == "c" and dtype.kind != "c"):
        raise DataError(f"'{info.name}' takes {info.type}, not {given.dtype}")
    with np.errstate(invalid="ignore", over="ignore"):
        converted = given.astype(dtype)
    if dtype.kind in "biu" and (changed := converted != given).any():
        remedy = "; quantize it first" if info.quantization else ""
        raise DataError(
            f"'{info.name}' takes {info.type}, which cannot hold {given[changed][0]}{remedy}"
        )
    return converted
