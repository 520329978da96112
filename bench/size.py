#!/usr/bin/env python3
"""Builds libinlay.so in several ways, and prints a table of its sizes beside LiteRT's libraries.

Every file is stripped first. Needs `pip install ai-edge-litert`.
"""

import argparse
import importlib.metadata
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILDS = {
    "minimal": ["-DINLAY_MINIMAL=ON"],
    "minimal-portable": ["-DINLAY_MINIMAL=ON", "-DINLAY_ISAS=portable"],
    "default": [],
}
# Its runtime, and the library behind its Python modules.
LITERT_LIBRARIES = ["libLiteRt.so", "libpywrap_litert_common.so"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(folder: Path, flags: list[str]) -> Path:
    output_of("cmake", "-S", ROOT, "-B", folder, *flags)
    output_of("cmake", "--build", folder, "--target", "inlay_shared", f"-j{os.cpu_count() or 1}")
    return folder / "libinlay.so"


def print_row(name: str, library: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        stripped = Path(scratch) / "stripped"
        output_of("strip", "-o", stripped, library)
        size = stripped.stat().st_size
    needed = re.findall(r"NEEDED\s+(lib\S+?)\.so", output_of("objdump", "-p", library))
    print(f"| {name} | {size:,} | {', '.join(sorted(needed))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build/size", help="where to build")
    parser.add_argument("--only", choices=BUILDS, action="append", help="this build; may repeat")
    args = parser.parse_args()
    litert = importlib.metadata.distribution("ai-edge-litert")

    print("| Library | Bytes | Needs |\n| --- | ---: | --- |")
    for name in args.only or BUILDS:
        flags = BUILDS[name]
        label = f"`{' '.join(flags)}`" if flags else "the default build"
        print_row(f"inlay, {label}", build(args.work / name, flags))
    for name in LITERT_LIBRARIES:
        library = Path(str(litert.locate_file(f"ai_edge_litert/{name}")))
        print_row(f"LiteRT {litert.version}, `{name}`", library)


if __name__ == "__main__":
    main()
