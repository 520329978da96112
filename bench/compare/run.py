#!/usr/bin/env python3
"""Compares inlay with LiteRT, ONNX Runtime and XLA, and rewrites the figures in the docs.

Every engine's answers are checked before it is timed. Measuring takes about four minutes, and needs
a quiet machine. Whatever is installed, exported, converted or compiled is kept in the cache.
"""

import argparse
import json
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from cases import Case, find_cases
from chart import chart
from page import filled_page
from results import Results, Row
from workshop import CC, REQUIREMENTS, Workshop, run

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    shared = [ROOT.parent / "shared" / part for part in ("mlgo/models", "corpus/real")]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=path, default=ROOT / "build", help="where inlay and libinlay.so are")
    add("--cache", type=path, help="a folder for its sole use (default: BUILD/bench)")
    add("--docs", type=path, default=ROOT / "docs", help="where performance.md is")
    add("--cases", type=path, nargs="*", default=shared, help="default: those of ../shared")
    add("--exports", type=path, help="a folder that export.py has filled")
    add("--only", nargs="+", default=[], metavar="MODEL", help="just these; leaves the docs alone")
    add("--redraw", action="store_true", help="write the last results again, without measuring")
    for name, packages in REQUIREMENTS.items():
        add(f"--{name}", type=path, metavar="VENV", help=f"one that has {', '.join(packages)}")
    return parser.parse_args()


def compile_ahead(workshop: Workshop, cases: list[Case]) -> list[dict[str, Path]]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = [{"compiled": folder} for folder in pool.map(workshop.compiled, cases)]
    for case, folders in zip(cases, objects, strict=True):
        if case.kind == "policy":
            folders["class"] = workshop.inlay_class(case, portable=False)
            folders["portable"] = workshop.inlay_class(case, portable=True)
            folders["xla"] = workshop.xla_class(case)
    return objects


def describe(workshop: Workshop, case: Case, rows: list[Row], xla: list[Path]) -> Results:
    """Adds the machine, and the version and size of each library."""
    found = json.loads(run(workshop.inlay, "bench", case.model, "--zeros", "--runs=1", "--json"))
    versions = {"inlay": found["version"]}
    if xla:
        versions["xla"] = (xla[0] / "version").read_text()
    sizes = {"inlay": (workshop.build / "libinlay.so").stat().st_size}
    for peer, package, library in (
        ("litert", "ai-edge-litert", "libLiteRt.so"),
        ("onnx", "onnxruntime", "libonnxruntime.so"),
    ):
        versions[peer] = metadata.version(package)
        file = next(f for f in metadata.files(package) or [] if f.name.startswith(library))
        sizes[peer] = Path(file.locate()).stat().st_size
    compiler = "clang" if "clang" in run(CC[0], "--version") else "gcc"
    compiler += " " + run(CC[0], "-dumpversion")
    return Results(found["cpu"], found["isa"], compiler, versions, sizes, rows)


def compare(workshop: Workshop, roots: list[Path], only: list[str]) -> Results:
    from measure import measure  # Only the peers' environment can import it.

    for root in roots:
        if not root.is_dir():
            raise SystemExit(f"{root} is missing; --cases names other folders of models, or none")
    cases = [case for root in roots for case in find_cases(root, workshop.inlay, only)]
    if unknown := set(only) - {case.name for case in cases}:
        raise SystemExit(f"No model is named {', '.join(sorted(unknown))}")
    if not cases:
        raise SystemExit("No model has the tag bench")
    converted, objects = workshop.onnx_files(cases), compile_ahead(workshop, cases)
    session, limits = workshop.session(), workshop.limits()
    rows = []
    for case, onnx, folders in zip(cases, converted, objects, strict=True):
        print(f"Measuring {case.name}", file=sys.stderr)
        rows.append(measure(case, session, folders, onnx, limits))
    return describe(workshop, cases[0], rows, [each["xla"] for each in objects if "xla" in each])


def main() -> None:
    arguments = parse_arguments()
    environments = {name: path for name in REQUIREMENTS if (path := getattr(arguments, name))}
    workshop = Workshop(arguments.build, arguments.cache or arguments.build / "bench", environments)
    if not workshop.inlay.exists():
        raise SystemExit(f"{workshop.inlay} is missing; run make first")
    saved = workshop.cache / "results.pickle"
    if not arguments.redraw:
        peers = workshop.environment("peers")
        if Path(sys.prefix).resolve() != peers:
            # NumPy's idle threads would compete with the engines'.
            variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            python = str(peers / "bin/python")
            os.execve(python, [python, "-B", *sys.argv], variables)
        roots = [*arguments.cases, arguments.exports or workshop.exports()]
        saved.write_bytes(pickle.dumps(compare(workshop, roots, arguments.only)))
    results = pickle.loads(saved.read_bytes())
    page = filled_page((arguments.docs / "performance.md").read_text(), results)
    output = workshop.cache if arguments.only else arguments.docs
    (output / "performance.md").write_text(page)
    (output / "performance.svg").write_text(chart(results))
    print(f"Wrote {output}/performance.md and performance.svg")


if __name__ == "__main__":
    main()
