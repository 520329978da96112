#!/usr/bin/env python3
"""Fetches 46 modules of seven Debian source packages, and writes their compile_commands.json.

`inlay tune` is measured on these. Run it on Debian 12: bench/size_corpus.py FOLDER
"""

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    pattern: str
    modules: str
    flags: str = ""


PACKAGES = [
    Package("bzip2", "{}.c", "blocksort bzlib compress"),
    Package(
        "googletest",
        "googletest/src/gtest-{}.cc",
        "death-test filepath port printers typed-test",
        "-std=c++17 -Igoogletest -Igoogletest/include",
    ),
    Package(
        "leveldb",
        "{}.cc",
        "table/block util/cache db/db_impl db/db_iter util/env_posix table/filter_block "
        "db/log_reader db/memtable db/repair table/table table/table_builder db/version_edit "
        "db/version_set db/write_batch",
        "-std=c++17 -fno-exceptions -fno-rtti -DLEVELDB_PLATFORM_POSIX -I. -Iinclude",
    ),
    Package("libyaml", "src/{}.c", "api emitter parser scanner", "-Iinclude"),
    Package(
        "lua5.4",
        "src/l{}.c",
        "api auxlib code debug do gc iolib lex object parser strlib table tablib vm",
        "-DLUA_USE_LINUX",
    ),
    Package("tinyxml2", "{}.cpp", "tinyxml2", "-std=c++17"),
    Package("zlib", "{}.c", "deflate gzread gzwrite inflate trees", "-DHAVE_UNISTD_H"),
]
YAML_VERSION = {"MAJOR": "0", "MINOR": "2", "PATCH": "5", "STRING": '"0.2.5"'}


def fetch(folder: Path) -> None:
    """Uses package lists of its own, which leaves the machine's alone."""
    lists = folder / "apt"
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    sources = Path("/etc/apt/sources.list.d/debian.sources").read_text()
    (folder / "debian.sources").write_text(re.sub(r"(?m)^Types:.*", "Types: deb-src", sources))
    places = {"Etc::SourceParts": folder, "State::Lists": lists, "Cache": lists}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={path}" for name, path in places.items())]
    subprocess.run([*apt, "update"], check=True)
    names = [f"{package.name}/bookworm" for package in PACKAGES]
    subprocess.run([*apt, "source", *names], cwd=folder, check=True)


def commands(package: Package, folder: Path, clang: str) -> list[dict[str, object]]:
    [root] = (path for path in folder.glob(f"{package.name}-*") if path.is_dir())
    flags = ["-Oz", "-DNDEBUG", "-w", *package.flags.split()]
    if package.name == "libyaml":
        flags += [f"-DYAML_VERSION_{part}={value}" for part, value in YAML_VERSION.items()]
    if package.name == "lua5.4":
        (root / "src/lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
    return [
        {
            "directory": str(root),
            "file": file,
            "arguments": [clang, *flags, "-c", file, "-o", f"{file}.o"],
        }
        for file in map(package.pattern.format, package.modules.split())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clang", default="clang-22")
    args = parser.parse_args()
    folder = args.folder.resolve()
    fetch(folder)
    entries = [entry for package in PACKAGES for entry in commands(package, folder, args.clang)]
    (folder / "compile_commands.json").write_text(json.dumps(entries, indent=1))


if __name__ == "__main__":
    main()
