"""Training a model where it runs."""

import itertools
import os
import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError, ShapeError
from ._model import Model, Source, StrPath, open_signature
from ._options import (
    Key,
    RunOptions,
    Shapes,
    TrainOptions,
    session_settings,
    shape_of,
    train_settings,
)
from ._session import Session
from ._tensors import Array, Shape, TensorInfo, convert

Data: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | Mapping[int, ArrayLike]
"""An array for each input or label, by name or position; or just the array, if there is one."""


class Weight(NamedTuple):
    """Views, in the tensor's layout in the file. A gradient holds a result after backward()."""

    name: str
    value: Array
    gradient: Array


class _Options(RunOptions, TrainOptions, total=False):
    pass


class _Slot(NamedTuple):
    """A part of the batch."""

    position: int
    info: TensorInfo
    view: Array
    is_batched: bool


_Filling: TypeAlias = list[tuple[_Slot, Array]]


class Trainer:
    """One signature of a model, with its own copy of the weights and the memory to train them.

    The options are those of TrainOptions and RunOptions. `shapes` sets any unset axes of the
    inputs. Steps release the GIL, and threads that share a trainer take turns.
    """

    def __init__(
        self,
        model: Model | Source,
        signature: str | None = None,
        *,
        shapes: Shapes | None = None,
        **options: Unpack[_Options],
    ) -> None:
        run_keys = RunOptions.__annotations__
        running = cast(RunOptions, {k: v for k, v in options.items() if k in run_keys})
        training = train_settings({k: v for k, v in options.items() if k not in run_keys})
        source = open_signature(model, signature)._native
        self._signature = signature
        self._names = Session._unplanned(source, signature, {})
        sizes = tuple((self._names._port(k, False), shape_of(s)) for k, s in (shapes or {}).items())
        self._native = _native.Trainer(
            source, session_settings(signature, running), sizes, training
        )
        self._native.timeout = running.get("timeout")
        self._lock = threading.RLock()
        self._inputs = self._slots("input", self._names._keys(False))
        self._labels = self._slots("label", self._names._keys(True))
        self._example_weights = self._slots("example_weights", [""])[""]
        self._random = np.random.default_rng(running.get("seed", 0))
        self.batch_size = self._native.figures()[0]

    def _slots(self, kind: str, keys: list[str]) -> dict[str, _Slot]:
        return {
            key: _Slot(
                i,
                TensorInfo._from(found[0]),
                found[1],
                kind != "input" or self._native.is_batched(i),
            )
            for i, key in enumerate(keys)
            if (found := self._native.tensor(kind, i))
        }

    # ---- Views, which stay valid for any time

    @property
    def inputs(self) -> dict[str, Array]:
        """The batch's inputs, but for those of strings."""
        return {key: s.view for key, s in self._inputs.items() if s.info.type != "string"}

    @property
    def labels(self) -> dict[str, Array]:
        """The batch's labels, under the names of their outputs."""
        return {key: slot.view for key, slot in self._labels.items()}

    @property
    def outputs(self) -> dict[str, Array]:
        """From the last forward pass. Only the rows of its examples mean anything."""
        return {key: s.view for key, s in self._slots("output", self._names._keys(True)).items()}

    @property
    def weights(self) -> list[Weight]:
        """Those that are trained, in the order that the model first reads them."""
        weights = []
        for i in itertools.count():
            value, gradient = self._native.tensor("weight", i), self._native.tensor("gradient", i)
            if not value or not gradient:
                break
            weights.append(Weight(value[0][0], value[1], gradient[1]))
        return weights

    # ---- Figures

    @property
    def steps(self) -> int:
        """Updates so far, including those before a checkpoint."""
        return self._native.figures()[1]

    @property
    def learning_rate(self) -> float:
        """That of the next update, after the schedule. Setting it replaces the option."""
        return self._native.figures()[2]

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._native.set_learning_rate(rate)

    @property
    def gradient_norm(self) -> float:
        """The length of all the gradients together, before clipping, at the last update."""
        return self._native.figures()[3]

    # ---- Filling the batch

    def _match(self, data: Data | None, is_label: bool) -> _Filling:
        slots, what = (self._labels, "label") if is_label else (self._inputs, "input")
        if data is None:
            return []
        if isinstance(data, Mapping):
            first = len(self._inputs) if is_label else 0
            pairs = cast(Mapping[Key, ArrayLike], data).items()
            values = {self._names._port(key, is_label) - first: value for key, value in pairs}
        else:
            values = {slot.position: data for slot in itertools.islice(slots.values(), 1)}
        if values.keys() != {slot.position for slot in slots.values()}:
            raise ArgumentError(f"give a dict with an array for each {what} of {list(slots)}")
        return [(slot, _shaped(values[slot.position], slot)) for slot in slots.values()]

    def _examples(
        self, x: Data | None, y: Data | None, weights: ArrayLike | None
    ) -> tuple[_Filling, int]:
        filling = self._match(x, False) + self._match(y, True)
        if weights is not None:
            filling.append((self._example_weights, _shaped(weights, self._example_weights)))
        counts = {len(array) for slot, array in filling if slot.is_batched} or {self.batch_size}
        if len(counts) > 1:
            raise ShapeError(f"the arrays have different numbers of examples: {sorted(counts)}")
        if counts == {0}:
            raise ShapeError("the arrays have no examples")
        return filling, counts.pop()

    def _perform(self, verb: str, filling: _Filling, rows: Array | slice, count: int) -> float:
        with self._lock:
            self._example_weights.view[...] = 1
            for slot, array in filling:
                values = array[rows] if slot.is_batched else array
                if slot.info.type == "string":
                    for i, text in enumerate(values.flat):
                        self._native.set_string(slot.position, i, text)
                else:
                    slot.view[slice(count) if slot.is_batched else ...] = values
            return self._native.perform(verb, count)

    def _on_batch(
        self, verb: str, x: Data | None, y: Data | None, weights: ArrayLike | None
    ) -> float:
        filling, count = self._examples(x, y, weights)
        if count > self.batch_size:
            raise ShapeError(
                f"there are {count} examples, but batch_size is {self.batch_size}; "
                "raise it, or call fit()"
            )
        return self._perform(verb, filling, slice(count), count)

    def _on_all(self, verb: str, filling: _Filling, order: Array) -> float:
        total = sum(
            len(rows) * self._perform(verb, filling, rows, len(rows))
            for rows in _batches(order, self.batch_size)
        )
        return total / len(order)

    # ---- Steps

    def step(
        self, x: Data | None = None, y: Data | None = None, weights: ArrayLike | None = None
    ) -> float:
        """Trains on one batch, which may be short, and returns the loss before the update.

        `weights` multiplies each example's loss. Without `x` or `y`, what is in `inputs` or
        `labels` is used in place. After a failure the weights are as they were.
        """
        return self._on_batch("step", x, y, weights)

    def forward(
        self, x: Data | None = None, y: Data | None = None, weights: ArrayLike | None = None
    ) -> float:
        """The first third of step(). Then, for the loss "host_gradient", write `labels`."""
        return self._on_batch("forward", x, y, weights)

    def backward(self) -> None:
        """Computes the gradients, which may then be changed or averaged."""
        self._native.perform("backward")

    def apply(self) -> None:
        """Updates the weights from the gradients."""
        self._native.perform("apply")

    def fit(
        self,
        x: Data,
        y: Data,
        weights: ArrayLike | None = None,
        *,
        epochs: int = 1,
        shuffle: bool = True,
    ) -> list[float]:
        """Trains on any number of examples, and returns each epoch's mean loss."""
        filling, count = self._examples(x, y, weights)
        order = self._random.permutation if shuffle else np.arange
        return [self._on_all("step", filling, order(count)) for _ in range(epochs)]

    def evaluate(self, x: Data, y: Data, weights: ArrayLike | None = None) -> float:
        """The mean loss of any number of examples. It changes no weight."""
        filling, count = self._examples(x, y, weights)
        return self._on_all("validate", filling, np.arange(count))

    def cancel(self) -> None:
        """Makes the step in progress, or else the next one, raise Cancelled. Safe on any thread."""
        self._native.cancel()

    # ---- Serving and files

    def session(self, *, shapes: Shapes | None = None, **options: Unpack[RunOptions]) -> Session:
        """A session that always sees the present weights, even while another thread trains."""
        session = Session._unplanned(self._native, self._signature, options)
        session._start(shapes)
        return session

    def export(self, path: StrPath) -> None:
        """Writes the model with the present weights, as a .tflite or .circle file."""
        self._native.perform("export", 0, os.fsencode(path))

    def save(self, path: StrPath) -> None:
        """Writes a checkpoint of the weights, the optimizer's state and the step."""
        self._native.perform("save", 0, os.fsencode(path))

    def load(self, path: StrPath) -> None:
        """Reads a checkpoint. On failure nothing changes."""
        self._native.perform("load", 0, os.fsencode(path))


def _batches(order: Array, size: int) -> Iterator[Array]:
    return (order[start : start + size] for start in range(0, len(order), size))


def _squeezed(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def _shaped(value: ArrayLike, slot: _Slot) -> Array:
    """Axes of size 1 make no difference."""
    array, lead = convert(value, slot.info), int(slot.is_batched)
    wanted = slot.info.shape[lead:]
    if array.ndim < lead or _squeezed(array.shape[lead:]) != _squeezed(wanted):
        sizes = ", ".join(["examples"] * lead + [str(size) for size in wanted])
        raise ShapeError(f"'{slot.info.name}' takes the shape ({sizes}), not {array.shape}")
    return array.reshape(array.shape[:lead] + wanted)
