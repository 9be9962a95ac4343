"""Pooling beside PyTorch and ONNX Runtime."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from case import Array, Case, Peer, channels_last, floats
from engines import onnx_peer, torch_peer
from torch.nn import functional


@dataclass(frozen=True)
class Pool:
    """Windows that are the same along every spatial axis."""

    kind: str
    shape: tuple[int, ...]
    window: int
    stride: int
    padding: int = 0
    dilation: int = 1
    ceil_mode: bool = False
    count_padding: bool = False

    def attributes(self) -> dict[str, Any]:
        names = ("window", "stride", "padding", "dilation")
        lists = {name: [getattr(self, name)] * (len(self.shape) - 2) for name in names}
        return lists | {"ceil_mode": self.ceil_mode, "count_padding": self.count_padding}

    def in_torch(self, x: Any) -> Any:
        family = "max" if self.kind == "max" else "avg"
        pool = getattr(functional, f"{family}_pool{len(self.shape) - 2}d")
        geometry = (self.window, self.stride, self.padding)
        if self.kind == "max":
            return pool(x, *geometry, self.dilation, self.ceil_mode)
        if self.kind == "l2":
            return pool(x * x, *geometry, self.ceil_mode, self.count_padding).sqrt()
        return pool(x, *geometry, self.ceil_mode, self.count_padding)

    def in_onnx(self) -> Peer:
        ours = self.attributes()
        theirs = {
            "kernel_shape": ours["window"],
            "strides": ours["stride"],
            "pads": ours["padding"] * 2,
            "ceil_mode": int(self.ceil_mode),
        }
        if self.kind == "max":
            return onnx_peer("MaxPool", theirs | {"dilations": ours["dilation"]})
        return onnx_peer("AveragePool", theirs | {"count_include_pad": int(self.count_padding)})


POOLS = [
    Pool("max", (1, 6, 28, 28), 2, 2),
    Pool("max", (1, 64, 112, 112), 3, 2, 1),
    Pool("max", (1, 96, 55, 55), 3, 2),
    Pool("max", (1, 256, 13, 13), 3, 2),
    Pool("max", (1, 128, 112, 112), 2, 2),
    Pool("max", (1, 512, 14, 14), 2, 2),
    Pool("max", (1, 480, 14, 14), 3, 1, 1),
    Pool("max", (1, 832, 7, 7), 3, 1, 1),
    Pool("max", (1, 256, 20, 20), 9, 1, 4),
    Pool("max", (1, 19, 54, 54), 3, 2, 1, dilation=2, ceil_mode=True),
    Pool("max", (2, 64, 4001), 4, 4),
    Pool("max", (1, 32, 8, 28, 28), 3, 2, 1),
    Pool("average", (1, 192, 35, 35), 3, 1, 1),
    Pool("average", (1, 128, 56, 56), 2, 2),
    Pool("average", (1, 2048, 7, 7), 7, 1),
    Pool("average", (1, 19, 54, 54), 5, 3, 2, ceil_mode=True, count_padding=True),
    Pool("average", (1, 32, 8, 28, 28), 3, 2, 1, count_padding=True),
    Pool("l2", (1, 67, 101, 103), 5, 3, 1),
]


def image(shape: tuple[int, ...], nhwc: bool, random: np.random.Generator) -> list[Array]:
    x = floats(random, *shape)
    return [channels_last(x) if nhwc else x]


def windowed(pool: Pool, nhwc: bool) -> Case:
    peers = {"torch": torch_peer(pool.in_torch)}
    if pool.kind != "l2":  # ONNX's LpPool does not divide by the size of the window.
        peers["onnxruntime"] = pool.in_onnx()
    name = f"{pool.kind} {pool.window}/{pool.stride} {pool.shape}{' nhwc' if nhwc else ''}"
    inputs = partial(image, pool.shape, nhwc)
    return Case(
        name, pool.kind, inputs, peers, pool.attributes(), channels_last=nhwc, tolerance=1e-6
    )


def whole(kind: str, shape: tuple[int, ...], nhwc: bool) -> Case:
    reduction = "amax" if kind == "max" else "mean"
    peers = {
        "torch": torch_peer(lambda x: getattr(x, reduction)((2, 3), keepdim=True)),
        "onnxruntime": onnx_peer(f"Global{kind.title()}Pool"),
    }
    name = f"global {kind} {shape}{' nhwc' if nhwc else ''}"
    return Case(name, f"global_{kind}", partial(image, shape, nhwc), peers, channels_last=nhwc)


def cases() -> Iterator[Case]:
    for nhwc in (False, True):
        yield from (windowed(pool, nhwc) for pool in POOLS)
        for shape in [(1, 2048, 7, 7), (1, 96, 56, 56)]:
            yield from (whole(kind, shape, nhwc) for kind in ("average", "max"))
