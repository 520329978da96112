"""What a comparison finds."""

import statistics
from dataclasses import dataclass, field

# The engines that inlay is held against. Its own are "inlay", "compiled", "class" and "portable".
PEERS = {"litert": "LiteRT", "onnx": "ONNX Runtime", "xla": "XLA AOT"}


@dataclass
class Figures:
    file_bytes: int
    seconds: list[float] = field(default_factory=list)  # A run on one thread, then on two.
    load_seconds: float = 0
    memory_bytes: int = 0


@dataclass
class Limits:
    """What a run asks of a core, and what the core can give in a second."""

    flops: int
    weight_bytes: int
    peak_flops: float
    bandwidth: float


@dataclass
class Row:
    name: str
    kind: str
    arena_excess: float  # Over the most that the plan has alive at once, as a fraction of that.
    onnx_problem: str
    engines: dict[str, Figures] = field(default_factory=dict)
    limits: Limits | None = None

    def seconds(self, engine: str, threads: int = 1) -> float | None:
        times = self.engines[engine].seconds if engine in self.engines else []
        return times[threads - 1] if threads <= len(times) else None

    def speed_up(self, peer: str, threads: int = 1, engine: str = "inlay") -> float | None:
        ours, theirs = self.seconds(engine, threads), self.seconds(peer, threads)
        return theirs / ours if ours and theirs else None


@dataclass
class Results:
    cpu: str
    isa: str
    compiler: str
    versions: dict[str, str]  # Of inlay and each peer.
    library_bytes: dict[str, int]
    rows: list[Row]

    def of_kind(self, kind: str) -> list[Row]:
        return [row for row in self.rows if row.kind == kind]


def mean_speed_up(rows: list[Row], peer: str, threads: int, engine: str) -> float | None:
    ratios = [ratio for row in rows if (ratio := row.speed_up(peer, threads, engine))]
    return statistics.geometric_mean(ratios) if ratios else None
