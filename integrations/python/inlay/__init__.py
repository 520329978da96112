"""Runs, trains and compiles .tflite, .circle and SavedModel models.

>>> session = inlay.Session("classifier.tflite")
>>> outputs = session(image=pixels)
"""

from ._errors import (
    ArgumentError,
    Cancelled,
    DataError,
    Error,
    FileError,
    LimitError,
    ModelError,
    OutOfMemory,
    ShapeError,
    TimedOut,
    UnsupportedError,
)
from ._model import Model, new_network
from ._native import version as __version__
from ._options import Objective, RunOptions, TrainOptions
from ._session import Inputs, Session, Tensors
from ._tensors import Quantization, TensorInfo
from ._trainer import Trainer, Weight
from .interpreter import Interpreter

__all__ = [
    "ArgumentError",
    "Cancelled",
    "DataError",
    "Error",
    "FileError",
    "Inputs",
    "Interpreter",
    "LimitError",
    "Model",
    "ModelError",
    "Objective",
    "OutOfMemory",
    "Quantization",
    "RunOptions",
    "Session",
    "ShapeError",
    "TensorInfo",
    "Tensors",
    "TimedOut",
    "TrainOptions",
    "Trainer",
    "UnsupportedError",
    "Weight",
    "__version__",
    "new_network",
]
