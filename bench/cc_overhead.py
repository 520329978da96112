#!/usr/bin/env python3
"""Times a project's compilations plain, with a policy as a plugin, and through `inlay cc`.

The three take turns on each module, and each keeps its best time.
"""

import argparse
import filecmp
import json
import subprocess
import tempfile
import time
from pathlib import Path


def seconds_of(command: list[str], folder: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a folder that size_corpus.py wrote")
    parser.add_argument("policy", type=Path)
    parser.add_argument("--inlay", type=Path, default=Path("build/inlay"))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    inlay, policy = str(args.inlay.resolve()), str(args.policy.resolve())
    modules = json.loads((args.project / "compile_commands.json").read_text())
    totals = {"plain": 0.0, "plugin": 0.0, "inlay cc": 0.0}
    same = 0
    with tempfile.TemporaryDirectory() as scratch:
        plugin = f"{scratch}/plugin.so"
        build = [inlay, "plugin", policy, "--clang", modules[0]["arguments"][0], "--output", plugin]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        for module in modules:
            clang = module["arguments"][:-1]
            commands = {
                "plain": [*clang, f"{scratch}/plain.o"],
                "plugin": [*clang, f"{scratch}/plugged.o", f"-fpass-plugin={plugin}"],
                "inlay cc": [inlay, "cc", "--inliner", policy, "--", *clang, f"{scratch}/piped.o"],
            }
            rounds = [
                {way: seconds_of(command, module["directory"]) for way, command in commands.items()}
                for _ in range(args.rounds)
            ]
            for way in totals:
                totals[way] += min(times[way] for times in rounds)
            same += filecmp.cmp(f"{scratch}/plugged.o", f"{scratch}/piped.o", shallow=False)
    for way, seconds in totals.items():
        print(f"{way:9}{seconds:8.2f} s{seconds / totals['plain'] - 1:+8.1%}")
    print(f"{same} of {len(modules)} objects equal the plugin's")


if __name__ == "__main__":
    main()
