"""Checks the runner and its logs against LLVM. Needs only Python's standard library.

usage: check_with_llvm.py BUILD LOG_READER_PY MLGO_FOLDER

BUILD has the targets inlay_cli and runner_replay. For each trace that a real clang sent:
- `inlay log` reads it whole;
- an interactive runner that asks the same questions sends the same bytes;
- LLVM's log_reader.py parses our log of a policy's decisions on it, and finds the trace's
  features there, and the values that `inlay log` finds.
"""

import csv
import json
import runpy
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

POLICIES = {
    "inlining_decision": ["inliner", "inliner_collect", "inliner_mock"],
    "index_to_evict": ["regalloc_evict", "regalloc_evict_mock"],
    "priority": [],
}


def run(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout


def expect(condition, *where):
    if not condition:
        sys.exit("failed: " + ", ".join(map(str, where)))


def floats(values):
    """As bytes, so that NaN equals itself."""
    return [struct.pack("f", float(value)) for value in values]


def payloads(trace, specs):
    """LLVM's reader cannot pass a context with no observation, which traces have."""
    with trace.open("rb") as stream:
        stream.readline()
        context = None
        for line in iter(stream.readline, b""):
            event = json.loads(line)
            context = event.get("context", context)
            if "observation" in event:
                values = [v for spec in specs for v in llvm["read_tensor"](stream, spec)]
                stream.readline()
                yield context, event["observation"], floats(values)


def check_log(trace, model, scratch):
    log, table = scratch / "log", scratch / "log.csv"
    run(replay, "log", trace, model, log)
    records = list(llvm["read_stream"](str(log)))
    with trace.open("rb") as stream:
        specs = llvm["read_header"](stream)[0]
    found = [
        (context, number, floats(v for tensor in tensors[: len(specs)] for v in tensor))
        for context, number, tensors, _ in records
    ]
    expect(found == list(payloads(trace, specs)), "features", trace, model)
    if not records:
        return 0
    run(inlay, "log", log, "--output", table)
    rows = list(csv.reader(table.read_text().splitlines()))[1:]
    listed = [
        entry["logging_name"] for entry in json.loads((model / "output_spec.json").read_text())
    ]
    for (_, number, tensors, score), row in zip(records, rows, strict=True):
        names = [tensor.spec().name for tensor in tensors[len(specs) :]]
        expect(names == listed[1:] + listed[:1] and score[0] == number, "outputs", trace, model)
        values = [v for tensor in [*tensors, score] for v in tensor]
        expect(floats(values) == floats(row), "CSV", trace, model)
    return len(records)


if len(sys.argv) != 4:
    sys.exit(__doc__)
build, reader, mlgo = map(Path, sys.argv[1:])
inlay, replay = build / "inlay", build / "tests/runner/runner_replay"
llvm = runpy.run_path(str(reader))
traces = sorted(mlgo.glob("traces/*/*.out"))
expect(traces, "no traces", mlgo)
logged = 0
with tempfile.TemporaryDirectory() as folder:
    for trace in traces:
        summary, answers = json.loads(run(inlay, "log", trace, "--json")), trace.with_suffix(".in")
        answer_bytes = {"int64": 8, "float32": 4}[summary["advice"]["type"]]
        expect(not summary["cut_off"], "cut off", trace)
        expect(summary["observations"] * answer_bytes == answers.stat().st_size, "count", trace)
        run(replay, "ask", trace, answers, Path(folder, "asked"))
        expect(Path(folder, "asked").read_bytes() == trace.read_bytes(), "bytes", trace)
        for name in POLICIES[summary["advice"]["name"]]:
            logged += check_log(trace, mlgo / "models" / name, Path(folder))
print(f"{len(traces)} traces read and asked again; LLVM's reader parsed {logged} logged decisions")
