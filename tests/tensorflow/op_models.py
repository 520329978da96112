"""Functions of tf.math, tf.nn and the like, a family to a model."""

import functools

import numpy as np
import tensorflow as tf
from case import floats, integers, save_function, strings, weights

CASES = {}
m, nn, raw = tf.math, tf.nn, tf.raw_ops
WORDS = ["", "a", "ab", "abc", "four", "seven..", "a longer one, of more than 32 bytes in all"]


def save(folder, make, inputs):
    """`make` gives a list of results; or a function that does, and what that needs kept."""
    function, kept = make(folder) if "folder" in make.__code__.co_varnames else (make, [])

    def numbered(**given):
        return {f"y{i:02}": y for i, y in enumerate(tf.nest.flatten(function(**given)))}

    save_function(folder, numbered, inputs, kept)
    return inputs


def case(**inputs):
    def add(make):
        name = "ops-" + make.__name__.replace("_", "-")
        CASES[name] = functools.partial(save, make=make, inputs=inputs)

    return add


@case(x=floats(40, low=-4, high=4), unit=floats(40, low=-0.99, high=0.99))
def unary(x, unit):
    anywhere = """abs asinh atan ceil cos cosh erf erfc exp expm1 floor log_sigmoid negative
        reciprocal rint round sigmoid sign sin sinh softplus softsign square tan tanh"""
    odd = tf.math.log(x) / tf.round(x)
    return [
        [getattr(m, name)(x) for name in anywhere.split()],
        [f(unit) for f in (m.acos, m.asin, m.atanh, m.log1p)],
        [f(tf.abs(x) + 1) for f in (m.acosh, m.log, m.rsqrt, m.sqrt)],
        [f(unit * 1e-6) * 1e6 for f in (m.log1p, m.expm1, m.sinh, m.asinh, m.atanh)],
        [f(odd) for f in (m.is_nan, m.is_inf, m.is_finite)],
        [f(x * 30) for f in (nn.softplus, nn.selu, nn.elu, nn.relu6, nn.leaky_relu, nn.silu)],
        [nn.gelu(x), nn.gelu(x, approximate=True), m.erfc(x * 2) / m.erfc(x * 2 + 0.1)],
    ]


@case(x=floats(3, 5), y=floats(5), i=integers(3, 5, low=-50, high=50), j=integers(5, low=1))
def binary(x, y, i, j):
    both = """add subtract multiply maximum minimum floordiv floormod squared_difference equal
        not_equal less less_equal greater greater_equal truediv"""
    bits, holes = tf.bitwise, tf.round(y)
    return [
        [getattr(m, name)(a, b) for name in both.split() for a, b in ((x, y), (i, j))],
        [f(x, holes) for f in (m.atan2, m.divide_no_nan, m.multiply_no_nan)],
        [f(holes, tf.abs(x)) for f in (m.xlogy, m.xlog1py, m.xdivy)],
        [tf.abs(x) ** y, x**2, i**2, tf.truncatediv(i, j), tf.truncatemod(i, j)],
        [raw.Mod(x=x, y=y), tf.add_n([x, x * x, -x]), tf.clip_by_value(x, y - 1, y)],
        [f(i, j) for f in (bits.bitwise_and, bits.bitwise_or, bits.bitwise_xor)],
        [bits.left_shift(i, j), bits.right_shift(i, j), bits.invert(i)],
        [m.logical_xor(x > 0, y > 0), tf.where(x > 0, i, j), tf.clip_by_norm(x, 1.0)],
        [raw.ClipByValue(t=i, clip_value_min=-3, clip_value_max=9)],
        [raw.Select(condition=x[:, 0] > 0, x=i, y=-i), raw.ApproximateEqual(x=x, y=x + 1e-6)],
        [tf.cast(x * 40, t) for t in (tf.int8, tf.int64, tf.bool, tf.float16, tf.float64)],
    ]


@case(x=floats(4, 6, dtype=np.float64), h=floats(4, 6, dtype=np.float16))
def other_floats(x, h):
    return [
        [tf.exp(x), tf.sqrt(tf.abs(x)), tf.floor(x * 3), tf.tanh(x), nn.relu(x), tf.abs(x) ** x],
        [tf.reduce_sum(x, 1), tf.reduce_mean(x), tf.reduce_max(x, 0), tf.argmax(x, 1)],
        [tf.matmul(x, x, transpose_b=True), nn.softmax(x), tf.sigmoid(x), tf.round(x)],
        [h + h, nn.relu(h), tf.reduce_max(h, 1), tf.argmin(h, 0)],
    ]


@case(x=floats(3, 4, 5), i=integers(3, 4, high=4))
def reductions(x, i):
    reduce = m.reduce_sum, m.reduce_mean, m.reduce_prod, m.reduce_max, m.reduce_min
    more = m.reduce_std, m.reduce_logsumexp, m.reduce_euclidean_norm, m.count_nonzero
    return [
        [f(x, axis) for f in reduce + more for axis in (None, -1, [0, 2])],
        [f(i, 1, keepdims=True) for f in reduce],
        [m.reduce_all(i > 0, 0), m.reduce_any(i > 2), tf.argmax(x, 1), tf.argmin(i, -1, tf.int32)],
        [tf.cumsum(x, 1, True, True), m.cumprod(x, 2), m.cumprod(i, 0, True, True), nn.l2_loss(x)],
        [nn.moments(x, [1]), tf.norm(x, 1, 1), m.l2_normalize(x, 1), nn.log_softmax(x, 1)],
        [m.top_k(x, 3), tf.sort(x, 1), tf.argsort(x), m.in_top_k(i[:, 0], x[:, 0], 2)],
        [nn.sparse_softmax_cross_entropy_with_logits(i, x)],
        [nn.softmax_cross_entropy_with_logits(nn.softmax(-x), x)],
        [nn.sigmoid_cross_entropy_with_logits(tf.sigmoid(-x), x)],
        [tf.searchsorted(tf.sort(x), -x, side) for side in ("left", "right")],
        [tf.searchsorted(tf.sort(i), i + 1, side, tf.int64) for side in ("left", "right")],
        [
            tf.searchsorted([[-1.0, 0.0, 0.0, 1.0]], tf.round(x[0, :1]), s)
            for s in ("left", "right")
        ],
    ]


@case(x=floats(2, 4, 6, 4), i=integers(2, 3, high=4), n=integers(high=4))
def movement(x, i, n):
    square = x[:, :, :4, 0]
    return [
        [x[1, ::-1, None, ..., 1:-1], x[:, n], tf.slice(x, [0, n, 1, 0], [2, 1, -1, 2])],
        [tf.split(x, [1, -1, 2], 2), tf.unstack(x, axis=1), tf.stack([i, i], -1), tf.size(x)],
        [tf.roll(x, [1, -8], [1, 2]), tf.roll(x, n, 2), tf.reverse(x, [0, -1]), tf.ones_like(i)],
        [tf.pad(i, [[1, 0], [2, 1]], mode, 7) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")],
        [tf.gather(x, i, axis=2), tf.gather(x, i, batch_dims=1), tf.gather_nd(square, i % 2)],
        [tf.one_hot(i - 1, 3, 2.0, -1.0, axis=1), tf.repeat(i, 2, 1), tf.tile(i, [2, 2])],
        [nn.space_to_depth(x, 2), nn.depth_to_space(x, 2), tf.broadcast_to(i, [2, 2, 3])],
        [tf.reverse_sequence(x, i[:, 0], 1), tf.sequence_mask(i, 5), tf.linspace(0.0, x[0, 0], 4)],
        [tf.linalg.band_part(x, 1, 0), tf.linalg.band_part(x, -1, 1), tf.linalg.trace(square)],
        [tf.linalg.diag(i), tf.linalg.diag_part(x), tf.linalg.set_diag(square, x[..., 0, 0])],
        [tf.eye(3) * x[0, 0, 0, 0], tf.linalg.tensor_diag(i[0]), tf.shape_n([x, square])],
        [tf.bitcast(x, tf.int32), tf.ensure_shape(i, [2, None]), tf.meshgrid(i[0], i[1])],
        [tf.range(5.0, 1.0, -0.7) + x[0, 0, 0, 0], tf.debugging.check_numerics(x, "x")],
        [m.invert_permutation(tf.argsort(x[0, 0, 0])), tf.identity_n([x, i])],
    ]


@case(x=floats(5, 3), i=integers(5, high=4))
def scatters(x, i):
    at, table = i[:, None], x[:4] * 2
    combine = "add", "sub", "max", "min", "update"
    segments = "sum", "prod", "max", "min", "mean", "sqrt_n"
    ordered = tf.concat([tf.sort(i[:4]), [5]], 0)
    parts = tf.dynamic_partition(x, i % 2, 2)
    return [
        [getattr(tf, f"tensor_scatter_nd_{name}")(table, at, x) for name in combine],
        [getattr(m, f"unsorted_segment_{name}")(x, i, 4) for name in segments],
        [getattr(m, f"segment_{name}")(x, ordered) for name in segments[:5]],
        [tf.scatter_nd(at, x, [4, 3]), m.bincount(i, x[:, 0], 4, 4), m.bincount(i, minlength=4)],
        [m.bincount(tf.stack([i, i // 2]), minlength=4, maxlength=4, axis=-1, binary_output=True)],
        [tf.reduce_sum(tf.boolean_mask(x, i > 1), 0), tf.reduce_max(tf.unique_with_counts(i)[2])],
        [tf.dynamic_stitch(tf.dynamic_partition(tf.range(5), i % 2, 2), [parts[0], -parts[1]])],
        [raw.TensorStridedSliceUpdate(input=x, begin=[1], end=[5], strides=[2], value=x[:2] * 3)],
        [tf.sparse.to_dense(tf.sparse.from_dense(i)), m.confusion_matrix(i, i // 2, 4)],
    ]


@case(a=floats(2, 3, 4), b=floats(2, 4, 5), c=floats(4, 4), i=integers(3, 3))
def products(a, b, c, i):
    return [
        [a @ b, a @ c, tf.matmul(b, a, True, True), tf.matmul(c, c, adjoint_a=True), i @ i],
        [tf.tensordot(a, b, [[0, 2], [0, 1]]), tf.linalg.matvec(a, c[0])],
        [tf.einsum(e, a, b) for e in ("bij,bjk->bki", "bij,cjk->ikbc")],
        [tf.einsum(e, a, b) for e in ("bij,bjk->bik", "bij,bjk->", "bij,bjk->bijk", "aij,bjk->j")],
        [tf.einsum(e, c) for e in ("ii->i", "ii", "ij->ji", "ij->j")],
        [tf.einsum("...j,jk->...k", a, c), tf.einsum("bij,jj,bjk->ik", a, c, b)],
        [tf.einsum("...ij,...jk->...ik", a[:, None], b), tf.einsum("i,j->ij", c[0], c[1])],
    ]


@case(x=floats(2, 9, 8, 4))
def images(x):
    w, margins = weights(3, 2, 4, 6), [[0, 0], [1, 2], [1, 0], [0, 0]]
    scale, offset, mean = weights(3, 4)
    resize = tf.compat.v1.image.resize
    methods = "bilinear", "nearest", "bicubic", "area", "lanczos3", "gaussian", "mitchellcubic"
    modes, transforms = ("CONSTANT", "NEAREST", "REFLECT", "WRAP"), weights(2, 8) * 3
    transforms[:, 6:] /= 100

    def project(interpolation, mode):
        given = {"transforms": transforms, "output_shape": [7, 10], "fill_value": 0.5}
        return raw.ImageProjectiveTransformV3(
            images=x, interpolation=interpolation, fill_mode=mode, **given
        )

    return [
        [nn.conv2d(x, w, [2, 1], margins), nn.conv2d(x, w, 1, "SAME", dilations=[2, 3])],
        [nn.atrous_conv2d(x, w, 2, "SAME"), nn.depthwise_conv2d(x, w, [1, 2, 2, 1], margins)],
        [nn.conv2d_transpose(x, weights(3, 3, 2, 4), [2, 18, 15, 2], 2, "SAME")],
        [nn.max_pool2d(x, 3, 2, margins), nn.avg_pool2d(x, [3, 2], [1, 2], "SAME")],
        [raw.MaxPoolV2(input=x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID")],
        [nn.pool(x, [2, 2], "MAX", dilations=[2, 2]), nn.local_response_normalization(x, 1)],
        [tf.compat.v1.nn.fused_batch_norm(x, scale, offset, mean, mean**2, is_training=False)[0]],
        [tf.compat.v1.nn.fused_batch_norm(x, scale, offset)],
        [nn.bias_add(x, weights(9), "NCHW"), tf.image.per_image_standardization(x)],
        [tf.image.resize(x, size, method) for method in methods for size in ([5, 13], [18, 3])],
        [tf.image.resize(x, [4, 3], antialias=True), tf.image.resize_with_pad(x, 6, 9)],
        [resize(x, [5, 13], k, corners) for k in range(4) for corners in (False, True)],
        [tf.image.extract_patches(x, [1, 3, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME")],
        [project(k, mode) for k in ("NEAREST", "BILINEAR") for mode in modes],
        [tf.image.rgb_to_grayscale(x[..., :3]), tf.image.rot90(x), tf.image.sobel_edges(x)],
    ]


@case(x=floats(2, 40), corners=floats(12, 2), scores=floats(12, low=0, high=1))
def signals_and_boxes(x, corners, scores):
    boxes, image, fake = tf.concat([corners, corners + 2], 1), tf.image, tf.quantization
    spectra = [tf.signal.stft(x, 12, 7, length) for length in (16, 12)]
    chosen = image.non_max_suppression(boxes, scores, 20, 0.3)
    soft = image.non_max_suppression_with_scores(boxes, scores, 3, 0.9, 0.1, 0.5)
    limits = {"iou_threshold": 0.2, "score_threshold": 0.6, "pad_to_max_output_size": True}
    return [
        [f(s) for s in spectra for f in (tf.abs, m.real, lambda s: m.imag(m.conj(s) * 2))],
        [m.angle(tf.complex(x, 1.0)), tf.reduce_sum(chosen * tf.range(tf.size(chosen))), soft],
        raw.NonMaxSuppressionV4(boxes=boxes, scores=scores, max_output_size=9, **limits),
        [fake.fake_quant_with_min_max_args(x, -1.1, 1.7, 4, True)],
        [fake.fake_quant_with_min_max_vars_per_channel(corners, [-1.0, 0.2], [1.0, 2.0])],
        [tf.linalg.diag(x[:, :3], k=-1), tf.linalg.diag_part(boxes, k=1)],
        [tf.linalg.set_diag(boxes, scores[:4], k=-2), tf.linalg.tensor_diag_part(boxes[:4])],
        [tf.sparse.sparse_dense_matmul(tf.sparse.from_dense(nn.relu(x)), x, True)],
        [tf.sparse.segment_sqrt_n(boxes, [3, 1, 1], [0, 0, 2], 4)],
        [tf.RaggedTensor.from_row_splits(boxes, [0, 5, 5, 12]).to_tensor(-1.0, shape=[4, 6, 4])],
    ]


@case(x=floats(2, 4, 7, 6))
def channels_first(x):
    w, first = weights(3, 2, 4, 5), {"data_format": "NCHW"}
    scale, offset, mean = weights(3, 4)

    @tf.function(jit_compile=True)  # TensorFlow's own CPU kernels lack this layout.
    def compiled(x):
        norm = tf.compat.v1.nn.fused_batch_norm
        return [
            nn.conv2d(x, w, [2, 1], [[0, 0], [0, 0], [1, 2], [1, 0]], **first),
            nn.depthwise_conv2d(x, w, [1, 1, 2, 2], "SAME", **first),
            nn.conv2d_transpose(x, weights(3, 3, 2, 4), [2, 2, 14, 11], 2, "SAME", **first),
            nn.max_pool2d(x, [3, 2], 2, "SAME", **first),
            nn.avg_pool2d(x, 2, [2, 1], "VALID", **first),
            norm(x, scale, offset, mean, mean**2, is_training=False, **first)[0],
            nn.depth_to_space(x, 2, **first),
        ]

    return compiled(x)


@case(x=floats(5, 3), n=integers(low=2, high=5))
def lists(x, n):
    def grown():
        array = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        for t in tf.range(n):
            array = array.write(t, x[t] * 2)
        return tf.reduce_sum(array.stack(), 0), array.size()

    def unshaped():
        array = tf.TensorArray(tf.float32, 5, infer_shape=False)
        for t in tf.range(5):
            array = array.write(t, x[t]) if x[t, 0] > 0 else array.write(t, -x[t])
        return array.stack(), array.concat(), array.gather([3, 1]), array.read(n)

    return [
        [tf.map_fn(tf.tanh, x), tf.scan(lambda a, b: a * b + 1, x, reverse=True)],
        [tf.foldl(tf.maximum, x), unshaped(), grown()],
        [tf.TensorArray(tf.float32, 5).scatter([4, 0, 1, 3, 2], x).stack()],
    ]


@case(x=floats(2, 3), i=integers(2, high=4))
def variables(folder):
    table, count = tf.Variable(weights(4, 3)), tf.Variable(3, dtype=tf.int64)

    def function(x, i):
        tf.debugging.assert_less(i, 4)
        rows, seen = tf.IndexedSlices(x, i), []
        for name in "add", "sub", "mul", "max", "min", "update":
            getattr(table, f"scatter_{name}")(rows)
            seen.append(table * 1)
        table.scatter_div(tf.IndexedSlices(2.0, i))
        table.scatter_nd_add(i[:, None], x)
        table[1:3, 0].assign(x[0, :2])
        table.assign_sub(table / 4)
        return [seen, count.assign_add(2), tf.gather(table, i), table.gather_nd(i[None] % 3)]

    return function, [table, count]


@case(s=strings(2, 6, among=WORDS), n=integers(5, low=-999, high=999, dtype=np.int64))
def tables(folder):
    lookup, text = tf.lookup, tf.strings
    (folder / "words.txt").write_bytes(b"ab\t7\t0.5\r\nfour\t-2\t1e3\r\nseven..\t11\t-4\r\n")
    path, line = str(folder / "words.txt"), lookup.TextFileIndex.LINE_NUMBER
    columns = lookup.TextFileInitializer(path, tf.string, 0, tf.float32, 2)
    names = lookup.TextFileInitializer(path, tf.int64, line, tf.string, 0)
    kept = [
        lookup.StaticHashTable(columns, -1.0),
        lookup.StaticHashTable(names, "none"),
        lookup.StaticVocabularyTable(
            lookup.TextFileInitializer(path, tf.string, 0, tf.int64, 1), 4
        ),
        lookup.experimental.MutableHashTable(tf.string, tf.int64, -1),
        lookup.experimental.MutableHashTable(tf.int64, tf.float32, [0.5, 1.5]),
    ]
    kept[3].insert(["a", "abc"], np.int64([5, 6]))

    def function(s, n):
        seen = [kept[3].lookup(s), kept[4].lookup(n % 4)]
        kept[3].insert(s[0, :5], n)
        kept[3].remove(s[1, :1])
        kept[4].insert(n % 4, tf.cast(tf.stack([n, -n], 1), tf.float32))
        return [
            [kept[0].lookup(s), kept[1].lookup(n % 4), kept[2].lookup(s), kept[2].size()],
            [seen, kept[3].lookup(s), kept[3].size(), kept[4].lookup(n % 5)],
            [text.to_hash_bucket_fast(s, 1000), text.to_hash_bucket_strong(s, 1000, [1, 2])],
            [text.as_string(n, width=5, fill=fill) for fill in " 0"],
            [text.as_string(n), text.length(s), text.join([s[0], s[1], "end"], ", ")],
            [tf.where(s == "a", "b", s), tf.concat([s[0], ["x"]], 0)],
        ]

    return function, kept


@case(seed=integers(2, high=1000), x=floats(2, 5))
def stateless_random(seed, x):
    random = tf.random
    return [
        [random.stateless_uniform([3, 3], seed), random.stateless_normal([7], seed)],
        [random.stateless_uniform([6], seed, -3, 40, tf.int32), random.split(seed, 3)],
        [random.stateless_categorical(x, 3, seed), nn.experimental.stateless_dropout(x, 0.5, seed)],
    ]
