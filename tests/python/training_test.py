"""Training, and the files that a model is written to."""

import ctypes
import subprocess
import sys

import inlay
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).normal(size=(70, 3))
Y = X @ [[1.0], [-2.0], [0.5]] + 3


@pytest.fixture
def linear(tmp_path):
    return inlay.new_network(tmp_path / "linear.tflite", [3, 1])


def test_a_short_batch_follows_the_formulas(linear):
    trainer = inlay.Trainer(linear, optimizer="sgd", learning_rate=0.1, batch_size=8)
    matrix, bias = trainer.weights
    before, weights = matrix.value.copy(), np.arange(5.0)
    errors = X[:5] @ before.T - Y[:5]
    loss = trainer.step(X[:5], {"output": Y[:5, 0]}, weights)
    assert loss == pytest.approx(np.mean(weights * errors[:, 0] ** 2), 1e-5)
    assert_allclose(matrix.value, before - 0.1 * 2 / 5 * (weights * errors.T) @ X[:5], 1e-5)
    assert (trainer.steps, trainer.learning_rate) == (1, pytest.approx(0.1))
    del trainer
    assert bias.value == pytest.approx(-0.1 * 2 * np.mean(weights * errors.T), 1e-5)


def test_a_gradient_of_the_callers_own(linear):
    trainer = inlay.Trainer(linear, loss="host_gradient", batch_size=4)
    trainer.inputs["input"][...] = X[:4]
    trainer.forward()
    assert_allclose(trainer.outputs["output"], X[:4] @ trainer.weights[0].value.T, 1e-5)
    trainer.labels["output"][...] = 1
    trainer.backward()
    assert_allclose(trainer.weights[0].gradient[0], X[:4].sum(0), 1e-5)
    trainer.apply()
    assert trainer.gradient_norm == pytest.approx(np.hypot(np.linalg.norm(X[:4].sum(0)), 4), 1e-5)


def test_fitting_serving_and_exporting(linear, tmp_path):
    trainer = inlay.Trainer(linear, optimizer="sgd", learning_rate=0.2)
    serving = trainer.session()
    losses = trainer.fit(X, Y, epochs=20)
    assert losses[0] > 1 and losses[-1] < 1e-6 and trainer.evaluate(X, Y) < 1e-6
    trainer.export(tmp_path / "tuned.circle")
    del trainer
    for session in (serving, inlay.Session(tmp_path / "tuned.circle")):
        assert_allclose(session(X)["output"], Y, atol=1e-3)


def test_classes_with_a_frozen_layer(tmp_path):
    model = inlay.new_network(tmp_path / "m.tflite", [3, 32, 2], last="softmax")
    objectives = {"output": inlay.Objective("sparse")}
    trainer = inlay.Trainer(model, objectives=objectives, last_layers=1, learning_rate=0.1)
    assert [weight.value.shape for weight in trainer.weights] == [(2, 32), (2,)]
    trainer.fit(X, X[:, 0] > 0, epochs=30)
    assert_array_equal(trainer.session()(X)["output"].argmax(1), X[:, 0] > 0)


def test_a_checkpoint_resumes_exactly(linear, tmp_path):
    first, second = inlay.Trainer(linear), inlay.Trainer(linear)
    first.fit(X, Y)
    first.save(tmp_path / "checkpoint")
    second.load(tmp_path / "checkpoint")
    assert first.fit(X, Y, epochs=2, shuffle=False) == second.fit(X, Y, epochs=2, shuffle=False)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.step(X, Y), inlay.ShapeError, "batch_size is 32"),
        (lambda t: t.fit(X, Y[1:]), inlay.ShapeError, r"\[69, 70\]"),
        (lambda t: t.fit(X[:0], Y[:0]), inlay.ShapeError, "no examples"),
        (lambda t: t.fit(X.T, Y), inlay.ShapeError, r"\(examples, 3\)"),
        (lambda t: t.fit({}, Y), inlay.ArgumentError, "'input'"),
        (lambda t: t.fit(X, Y * np.nan), inlay.DataError, "loss"),
        (lambda t: t.backward(), inlay.ArgumentError, "forward"),
        (lambda t: t.load("absent"), inlay.FileError, "absent"),
        (lambda t: (t.cancel(), t.fit(X, Y)), inlay.Cancelled, "cancelled"),
    ],
)
def test_a_failure_leaves_the_weights(linear, call, error, message):
    trainer = inlay.Trainer(linear)
    before = trainer.evaluate(X, Y)
    with pytest.raises(error, match=message):
        call(trainer)
    assert trainer.evaluate(X, Y) == before


def test_wrong_options(linear):
    with pytest.raises(TypeError, match="no option 'lr'"):
        inlay.Trainer(linear, lr=1)
    with pytest.raises(inlay.ArgumentError, match="choose from sgd, adam, adamw"):
        inlay.Trainer(linear, optimizer="lion")
    with pytest.raises(inlay.ArgumentError, match="nothing_here"):
        inlay.Trainer(linear, freeze="nothing_here")


def test_compiled_code_gives_the_sessions_answers(linear, tmp_path):
    folder = tmp_path / "a" / "b"
    files = linear.compile("m", folder, shapes={"input": (5, 3)}, isa="portable")
    assert sorted(files) == sorted(folder.iterdir()) == [folder / "m.c", folder / "m.h"]
    subprocess.run(["cc", "-shared", "-fPIC", "m.c", "-lm", "-o", "m.so"], cwd=folder, check=True)
    code, memory = ctypes.CDLL(folder / "m.so"), np.zeros(1 << 20, np.uint8)
    state = ctypes.c_void_p(-memory.ctypes.data // 64 * -64)
    code.m_input.restype = code.m_output.restype = ctypes.POINTER(ctypes.c_float)
    code.m_init(state)
    np.ctypeslib.as_array(code.m_input(state, 0), (5, 3))[...] = X[:5]
    assert code.m_run(state) == 0
    output = np.ctypeslib.as_array(code.m_output(state, 0), (5, 1))
    assert_array_equal(output, inlay.Session(linear, isa="portable")(X[:5])["output"])


def test_compiling_a_trainer(linear, tmp_path):
    linear.compile("m", tmp_path, train={"batch_size": 4}, main=True)
    assert "m_train" in (tmp_path / "m.h").read_text() and (tmp_path / "m_main.c").exists()
    with pytest.raises(inlay.ArgumentError, match="cannot name C code"):
        linear.compile("../m", tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_converting(linear, tmp_path):
    linear.convert(tmp_path / "fixed.tflite", shapes={"input": (70, 3)})
    session = inlay.Session(tmp_path / "fixed.tflite")
    assert session.inputs.info(0).declared_shape == (70, 3)
    assert_array_equal(session(X)["output"], inlay.Session(linear)(X)["output"])


def test_the_command(policy):
    def command(*arguments):
        return subprocess.run([sys.executable, "-m", "inlay", *arguments], capture_output=True)

    assert inlay.__version__.encode() in command("--version").stdout
    assert b"probability" in command("run", policy, "--inputs", policy.with_suffix(".csv")).stdout
    assert command("run").returncode == 2
