"""Finds the models to compare: folders with model.tflite, inputs.npz, expected.npz, case.json."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Case:
    folder: Path
    facts: dict[str, Any]  # From case.json.
    description: dict[str, Any]  # From `inlay inspect`.

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def model(self) -> Path:
        return self.folder / "model.tflite"

    @property
    def kind(self) -> str:
        tags = set(self.facts["tags"])
        if "policy" in tags:
            return "policy"
        return "quantized" if tags & {"int8", "hybrid"} else "float"

    def port(self, side: str, key: str) -> dict[str, Any]:
        """Which of the "inputs" or "outputs" a key of an .npz means: a position, or a name."""
        ports: list[dict[str, Any]] = self.description[side]
        return ports[int(key)] if key.isdigit() else next(p for p in ports if p["name"] == key)


def find_cases(root: Path, inlay: Path, only: list[str]) -> list[Case]:
    """Those with the tag `bench`."""
    found = []
    for file in sorted(root.rglob("case.json")):
        facts = json.loads(file.read_text())
        if "bench" in facts.get("tags", []) and (not only or file.parent.name in only):
            model = file.with_name("model.tflite")
            description = subprocess.check_output([inlay, "inspect", "--json", model])
            found.append(Case(file.parent, facts, json.loads(description)))
    return found
