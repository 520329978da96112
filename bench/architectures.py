"""Common architectures as their users write them in Keras, at batch 1, with untrained weights."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers, ops

VOCABULARY = 4096


def image(side: int) -> Any:
    return keras.Input((side, side, 3), batch_size=1)


def classifier(application: Any, **options: Any) -> Any:
    """Gives logits: a softmax over 1,000 untrained classes would hide wrong answers."""
    return application(weights=None, input_tensor=image(224), classifier_activation=None, **options)


def unet() -> Any:
    """Four levels, of 16 to 128 channels, around 256; 128 by 128 pixels in three classes."""

    def block(x: Any, channels: int) -> Any:
        for _ in range(2):
            x = layers.Conv2D(channels, 3, padding="same", use_bias=False)(x)
            x = layers.ReLU()(layers.BatchNormalization()(x))
        return x

    x = pixels = image(128)
    skips = []
    for channels in (16, 32, 64, 128):
        skips.append(block(x, channels))
        x = layers.MaxPool2D()(skips[-1])
    x = block(x, 256)
    for skip in reversed(skips):
        x = layers.Conv2DTranspose(skip.shape[-1], 2, strides=2)(x)
        x = block(layers.Concatenate()([x, skip]), skip.shape[-1])
    return keras.Model(pixels, layers.Conv2D(3, 1, activation="softmax")(x))


def tcn() -> Any:
    """Six residual blocks of causal, dilated convolutions; 256 steps of 64 channels."""
    series = keras.Input((256, 9), batch_size=1)
    x = layers.Conv1D(64, 1)(series)
    for dilation in (1, 2, 4, 8, 16, 32):
        y = x
        for _ in range(2):
            y = layers.Conv1D(64, 3, padding="causal", dilation_rate=dilation)(y)
            y = layers.ReLU()(layers.BatchNormalization()(y))
        x = layers.ReLU()(x + y)
    return keras.Model(series, layers.Dense(12)(layers.GlobalAveragePooling1D()(x)))


def gru() -> Any:
    """Two layers of 128 units, over 100 frames of 40 features."""
    frames = keras.Input((100, 40), batch_size=1)
    x = layers.GRU(128)(layers.GRU(128, return_sequences=True)(frames))
    return keras.Model(frames, layers.Dense(12)(x))


class ClassTokenAndPositions(layers.Layer):  # type: ignore[misc]
    def build(self, shape: tuple[int, int, int]) -> None:
        self.token = self.add_weight((1, 1, shape[2]), "random_normal")
        self.positions = self.add_weight((1, shape[1] + 1, shape[2]), "random_normal")

    def call(self, patches: Any) -> Any:
        return ops.concatenate([self.token, patches], axis=1) + self.positions


def vit() -> Any:
    """ViT-Tiny: 12 layers of width 192 and 3 heads, over 196 patches and a class token."""
    width, heads = 192, 3
    pixels = image(224)
    x = layers.Reshape((-1, width))(layers.Conv2D(width, 16, strides=16)(pixels))
    x = ClassTokenAndPositions()(x)
    for _ in range(12):
        y = layers.LayerNormalization(epsilon=1e-6)(x)
        x = x + layers.MultiHeadAttention(heads, width // heads)(y, y)
        y = layers.LayerNormalization(epsilon=1e-6)(x)
        x = x + layers.Dense(width)(layers.Dense(4 * width, activation="gelu")(y))
    x = layers.LayerNormalization(epsilon=1e-6)(x)
    return keras.Model(pixels, layers.Dense(1000)(x[:, 0]))


class RotaryAttention(layers.Layer):  # type: ignore[misc]
    """Causal attention with rotary positions, in which groups of heads share keys and values."""

    def __init__(self, width: int, heads: int, groups: int) -> None:
        super().__init__()
        self.heads, self.groups, self.depth = heads, groups, width // heads
        sizes = width, groups * self.depth, groups * self.depth, width
        self.query, self.key, self.value, self.out = (
            layers.Dense(size, use_bias=False) for size in sizes
        )

    def rotate(self, x: Any) -> Any:
        rates = 10000.0 ** (-np.arange(0, self.depth, 2) / self.depth)
        angles = np.tile(np.outer(np.arange(x.shape[1]), rates), 2)[:, None].astype(np.float32)
        low, high = ops.split(x, 2, axis=-1)
        return x * np.cos(angles) + ops.concatenate([-high, low], axis=-1) * np.sin(angles)

    def call(self, x: Any) -> Any:
        length = x.shape[1]
        query, key, value = (
            ops.reshape(project(x), (1, length, -1, self.depth))
            for project in (self.query, self.key, self.value)
        )
        key, value = (
            ops.repeat(shared, self.heads // self.groups, axis=2)
            for shared in (self.rotate(key), value)
        )
        scores = ops.einsum("bqhd,bkhd->bhqk", self.rotate(query), key) * self.depth**-0.5
        # The usual -1e9 would take the whole range of an int8 tensor.
        future = np.triu(np.full((length, length), -30, np.float32), 1)
        mixed = ops.einsum("bhqk,bkhd->bqhd", ops.softmax(scores + future), value)
        return self.out(ops.reshape(mixed, (1, length, -1)))


def decoder() -> Any:
    """Six Llama-style layers of width 256 read 128 tokens, and give the next one's logits."""
    width, hidden = 256, 688
    tokens = keras.Input((128,), batch_size=1, dtype="int32")
    x = layers.Embedding(VOCABULARY, width, keras.initializers.RandomNormal(stddev=1))(tokens)
    for _ in range(6):
        x = x + RotaryAttention(width, heads=8, groups=2)(layers.RMSNormalization()(x))
        y = layers.RMSNormalization()(x)
        gate = layers.Dense(hidden, activation="silu", use_bias=False)(y)
        x = x + layers.Dense(width, use_bias=False)(gate * layers.Dense(hidden, use_bias=False)(y))
    x = layers.RMSNormalization()(x)
    return keras.Model(tokens, layers.Dense(VOCABULARY, use_bias=False)(x[:, -1]))


ARCHITECTURES: dict[str, Callable[[], Any]] = {
    "unet": unet,
    "tcn": tcn,
    "mobilenet_v3": lambda: classifier(keras.applications.MobileNetV3Large),
    "efficientnet_b0": lambda: classifier(keras.applications.EfficientNetB0),
    "densenet_121": lambda: classifier(keras.applications.DenseNet121),
    "gru": gru,
    "decoder": decoder,
    "vit": vit,
}
