"""Views that outlive their memory's owner, threads, and runs that are stopped."""

import gc
import os
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import inlay
import numpy as np
import pytest
from numpy.testing import assert_array_equal

# So large that freeing it unmaps it, and a stale pointer faults.
LARGE = np.ones((3_000_000, 3), np.float32)
FOREVER = 2**62


def test_a_view_outlives_a_resize_and_its_session(scaled):
    session = inlay.Session(bytearray(scaled), threads=2)
    session.run(x=LARGE)
    view = session.outputs["minus"]
    part = view[-1]
    session.run(x=LARGE[:2])
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 0
    del session, view
    gc.collect()
    assert_array_equal(part, [-1, -1, -1])


def test_a_bound_array_lives_as_long_as_its_binding(scaled):
    session = inlay.Session(scaled, shapes={"x": LARGE.shape})
    array = LARGE.copy()
    alive = weakref.ref(array)
    session.inputs.bind("x", array)
    with pytest.raises(ValueError, match="cannot resize"):
        array.resize(1)
    del array
    session.run()
    assert session.outputs["minus"][-1, -1] == -1
    del session
    assert alive() is None


def test_a_read_only_array_stays_so_when_bound(scaled):
    session = inlay.Session(scaled)
    session.inputs.bind("x", np.frombuffer(bytes(12), np.float32).reshape(1, 3))
    assert not session.inputs["x"].flags.writeable


def test_an_output_that_moves_is_a_copy(finds):
    session = inlay.Session(finds)
    found = []
    for count in (1, 4096, 0, 7):
        session.run(np.arange(4096) < count)
        found.append(session.outputs["found"])
    assert [each[:, 0].tolist() for each in found] == [list(range(n)) for n in (1, 4096, 0, 7)]


def test_threads_take_turns_on_one_session(scaled):
    session = inlay.Session(scaled)

    def call(i):
        x = np.full((1 + i % 3, 3), i, np.float32)
        return np.array_equal(session(x, x)["sum"], x * [2, 3, 4])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(call, range(400)))


@contextmanager
def soon(action):
    """Python code runs on another thread, which shows too that the run has released the GIL."""
    timer = threading.Timer(0.05, action)
    timer.start()
    yield
    timer.join()


@contextmanager
def handling(number, handler):
    before = signal.signal(number, handler)
    try:
        with soon(lambda: os.kill(os.getpid(), number)):
            yield
    finally:
        signal.signal(number, before)


def test_cancelling(counts_down):
    session = inlay.Session(counts_down)
    with soon(session.cancel), pytest.raises(inlay.Cancelled):
        session(FOREVER)
    assert session(5)["rest"] == 0
    session.cancel()
    session.withdraw_cancel()
    assert session(5)["rest"] == 0


def test_a_timeout_holds_for_each_run(counts_down):
    session = inlay.Session(counts_down, timeout=0.01)
    with pytest.raises(TimeoutError, match=r"0\.01 seconds"):
        session(FOREVER)
    session.timeout = None
    assert session(5)["rest"] == 0


def test_ctrl_c(counts_down):
    session = inlay.Session(counts_down)
    with pytest.raises(KeyboardInterrupt), handling(signal.SIGINT, signal.default_int_handler):
        session(FOREVER)
    assert session(5)["rest"] == 0


def test_ctrl_c_while_waiting_for_a_turn(counts_down):
    session = inlay.Session(counts_down)
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(session, FOREVER)
        with pytest.raises(KeyboardInterrupt), handling(signal.SIGINT, signal.default_int_handler):
            while True:
                session(1)
        while not run.done():
            session.cancel()
        assert isinstance(run.exception(), inlay.Cancelled)


def test_a_signal_handler_can_cancel_but_not_resize(counts_down):
    session = inlay.Session(counts_down)
    with pytest.raises(inlay.Cancelled), handling(signal.SIGUSR1, lambda *_: session.cancel()):
        session(FOREVER)
    resize = handling(signal.SIGUSR1, lambda *_: session.resize({0: (2,)}))
    with pytest.raises(RuntimeError, match="signal handler"), resize:
        session(FOREVER)
    assert session(5)["rest"] == 0
