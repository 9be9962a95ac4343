"""Fails if a kernel object shares code with other objects: check_isa_symbols.py BUILD_DIR.

An inline function that is emitted in an AVX-512 object may be the copy that the linker keeps for
every caller, and would then crash a processor without AVX-512. An extension, such as avx2_vnni,
has no namespace of its own and may share nothing.
"""

import subprocess
import sys
from pathlib import Path


def shared_symbols(archive: Path, isa: str) -> list[str]:
    listing = subprocess.check_output(["nm", "--demangle", "--defined-only", archive], text=True)
    fields = [line.split(maxsplit=2) for line in listing.splitlines()]
    weak = [field[2] for field in fields if len(field) == 3 and field[1] == "W"]
    return [name for name in weak if f"weft::cpu::{isa}::" not in name]


def main() -> int:
    folder = Path(sys.argv[1], "kernels_neon")
    archives = sorted([*folder.glob("libweft_avx*.a"), *folder.glob("libweft_neon_*.a")])
    found = [
        f"{archive.name} shares {name}"
        for archive in archives
        for name in shared_symbols(archive, archive.stem.removeprefix("libweft_"))
    ]
    print("\n".join(found) or f"{len(archives)} instruction sets share no code")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
