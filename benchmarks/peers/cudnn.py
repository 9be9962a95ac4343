"""Times PyTorch with cuDNN under CUDA-graph replay, as the peer of resident_benchmarks.

Each row has the microseconds of eager mode in NCHW and in NHWC, and of torch.compile. Batch norms
are folded, cuDNN searches its algorithms, and TF32 is off. Cases compile side by side, and take
turns on the card.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

import torch
from model_exports import CLASSIFIERS, from_torch, seeded
from torch._inductor.compile_fx import compile_fx
from torch.fx.experimental.optimization import fuse

UNSEEN = ["regnet_x_1_6gf", "mobilenet_v3_small", "inception_v3", "wide_resnet50_2"]
TYPES = {"f32": torch.float32, "f16": torch.float16}
SIZE = 224
QUEUED = 8


def replay_microseconds(network: Callable[[Any], Any], x: Any) -> float:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        network(x)
        network(x)
    with torch.cuda.graph(graph, stream=stream):
        network(x)
    times = []
    for _ in range(7):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        for _ in range(QUEUED):
            graph.replay()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end) / QUEUED)
    return float(statistics.median(times))


def time_case(card: Any, name: str, precision: str, batch: int) -> str:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.compiler.reset()

    def in_layout(layout: Any) -> tuple[Any, Any]:
        where = {"device": "cuda", "dtype": TYPES[precision], "memory_format": layout}
        x = torch.randn(batch, 3, SIZE, SIZE)
        return fuse(seeded(name, SIZE)).to(**where), x.to(**where)

    eager = [in_layout(torch.contiguous_format), in_layout(torch.channels_last)]
    network, x = eager[precision == "f16"]
    with contextlib.ExitStack() as turn:

        def compile_and_wait(graph: Any, inputs: list[Any]) -> Any:
            program = compile_fx(graph, inputs)
            turn.enter_context(card)
            return program

        compiled = torch.compile(network, backend=compile_and_wait, fullgraph=True, dynamic=False)
        times = [replay_microseconds(*case) for case in [(compiled, x), *eager]]
    return f"| {name} | {precision} | {batch} | {times[1]:.0f} | {times[2]:.0f} | {times[0]:.0f} |"


def export(folder: Path, name: str) -> None:
    torch.set_num_threads(1)
    from_torch(name, partial(seeded, name, SIZE), SIZE, SIZE).file_in(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=UNSEEN + CLASSIFIERS)
    parser.add_argument("--export", type=Path, help="only write the networks to this folder")
    options = parser.parse_args()
    if options.export:
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(export, options.export), options.names))
        return
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print("| Network | Precision | Batch | NCHW | NHWC | Compiled |\n" + "|---" * 6 + "|")
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(mp_context=spawn) as pool:
        card = manager.RLock()
        cases = itertools.product(options.names, TYPES, (1, 32))
        for row in as_completed([pool.submit(time_case, card, *case) for case in cases]):
            print(row.exception() or row.result(), flush=True)


if __name__ == "__main__":
    main()
