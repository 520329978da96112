"""Keras models, written so that Keras 2 and Keras 3 both take them."""

import functools

import numpy as np
import tensorflow as tf
from case import RANDOM, floats, integers, save_function, strings

keras = tf.keras
L = keras.layers
KERAS_3 = hasattr(keras, "ops")
PREFIX = "keras3-" if KERAS_3 else "keras2-"
WORDS = ["a", "the", "cat", "sat", "unheard of", "", "mat"]
CASES = {}


def unsettle(model):
    """Fresh biases, scales and statistics are zeros and ones, which would hide mistakes."""
    for w in model.weights:
        if "float32" in str(w.dtype) and len(w.shape) == 1:
            w.assign(w.numpy() + RANDOM.uniform(-0.2, 0.2, w.shape).astype(np.float32))


def save(folder, layers, inputs):
    ports = {
        name: L.Input(
            x.shape[2:], dtype="string" if x.dtype.kind == "S" else x.dtype.name, name=name
        )
        for name, x in inputs.items()
    }
    results = layers(**ports)
    model = keras.Model(list(ports.values()), results)
    unsettle(model)
    if not KERAS_3:
        model.save(folder / "saved_model")
    elif all(x.dtype.kind != "S" for x in inputs.values()):
        model.export(str(folder / "saved_model"), verbose=False)
    else:
        save_function(folder, lambda **x: model([x[k] for k in inputs]), inputs, [model], True)
    return inputs


def case(**inputs):
    def add(layers):
        name = PREFIX + layers.__name__.replace("_", "-")
        CASES[name] = functools.partial(save, layers=layers, inputs=inputs)

    return add


def chain(x, *layers):
    for layer in layers:
        x = layer(x)
    return x


@case(x=floats(2, 9, 5))
def recurrent(x):
    y, h, c = L.LSTM(6, return_sequences=True, return_state=True, go_backwards=True)(x)
    both = L.Bidirectional(L.GRU(4, return_sequences=True), merge_mode="sum")(y)
    old = L.GRU(3, reset_after=False)(both)
    return [old, h, c, L.SimpleRNN(4)(x), L.LSTM(3, unroll=True)(x), L.GRU(6)(x, initial_state=h)]


@case(x=integers(3, 7, high=6))
def masked_gru(x):
    words = L.Embedding(6, 8, mask_zero=True)(x)
    rows = L.GRU(5, return_sequences=True)(words)
    cells = L.RNN([L.LSTMCell(4), L.GRUCell(3)])(rows)
    return [cells, L.GlobalAveragePooling1D()(L.TimeDistributed(L.Dense(2))(rows))]


@case(x=floats(2, 3, 6, 6, 2))
def conv_lstm(x):
    return L.ConvLSTM2D(3, 3, padding="same", return_sequences=True)(x)


@case(x=floats(2, 24, 4))
def conv1d(x):
    y = chain(
        x,
        L.Conv1D(8, 3, padding="causal", dilation_rate=2),
        L.BatchNormalization(),
        L.ReLU(),
        L.SeparableConv1D(6, 5, padding="same", depth_multiplier=2),
        L.MaxPooling1D(2),
        L.DepthwiseConv1D(3, dilation_rate=2),
        L.Conv1DTranspose(4, 3, strides=2),
        L.AveragePooling1D(3, 2, "same"),
        L.UpSampling1D(2),
        L.ZeroPadding1D((1, 2)),
        L.Cropping1D((2, 1)),
    )
    return [y, L.GlobalMaxPooling1D()(y)]


@case(x=floats(2, 13, 12, 4))
def conv2d(x):
    y = chain(
        x,
        L.Conv2D(8, (3, 2), strides=2, padding="same"),
        L.PReLU(shared_axes=[1, 2]),
        L.Conv2D(8, 3, dilation_rate=(2, 1), padding="same"),
        L.GroupNormalization(2),
        L.SeparableConv2D(6, 3, dilation_rate=2, padding="same"),
        L.Conv2DTranspose(4, 3, strides=2, padding="same"),
        L.BatchNormalization(),
        L.UpSampling2D(2, interpolation="bilinear"),
        L.AveragePooling2D(3, 2, "same"),
        L.UpSampling2D((2, 1)),
        L.SpatialDropout2D(0.3),
        L.Cropping2D(1),
    )
    return [y, L.Conv2D(6, 3, groups=2)(x), L.Conv2DTranspose(2, 2)(x)]


@case(x=floats(2, 6, 7, 8, 2))
def conv3d(x):
    return chain(
        x,
        L.Conv3D(4, 3, padding="same"),
        L.BatchNormalization(),
        L.MaxPooling3D((1, 2, 2)),
        L.Conv3DTranspose(3, 2, strides=2),
        L.AveragePooling3D(3, 2, "same"),
        L.UpSampling3D(2),
        L.ZeroPadding3D(1),
    )


@case(x=integers(2, 10, high=30))
def causal_attention(x):
    y = L.Embedding(30, 16, mask_zero=True)(x)
    for _ in range(2):
        attended = L.MultiHeadAttention(2, 8)(y, y, use_causal_mask=True)
        y = L.LayerNormalization()(L.Add()([y, attended]))
        wide = L.Dense(32, "gelu")(y)
        y = L.LayerNormalization(epsilon=1e-6)(L.Add()([y, L.Dense(16)(wide)]))
    return L.Dense(30, "softmax")(y)


@case(x=floats(2, 5, 6), y=floats(2, 4, 6))
def other_attention(x, y):
    results = [L.Attention(use_scale=True)([x, y]), L.AdditiveAttention()([x, y])]
    results.append(L.EinsumDense("abc,cde->abde", (5, 2, 3), bias_axes="de")(x))
    results.append(L.Dot(2, normalize=True)([x, y]))
    if KERAS_3:
        results += [L.GroupQueryAttention(4, 4, 2)(x, y), L.RMSNormalization()(x)]
    return results


@case(x=floats(3, 12, low=-6, high=6))
def activations(x):
    names = [
        "elu",
        "selu",
        "softplus",
        "softsign",
        "swish",
        "gelu",
        "mish",
        "hard_sigmoid",
        "exponential",
        "linear",
    ]
    if KERAS_3:
        names += [
            "celu",
            "glu",
            "hard_silu",
            "hard_tanh",
            "hard_shrink",
            "leaky_relu",
            "log_sigmoid",
            "log_softmax",
            "relu6",
            "soft_shrink",
            "sparse_plus",
            "sparsemax",
            "squareplus",
            "tanh_shrink",
        ]
    layers = [L.Activation(name) for name in names]
    layers += [L.ReLU(3.0, 0.1, 0.5), L.ELU(0.5), L.UnitNormalization(), L.Softmax(axis=0)]
    return [layer(x) for layer in layers]


@case(x=floats(3, 4), y=floats(3, 4))
def merging(x, y):
    merges = L.Average, L.Maximum, L.Minimum, L.Multiply, L.Subtract, L.Concatenate
    shaped = chain(x, L.RepeatVector(3), L.Permute((2, 1)), L.Masking(), L.Reshape((2, -1)))
    return [merge()([x, y]) for merge in merges] + [chain(y, L.GaussianNoise(1.0)), shaped]


@case(x=floats(4, 3), n=integers(4, 1, high=6, dtype=np.int64))
def numeric_preprocessing(x, n):
    normalize = L.Normalization()
    normalize.adapt(floats(20, 3)[0])
    results = [normalize(x), L.Discretization([-1.0, 0.0, 0.5])(x), L.Hashing(7)(n)]
    results.append(L.Discretization([-1.0, 1.0], output_mode="multi_hot")(x))
    return results + [
        L.CategoryEncoding(6, output_mode=mode)(n) for mode in ("one_hot", "multi_hot", "count")
    ]


@case(
    word=strings(4, 1, among=WORDS),
    words=strings(4, 3, among=WORDS),
    n=integers(4, 2, low=-3, high=9, dtype=np.int64),
)
def lookups(word, words, n):
    vocabulary = ["cat", "the", "mat"]
    indices = L.StringLookup(vocabulary=vocabulary, mask_token="", num_oov_indices=2)(words)
    results = [
        indices,
        L.StringLookup(vocabulary=vocabulary, output_mode="one_hot")(word),
        L.StringLookup(vocabulary=vocabulary, output_mode="multi_hot")(words),
        L.StringLookup(vocabulary=vocabulary, output_mode="count")(words),
        L.StringLookup(vocabulary=vocabulary, invert=True)(n),
        L.IntegerLookup(vocabulary=[7, 2, 5], num_oov_indices=3)(n),
        L.IntegerLookup(vocabulary=[7, 2, 5], output_mode="multi_hot")(n),
        L.Hashing(11)(words),
        L.Hashing(11, mask_value="", salt=[3, 5])(words),
        L.Embedding(6, 3)(indices),
    ]
    return {f"y{i}": y for i, y in enumerate(results)}


@case(x=strings(4, 1, among=["The cat, sat!", "", " a  MAT\tcat's mat ", "naïve the the"]))
def text_vectorization(x):
    make = functools.partial(L.TextVectorization, vocabulary=["cat", "the", "mat", "the the"])
    numbers = make(output_sequence_length=5)(x)
    pooled = L.GlobalAveragePooling1D()(L.Embedding(6, 3)(numbers))
    bags = [make(output_mode="multi_hot")(x), make(output_mode="count", split=None)(x)]
    return {f"y{i}": y for i, y in enumerate([numbers, pooled, *bags])}


@case(x=floats(2, 14, 11, 3, low=0, high=255))
def image_preprocessing(x):
    y = chain(x, L.Rescaling(1 / 127.5, -1), L.RandomFlip(), L.RandomRotation(0.1))
    methods = "bilinear", "nearest", "bicubic"
    return [L.Resizing(9, 17, method)(y) for method in methods] + [
        L.CenterCrop(8, 6)(y),
        L.Resizing(6, 8, crop_to_aspect_ratio=True)(y),
    ]


def application(name, size, **options):
    def layers(x):
        make = getattr(keras.applications, name)
        body = make(weights=None, input_tensor=x, classes=10, classifier_activation=None, **options)
        return body.output

    layers.__name__ = name.lower()
    case(x=floats(1, size, size, 3, low=0, high=1))(layers)


application("MobileNetV3Small", 64)
application("EfficientNetB0", 64)
if KERAS_3:
    application("MobileNetV2", 96, alpha=0.35)
    application("ResNet50V2", 32)
    application("ConvNeXtTiny", 32)
