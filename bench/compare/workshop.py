"""Installs, exports, converts and compiles what the comparison runs, and keeps it for next time."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cases import Case

HERE = Path(__file__).resolve().parent
LITERT = "ai-edge-litert==2.4.1"
REQUIREMENTS = {
    "peers": [LITERT, "onnxruntime==1.32.0"],
    "tensorflow": [LITERT, "tensorflow-cpu==2.22.0", "keras==3.16.0", "tf2onnx==1.17.0"],
    "xla": ["tensorflow-cpu==2.19.1"],
}
CC = [os.environ.get("CC", "cc"), "-O2", "-march=native", "-fPIC"]
# Every class is named Model, so their statics must not be shared between libraries.
CXX = ["g++", "-std=c++17", "-O3", "-DNDEBUG", "-fPIC", "-fno-gnu-unique", "-w"]
# What LLVM's build passes to `aot_compile_cpu`.
AOT_FLAGS = ["--multithreading=false", "--tag_set=serve", "--signature_def_key=action"]
# The part of tf_xla_runtime that LLVM's policies link.
XLA_RUNTIME = [
    "tensorflow/compiler/tf2xla/xla_compiled_cpu_function.cc",
    "xla/cpu_function_runtime.cc",
    "xla/executable_run_options.cc",
    "xla/service/cpu/runtime_single_threaded_matmul_f32.cc",
    "xla/service/custom_call_status.cc",
    "xla/tsl/framework/contraction/eigen_contraction_kernel.cc",
]


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout.strip()


def digest(*ingredients: Path | str) -> str:
    """Of the files' contents, and of the strings."""
    parts = (i.read_bytes() if isinstance(i, Path) else i.encode() for i in ingredients)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


@dataclass(frozen=True)
class Workshop:
    """An engine is built as a folder with timer.so, and the model's code, if any, as model.o."""

    build: Path
    cache: Path
    environments: dict[str, Path]  # The user's own, which are taken as they are.

    @property
    def inlay(self) -> Path:
        return self.build / "inlay"

    def cached(self, name: str, key: str, fill: Callable[[Path], object]) -> Path:
        """The folder `name`, filled afresh unless it was last completed for `key`."""
        folder = self.cache / name
        stamp = folder / f"{key}.done"
        if not stamp.exists():
            print(f"Making {folder}", file=sys.stderr)
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir(parents=True)
            fill(folder)
            stamp.touch()
        return folder

    def environment(self, name: str) -> Path:
        def install(folder: Path) -> None:
            run(sys.executable, "-m", "venv", folder)
            run(folder / "bin/pip", "install", *REQUIREMENTS[name])

        return self.environments.get(name) or self.cached(
            f"venv/{name}", digest(*REQUIREMENTS[name]), install
        )

    def run_with_tensorflow(self, script: Path, *arguments: Path) -> None:
        run(self.environment("tensorflow") / "bin/python", "-B", script, *arguments)

    def exports(self) -> Path:
        script = HERE.parent / "export.py"
        key = digest(script, HERE.parent / "architectures.py", *REQUIREMENTS["tensorflow"])
        return self.cached("exports", key, lambda folder: self.run_with_tensorflow(script, folder))

    def onnx_files(self, cases: list[Case]) -> list[Path]:
        script = HERE / "to_onnx.py"
        folder = self.cached("onnx", digest(script, *REQUIREMENTS["tensorflow"]), lambda _: None)
        pairs = [(case.model, folder / f"{digest(case.model)}.onnx") for case in cases]
        if missing := [path for pair in pairs if not pair[1].exists() for path in pair]:
            print(f"Converting {len(missing) // 2} models to ONNX", file=sys.stderr)
            self.run_with_tensorflow(script, *missing)
        return [onnx for _, onnx in pairs]

    def compile_key(self, source: str, *ingredients: Path | str) -> str:
        """With this file too, since it has the compilers' flags."""
        sources = HERE / source, HERE / "timer.h", HERE.parent / "clock.h", Path(__file__)
        return digest(*sources, run(*CC, "-dM", "-E", "-xc", os.devnull), *ingredients)

    def limits(self) -> Path:
        def fill(folder: Path) -> None:
            flags = "-ffp-contract=fast", "-shared"
            run(*CC, *flags, HERE / "limits.c", "-lm", "-o", folder / "limits.so")

        return self.cached("limits", self.compile_key("limits.c"), fill) / "limits.so"

    def session(self) -> Path:
        def fill(folder: Path) -> None:
            source = f"-I{HERE.parents[1]}/include", HERE / "session_timer.c"
            library = f"-L{self.build}", f"-Wl,-rpath,{self.build}", "-linlay"
            run(*CC, "-shared", *source, *library, "-o", folder / "timer.so")

        key = self.compile_key("session_timer.c", self.inlay, str(self.build))
        return self.cached("session", key, fill)

    def compiled(self, case: Case) -> Path:
        def fill(folder: Path) -> None:
            run(self.inlay, "compile", case.model, "--name=m", f"--output={folder}")
            run(*CC, "-c", "m.c", "-o", "model.o", cwd=folder)
            (folder / "m.c").unlink()
            sources = "-I.", HERE / "compiled_timer.c", "model.o"
            run(*CC, "-shared", *sources, "-lm", "-o", "timer.so", cwd=folder)

        key = self.compile_key("compiled_timer.c", self.inlay, case.model)
        return self.cached(f"compiled/{case.name}", key, fill)

    def inlay_class(self, case: Case, portable: bool) -> Path:
        flags = ["--isa=portable"] if portable else []
        key = self.compile_key("aot_timer.cpp", self.inlay, case.folder / "saved_model.pb")
        return self.cached(
            f"{'portable_class' if portable else 'class'}/{case.name}",
            key,
            lambda folder: build_class(self.inlay, flags, [], case, folder),
        )

    def xla_class(self, case: Case) -> Path:
        def fill(folder: Path) -> None:
            environment = self.environment("xla")
            package = next(environment.glob("lib/python*/site-packages/tensorflow"))
            include = f"-I{package}/include"
            sources = [package / "xla_aot_runtime_src" / source for source in XLA_RUNTIME]
            runtime = self.cached(
                "xla_runtime",
                digest(*CXX, *sources),
                lambda objects: run(*CXX, include, "-c", *sources, cwd=objects),
            )
            linked = [include, *map(str, runtime.glob("*.o"))]
            build_class(environment / "bin/saved_model_cli", [], linked, case, folder)
            version = next(package.parent.glob("tensorflow*.dist-info")).stem.split("-")[1]
            (folder / "version").write_text(version)

        key = self.compile_key("aot_timer.cpp", case.folder / "saved_model.pb")
        return self.cached(f"xla/{case.name}", key, fill)


def build_class(tool: Path, flags: list[str], linked: list[str], case: Case, folder: Path) -> None:
    """Compiles a policy as LLVM's build does."""
    target = f"--target_triple={run(CC[0], '-dumpmachine')}"
    names = f"--dir={case.folder}", f"--output_prefix={folder}/model", "--cpp_class=Model"
    run(tool, "aot_compile_cpu", *AOT_FLAGS, target, *names, *flags)
    sources = "-I.", HERE / "aot_timer.cpp", "model.o"
    run(*CXX, "-shared", *sources, *linked, "-o", "timer.so", cwd=folder)
