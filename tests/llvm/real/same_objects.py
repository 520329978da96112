"""Checks that clang makes the same objects with a plugin as when LiteRT answers over the pipes."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

LEAST_DECISIONS = 200


def litert_policy(model: Path):
    action = Interpreter(str(model), num_threads=1).get_signature_runner("action")
    details = action.get_input_details()

    def decide(layout, payload: bytes, _index: int) -> int:
        inputs = {name: np.zeros(d["shape"], d["dtype"]) for name, d in details.items()}
        for name in inputs.keys() & layout.fields.keys():
            inputs[name].flat = layout.get(payload, name)
        return action(**inputs)["inlining_decision"].item()

    return decide


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clang")
    parser.add_argument("plugin", type=Path)
    parser.add_argument("mlgo", type=Path, help="the folder with tools/channel.py and models/")
    parser.add_argument("sources", nargs="+", type=Path)
    args = parser.parse_args()
    sys.path.append(str(args.mlgo / "tools"))
    import channel

    policy = litert_policy(args.mlgo / "models/inliner/model.tflite")
    unlike_heuristic = False
    for source in args.sources:
        with tempfile.TemporaryDirectory() as folder:
            piped, plugged, plain = (Path(folder, name) for name in ("piped", "plugged", "plain"))
            command = [args.clang, "-Oz", "-c", str(source), "-o"]
            subprocess.check_call([*command, plugged, f"-fpass-plugin={args.plugin.resolve()}"])
            run = channel.drive(
                [*command, str(piped)], lambda base: channel.inliner_flags(base, False), policy
            )
            assert run.status == 0, run.stderr
            assert len(run.replies) >= LEAST_DECISIONS, f"{source}: {len(run.replies)} decisions"
            assert plugged.read_bytes() == piped.read_bytes(), f"{source}: the objects differ"
            if not unlike_heuristic:
                subprocess.check_call([*command, plain])
                unlike_heuristic = plain.read_bytes() != plugged.read_bytes()
            print(f"{source.name}: the same object, after {len(run.replies)} decisions")
    assert unlike_heuristic, "these sources would pass with no plugin at all"


if __name__ == "__main__":
    main()
