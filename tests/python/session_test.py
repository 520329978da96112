"""Running: values, views, bindings, resizing, strings and state."""

import pickle

import inlay
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.array([[1, 2, 3]], np.float32)
ROWS = np.arange(12, dtype=np.float32).reshape(4, 3)


def test_a_call_takes_names_or_positions_and_returns_copies(scaled):
    session = inlay.Session(scaled)
    first = session(X, y=X)
    second = session(**{"x:0": 0 * X, "1": X})
    assert list(first) == list(session.outputs) == ["sum", "minus"]
    assert_array_equal(first["sum"], np.float32([[2, 6, 12]]), strict=True)
    assert_array_equal(second["sum"], X)


def test_numbers_fill_inputs_of_one_element(policy):
    session = inlay.Session(policy)
    arrays = {name: np.full_like(session.inputs[name], 7) for name in session.inputs}
    assert session(**dict.fromkeys(arrays, 7)) == session(**arrays)
    assert session(**dict.fromkeys(arrays, 7.0)) == session(**arrays)
    for number in (7.5, 2**63, float("nan")):
        with pytest.raises(inlay.DataError, match="callee_users"):
            session.run(callee_users=number)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float64),
        lambda a: a.astype(np.int32),
        lambda a: a.repeat(2, 1)[:, ::2],
    ],
)
def test_any_form_of_an_array_gives_the_same_result(scaled, form):
    session = inlay.Session(scaled, shapes={"x": (4, 3), "y": (4, 3)})
    assert_array_equal(session(form(ROWS), ROWS)["sum"], ROWS * [2, 3, 4])


def test_a_value_that_would_change_is_refused(quantized):
    session = inlay.Session(quantized)
    assert_array_equal(session([[3, 4, 5, -1]])["real"], [[0, 0.5, 1, -2]])
    assert session.inputs.info("x").quantization.scales == [0.5]
    for value in (0.5, 128, "1", None, 1j):
        with pytest.raises(inlay.DataError, match="'x' takes int8"):
            session([[value] * 4])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s(X), TypeError, "'y' is missing"),
        (lambda s: s(X, X, X), TypeError, "3 inputs"),
        (lambda s: s(X, x=X), TypeError, "'x' is given twice"),
        (lambda s: s.run(z=X), TypeError, r"no input 'z'; choose from \['x', 'y'\]"),
        (lambda s: s(X[0], X), inlay.ShapeError, "as many axes"),
        (lambda s: s.inputs[2], KeyError, "no input 2"),
        (lambda s: s.outputs["x"], KeyError, "no output 'x'"),
        (lambda s: s.resize({"x": (1, 2)}), inlay.ShapeError, "MUL"),
        (lambda s: s.resize({"x": (-1, 3)}), inlay.Error, "input 'x'"),
        (lambda s: s.resize({"x": (1,) * 9}), inlay.LimitError, "9 axes"),
        (lambda s: s.resize({"x": (2**40, 3)}), inlay.LimitError, "input 'x'"),
        (lambda s: s.inputs.bind("x", ROWS), inlay.ArgumentError, r"float32\[4, 3\]"),
        (lambda s: s.inputs.bind("x", ROWS.T[:1, :3]), inlay.ArgumentError, "contiguous"),
        (lambda s: s.outputs.bind(0, np.broadcast_to(X, (1, 3))), ValueError, "writeable"),
        (lambda s: setattr(s, "timeout", -1), ValueError, "seconds"),
        (pickle.dumps, TypeError, "pickle"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_session_working(scaled, call, error, message):
    session = inlay.Session(scaled)
    with pytest.raises(error, match=message):
        call(session)
    assert_array_equal(session(X, X)["minus"], -X)


def test_opening_errors(scaled, tmp_path):
    with pytest.raises(OSError, match=r"absent\.tflite"):
        inlay.Model(tmp_path / "absent.tflite")
    with pytest.raises(inlay.ModelError, match="truncated"):
        inlay.Model(scaled[:100])
    with pytest.raises(inlay.ArgumentError, match="'serving_default'"):
        inlay.Session(scaled, "other")
    with pytest.raises(inlay.ArgumentError, match="portable"):
        inlay.Session(scaled, isa="sse")
    with pytest.raises(TypeError, match="no option 'thread'"):
        inlay.Session(scaled, thread=2)


def test_views_are_the_sessions_memory(scaled):
    session = inlay.Session(scaled)
    x, minus = session.inputs["x"], session.outputs["minus"]
    x[...] = X
    session.run()
    assert_array_equal(minus, -X)
    session.inputs["x"] = 2 * X
    session.resize({"x": X.shape})
    session.run()
    assert_array_equal([x, minus], [2 * X, -2 * X])


def test_bound_arrays_are_read_and_written_in_place(scaled):
    session = inlay.Session(scaled)
    x, minus = X.copy(), np.zeros_like(X)
    session.inputs.bind("x", x)
    session.outputs.bind("minus", minus)
    x += 1
    session(y=ROWS)  # The resize of another input keeps both.
    assert_array_equal(minus, -X - 1)
    assert np.shares_memory(session.inputs["x"], x)
    session.run(x=X)  # This ends a binding, and leaves the array alone.
    assert_array_equal([x, minus], [X + 1, -X])
    session.outputs.bind("minus", None)
    session.run(x=x)
    assert_array_equal(minus, -X)


def test_a_resize_keeps_the_other_inputs(scaled):
    session = inlay.Session(scaled)
    session.inputs["y"] = X
    session.run(x=ROWS)
    assert_array_equal(session.outputs["sum"], ROWS * [1, 2, 3] + X)
    assert session.outputs.info("sum").declared_shape == (-1, 3)
    assert session(ROWS[:0], X)["sum"].shape == (0, 3)


def test_planning_waits_for_shapes_that_work(needs_four):
    session = inlay.Session(needs_four)
    with pytest.raises(inlay.ShapeError, match="RESHAPE"):
        session.run()
    assert_array_equal(session(np.arange(8))["rows"], np.arange(8).reshape(2, 4))


def test_strings_of_any_length_and_bytes(picks_words):
    session = inlay.Session(picks_words)
    session.inputs["at"] = [2, 0]
    session.run(words=["né", "b", b"a\0\0"])
    assert session.outputs["picked"].tolist() == [b"a\0\0", "né".encode()]
    session.run(words=np.array([b"x" * 5000, b"", b"y"]))
    assert session.outputs["picked"].tolist() == [b"y", b"x" * 5000]
    with pytest.raises(inlay.DataError, match="GATHER"):
        session.run(at=[0, 3])
    with pytest.raises(inlay.DataError, match="not int"):
        session.run(words=[1])


def test_state_lasts_until_a_reset(recurrent):
    session = inlay.Session(recurrent)
    assert [session(2)["y"].item() for _ in range(3)] == [2, 4, 6]
    assert session.state == {"h": 6}
    session.reset()
    assert session(1)["y"] == 1


def test_signatures_share_state(remembers):
    model = inlay.Model(remembers)
    assert model.signatures == ["set", "get"]
    setter = inlay.Session(model, "set")
    getter = inlay.Session(model, "get", share_state=setter)
    setter([4, 5])
    del setter, model
    assert_array_equal(getter()["value"], [4, 5])


def test_all_tensors(scaled):
    assert_array_equal(inlay.Session(scaled, all_tensors=True)(X, X)["product"], X * X)
