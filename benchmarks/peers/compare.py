"""Checks Weft against outside implementations, and times them in turns in one process.

A ratio is the peer's time over Weft's, so above 1 Weft is faster. Every engine is called from
Python, which adds about 0.3 us to Weft's calls and a few microseconds to the others'.
"""

import argparse
import ctypes
import importlib
import re
import statistics
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from bridge import Weft, load_module
from case import Array, Case, Run

ROUNDS = 9
SAMPLE_SECONDS = 1e-3


def as_arrays(result: Any) -> list[Array]:
    parts = result if isinstance(result, list | tuple) else [result]
    return [np.asarray(part) for part in parts]


def seconds_per_call(run: Run, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return (time.perf_counter() - start) / calls


def interleaved_medians(runs: Mapping[str, Run], threads: int) -> dict[str, float]:
    calls = {name: 1 + int(SAMPLE_SECONDS / seconds_per_call(run, 2)) for name, run in runs.items()}
    samples = defaultdict(list)
    for _ in range(ROUNDS):
        for name, run in runs.items():
            if threads > 1:
                time.sleep(0.02)  # Lets the previous engine's threads stop spinning.
            run()
            samples[name].append(seconds_per_call(run, calls[name]))
    return {name: statistics.median(times) for name, times in samples.items()}


def compare(
    module: ctypes.CDLL, case: Case, options: argparse.Namespace
) -> tuple[bool, dict[str, float]]:
    """Prints the case's line; gives whether all peers agree, and the ratio to each."""
    inputs = case.inputs(np.random.default_rng(1))
    weft = Weft(module, case, inputs, options.target, options.threads)
    ours = weft.results()
    names = [name for name in case.peers if re.search(options.peers, name)]
    peers = {name: case.peers[name](inputs, options.threads) for name in names}
    errors = {name: case.error(ours, as_arrays(run())) for name, run in peers.items()}

    line, ratios = f"{case.name:58}", {}
    if case.timed and not options.check_only:
        seconds = interleaved_medians({"weft": weft.run, **peers}, options.threads)
        ratios = {name: seconds[name] / seconds["weft"] for name in peers}
        line += f"{seconds['weft'] * 1e6:10.1f} us"
    for name, error in errors.items():
        verdict = "" if error <= case.tolerance else " DISAGREES"
        ratio = f" {ratios[name]:.2f}x" if ratios else ""
        line += f"  {name}{ratio} (error {error:.1g}){verdict}"
    print(line, flush=True)
    return all(error <= case.tolerance for error in errors.values()), ratios


def main() -> int:
    known = [path.stem.removesuffix("_cases") for path in Path(__file__).parent.glob("*_cases.py")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=sorted(known))
    parser.add_argument("--build", type=Path, default=Path("build/native"))
    parser.add_argument("--filter", default="", help="only the cases that match this pattern")
    parser.add_argument("--peers", default="", help="only the peers that match this pattern")
    parser.add_argument("--target", choices=["cpu", "opencl"], default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--check-only", action="store_true", help="compare results, not times")
    options = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)

    agreements, ratios = [], defaultdict(list)
    for family in options.families:
        module = load_module(options.build / "benchmarks" / "peers" / f"lib{family}.so")
        for case in importlib.import_module(f"{family}_cases").cases():
            if re.search(options.filter, case.name):
                agrees, by_peer = compare(module, case, options)
                agreements.append(agrees)
                for name, ratio in by_peer.items():
                    ratios[name].append(ratio)

    for name, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{name}: {mean:.2f}x over {len(values)} cases, least {min(values):.2f}x")
    print(f"{agreements.count(True)} cases agree, {agreements.count(False)} disagree")
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
