#!/usr/bin/env python3
"""Lists the binary interface of some headers and libraries, and compares it with a baseline.

A listing has one fact to a line. Every fact of the baseline must still hold, and a struct may gain
fields only at its end, and only if the programs that are already built cannot notice.
(abidiff can be told to allow fields at the end, but then lets the others be reordered too.)
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Only the library makes these, and it hands out a pointer to each. The headers say that they grow.
MADE_BY_THE_LIBRARY = re.compile(r"inlay_(\w+_info|partition|event|weight|log_header|log_record)")

Facts = dict[str, str]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def statement(subject: str, text: str, *numbers: str) -> str:
    """C that prints one fact, with a number for each %lld in `text`."""
    arguments = "".join(f", (long long)({number})" for number in numbers)
    return f'printf("{subject}: {text}\\n"{arguments});'


def statements_about(declaration: dict[str, Any]) -> Iterator[str]:
    kind, name = declaration["kind"], declaration.get("name", "")
    members = [
        x for x in declaration.get("inner", []) if x["kind"] in ("FieldDecl", "EnumConstantDecl")
    ]
    if kind == "EnumDecl":
        for member in members:
            if member["name"].startswith("INLAY_"):
                yield statement(f"constant {member['name']}", "%lld", member["name"])
    elif not name.startswith("inlay_"):
        return
    elif kind == "RecordDecl" and declaration.get("completeDefinition"):
        tag = f"{declaration['tagUsed']} {name}"
        yield statement(f"size {name}", "%lld", f"sizeof({tag})")
        for member in members:
            field, spelling = member["name"], member["type"]["qualType"]
            yield statement(
                f"field {name}.{field}", f"%lld {spelling}", f"offsetof({tag}, {field})"
            )
    elif kind in ("FunctionDecl", "TypedefDecl", "VarDecl"):
        spelling = declaration["type"]["qualType"]
        if not spelling.endswith(f" {name}"):
            yield statement(f"type {name}", spelling)


def facts_in(listing: str) -> Facts:
    return {fact: value for fact, _, value in (x.partition(": ") for x in listing.splitlines())}


def declared_facts(clang: str, include: Path) -> Facts:
    headers = sorted(include.glob("inlay/*.h"))
    includes = "".join(f"#include <inlay/{header.name}>\n" for header in headers)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        compiler = [clang, f"-I{include}", str(source)]
        source.write_text(includes)
        tree = json.loads(output_of(*compiler, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
        lines = [line for node in tree["inner"] for line in statements_about(node)]
        # A limit may be raised. One that sizes an array shows in that field's type.
        for name in re.findall(r"define (INLAY_(?!MAX_)\w+) \d", output_of(*compiler, "-E", "-dM")):
            lines.append(statement(f"constant {name}", "%lld", name))
        source.write_text(f"{includes}#include <stdio.h>\nint main(void) {{{''.join(lines)}}}\n")
        output_of(*compiler, "-o", program)
        return facts_in(output_of(program))


def exported_facts(library: Path) -> Facts:
    soname = re.findall(r"SONAME +(\S+)", output_of("objdump", "-p", library))[0]
    symbols = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    return {f"symbol {symbol}": soname for symbol in symbols}


def faults_in(new: Facts, old: Facts) -> Iterator[str]:
    def may_grow(struct: str) -> bool:
        has_size = old.get(f"field {struct}.size") == "0 size_t"
        return has_size or MADE_BY_THE_LIBRARY.fullmatch(struct) is not None

    def offset(value: str) -> int:
        return int(value.split()[0])

    for fact, value in old.items():
        kind, name = fact.split()
        if fact not in new:
            yield f"{fact} is gone"
        elif kind == "size" and may_grow(name) and int(new[fact]) > int(value):
            continue
        elif new[fact] != value:
            yield f'{fact} was "{value}" and is now "{new[fact]}"'

    for fact, value in new.items():
        kind, name = fact.split()
        struct = name.partition(".")[0]
        if kind != "field" or fact in old or f"size {struct}" not in old:
            continue
        if not may_grow(struct):
            yield f"{fact} is new, in a struct that does not record its size"
        # An old program's `size` covers its padding, so a field there would be read as garbage.
        elif not MADE_BY_THE_LIBRARY.fullmatch(struct) and offset(value) < int(
            old[f"size {struct}"]
        ):
            yield f"{fact} is new, and lies within the old struct or its padding"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--include", type=Path, default=Path(__file__).parents[2] / "include")
    parser.add_argument("--baseline", type=Path, default=Path(__file__).with_name("baseline.txt"))
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--update", action="store_true", help="add to the baseline what is new")
    options = parser.parse_args()

    facts = declared_facts(options.clang, options.include)
    for library in options.libraries:
        facts |= exported_facts(library)
    is_fresh = options.update and not options.baseline.exists()
    baseline = {} if is_fresh else facts_in(options.baseline.read_text())
    if faults := list(faults_in(facts, baseline)):
        print(*faults, sep="\n", file=sys.stderr)
        print("This breaks programs that are already built; see docs/install.md", file=sys.stderr)
        return 1
    if options.update:
        options.baseline.write_text("".join(sorted(f"{x}: {facts[x]}\n" for x in facts)))
    elif added := len(facts.keys() - baseline.keys()):
        print(f"{added} facts are new; `make abi-baseline` adds them to the promise")
    return 0


if __name__ == "__main__":
    sys.exit(main())
