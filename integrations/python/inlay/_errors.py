"""An exception for each of the library's statuses."""


class Error(RuntimeError):
    """The message names the file, the tensor or op, the cause, and what to do."""

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "inlay"  # As a traceback should show it.


class OutOfMemory(Error, MemoryError):
    """An allocation failed."""


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class ModelError(Error, ValueError):
    """The file is damaged, or is not a model."""


class UnsupportedError(Error):
    """The model is valid, but needs an op or a type that inlay lacks."""


class ArgumentError(Error, ValueError):
    """The call was wrong, as with an unknown name."""


class ShapeError(Error, ValueError):
    """Shapes do not fit together."""


class DataError(Error, ValueError):
    """There is a fault in the values, such as an index out of range."""


class LimitError(Error):
    """The model is past a stated limit, which the message names."""


class Cancelled(Error):
    """cancel() stopped the run."""


class TimedOut(Error, TimeoutError):
    """The run passed its timeout."""


_BY_STATUS: dict[int, type[Error]] = {
    1: OutOfMemory,
    2: FileError,
    3: ModelError,
    4: UnsupportedError,
    5: ArgumentError,
    6: ShapeError,
    7: DataError,
    8: LimitError,
    9: Cancelled,
    10: TimedOut,
}


def from_status(status: int, message: str) -> Error:
    """The extension calls this."""
    return _BY_STATUS.get(status, Error)(message)
