"""Times every ONNX operator through the graph API, the C API and the command, on one core.

A ratio is ONNX Runtime's time over Weft's. It and the first two take turns in this process, and the
command runs right after them. Its times, unlike all the others, include no call from Python.
"""

import argparse
import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import operator_nodes
from bridge import Weft, load_module
from case import Array, Case
from compare import as_arrays, interleaved_medians
from nnfw import NnfwSession


def command_seconds(weft: Path, model: Path, inputs: Sequence[Array]) -> float:
    command = [str(weft), "bench", str(model), "--json", "--target", "cpu", "--seconds", "0.01"]
    for index, array in enumerate(inputs):
        np.save(file := model.with_name(f"{index}.npy"), array)
        command += ["--input", f"{index}={file}"]
    return float(json.loads(subprocess.check_output(command))["median_ms"]) / 1000


def ratios_of(case: Case, module: ctypes.CDLL, build: Path) -> dict[str, float]:
    """Raises unless both interfaces in this process give the peer's answer."""
    inputs = case.inputs(np.random.default_rng(1))
    model = Path(case.attributes["path"])
    peer = case.peers["onnxruntime"](inputs, 1)
    expected = as_arrays(peer())
    sessions: dict[str, Weft | NnfwSession] = {
        "graph": Weft(module, case, inputs, "cpu", 1),
        "C": NnfwSession(module, model, inputs, expected),
    }
    for name, session in sessions.items():
        if (error := case.error(session.results(), expected)) > case.tolerance:
            raise RuntimeError(f"{name} is off by {error:.1g}")
    runs = {name: session.run for name, session in sessions.items()}
    seconds = interleaved_medians({"peer": peer, **runs}, 1)
    seconds["command"] = command_seconds(build / "graph/command/weft", model, inputs)
    theirs = seconds.pop("peer")
    print(f"{theirs * 1e6:10.1f} us", end="")
    return {name: theirs / ours for name, ours in seconds.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/native"))
    parser.add_argument("--filter", default="", help="only the cases that match this pattern")
    options = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # The C API takes every core it may.
    module = load_module(options.build / "benchmarks/peers/libimported.so")

    failures, ratios = 0, defaultdict(list)
    for case in operator_nodes.cases():
        if not re.search(options.filter, case.name):
            continue
        print(f"{case.name:34}", end="")
        try:
            for name, ratio in ratios_of(case, module, options.build).items():
                ratios[name].append(ratio)
                print(f"  {name} {ratio:6.2f}x", end="")
        except Exception as error:
            failures += 1
            print(f"FAILS: {error}", end="")
        print(flush=True)

    for name, values in ratios.items():
        behind = sum(value < 1 for value in values)
        print(
            f"{name}: {statistics.geometric_mean(values):.2f}x, behind on {behind} of {len(values)}"
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
