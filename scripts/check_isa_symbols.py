"""Fails if a kernel object shares code with other objects: check_isa_symbols.py BUILD_DIR.

An inline function that is emitted in an AVX-512 object may be the copy that the linker keeps for
every caller, and would then crash a processor without AVX-512. The same goes for an extension,
such as avx2_vnni, and the other builds in its namespace.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path


def weak_functions(archive: Path) -> set[str]:
    listing = subprocess.check_output(["nm", "--demangle", "--defined-only", archive], text=True)
    fields = [line.split(maxsplit=2) for line in listing.splitlines()]
    return {field[2] for field in fields if len(field) == 3 and field[1] == "W"}


def main() -> int:
    folder = Path(sys.argv[1], "kernels_neon")
    archives = sorted([*folder.glob("libweft_avx*.a"), *folder.glob("libweft_neon*.a")])
    builds = {path.stem.removeprefix("libweft_"): weak_functions(path) for path in archives}
    copies = Counter(name for names in builds.values() for name in names)
    found = [
        f"{build} shares {name}"
        for build, names in builds.items()
        for name in sorted(names)
        if copies[name] > 1 or f"weft::cpu::{build.partition('_')[0]}::" not in name
    ]
    print("\n".join(found) or f"{len(archives)} builds of the kernels share no code")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
