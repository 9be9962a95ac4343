"""Runs clang-tidy on the given C++ files, or on all of them: tidy.py BUILD_DIR [FILE...].

Most of its time would go into parsing system headers, so those are precompiled. A file gets only
the ones that it includes anyway, not the build's precompiled header, so a missing include is found.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SLOW_HEADERS = ["algorithm", "cmath", "functional", "map", "memory", "optional", "span", "string"]
SLOW_HEADERS += ["vector", "gtest/gtest.h", "immintrin.h"]
FEWEST_SHARERS = 3
NOT_FOR_CLANG_TIDY = re.compile(r" -fpch-preprocess| -include \S+| -O\w| -MD .*")


@dataclass(frozen=True)
class Preamble:
    """What files must have in common to share a precompiled header."""

    headers: tuple[str, ...]
    flags: tuple[str, ...]

    def precompile(self, path: Path) -> None:
        path.write_text("".join(f"#include <{header}>\n" for header in self.headers))
        command = ["clang++-22", *self.flags, "-fpch-instantiate-templates", str(path)]
        subprocess.check_call([*command, "-o", f"{path}.pch"])


def flags_by_file(build: str) -> dict[Path, list[str]]:
    """A kernel file is listed once per instruction set; the last one stands for all."""
    entries = json.loads(Path(build, "compile_commands.json").read_text(encoding="utf-8"))
    flags = {}
    for entry in entries:
        if entry["file"].endswith((".cpp", ".cc", ".c")):
            command = NOT_FOR_CLANG_TIDY.sub("", entry["command"].removeprefix("ccache "))
            flags[Path(entry["directory"], entry["file"]).resolve()] = shlex.split(command)[1:]
    return flags


def preamble_of(file: Path, flags: list[str], build: str) -> Preamble:
    command = ["clang++-22", *flags, "-M", "-MG", str(file)]
    included = subprocess.check_output(command, cwd=build, text=True).split()
    names = {re.sub(r".*/include/(c\+\+/\d+/)?", "", path) for path in included}
    return Preamble(
        tuple(header for header in SLOW_HEADERS if header in names),
        tuple(sorted(flag for flag in flags if not flag.startswith(("-I", "-DWEFT", "-W")))),
    )


def main() -> int:
    build, *chosen = sys.argv[1:]
    flags = flags_by_file(build)
    files = [Path(name).resolve() for name in chosen] or list(flags)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        preambles = list(pool.map(lambda file: preamble_of(file, flags[file], build), files))
        shared = [each for each, count in Counter(preambles).items() if count >= FEWEST_SHARERS]
        paths = {each: Path(folder, f"{index}.hpp") for index, each in enumerate(shared)}
        list(pool.map(Preamble.precompile, paths, paths.values()))

        def passes(file: Path, preamble: Preamble) -> bool:
            command = ["clang-tidy-22", "--quiet", str(file), "--", *flags[file]]
            if preamble in paths:
                command += ["-include-pch", f"{paths[preamble]}.pch"]
            result = subprocess.run(command, cwd=build, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            return result.returncode == 0

        failures = list(pool.map(passes, files, preambles)).count(False)
    print(f"clang-tidy: {len(files)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
