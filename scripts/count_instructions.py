"""Counts the AArch64 instructions of each "baseline/" benchmark, beside Compute Library's.

These are counts under qemu-user, not times: they repeat exactly, but see no cache or pipeline.
It fails if a core operator takes more than half of Compute Library's instructions, or all of them
more than a quarter as a geometric mean. scripts/test installs what it needs.
"""

import argparse
import re
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PREFIX = "baseline/"
MOST_RATIO = 0.5
MOST_MEAN_RATIO = 0.25

# Compute Library 52.3 in float32 on one thread, on its second run, counted with the same plugin.
CORE_OPERATORS = {
    "depth_to_space_nhwc": 355_075,
    "depth_to_space_nchw": 9_505_913,
    "batch_to_space_nhwc": 797_219,
    "sum_last_axis": 1_558_177,
    "sum_first_axis": 1_603_271,
    "argmax_last_axis": 1_926_817,
    "argmax_first_axis": 1_931_079,
    "box_transform/1000x91": 14_636_830,
    "crop_resize/nhwc": 4_438_628,
}
CONVOLUTIONS = {
    "1x1_28x28_128to512": 18_555_354,
    "3x3_28x28_128to128": 11_705_153,
    "3x3s2_224x224_3to32": 8_204_039,
    "3x3_56x56_144to144_g144": 2_067_059,
}
COMPUTE_LIBRARY = CORE_OPERATORS | CONVOLUTIONS


def families_with_baselines() -> list[str]:
    sources = (ROOT / "benchmarks").glob("*/*.cpp")
    return sorted({path.parent.name for path in sources if '"baseline' in path.read_text("utf-8")})


def build(folder: Path, programs: list[str]) -> Path:
    """Builds the programs, and gives the plugin."""
    if not (folder / "build.ninja").exists():
        cross_file = ROOT / "scripts/cross/aarch64.ini"
        setup = ["meson", "setup", str(folder), str(ROOT), f"--cross-file={cross_file}"]
        subprocess.run(setup, check=True, stdout=sys.stderr)
    subprocess.run(["ninja", "-C", folder, *programs], check=True, stdout=sys.stderr)
    plugin = folder / "count_plugin.so"
    source = ROOT / "scripts/count_plugin.c"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", plugin], check=True)
    return plugin


def count(program: Path, plugin: Path) -> dict[str, int]:
    """The program checks each result and prints the case's name; the plugin prints its count."""
    qemu = ["qemu-aarch64", "-cpu", "cortex-a76", "-plugin", str(plugin)]
    result = subprocess.run([*qemu, program, PREFIX], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{program} failed:\n{result.stderr}")
    names = [name.removeprefix(PREFIX) for name in result.stdout.splitlines()]
    return dict(
        zip(names, map(int, re.findall(r"instructions: (\d+)", result.stderr)), strict=True)
    )


def print_table(counts: dict[str, int]) -> None:
    print("Instructions per run under qemu-user as a Cortex-A76. These are counts, not times.")
    print(f"{'case':32}{'Weft':>12}{'Compute Library 52.3':>22}{'ratio':>8}")
    for name, ours in counts.items():
        theirs = COMPUTE_LIBRARY.get(name)
        print(f"{name:32}{ours:12,}" + (f"{theirs:22,}{ours / theirs:8.3f}" if theirs else ""))


def shortfalls(counts: dict[str, int], complete: bool) -> list[str]:
    """Prints the geometric mean. Only a `complete` count is held to it."""
    ratios = {name: counts[name] / n for name, n in CORE_OPERATORS.items() if name in counts}
    found = [f"{name} is above {MOST_RATIO}" for name in ratios if ratios[name] > MOST_RATIO]
    if ratios:
        mean = statistics.geometric_mean(ratios.values())
        print(f"Geometric mean over {len(ratios)} of {len(CORE_OPERATORS)} core rows: {mean:.3f}")
        if complete and mean > MOST_MEAN_RATIO:
            found.append(f"the geometric mean is above {MOST_MEAN_RATIO}")
    if complete:
        found += [f"{name} has no benchmark" for name in COMPUTE_LIBRARY if name not in counts]
    return found


def main() -> int:
    known = families_with_baselines()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", action="append", choices=known, help="by default, all")
    parser.add_argument("--build", type=Path, default=ROOT / "build/aarch64")
    options = parser.parse_args()

    folder = options.build.resolve()
    programs = [f"benchmarks/{family}_benchmarks" for family in options.family or known]
    plugin = build(folder, programs)
    counts: dict[str, int] = {}
    for program in programs:
        counts |= count(folder / program, plugin)
    print_table(counts)
    found = shortfalls(counts, complete=options.family is None)
    for shortfall in found:
        print(f"error: {shortfall}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
