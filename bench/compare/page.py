"""Writes the parts of docs/performance.md that stand between `<!-- NAME -->` and `<!-- end -->`."""

import math
import re
import statistics
import textwrap
from collections.abc import Callable, Iterable

from results import PEERS, Results, Row, mean_speed_up

KINDS = {"policy": "Policies", "float": "Float", "quantized": "Quantized"}
LOADERS = "inlay", "litert", "onnx"


def number(value: float | None, scale: float = 1) -> str:
    """To three significant digits."""
    if value is None:
        return ""
    rounded = float(f"{value * scale:.3g}")
    return f"{rounded:,.{max(0, 2 - math.floor(math.log10(abs(rounded) or 1)))}f}"


def ratio(value: float | None) -> str:
    """A loss is bold."""
    if value is None:
        return ""
    text = f"{value:.2f}" if value < 10 else f"{value:.1f}"
    return f"**{text}**" if float(text) < 1 else text


def beside_inlay(row: Row, engine: str, figure: str, scale: float) -> str:
    """A peer's figure is bold where it is the lower."""
    if engine not in row.engines:
        return ""
    ours, theirs = (getattr(row.engines[name], figure) for name in ("inlay", engine))
    text = number(theirs, scale)
    return f"**{text}**" if engine in PEERS and theirs < ours else text


def table(heads: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(heads) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heads, rule, *lines])


def paragraph(*sentences: str) -> str:
    return textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False)


def label(row: Row) -> str:
    return f"`{row.name}`"


def ordered(results: Results) -> list[Row]:
    return [row for kind in KINDS for row in results.of_kind(kind)]


def setting(results: Results) -> str:
    versions = {name: f"{PEERS.get(name, name)} {it}" for name, it in results.versions.items()}
    return paragraph(
        f"Measured on this CPU: {results.cpu}, with `{results.isa}`.",
        f"The engines are {versions['inlay']} built with {results.compiler},",
        ", ".join(versions[peer] for peer in PEERS if peer in versions) + ".",
    )


def summary(results: Results) -> str:
    columns = {
        "LiteRT": ("litert", 1, "inlay"),
        "LiteRT, inlay compiled": ("litert", 1, "compiled"),
        "LiteRT, 2 threads": ("litert", 2, "inlay"),
        "ONNX Runtime": ("onnx", 1, "inlay"),
        "ONNX Runtime, 2 threads": ("onnx", 2, "inlay"),
        "XLA AOT, inlay compiled": ("xla", 1, "compiled"),
    }
    lines = [
        [f"{title} ({len(rows)})", *(ratio(mean_speed_up(rows, *how)) for how in columns.values())]
        for kind, title in KINDS.items()
        if (rows := results.of_kind(kind))
    ]
    losses = [
        paragraph(f"- than {title} on {count}:", ", ".join(slower) + ".").replace("\n", "\n  ")
        for threads, count in ((1, "one thread"), (2, "two threads"))
        for peer, title in PEERS.items()
        if (
            slower := [
                f"{label(row)} ({speed_up:.2f})"
                for row in ordered(results)
                if (speed_up := row.speed_up(peer, threads)) and round(speed_up, 2) < 1
            ]
        )
    ]
    no_loss = "No peer runs a model faster. [Loading](#loading-memory-and-size) has its own table."
    verdict = "A session is slower\n\n" + "\n".join(losses) if losses else no_loss
    return table(["Models", *columns], lines) + "\n\n" + verdict


def latency(results: Results, threads: int) -> str:
    ours = {"inlay": "Loaded", "compiled": "Compiled"} if threads == 1 else {"inlay": "Loaded"}
    lines = []
    for row in ordered(results):
        cells = [label(row), *(number(row.seconds(engine, threads), 1e6) for engine in ours)]
        for peer in "litert", "onnx":
            cells += number(row.seconds(peer, threads), 1e6), ratio(row.speed_up(peer, threads))
        lines.append(cells)
    heads = ["Model", *ours.values(), "LiteRT", "Speed-up", "ONNX Runtime", "Speed-up"]
    return table(heads, lines)


def conversions(results: Results) -> str:
    names: dict[str, list[str]] = {}
    for row in ordered(results):
        names.setdefault(row.onnx_problem, []).append(label(row))
    names.pop("", None)
    lines = (f"- {problem.capitalize()}: {', '.join(some)}." for problem, some in names.items())
    return "\n".join(paragraph(line).replace("\n", "\n  ") for line in lines)


def policies(results: Results) -> str:
    engines = {
        "inlay": "inlay, loaded",
        "compiled": "`inlay compile`",
        "class": "`inlay aot_compile_cpu`, with three instruction sets",
        "portable": "`inlay aot_compile_cpu --isa portable`",
        "xla": "XLA AOT",
        "litert": "LiteRT",
    }
    rows = results.of_kind("policy")
    heads = [head for row in rows for head in (f"{label(row)}, µs", "kB")]
    lines = []
    for engine, title in engines.items():
        cells = [title]
        for row in rows:
            cells += number(row.seconds(engine), 1e6), number(row.engines[engine].file_bytes, 1e-3)
        lines.append(cells)
    return table(["Engine", *heads], lines)


def limits(results: Results) -> str:
    measured = [(row, row.limits) for row in results.rows if row.limits]
    peak = max((found.peak_flops for _, found in measured), default=0)
    lines = []
    for row, found in measured:
        seconds = row.engines["inlay"].seconds[0]
        flops, reads = found.flops / seconds, found.weight_bytes / seconds
        arithmetic = number(flops, 1e-9), f"{flops / peak:.0%}"
        weights = number(reads, 1e-9), f"{reads / found.bandwidth:.0%}"
        lines.append([label(row), *arithmetic, *weights, number(found.bandwidth, 1e-9)])
    heads = ["Model", "GFLOP/s", f"Of the peak of {peak * 1e-9:.0f}"]
    return table([*heads, "Weights, GB/s", "Of the bandwidth", "Bandwidth, GB/s"], lines)


def footprints(results: Results) -> str:
    lines = [
        [
            label(row),
            *(beside_inlay(row, engine, "load_seconds", 1e3) for engine in LOADERS),
            *(beside_inlay(row, engine, "memory_bytes", 1e-6) for engine in LOADERS),
            beside_inlay(row, "compiled", "memory_bytes", 1e-6),
            *(beside_inlay(row, engine, "file_bytes", 1e-3) for engine in ("inlay", "compiled")),
        ]
        for row in ordered(results)
    ]
    peers = "LiteRT", "ONNX Runtime"
    heads = ["Model", "Load, ms", *peers, "Memory, MB", *peers, "Compiled", "File, kB", "Compiled"]
    ours, litert, onnx = (number(results.library_bytes[engine], 1e-6) for engine in LOADERS)
    worst = max(results.rows, key=lambda row: row.arena_excess)
    median = statistics.median(row.arena_excess for row in results.rows)
    notes = paragraph(
        f"`libinlay.so` has {ours} MB, `libLiteRt.so` {litert} and `libonnxruntime.so` {onnx}.",
        "An arena of tensors can be no smaller than the most that its plan has alive at once.",
        f"The median one is {median:.0%} larger than that,",
        f"and the worst, in {label(worst)}, {worst.arena_excess:.0%}.",
    )
    return table(heads, lines) + "\n\n" + notes


PARTS: dict[str, Callable[[Results], str]] = {
    "setting": setting,
    "summary": summary,
    "one-thread": lambda results: latency(results, 1),
    "two-threads": lambda results: latency(results, 2),
    "conversions": conversions,
    "policies": policies,
    "limits": limits,
    "footprints": footprints,
}


def filled_page(page: str, results: Results) -> str:
    def part(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n\n{PARTS[match[1]](results)}\n\n<!-- end -->"

    return re.sub(rf"<!-- ({'|'.join(PARTS)}) -->.*?<!-- end -->", part, page, flags=re.DOTALL)
