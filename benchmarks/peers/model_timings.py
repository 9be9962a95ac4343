"""What the weft command and ONNX Runtime take on a model, in turns, each in a fresh process.

An engine's memory is what loading and running add, at their peak, to a process that has started,
has loaded the engine's library and holds the inputs. Outputs count, as do resident pages of code
and of the model's file.

In a virtual machine, free memory that the host has taken back costs ten times more to touch, and
would fall to either engine by chance. So each process starts just after enough has been touched.
"""

import json
import re
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from model_checks import Trial, peer_session

UNITS = {"B": 2**-20, "KiB": 2**-10, "MiB": 1, "GiB": 2**10}


@dataclass(frozen=True)
class Costs:
    run: float  # The median, in milliseconds.
    load: float  # From the file to ready.
    added: float  # Memory, in MiB.
    whole: float  # The peak of the whole process, which for the peer includes Python.


def touch_free_memory(trial: Trial) -> None:
    """More than either engine takes. The kernel hands out first what was freed last."""
    files = trial.model.parent.glob(f"{trial.model.name}*")
    np.ones(3 * sum(file.stat().st_size for file in files) + 2**28, np.uint8)


def weft_costs(trial: Trial) -> Costs:
    # Without a small process in between, the peak would start at this one's.
    peak = trial.scratch / "peak"
    wrapper = ["time", "--format=%M", f"--output={peak}"]
    subprocess.run([*wrapper, trial.weft, "--version"], stdout=subprocess.DEVNULL, check=True)
    before = int(peak.read_text()) / 2**10 + sum(x.nbytes for x in trial.feed.values()) / 2**20
    touch_free_memory(trial)
    report = json.loads(trial.command("bench", "--json", "--seconds", "0.2", wrapper=wrapper))
    whole = int(peak.read_text()) / 2**10
    return Costs(report["median_ms"], report["load_ms"], whole - before, whole)


def peer_costs(trial: Trial) -> Costs:
    np.savez(trial.scratch / "feed.npz", allow_pickle=False, **trial.feed)
    arguments = [str(trial.model), str(trial.threads), str(trial.scratch / "feed.npz")]
    touch_free_memory(trial)
    return Costs(*json.loads(subprocess.check_output([sys.executable, __file__, *arguments])))


def median_of(rounds: Sequence[Costs]) -> Costs:
    return Costs(*np.median([astuple(costs) for costs in rounds], axis=0))


def median_costs(trial: Trial, rounds: int) -> tuple[Costs, Costs]:
    """Weft's and the peer's."""
    ours, theirs = zip(
        *[(weft_costs(trial), peer_costs(trial)) for _ in range(rounds)], strict=True
    )
    return median_of(ours), median_of(theirs)


def planned_memory(trial: Trial) -> float:
    """The weights and the arena, in MiB.

    Weights are the constants that steps read, packed or where they lie. The arena holds
    intermediate tensors and scratch, but not inputs or outputs.
    """
    sizes = re.findall(r"(?:weights|host arena) ([\d.]+) (\w+)", trial.command("inspect"))
    return sum(float(size) * UNITS[unit] for size, unit in sizes)


def own_memory(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024


def measure_peer(model: str, threads: str, inputs: str) -> Costs:
    import onnxruntime

    onnxruntime.get_available_providers()  # Loading the library is not counted.
    feed, before = dict(np.load(inputs)), own_memory("VmRSS")
    start = time.perf_counter()
    session = peer_session(Path(model), int(threads))
    load = time.perf_counter() - start
    runs = timeit.repeat(lambda: session.run(None, feed), number=1, repeat=3)
    whole = own_memory("VmHWM")
    return Costs(1e3 * statistics.median(runs), 1e3 * load, whole - before, whole)


if __name__ == "__main__":
    print(json.dumps(astuple(measure_peer(*sys.argv[1:]))))
