"""Checks each engine's answers for a model, then measures its latency, load time and memory."""

import ctypes
import math
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from cases import Case
from engines import Array, Engine, LiteRt, Native, OnnxRuntime, timer_library
from results import Figures, Limits, Row

Maker = Callable[..., Engine]
Sample = dict[str, Array]

THREADS = 1, 2
ROUNDS, TURN_SECONDS, LEAST_RUNS = 9, 0.04, 3
LOADS, LOAD_SECONDS = 15, 0.2


def samples_of(case: Case, stem: str) -> list[Sample]:
    with np.load(case.folder / f"{stem}.npz") as archive:
        arrays = dict(archive)
    count = len(next(iter(arrays.values())))
    return [
        {key: np.array(array[i], order="C") for key, array in arrays.items()} for i in range(count)
    ]


def run_on(engine: Engine, sample: Sample) -> float:
    for key, value in sample.items():
        engine.set_input(key, value)
    return engine.run()


def gives_answers(case: Case, engine: Engine, decisions_only: bool = False) -> bool:
    """For a quantized output, `atol` counts steps."""
    tolerance = case.facts["rtol"], case.facts["atol"]
    for sample, answers in zip(
        samples_of(case, "inputs"), samples_of(case, "expected"), strict=True
    ):
        run_on(engine, sample)
        for key, want in answers.items():
            if decisions_only and want.dtype.kind == "f":
                continue
            got = engine.output(key, want)
            if got.shape != want.shape or not np.allclose(got.astype(float), want, *tolerance):
                return False
    return True


def wait_for_idle_threads() -> None:
    """An engine's workers spin for a while after a run, which would slow the next engine down."""
    for _ in range(500):
        start = time.process_time()
        time.sleep(0.005)
        if time.process_time() - start < 0.001:
            return


def turn(engine: Engine, samples: list[Sample]) -> float:
    times: list[float] = []
    end = time.perf_counter() + TURN_SECONDS
    while len(times) < LEAST_RUNS or time.perf_counter() < end:
        times.append(run_on(engine, samples[len(times) % len(samples)]))
    return statistics.median(times)


def latencies(case: Case, engines: dict[str, Engine], threads: int) -> dict[str, float]:
    """Each engine's best turn. LiteRT's builtin kernels sit out once they are far behind."""
    samples = samples_of(case, "inputs")
    best = dict.fromkeys(engines, math.inf)
    for _ in range(ROUNDS):
        for name, engine in engines.items():
            if name != "builtin" or not 2 * best["litert"] < best[name] < math.inf:
                best[name] = min(best[name], turn(engine, samples))
                if threads > 1:
                    wait_for_idle_threads()
    best["litert"] = min(best["litert"], best.pop("builtin"))
    return best


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def footprint(case: Case, make: Maker, session: Path) -> tuple[float, int]:
    """For a new process: the best time to load, and what loading and running made resident."""
    timer_library(session)  # The peers' libraries are in memory by now, too.
    sample = samples_of(case, "inputs")[0]
    ctypes.CDLL(None).malloc_trim(0)
    before = resident_bytes()
    engine = make()
    run_on(engine, sample)
    memory = resident_bytes() - before
    times: list[float] = []
    while len(times) < LEAST_RUNS or (len(times) < LOADS and sum(times) < LOAD_SECONDS):
        del engine
        start = time.perf_counter()
        engine = make()
        times.append(time.perf_counter() - start)
    return min(times), memory


def onnx_problem(case: Case, onnx: Path) -> str:
    try:
        engine = OnnxRuntime(case, onnx)
    except Exception:  # Its errors have no common type. An op may be missing, or the file empty.
        return "does not convert"
    return "" if gives_answers(case, engine) else "gives other answers"


def machine_limits(case: Case, probe: Path) -> Limits:
    library = ctypes.CDLL(str(probe))
    library.peak_flops.restype = library.read_bandwidth.restype = ctypes.c_double
    plan = case.description["plan"]
    bandwidth = library.read_bandwidth(ctypes.c_size_t(plan["weight_bytes"]))
    return Limits(2 * plan["multiply_adds"], plan["weight_bytes"], library.peak_flops(), bandwidth)


def measure(case: Case, session: Path, objects: dict[str, Path], onnx: Path, limits: Path) -> Row:
    """`objects` has a folder for each engine that is compiled ahead of time."""
    plan = case.description["plan"]
    arena_excess = plan["tensor_bytes"] / plan["live_bytes"] - 1
    row = Row(case.name, case.kind, arena_excess, onnx_problem(case, onnx))
    threaded: dict[str, Maker] = {
        "inlay": partial(Native, case, session),
        "litert": partial(LiteRt, case),
        "builtin": partial(LiteRt, case, xnnpack=False),
    }
    files = {"inlay": case.model, "litert": case.model}
    if not row.onnx_problem:
        threaded["onnx"], files["onnx"] = partial(OnnxRuntime, case, onnx), onnx
    makers = threaded | {name: partial(Native, case, folder) for name, folder in objects.items()}
    files |= {name: folder / "model.o" for name, folder in objects.items()}
    row.engines = {name: Figures(file.stat().st_size) for name, file in files.items()}

    for threads in THREADS:
        engines = {name: makers[name](threads) for name in (threaded if threads > 1 else makers)}
        for name, engine in engines.items():
            # Some of XLA's logits are far from TensorFlow's, but LLVM reads only the decision.
            if name != "builtin" and not gives_answers(case, engine, decisions_only=name == "xla"):
                raise SystemExit(f"{name} gives wrong answers for {case.folder}")
        for name, seconds in latencies(case, engines, threads).items():
            row.engines[name].seconds.append(seconds)

    for name in row.engines.keys() & {"inlay", "compiled", "litert", "onnx"}:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            found = process.submit(footprint, case, makers[name], session).result()
        row.engines[name].load_seconds, row.engines[name].memory_bytes = found

    # A plan counts the body of a loop only once.
    if case.kind == "float" and case.description["subgraph_count"] == 1:
        row.limits = machine_limits(case, limits)
    return row
