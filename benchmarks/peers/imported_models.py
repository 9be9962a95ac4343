"""Exports whole models, then checks and times the weft command on them beside ONNX Runtime.

Prints a table. A ratio with an x is ONNX Runtime's figure, on the CPU, over Weft's;
model_timings.py says what counts as memory. Needs GNU time.
"""

import argparse
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from model_checks import Trial, error_of
from model_exports import Export, exports
from model_timings import median_costs, planned_memory

TOLERANCE = 1e-4


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the command")
    parser.add_argument("names", nargs="*", default=["*"], help="models, such as 'vit*' or vgg16")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=7, help="fresh processes for each engine")
    parser.add_argument("--untimed", action="store_true", help="only check the results")
    parser.add_argument(
        "--models",
        type=Path,
        default=Path.home() / ".cache/weft/models",
        help="where exported files are kept (3.5 GB in all)",
    )
    return parser.parse_intermixed_args()


def print_row(export: Export, scratch: Path, options: argparse.Namespace) -> bool:
    """Returns whether the results agree."""
    feed = export.inputs(np.random.default_rng(1))
    model = export.file_in(options.models)
    trial = Trial(options.weft, options.target, options.threads, model, feed, scratch)
    try:
        error = error_of(trial, export.detects)
    except subprocess.CalledProcessError:
        print(f"| {export.name} | refused |", flush=True)
        return False
    cells = [export.name, f"{error:.0e}" + ("" if error <= TOLERANCE else ", too much")]
    if not options.untimed:
        ours, theirs = median_costs(trial, options.rounds)
        cells += [f"{ours.run:.1f} ms", f"{theirs.run / ours.run:.2f}x"]
        cells += [f"{ours.load:.1f} ms", f"{theirs.load / ours.load:.2f}x"]
        cells += [f"{ours.added:.1f} MiB", f"{theirs.added / ours.added:.2f}x"]
        planned = planned_memory(trial)
        cells += [f"{planned:.1f} MiB", f"{ours.added / planned:.2f}"]
        cells += [f"{ours.whole:.1f} MiB", f"{ours.whole / planned:.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return error <= TOLERANCE


def main() -> int:
    options = parse_options()
    known = [export.name for export in exports()]
    for pattern in options.names:
        if not any(fnmatch(name, pattern) for name in known):
            sys.exit(f"no model matches {pattern}; there are: {', '.join(known)}")
    costs = ["Run", "", "File to ready", "", "Memory added", ""]
    costs += ["Weights and arena", "Added over them", "Whole process", "Whole over them"]
    columns = ["Model", "Error"] + ([] if options.untimed else costs)
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    with tempfile.TemporaryDirectory() as scratch:
        agreements = [
            print_row(export, Path(scratch), options)
            for export in exports()
            if any(fnmatch(export.name, pattern) for pattern in options.names)
        ]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
