"""Models the inner loop of the NEON product tiles with llvm-mca, against their multipliers' peak.

These are models of the pipeline with every load a hit, not times. It fails if a loop spills or
falls short. scripts/test builds the objects that it reads.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LEAST_SHARE = 0.9
ITERATIONS = 100
CORES = ["cortex-a55", "neoverse-n1", "neoverse-v2"]
IN_ORDER = "cortex-a55"  # Reported only: it would need loops that are scheduled by hand.


@dataclass(frozen=True)
class Step:
    """A dot step: its build and file, its type there, and how many of it each core can issue."""

    instruction: str
    build: str
    source: str
    dot: str
    per_cycle: tuple[float, ...]  # Zero where the core lacks it.
    tiles: tuple[tuple[int, int], ...] = ((6, 4), (5, 4), (6, 3), (6, 2))  # Rows and vectors.
    is_held: bool = True  # Whether it must reach the least share.


STEPS = [
    Step("fmla", "neon", "gemm", "FloatDot", (1, 2, 4)),
    Step("sdot", "neon_dotprod", "code_gemm", "ByteDot", (1, 2, 4)),
    Step("smlal", "neon", "code_gemm", "ShortDot", (1, 1, 2), ((6, 4),), False),
    Step("smmla", "neon_i8mm", "code_gemm", "MatrixDot", (0, 0, 4), ((6, 4),), False),
    Step("fmla", "neon_fp16", "half_gemm", "Float16Dot", (1, 2, 4), ((4, 4),), False),
    Step("bfdot", "neon_bf16", "half_gemm", "BFloat16Dot", (0, 0, 4), ((6, 4),), False),
]


def instructions_of(code: Path, function: str) -> dict[int, str]:
    """By address."""
    command = ["aarch64-linux-gnu-objdump", "-dC", "--no-show-raw-insn", str(code)]
    blocks = subprocess.check_output(command, text=True).split("\n\n")
    listing = next(block for block in blocks if function in block.partition("\n")[0])
    lines = re.findall(r"^\s+([0-9a-f]+):\t([^<\n]*?)\s*(?:[</].*)?$", listing, re.MULTILINE)
    return {int(address, 16): text for address, text in lines}


def branch_target(text: str) -> int | None:
    is_branch = re.match(r"(b|b\.\w+|cbn?z|tbn?z)\t", text)
    return int(text.split()[-1], 16) if is_branch else None


def multiply_adds(loop: list[str], step: Step) -> int:
    return sum(text.startswith(step.instruction) for text in loop)


def inner_loop(instructions: dict[int, str], step: Step) -> list[str]:
    """Of the conditional loops with nearly the most multiply-adds, the shortest."""
    loops = [
        [text for address, text in instructions.items() if target <= address <= end]
        for end, branch in instructions.items()
        if (target := branch_target(branch)) is not None and target < end and branch[1] != "\t"
    ]
    most = max(multiply_adds(loop, step) for loop in loops)
    return min((loop for loop in loops if multiply_adds(loop, step) > 0.6 * most), key=len)


def cycles_of(loop: list[str], core: str) -> float:
    lines = [
        text if branch_target(text) is None else text.rsplit(None, 1)[0] + " ." for text in loop
    ]
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output(command, input="\n".join(lines), text=True)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / ITERATIONS


def model(step: Step, rows: int, vectors: int, folder: Path) -> bool:
    """Prints the tile's line, and says whether it is sound."""
    code = folder / f"kernels_neon/libweft_{step.build}.a.p/dense_{step.source}_kernels.cpp.o"
    loop = inner_loop(instructions_of(code, f"{step.dot}, {rows}, {vectors}>::multiply"), step)
    count = multiply_adds(loop, step)
    spills = sum(bool(re.match(r"(ld|st)\w+\tq.*\[sp", text)) for text in loop)
    shares = {
        core: count / peak / cycles_of(loop, core)
        for core, peak in zip(CORES, step.per_cycle, strict=True)
        if peak > 0
    }
    name = f"{step.dot}, {rows} by {vectors}"
    cells = "".join(f"{shares[core]:14.0%}" if core in shares else 14 * " " for core in CORES)
    print(f"{name:22}{step.instruction:>6}{count:5}{spills:8}{cells}")
    held = [share for core, share in shares.items() if step.is_held and core != IN_ORDER]
    return spills == 0 and all(share >= LEAST_SHARE for share in held)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/aarch64")
    folder = parser.parse_args().build

    print(f"{'rows by vectors':33}{'spills':>8}" + "".join(f"{core:>14}" for core in CORES))
    sound = [model(step, *tile, folder) for step in STEPS for tile in step.tiles]
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
