"""How far each step of a network is from the least time that its algorithm allows.

That is the longer of two: its multiplications at the FMA peak, and its weights and tensors at the
rates of a read of the whole model and of a copy of their size. A product that skips zeros can
pass it.
"""

import ctypes
import functools
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
from bridge import Weft

ARITHMETIC, COPY, READ, WRITE, CODES = range(5)  # `Bound`, in its order.
PAIRING_GAIN = 3 / 2 if "avx512f" in Path("/proc/cpuinfo").read_text() else 4 / 3
BYTE_STEP_SHARE = 5 / 8  # Its instructions for 64 products, over those of `vpmaddwd`.
LIGHT_STEP_SHARE = 6 / 8
# Of the multiplications of codes, by a tile's side. Tiles of 3 are taken for 7x7 with stride 2.
WINOGRAD_SHARES = {"2": 16 / (4 * 9), "3": 4 * 36 / (9 * 49), "4": 36 / (16 * 9)}


@functools.cache
def ceiling(module: ctypes.CDLL, bound: int, size: int, threads: int) -> float:
    """Operations or bytes per second."""
    module.peer_ceiling.restype = ctypes.c_double
    return float(module.peer_ceiling(bound, ctypes.c_double(size), threads))


def savings(kernel: str, options: dict[str, Any], sides: list[int]) -> tuple[float, float]:
    """By what factors the kernel needs fewer multiplications than the direct method, and more
    weights."""
    fewer, more = PAIRING_GAIN if kernel.startswith("paired") else 1.0, 1.0
    if form := re.search(r"winograd (\d)", kernel):
        outputs, size, stride = int(form[1]), options["kernel_shape"][0], options["strides"][0]
        overlap = math.ceil(size / stride) - 1
        more = ((outputs + overlap) * stride / size) ** 2
        for side in sides:
            fewer *= side * size / stride / (side + math.ceil(side / outputs) * overlap)
    return fewer, more


def work_of(step: Any, parts: list[Any], shapes: dict[str, list[int]]) -> tuple[float, float]:
    """The operations and the bytes of weights that the step's kernels need."""
    products = [node for node in parts if node.op_type in ("Conv", "Gemm", "MatMul")]
    kernels = [kernel for kernel in step["kernel"].split(" > ") if "pool" not in kernel]
    operations, weights = 0.0, 0.0
    for node, kernel in zip(products, kernels, strict=False):
        options = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        fewer, more = savings(kernel, options, shapes[node.output[0]][2:])
        filters = shapes[node.input[1]]
        if len(products) > 1:
            operations += 2 * math.prod(shapes[node.output[0]]) * math.prod(filters[1:]) / fewer
        else:
            operations += step["operations"] / fewer
        weights += 4 * math.prod(filters) * more
    return operations if products else step["operations"], weights


def copy_seconds(weft: Weft, step: Any, threads: int) -> float:
    """The size is rounded down, by a fifth at most, so the copy's cache is never the slower one."""
    size: int = step["bytes"]
    unit = 1 << max(size.bit_length() - 3, 0)
    return size / ceiling(weft.module, COPY, max(size - size % unit, 4096), threads)


def print_steps(weft: Weft, least_seconds: Callable[[Any], float]) -> None:
    """Each step, and then each kind of kernel."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for runs in zip(*(weft.profile() for _ in range(9)), strict=True):
        step, taken = runs[0], statistics.median(run["us"] for run in runs)
        least = 1e6 * least_seconds(step)
        kernel = re.sub(r"int8 | by [^>]*\w", "", step["kernel"])
        print(f"  {step['nodes'][0][-44:]:45}{kernel:44}{taken:9.1f} us{least / taken:6.0%}")
        totals[kernel][0] += taken
        totals[kernel][1] += least
    whole = sum(taken for taken, _ in totals.values())
    for kernel, (taken, least) in sorted(totals.items(), key=lambda item: -item[1][0]):
        print(f"  {kernel:44}{taken / whole:4.0%} of the time, at {least / taken:.0%} of roofline")


def print_roofline(weft: Weft, model: Path, threads: int) -> None:
    graph = onnx.shape_inference.infer_shapes(onnx.load(model), data_prop=True).graph
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    for value in [*graph.value_info, *graph.output]:
        shapes[value.name] = [size.dim_value for size in value.type.tensor_type.shape.dim]
    nodes = {node.name: node for node in graph.node}
    peak = ceiling(weft.module, ARITHMETIC, 0, threads)
    read = ceiling(weft.module, READ, model.stat().st_size, threads)

    def least_seconds(step: Any) -> float:
        parts = [nodes[name] for name in step["nodes"] if name in nodes]
        operations, weights = work_of(step, parts, shapes)
        return max(operations / peak, weights / read + copy_seconds(weft, step, threads))

    print_steps(weft, least_seconds)


def print_int8_roofline(weft: Weft, threads: int) -> None:
    """Multiplications count at the peak of the fastest dot step used, and weights are left out."""
    peak = ceiling(weft.module, CODES, 0, threads)

    def least_seconds(step: Any) -> float:
        operations: float = step["operations"]
        if form := re.search(r"winograd (\d)", step["kernel"]):
            operations *= WINOGRAD_SHARES[form[1]]
        if "light" in step["kernel"]:
            operations *= LIGHT_STEP_SHARE
        elif "vpmaddubsw" in step["kernel"]:
            operations *= BYTE_STEP_SHARE
        if "vpdpwssd" in step["kernel"]:
            operations *= 2  # It has half the products of `vpdpbusd`.
        return max(operations / peak, copy_seconds(weft, step, threads))

    print_steps(weft, least_seconds)
