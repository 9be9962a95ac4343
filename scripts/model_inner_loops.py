"""Models the inner loop of the NEON product tiles with llvm-mca, against the FMA bound.

These are models of the pipeline with every load a hit, not times. It fails if a loop spills or
falls short. scripts/test builds the object that it reads.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LEAST_SHARE = 0.9
ITERATIONS = 100
FMA_PIPES = {"neoverse-n1": 2, "neoverse-v2": 4}

# Rows and vectors: the tiles that all but the thinnest products run on.
TILES = [(6, 4), (5, 4), (6, 3), (6, 2)]


def instructions_of(folder: Path, function: str) -> dict[int, str]:
    """By address."""
    code = folder / "kernels_neon/libweft_neon.a.p/dense_gemm_kernels.cpp.o"
    command = ["aarch64-linux-gnu-objdump", "-dC", "--no-show-raw-insn", str(code)]
    blocks = subprocess.check_output(command, text=True).split("\n\n")
    listing = next(block for block in blocks if function in block.partition("\n")[0])
    lines = re.findall(r"^\s+([0-9a-f]+):\t([^<\n]*?)\s*(?:[</].*)?$", listing, re.MULTILINE)
    return {int(address, 16): text for address, text in lines}


def branch_target(text: str) -> int | None:
    is_branch = re.match(r"(b|b\.\w+|cbn?z|tbn?z)\t", text)
    return int(text.split()[-1], 16) if is_branch else None


def multiply_adds(loop: list[str]) -> int:
    return sum(text.startswith("fmla") for text in loop)


def inner_loop(instructions: dict[int, str]) -> list[str]:
    """Of the conditional loops with nearly the most multiply-adds, the shortest."""
    loops = [
        [text for address, text in instructions.items() if target <= address <= end]
        for end, branch in instructions.items()
        if (target := branch_target(branch)) is not None and target < end and branch[1] != "\t"
    ]
    most = max(map(multiply_adds, loops))
    return min((loop for loop in loops if multiply_adds(loop) > 0.7 * most), key=len)


def share_of_bound(loop: list[str], core: str) -> float:
    lines = [
        text if branch_target(text) is None else text.rsplit(None, 1)[0] + " ." for text in loop
    ]
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output(command, input="\n".join(lines), text=True)
    cycles = int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])
    return multiply_adds(loop) * ITERATIONS / FMA_PIPES[core] / cycles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/aarch64")
    folder = parser.parse_args().build

    print(f"{'loop':24}{'fmla':>6}{'spills':>8}" + "".join(f"{core:>14}" for core in FMA_PIPES))
    sound = True
    for rows, vectors in TILES:
        name = f"{rows} rows by {vectors} vectors"
        loop = inner_loop(instructions_of(folder, f"FloatDot, {rows}, {vectors}>::multiply"))
        spills = sum(bool(re.match(r"(ld|st)\w+\tq.*\[sp", text)) for text in loop)
        shares = [share_of_bound(loop, core) for core in FMA_PIPES]
        print(f"{name:24}{multiply_adds(loop):6}{spills:8}" + "".join(f"{x:14.0%}" for x in shares))
        sound = sound and spills == 0 and min(shares) >= LEAST_SHARE
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
