"""Ways of building and saving a graph: TensorFlow 1's, control flow, assets and checkpoints."""

import contextlib
import functools

import numpy as np
import tensorflow as tf
from case import floats, integers, save_function, spec, strings, weights

CASES = {}
v1 = tf.compat.v1
SIGNS = np.array([True, False])


@contextlib.contextmanager
def old_graph(with_functions):
    (v1.enable_control_flow_v2 if with_functions else v1.disable_control_flow_v2)()
    try:
        with tf.Graph().as_default():
            yield
    finally:
        v1.enable_control_flow_v2()


def numbered(results):
    return {f"y{i:02}": y for i, y in enumerate(tf.nest.flatten(results))}


def save_session(folder, make, inputs, with_functions):
    with old_graph(with_functions), v1.Session() as session:
        given = {k: v1.placeholder(spec(k, v).dtype, v.shape[1:], k) for k, v in inputs.items()}
        outputs = numbered(make(folder, **given))
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(str(folder / "saved_model"))
        signature = v1.saved_model.predict_signature_def(given, outputs)
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": signature},
            v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
            main_op=tf.group(v1.tables_initializer(), v1.local_variables_initializer()),
        )
        builder.save()
    return inputs


def session_case(**inputs):
    """Saved twice: with Switch and Merge nodes, and with If and While."""

    def add(make):
        for style, with_functions in ("switch", False), ("functions", True):
            CASES[f"graph-{make.__name__.replace('_', '-')}-{style}"] = functools.partial(
                save_session, make=make, inputs=inputs, with_functions=with_functions
            )

    return add


def module_case(make):
    CASES["graph-" + make.__name__.replace("_", "-")] = make


def variable(*shape, **options):
    return v1.Variable(weights(*shape), use_resource=False, **options)


@session_case(x=floats(2, 3), p=SIGNS, k=integers(high=4))
def branches(_, x, p, k):
    w = variable(3, 3)
    for _layer in range(3):
        x, t = tf.cond(p, lambda x=x: (x @ w, tf.tanh(x)), lambda x=x: (-x, tf.ones([2, 3])))
        x = x + t
    inner = tf.cond(k > 1, lambda: tf.cond(p, lambda: x * 2, lambda: x[::-1]), lambda: x + w[0])
    chosen = tf.case([(k < 1, lambda: x), (k < 3, lambda: x * x)], default=lambda: inner)
    with tf.control_dependencies([tf.Assert(k >= 0, [k, x])]):
        checked = tf.identity(chosen)
    return checked, tf.switch_case(k, [lambda: x, lambda: inner, lambda: chosen - 1])


@session_case(x=floats(3), n=integers(low=2, high=6))
def loops(_, x, n):
    w = variable(3)

    def outer(i, a):
        def inner(j, b):
            return j + 1, tf.cond(j % 2 > 0, lambda: b * w, lambda: b + x)

        return i + 1, tf.tanh(tf.while_loop(lambda j, _: j < i, inner, [0, a])[1])

    def repeat():
        return tf.while_loop(lambda i, _: i < n, outer, [0, x])

    return repeat(), tf.cond(n > 3, lambda: repeat()[1] * 2, lambda: x)


@session_case(x=floats(5, 3))
def scans(_, x):
    w = variable(3, 3)
    scanned = tf.scan(lambda h, row: tf.tanh(tf.linalg.matvec(w, h) + row), x, tf.zeros(3))
    return scanned, tf.map_fn(lambda row: tf.reduce_sum(row) * row, x), tf.foldl(tf.add, x)


@session_case(x=floats(2, 3))
def trained_loop(_, x):
    w = v1.Variable(weights(3, 3), use_resource=True)

    def step(i, h):
        return i + 1, tf.cond(i > 0, lambda: tf.tanh(h @ w), lambda: h * 2)

    y = tf.while_loop(lambda i, _: i < 3, step, [0, x])[1]
    v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
    return y


@session_case(x=floats(2), p=SIGNS)
def counters(_, x, p):
    total = v1.Variable(weights(2), use_resource=True)
    calls = v1.Variable(0, use_resource=True, collections=[v1.GraphKeys.LOCAL_VARIABLES])
    added = tf.cond(p, lambda: total.assign_add(x) + 0, lambda: total.assign_sub(x) * 2)
    with tf.control_dependencies([added, calls.assign_add(1)]):
        return added, total.read_value(), calls.read_value()


@session_case(words=strings(4, among=["a", "b", "c", "d"]))
def vocabulary(folder, words):
    (folder / "words.txt").write_text("c\na\nb\n")
    lines = tf.lookup.TextFileInitializer(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    rows = v1.get_variable("rows", [4, 3], partitioner=v1.fixed_size_partitioner(2, axis=1))
    return tf.gather(rows, v1.lookup.StaticHashTable(lines, 3).lookup(words))


def save_again(folder, wrap, inputs):
    """Loads what is in the folder, and saves it inside another model."""
    loaded = tf.saved_model.load(str((folder / "saved_model").rename(folder / "inner")))
    call = loaded.signatures["serving_default"]
    save_function(folder, lambda **given: numbered(wrap(call(**given))), inputs, [loaded])
    return inputs


@module_case
def old_inside_new(folder):
    inputs = CASES["graph-counters-switch"](folder)
    return save_again(folder, lambda results: results, inputs)


@module_case
def assets_saved_twice(folder):
    (folder / "words.txt").write_text("c\na\nb\n")
    lines = tf.lookup.TextFileInitializer(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    table, rows = tf.lookup.StaticVocabularyTable(lines, 2), tf.Variable(weights(5, 2))
    inputs = {"words": strings(6, among=list("abcdef"))}

    def look_up(words):
        return {"y": tf.gather(rows, table.lookup(words))}

    save_function(folder, look_up, inputs, [table, rows])
    return save_again(folder, lambda results: results["y"] * 2, inputs)


@module_case
def small_shards(folder):
    module = tf.Module()
    module.kept = [tf.Variable(weights(*shape)) for shape in [(70, 9), (9, 130), (3, 130, 2)]]

    def apply(x):
        return numbered([x @ module.kept[0] @ module.kept[1], module.kept[2] * 1])

    inputs = {"x": floats(2, 70)}
    policy = tf.train.experimental.MaxShardSizePolicy(1000)
    tf.saved_model.save(
        module,
        str(folder / "saved_model"),
        tf.function(apply).get_concrete_function(spec("x", inputs["x"])),
        tf.saved_model.SaveOptions(experimental_sharding_callback=policy),
    )
    return inputs


@module_case
def variables_in_loops(folder):
    a, b = tf.Variable(weights(3)), tf.Variable(weights(3))
    turns, flag = tf.Variable(0), tf.Variable(True)

    @tf.function(jit_compile=True)
    def step(x):
        return tf.tanh(x * a)

    def apply(x, n):
        for i in tf.range(n):
            if i % 2 == 0 and flag:
                turns.assign_add(1)
                continue
            x = step(x) + b
            if tf.reduce_sum(x) > 4:
                break
        tf.print(x, output_stream="file:///dev/null")
        return numbered([x, turns + 0, tf.debugging.check_numerics(x, "x")])

    inputs = {"x": floats(3), "n": integers(low=3, high=8)}
    save_function(folder, apply, inputs, [a, b, turns, flag])
    return inputs
