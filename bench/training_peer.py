"""TensorFlow's and PyTorch's side of training.py, which has the protocol:

    python training_peer.py PEER LAYERS_FILE BATCH_FILE BATCH_SIZE RATE

Each builds the layers from its own ops, and takes Adam's fastest form.
"""

import importlib
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Step = Callable[[], float]


def forward(net: Any, values: dict[int, Any], apply: Callable[..., Any], relu: Any) -> Any:
    """Up to the logits."""
    for op in net["ops"]:
        y = apply(op, *[values.get(i) for i in op["inputs"]])
        values[op["output"]] = relu[op["activation"]](y) if op["activation"] else y
    return y


def tensorflow_step(net: Any, x: Any, labels: Any, rate: float, xla: bool) -> Step:
    tf = importlib.import_module("tensorflow")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    order = {"CONV_2D": (1, 2, 3, 0), "DEPTHWISE_CONV_2D": (1, 2, 3, 0), "FULLY_CONNECTED": (1, 0)}
    weights = {
        index: tf.Variable(w.transpose(order[kind]) if w.ndim > 1 else w)
        for index, (kind, w) in net["weights"].items()
    }
    moments = [(tf.Variable(w * 0), tf.Variable(w * 0)) for w in weights.values()]
    count = tf.Variable(0.0)

    def apply(op: Any, x: Any, w: Any = None, bias: Any = None) -> Any:
        strides, padding = [1, op["stride"], op["stride"], 1], "SAME" if op["same"] else "VALID"
        if op["kind"] == "ADD":
            return x + w
        if op["kind"] == "MEAN":
            return tf.reduce_mean(x, [1, 2])
        if op["kind"] == "FULLY_CONNECTED":
            y = x @ w
        elif op["kind"] == "CONV_2D":
            y = tf.nn.conv2d(x, w, strides, padding)
        else:
            y = tf.nn.depthwise_conv2d(x, w, strides, padding)
        return y if bias is None else tf.nn.bias_add(y, bias)

    def step(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = forward(
                net, {**weights, net["input"]: x}, apply, {1: tf.nn.relu, 3: tf.nn.relu6}
            )
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        gradients = tape.gradient(loss, list(weights.values()))
        t = count.assign_add(1.0)
        powers = {"beta1_power": 0.9**t, "beta2_power": 0.999**t}
        for w, (m, v), g in zip(weights.values(), moments, gradients, strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=w.handle,
                m=m.handle,
                v=v.handle,
                grad=g,
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                epsilon=1e-7,
                **powers,
            )
        return loss

    compiled, batch = tf.function(step, jit_compile=xla), (tf.constant(x), tf.constant(labels))
    return lambda: float(compiled(*batch))


def torch_step(net: Any, x: Any, labels: Any, rate: float, channels_last: bool) -> Step:
    torch = importlib.import_module("torch")
    functional = torch.nn.functional
    torch.set_num_threads(1)
    layout = torch.channels_last if channels_last else torch.contiguous_format

    def tensor(array: Any, order: tuple[int, ...]) -> Any:
        t = torch.tensor(array)
        return t.permute(order).contiguous(memory_format=layout) if t.ndim == 4 else t

    weights = {
        index: tensor(w, (0, 3, 1, 2) if kind == "CONV_2D" else (3, 0, 1, 2)).requires_grad_()
        for index, (kind, w) in net["weights"].items()
    }
    optimizer = torch.optim.Adam(weights.values(), rate, eps=1e-7, fused=True)
    x, labels = tensor(x, (0, 3, 1, 2)), torch.tensor(labels).long()

    def apply(op: Any, x: Any, w: Any = None, bias: Any = None) -> Any:
        if op["kind"] == "ADD":
            return x + w
        if op["kind"] == "MEAN":
            return x.mean((2, 3))
        if op["kind"] == "FULLY_CONNECTED":
            return functional.linear(x, w, bias)
        # Padding on both sides needs no copy. With a stride it moves each window by one pixel.
        padding = w.shape[2] // 2 if op["same"] else 0
        return functional.conv2d(x, w, bias, op["stride"], padding, groups=x.shape[1] // w.shape[1])

    def step() -> float:
        optimizer.zero_grad()
        relu = {1: torch.relu_, 3: lambda y: functional.relu6(y, inplace=True)}
        loss = functional.cross_entropy(
            forward(net, {**weights, net["input"]: x}, apply, relu), labels
        )
        loss.backward()
        optimizer.step()
        return float(loss.item())

    return step


def main() -> None:
    peer, layers, batch_file, batch_size, rate = sys.argv[1:]
    net = pickle.loads(Path(layers).read_bytes())
    numbers, size = np.fromfile(batch_file, np.float32), int(batch_size)
    x, labels = numbers[:-size].reshape(size, *net["shape"]), numbers[-size:].view(np.int32)
    build = tensorflow_step if peer.startswith("TensorFlow") else torch_step
    step = build(net, x, labels, float(rate), peer.endswith(("XLA", "channels last")))
    print(step(), step(), flush=True)
    for line in sys.stdin:
        times = [time.perf_counter()]
        while len(times) == 1 or times[-1] < times[0] + float(line):
            step()
            times.append(time.perf_counter())
        print(*np.diff(times), flush=True)


if __name__ == "__main__":
    main()
