"""Models, and the files that can be written from them."""

import io
import os
import tempfile
import warnings
from array import array
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias, get_args

from . import _native
from ._options import (
    Activation,
    Shapes,
    TrainOptions,
    choose,
    isa_number,
    listed,
    shape_of,
    train_settings,
)
from ._tensors import Shape

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | bytes | bytearray | memoryview


def _named_shapes(shapes: Shapes | None) -> tuple[tuple[str, Shape], ...]:
    return tuple((str(key), shape_of(sizes)) for key, sizes in (shapes or {}).items())


def _joined(names: str | Sequence[str] | None) -> str | None:
    return None if names is None else ",".join(listed(names))


class Model:
    """A loaded model. Its sessions share its weights and plans, on any threads.

    `source` is the path of a .tflite, a .circle, a SavedModel or a frozen graph, or a file's bytes.
    A file is mapped, so it may not be changed in place while it is open.

    The rest are for a SavedModel. With `signature` no other is loaded, and the variables that it
    does not write become constants; "" is the default one. `tags` picks the meta graph, and `feeds`
    and `fetches` name any tensors to be the inputs and outputs.
    """

    def __init__(
        self,
        source: Source,
        *,
        signature: str | None = None,
        tags: str | Sequence[str] | None = None,
        feeds: str | Sequence[str] | None = None,
        fetches: str | Sequence[str] | None = None,
    ) -> None:
        if isinstance(source, bytes | bytearray | memoryview):
            data, is_path = bytes(source), False
        else:
            data, is_path = os.fsencode(source), True
        self._native = _native.Model(
            data, is_path, signature, _joined(tags), _joined(feeds), _joined(fetches)
        )

    @property
    def signatures(self) -> list[str]:
        """The named entry points. An older file may have none."""
        return [name for name, *_ in self._native.signatures()]

    def convert(
        self, path: StrPath, *, signature: str | None = None, shapes: Shapes | None = None
    ) -> None:
        """Writes one signature as a .tflite or .circle file. A size of -1 leaves an axis free."""
        if warning := self._native.convert(os.fsencode(path), signature, _named_shapes(shapes)):
            warnings.warn(warning, stacklevel=2)

    def compile(
        self,
        name: str,
        output: StrPath = ".",
        *,
        signature: str | None = None,
        shapes: Shapes | None = None,
        isa: str | Sequence[str] = (),
        main: bool = False,
        train: TrainOptions | None = None,
    ) -> list[Path]:
        """Writes NAME.h and NAME.c in the folder `output`, and returns their paths.

        Several instruction sets are chosen among at run time. `main` adds NAME_main.c, which checks
        a build against recorded answers. With `train`, the code trains too.
        """
        isas = array("i", map(isa_number, listed(isa))).tobytes()
        training = None if train is None else train_settings(train)
        pieces = io.BytesIO(
            self._native.compile(name, signature, _named_shapes(shapes), isas, main, training)
        )
        files = defaultdict[str, bytearray](bytearray)
        while file := pieces.readline().decode().strip():
            files[file] += pieces.read(int(pieces.readline()))
        folder = Path(output)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as aside:
            for file, text in files.items():
                Path(aside, file).write_bytes(text)
            return [Path(aside, file).replace(folder / file) for file in files]


def open_signature(source: Model | Source, signature: str | None) -> Model:
    return source if isinstance(source, Model) else Model(source, signature=signature or "")


def new_network(
    path: StrPath,
    widths: Sequence[int],
    *,
    activation: Activation = "relu",
    last: Activation = "none",
    seed: int = 0,
) -> Model:
    """Writes and opens an untrained network of dense layers, from "input" to "output".

    `widths` is the number of inputs, and then of each layer's units.
    """
    hidden, final = (choose("activation", a, get_args(Activation)) for a in (activation, last))
    _native.write_network(os.fsencode(path), array("q", widths).tobytes(), hidden, final, seed)
    return Model(path)
