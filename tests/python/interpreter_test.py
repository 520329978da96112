"""The same scripts, through LiteRT's Interpreter and inlay's."""

import inlay.interpreter
import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

X = np.array([[1, 2, 3]], np.float32)
ROWS = np.arange(12, dtype=np.float32).reshape(4, 3)


def plain(value):
    """Comparable with ==, types and order included."""
    if isinstance(value, dict):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist()
    return type(value), value


def agree(model, script, **options):
    def results(module):
        kernels = module.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        i = module.Interpreter(
            model_content=model, experimental_op_resolver_type=kernels, **options
        )
        return [plain(result) for result in script(i)]

    assert results(inlay.interpreter) == results(litert)


@pytest.mark.parametrize("name", ["scaled", "quantized", "picks_words", "finds", "remembers"])
def test_details(name, request):
    def script(i):
        yield i.get_signature_list(), i._get_full_signature_list(), i._get_ops_details()
        yield [i.get_tensor_details(subgraph) for subgraph in range(i.num_subgraphs())]
        i.allocate_tensors()
        yield i.get_input_details(), i.get_output_details()

    agree(request.getfixturevalue(name), script)


def test_resizing_and_views(scaled):
    def script(i):
        yield i.get_tensor(0)
        i.resize_tensor_input(1, [4, 3], strict=True)
        yield i.get_input_details(), i.get_output_details()
        i.allocate_tensors()
        i.set_tensor(np.int32(1), np.asfortranarray(ROWS))
        i.tensor(2)()[...] = X
        i.allocate_tensors()
        i.invoke()
        yield i.get_output_details(), i.get_tensor(4), i.tensor(5)(), i.get_tensor(1)

    agree(scaled, script, num_threads=2)


def test_preserved_tensors(scaled):
    def script(i):
        i.allocate_tensors()
        i.set_tensor(1, X)
        i.set_tensor(2, X)
        i.invoke()
        yield [i.get_tensor(detail["index"]) for detail in i.get_tensor_details()]

    agree(scaled, script, experimental_preserve_all_tensors=True)


def test_shapes_that_depend_on_data(finds):
    def script(i):
        i.allocate_tensors()
        for count in (3, 9):
            i.set_tensor(0, np.arange(4096) < count)
            i.invoke()
            yield i.get_output_details(), i.get_tensor(1)

    agree(finds, script)


def test_strings(picks_words):
    def script(i):
        i.resize_tensor_input(0, [2])
        i.allocate_tensors()
        i.set_tensor(1, np.int32([1, 0]))
        for words in (np.array(["né", "ab"]), np.array([b"x" * 999, b"\0a"], object)):
            i.set_tensor(0, words)
            i.invoke()
            yield i.get_tensor(2)

    agree(picks_words, script)


def test_recurrent_state(recurrent):
    def script(i):
        i.allocate_tensors()
        i.set_tensor(0, X[:, 1:2])
        for between in (i.invoke, i.reset_all_variables, lambda: i.set_tensor(4, X[:, 2:])):
            between()
            i.invoke()
            yield i.get_tensor(4), i.get_tensor(5)

    agree(recurrent, script)


def test_signature_runner(scaled):
    def script(i):
        runner = i.get_signature_runner()
        for x in (X, ROWS, ROWS + 1, X[0]):
            yield runner(y=X, x=x), runner.get_input_details(), runner.get_output_details()
        yield i.get_tensor(4)

    agree(scaled, script)


def test_signatures_share_variables_which_a_reset_keeps(remembers):
    def script(i):
        yield i.get_signature_runner("set")(x=X[0, :2])
        i.reset_all_variables()
        yield i.get_signature_runner("get")()

    agree(remembers, script)


def ready(i):
    i.allocate_tensors()
    return i


def resized(i, shape):
    ready(i).resize_tensor_input(1, shape)
    return i


MISTAKES = [
    lambda i: type(i)(),
    lambda i: type(i)("absent.tflite"),
    lambda i: type(i)(model_content=b"not a model at all"),
    lambda i: type(i)(model_content="text"),
    lambda i: type(i)("a", b"b"),
    lambda i: type(i)("a", num_threads=0),
    lambda i: type(i)("a", experimental_op_resolver_type=1),
    lambda i: i.invoke(),
    lambda i: i.set_tensor(1, X),
    lambda i: i.get_tensor(4),
    lambda i: i.tensor(1)(),
    lambda i: i.get_tensor_details(1),
    lambda i: ready(i).set_tensor(1, X.astype(np.float64)),
    lambda i: ready(i).set_tensor(1, X.tolist()),
    lambda i: ready(i).set_tensor(1, X[0]),
    lambda i: ready(i).set_tensor(1, ROWS),
    lambda i: ready(i).set_tensor(99, X),
    lambda i: ready(i).set_tensor(1.0, X),
    lambda i: ready(i).get_tensor(-1),
    lambda i: ready(i).get_tensor("x"),
    lambda i: ready(i).get_tensor(1, 1),
    lambda i: i.resize_tensor_input(99, [1, 3]),
    lambda i: i.resize_tensor_input(1, [[1, 3]]),
    lambda i: i.resize_tensor_input(1, [-1, 3]),
    lambda i: i.resize_tensor_input(1, [1, 6], strict=True),
    lambda i: i.resize_tensor_input(1, [3], strict=True),
    lambda i: resized(i, [4, 3]).invoke(),
    lambda i: resized(i, [4, 3]).set_tensor(1, ROWS),
    lambda i: resized(i, [1, 2]).allocate_tensors(),
    lambda i: i.get_signature_runner("other"),
    lambda i: i.get_signature_runner()(x=X),
    lambda i: i.get_signature_runner()(x=X, z=X),
    lambda i: i.get_signature_runner()(x=X, y=X.astype(np.int32)),
    lambda i: i.get_signature_runner()(x=X[:, :2], y=X),
]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_the_same_type(scaled, mistake):
    with pytest.raises((ValueError, RuntimeError, TypeError)) as theirs:
        mistake(litert.Interpreter(model_content=scaled))
    with pytest.raises(theirs.type):
        mistake(inlay.Interpreter(model_content=scaled))
