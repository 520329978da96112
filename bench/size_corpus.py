#!/usr/bin/env python3
"""Fetches Debian source packages, and writes a compile_commands.json for some of their modules.

`inlay tune` is measured on these. Run it on Debian 12: bench/size_corpus.py FOLDER
"""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    pattern: str
    modules: str
    flags: str = ""
    more: str = ""


PACKAGES = [
    Package("bzip2", "{}.c", "blocksort bzlib compress", more="bzip2 bzip2recover decompress"),
    Package(
        "googletest",
        "googletest/src/gtest-{}.cc",
        "death-test filepath port printers typed-test",
        "-std=c++17 -Igoogletest -Igoogletest/include",
        "assertion-result matchers test-part",
    ),
    Package(
        "leveldb",
        "{}.cc",
        "table/block util/cache db/db_impl db/db_iter util/env_posix table/filter_block "
        "db/log_reader db/memtable db/repair table/table table/table_builder db/version_edit "
        "db/version_set db/write_batch",
        "-std=c++17 -fno-exceptions -fno-rtti -DLEVELDB_PLATFORM_POSIX -I. -Iinclude",
        "db/builder db/c db/dbformat db/dumpfile db/filename db/log_writer db/table_cache "
        "helpers/memenv/memenv table/block_builder table/format table/merger "
        "table/two_level_iterator util/bloom util/coding util/env util/histogram util/logging",
    ),
    Package(
        "libyaml", "src/{}.c", "api emitter parser scanner", "-Iinclude", "dumper loader reader"
    ),
    Package(
        "lua5.4",
        "src/l{}.c",
        "api auxlib code debug do gc iolib lex object parser strlib table tablib vm",
        "-DLUA_USE_LINUX",
        "baselib corolib dblib dump func mathlib mem oadlib oslib state string tm ua uac undump "
        "utf8lib",
    ),
    Package("tinyxml2", "{}.cpp", "tinyxml2", "-std=c++17"),
    Package(
        "zlib",
        "{}.c",
        "deflate gzread gzwrite inflate trees",
        "-DHAVE_UNISTD_H",
        "crc32 gzlib infback",
    ),
]
OTHER_PACKAGES = [
    Package("cjson", "{}.c", "cJSON cJSON_Utils"),
    Package(
        "libjsoncpp", "src/lib_json/json_{}.cpp", "reader value writer", "-std=c++17 -Iinclude"
    ),
    Package("libpng1.6", "png{}.c", "error pread read rtran rutil set write wutil"),
    Package("lz4", "lib/{}.c", "lz4frame xxhash"),
    Package("pugixml", "src/{}.cpp", "pugixml", "-std=c++17"),
    Package("re2", "re2/{}.cc", "compile dfa nfa parse prog regexp simplify", "-std=c++17 -I."),
]
YAML_VERSION = {"MAJOR": "0", "MINOR": "2", "PATCH": "5", "STRING": '"0.2.5"'}


def fetch(packages: list[Package], folder: Path) -> None:
    """Uses package lists of its own, which leaves the machine's alone."""
    lists = folder / "apt"
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    sources = Path("/etc/apt/sources.list.d/debian.sources").read_text()
    (folder / "debian.sources").write_text(re.sub(r"(?m)^Types:.*", "Types: deb-src", sources))
    places = {"Etc::SourceParts": folder, "State::Lists": lists, "Cache": lists}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={path}" for name, path in places.items())]
    subprocess.run([*apt, "update"], check=True)
    names = [f"{package.name}/bookworm" for package in packages]
    subprocess.run([*apt, "source", *names], cwd=folder, check=True)


def commands(package: Package, folder: Path, clang: str, more: bool) -> list[dict[str, object]]:
    [root] = (path for path in folder.glob(f"{package.name}-*") if path.is_dir())
    flags = ["-Oz", "-DNDEBUG", "-w", *package.flags.split()]
    if package.name == "libyaml":
        flags += [f"-DYAML_VERSION_{part}={value}" for part, value in YAML_VERSION.items()]
    if package.name == "lua5.4":
        (root / "src/lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
    if package.name == "libpng1.6":
        shutil.copy(root / "scripts/pnglibconf.h.prebuilt", root / "pnglibconf.h")
    modules = package.modules.split() + (package.more.split() if more else [])
    return [
        {
            "directory": str(root),
            "file": file,
            "arguments": [clang, *flags, "-c", file, "-o", f"{file}.o"],
        }
        for file in map(package.pattern.format, modules)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--more", action="store_true", help="91 modules, and not the usual 46")
    parser.add_argument("--others", action="store_true", help="six packages for held-out tests")
    args = parser.parse_args()
    folder = args.folder.resolve()
    packages = OTHER_PACKAGES if args.others else PACKAGES
    fetch(packages, folder)
    entries = [e for p in packages for e in commands(p, folder, args.clang, args.more)]
    (folder / "compile_commands.json").write_text(json.dumps(entries, indent=1))


if __name__ == "__main__":
    main()
