"""A case is a folder with a SavedModel, inputs for it, and TensorFlow's answers."""

import json
import shutil

import numpy as np
import tensorflow as tf

SAMPLES = 2
RANDOM = np.random.default_rng(0)


def floats(*shape, low=-2.0, high=2.0, dtype=np.float32):
    return RANDOM.uniform(low, high, (SAMPLES, *shape)).astype(dtype)


def integers(*shape, low=0, high=10, dtype=np.int32):
    return RANDOM.integers(low, high, (SAMPLES, *shape)).astype(dtype)


def strings(*shape, among):
    return RANDOM.choice(np.array([s.encode() for s in among]), (SAMPLES, *shape))


def weights(*shape):
    return RANDOM.normal(0, 0.5, shape).astype(np.float32)


def spec(name, samples, free_batch=False):
    shape = [None, *samples.shape[2:]] if free_batch else samples.shape[1:]
    return tf.TensorSpec(shape, tf.string if samples.dtype.kind == "S" else samples.dtype, name)


def save_function(folder, function, inputs, kept=(), free_batch=False):
    """`function` takes the inputs by name and gives a dict. `kept` are its variables and tables."""
    module = tf.Module()
    module.kept = list(kept)
    specs = {name: spec(name, samples, free_batch) for name, samples in inputs.items()}
    signature = tf.function(function).get_concrete_function(**specs)
    tf.saved_model.save(module, str(folder / "saved_model"), signatures=signature)


def record(folder, inputs, signature="serving_default"):
    """Runs the samples in order on the model as it loads from its files."""
    model = tf.saved_model.load(str(folder / "saved_model"))
    call = model.signatures[signature]
    runs = [call(**{k: tf.constant(v[i]) for k, v in inputs.items()}) for i in range(SAMPLES)]
    answers = {name: np.stack([run[name].numpy() for run in runs]) for name in runs[0]}
    np.savez(folder / "inputs.npz", **inputs)
    np.savez(
        folder / "expected.npz",
        **{k: v.astype(bytes) if v.dtype == object else v for k, v in answers.items()},
    )
    facts = {"signature": signature, "atol": 2e-5, "rtol": 2e-4, "tags": [tf.__version__]}
    (folder / "case.json").write_text(json.dumps(facts))


def export(root, name, make):
    """`make` saves a model in a folder, and returns its inputs and perhaps a signature's name."""
    folder = root / name
    if (folder / "case.json").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    made = make(folder)
    record(folder, *(made if isinstance(made, tuple) else (made,)))
    print("exported", name, flush=True)
