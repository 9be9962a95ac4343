"""Convolution and matrix products beside PyTorch and ONNX Runtime."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from case import Array, Case, channels_last, floats
from engines import onnx_peer, torch_peer
from torch.nn import functional


@dataclass(frozen=True)
class Conv:
    """Windows that are the same along every spatial axis, with "same" padding."""

    shape: tuple[int, ...]
    filters: int
    size: int
    stride: int = 1
    dilation: int = 1
    groups: int = 1

    def per_axis(self, value: int) -> list[int]:
        return [value] * (len(self.shape) - 2)

    def attributes(self) -> dict[str, Any]:
        return {
            "stride": self.per_axis(self.stride),
            "padding": self.per_axis(self.size // 2 * self.dilation),
            "dilation": self.per_axis(self.dilation),
            "groups": self.groups,
        }

    def in_torch(self, *inputs: Any) -> Any:
        return getattr(functional, f"conv{len(self.shape) - 2}d")(*inputs, **self.attributes())


CONVS = [
    Conv((1, 3, 224, 224), 64, 7, stride=2),
    Conv((1, 64, 56, 56), 256, 1),
    Conv((1, 64, 56, 56), 64, 3),
    Conv((1, 512, 28, 28), 512, 3),
    Conv((1, 512, 7, 7), 512, 3),
    Conv((1, 128, 56, 56), 128, 3, stride=2),
    Conv((1, 96, 27, 27), 256, 5, groups=2),
    Conv((1, 256, 28, 28), 256, 3, groups=32),
    Conv((1, 128, 33, 33), 64, 3, dilation=12),
    Conv((1, 144, 56, 56), 144, 3, groups=144),
    Conv((1, 240, 28, 28), 240, 5, stride=2, groups=240),
    Conv((1, 32, 28, 28), 64, 3, groups=32),
    Conv((2, 53, 37, 19), 101, 3),
    Conv((1, 6, 14, 14), 16, 5),
    Conv((1, 80, 3000), 128, 3),
    Conv((1, 32, 8, 28, 28), 32, 3),
]

# Rows, depth and columns.
LINEARS = [(1, 400, 120), (1, 2048, 1000), (1, 4096, 4096), (8, 768, 3072), (197, 768, 768)]

MATMULS = [
    ((17, 19), (19, 23)),
    ((512, 512), (512, 512)),
    ((12, 197, 64), (12, 64, 197)),
    ((12, 1, 512), (12, 512, 64)),
    ((4, 1, 50, 64), (3, 64, 50)),
]


def conv_case(conv: Conv, nhwc: bool) -> Case:
    def inputs(random: np.random.Generator) -> list[Array]:
        # Not centred on zero, as after a ReLU: the harder case for Winograd's rounding.
        x = np.abs(floats(random, *conv.shape))
        depth = conv.shape[1] // conv.groups
        weights = floats(random, conv.filters, depth, *conv.per_axis(conv.size))
        return [channels_last(x) if nhwc else x, weights, floats(random, conv.filters)]

    ours = conv.attributes()
    theirs = {
        "strides": ours["stride"],
        "pads": ours["padding"] * 2,
        "dilations": ours["dilation"],
        "group": conv.groups,
    }
    peers = {
        "torch": torch_peer(conv.in_torch),
        "onnxruntime": onnx_peer("Conv", theirs, constants=(1, 2)),
    }
    name = f"conv {conv.size}/{conv.stride} {conv.shape} to {conv.filters} g{conv.groups}"
    name += " nhwc" if nhwc else ""
    return Case(name, "conv", inputs, peers, ours, constants=(1, 2), channels_last=nhwc)


def linear_case(rows: int, depth: int, columns: int) -> Case:
    shapes = [(rows, depth), (columns, depth), (columns,)]
    return Case(
        f"linear {rows}x{depth} to {columns}",
        "linear",
        lambda random: [floats(random, *shape) for shape in shapes],
        {
            "torch": torch_peer(functional.linear),
            "onnxruntime": onnx_peer("Gemm", {"transB": 1}, constants=(1, 2)),
        },
        constants=(1, 2),
    )


def matmul_case(a: tuple[int, ...], b: tuple[int, ...]) -> Case:
    return Case(
        f"matmul {a} {b}",
        "matmul",
        lambda random: [floats(random, *a), floats(random, *b)],
        {"torch": torch_peer(torch.matmul), "onnxruntime": onnx_peer("MatMul")},
    )


def cases() -> Iterator[Case]:
    yield from (conv_case(conv, nhwc) for nhwc in (False, True) for conv in CONVS)
    yield from (linear_case(*sizes) for sizes in LINEARS)
    yield from (matmul_case(*shapes) for shapes in MATMULS)
