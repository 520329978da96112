"""Keyword arguments that several classes take, and their forms for the extension."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, get_args

from . import _native
from ._errors import ArgumentError
from ._tensors import Shape

# The order of each is that of the library's enum.
Executor: TypeAlias = Literal["linear", "dataflow", "parallel"]
Loss: TypeAlias = Literal["none", "mse", "categorical", "sparse", "binary", "host_gradient"]
Reduction: TypeAlias = Literal["mean", "sum"]
Optimizer: TypeAlias = Literal["sgd", "adam", "adamw"]
Schedule: TypeAlias = Literal["constant", "step", "cosine"]
Activation: TypeAlias = Literal["none", "relu", "tanh", "sigmoid", "gelu", "elu", "softmax"]

Key: TypeAlias = str | int
"""A name in the signature, a name in the file, or a position."""
Shapes: TypeAlias = Mapping[str, Sequence[int]] | Mapping[int, Sequence[int]]


class RunOptions(TypedDict, total=False):
    """How a session or a trainer runs. Only `isa` and `seed` can change a result."""

    threads: int
    isa: str
    executor: Executor
    seed: int
    timeout: float | None


@dataclass(frozen=True)
class Objective:
    """One output's part in the total loss."""

    loss: Loss
    from_logits: bool = False
    weight: float = 1.0


class TrainOptions(TypedDict, total=False):
    """The settings of `inlay train`, with the same names and defaults."""

    batch_size: int
    loss: Loss
    from_logits: bool
    reduction: Reduction
    objectives: Mapping[str, Objective]
    optimizer: Optimizer
    learning_rate: float
    momentum: float
    beta1: float
    beta2: float
    epsilon: float
    weight_decay: float
    clip_norm: float
    clip_value: float
    schedule: Schedule
    decay_steps: int
    decay_factor: float
    final_factor: float
    warmup_steps: int
    freeze: Sequence[str]
    frozen_ops: Sequence[int]
    trainable_tensors: Sequence[int]
    last_layers: int
    restore_weights: bool
    frozen_as_in_file: bool


def choose(what: str, name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise ArgumentError(f"there is no {what} {name!r}; choose from {', '.join(names)}")
    return names.index(name)


def isa_number(name: str) -> int:
    return choose("instruction set", name, _native.instruction_sets())


def listed(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def shape_of(sizes: Iterable[int]) -> Shape:
    return tuple(map(operator.index, sizes))


def _check_keys(given: Iterable[str], known: Mapping[str, object]) -> None:
    for key in given:
        if key not in known:
            raise TypeError(f"there is no option {key!r}; choose from {', '.join(known)}")


def session_settings(
    signature: str | None, options: RunOptions, all_tensors: bool = False
) -> tuple[object, ...]:
    _check_keys(options, RunOptions.__annotations__)
    return (
        signature,
        options.get("threads", 1),
        isa_number(options.get("isa", "best")),
        choose("executor", options.get("executor", "linear"), get_args(Executor)),
        options.get("seed", 0),
        all_tensors,
    )


def train_settings(options: Mapping[str, Any]) -> dict[str, object]:
    _check_keys(options, TrainOptions.__annotations__)
    settings = dict(options)
    enums = {"loss": Loss, "reduction": Reduction, "optimizer": Optimizer, "schedule": Schedule}
    for key in enums.keys() & options.keys():
        settings[key] = choose(key, options[key], get_args(enums[key]))
    for key in ("frozen_ops", "trainable_tensors"):
        settings[key] = shape_of(options.get(key, ()))
    settings["freeze"] = listed(options.get("freeze", ()))
    settings["objectives"] = tuple(
        (str(output), choose("loss", each.loss, get_args(Loss)), each.from_logits, each.weight)
        for output, each in options.get("objectives", {}).items()
    )
    return settings
