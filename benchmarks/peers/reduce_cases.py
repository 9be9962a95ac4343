"""Reductions: agreement with NumPy, torch and TensorFlow, and times beside ONNX Runtime."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from case import Array, Case, Peer, channels_last, floats
from engines import numpy_peer, onnx_peer, tensorflow_peer, torch_peer

Axes = tuple[int, ...]
Maker = Callable[[np.random.Generator], Array]


@dataclass(frozen=True)
class Names:
    numpy: str
    torch: str
    tensorflow: str
    onnx: str


KINDS = {
    "sum": Names("sum", "sum", "reduce_sum", "ReduceSum"),
    "mean": Names("mean", "mean", "reduce_mean", "ReduceMean"),
    "product": Names("prod", "prod", "reduce_prod", "ReduceProd"),
    "sum_squares": Names("sum", "sum", "reduce_sum", "ReduceSumSquare"),
    "min": Names("min", "amin", "reduce_min", "ReduceMin"),
    "max": Names("max", "amax", "reduce_max", "ReduceMax"),
    "argmin": Names("argmin", "argmin", "argmin", "ArgMin"),
    "argmax": Names("argmax", "argmax", "argmax", "ArgMax"),
}
PICKING = ("min", "max", "argmin", "argmax")


@dataclass(frozen=True)
class Reduction:
    """One reduction, as each peer spells it. Over one axis, it drops that; it keeps several."""

    kind: str
    axes: Axes

    @property
    def keep_dims(self) -> bool:
        return len(self.axes) > 1

    def call(self, function: Callable[..., Any], x: Any, keep_dims: str) -> Any:
        x = x * x if self.kind == "sum_squares" else x
        if self.keep_dims:
            return function(x, self.axes, **{keep_dims: True})
        return function(x, self.axes[0])

    def in_numpy(self, x: Array) -> Any:
        """Floats in double precision; integers wrap or are truncated to their own type."""
        wide = x.astype(np.float64 if x.dtype.kind == "f" else np.int64)
        result = self.call(getattr(np, KINDS[self.kind].numpy), wide, "keepdims")
        return result if self.kind.startswith("arg") else result.astype(x.dtype)

    def in_torch(self, x: Any) -> Any:
        import torch

        return self.call(getattr(torch, KINDS[self.kind].torch), x, "keepdim")

    def in_tensorflow(self, x: Any) -> Any:
        import tensorflow as tf

        return self.call(getattr(tf, KINDS[self.kind].tensorflow), x, "keepdims")

    def on_codes(self, scale: float, zero: int, codes: Array) -> Any:
        """Dequantised, reduced by NumPy, and quantised."""
        reals = self.in_numpy(scale * (codes.astype(np.float64) - zero))
        limits = np.iinfo(codes.dtype)
        steps = np.clip(np.rint(reals / scale) + zero, limits.min, limits.max)
        return reals if self.kind.startswith("arg") else steps

    def onnx(self) -> Peer:
        operator, keep = KINDS[self.kind].onnx, {"keepdims": int(self.keep_dims)}
        if self.kind.startswith("arg"):
            return onnx_peer(operator, keep | {"axis": self.axes[0]})
        return onnx_peer(operator, keep, [np.array(self.axes, np.int64)])

    def case(self, label: str, make: Maker, peers: dict[str, Peer], **options: Any) -> Case:
        return Case(
            name=f"{self.kind} {label} axes {','.join(map(str, self.axes))}",
            builder=self.kind,
            inputs=lambda random: [make(random)],
            peers=peers,
            attributes={"axes": self.axes, "keep_dims": self.keep_dims},
            **options,
        )


def reductions(kinds: tuple[str, ...], axis_sets: list[Axes]) -> Iterator[Reduction]:
    """Without an index over several axes, which no peer offers."""
    for kind in kinds:
        for axes in axis_sets:
            if len(axes) == 1 or not kind.startswith("arg"):
                yield Reduction(kind, axes)


def make_floats(kind: str, shape: Axes, random: np.random.Generator) -> Array:
    x = floats(random, *shape)
    return 1 + x / np.float32(1000) if kind == "product" else x + np.float32(0.25)


def make_as(dtype: str, nhwc: bool, kind: str, random: np.random.Generator) -> Array:
    shape = (3, 21, 13, 37)
    if dtype.startswith("float"):
        x = make_floats(kind, shape, random).astype(dtype)
    else:
        most = 1000 if dtype == "int32" else 127
        x = (random.integers(0, most, shape) * 2 + 1 - (dtype != "uint8") * most).astype(dtype)
    return channels_last(x) if nhwc else x


def make_with_nans(random: np.random.Generator) -> Array:
    x = floats(random, 61, 67)
    x[random.random(x.shape) < 0.02] = np.nan
    return x


def agreement_cases() -> Iterator[Case]:
    for op in reductions(tuple(KINDS), [(0,), (1,), (-1,), (2, 3), (0, 2), (0, 1, 2, 3)]):
        for dtype, nhwc in [
            ("float32", False),
            ("float32", True),
            ("float16", True),
            ("int32", False),
        ]:
            peers = {"numpy": numpy_peer(op.in_numpy)}
            if dtype != "float16":  # TensorFlow accumulates halves as halves.
                peers["tensorflow"] = tensorflow_peer(op.in_tensorflow)
            if dtype == "float32" and not (op.kind == "product" and op.keep_dims):
                peers["torch"] = torch_peer(op.in_torch)
            rounding = {"float32": 1e-4, "float16": 1e-3, "int32": 0}[dtype]
            yield op.case(
                f"{dtype} {'nhwc' if nhwc else 'nchw'}",
                partial(make_as, dtype, nhwc, op.kind),
                peers,
                tolerance=0 if op.kind in PICKING else rounding,
                timed=False,
            )
    for op in reductions(PICKING, [(0,), (1,)]):
        peers = {"numpy": numpy_peer(op.in_numpy), "torch": torch_peer(op.in_torch)}
        yield op.case("with NaN", make_with_nans, peers, tolerance=0, timed=False)


def quantized_cases() -> Iterator[Case]:
    """A scale that is a power of two and an odd number of terms leave no room to round apart."""
    for op in reductions(tuple(KINDS), [(0,), (1,), (-1,), (2, 3)]):
        for dtype, scale, zero in [("uint8", 2**-7, 125), ("int8", 2**-6, -3)]:
            yield op.case(
                f"quantised {dtype}",
                partial(make_as, dtype, False, op.kind),
                {"numpy": numpy_peer(partial(op.on_codes, scale, zero))},
                quantization={0: (scale, zero)},
                tolerance=0,
                timed=False,
            )


def large_cases() -> Iterator[Case]:
    """Sums of 2^24 floats, against double precision."""
    for op in reductions(("sum", "mean", "sum_squares"), [(0, 1, 2)]):
        make = partial(make_floats, op.kind, (256, 256, 256))
        yield op.case(
            "large", make, {"numpy": numpy_peer(op.in_numpy)}, tolerance=1e-6, timed=False
        )


def timed_cases() -> Iterator[Case]:
    """From 4 KiB to 64 MiB."""
    kinds = ("sum", "mean", "product", "sum_squares", "max", "argmax")
    for shape in [
        (4, 16, 16),
        (21, 29, 31),
        (64, 64, 64),
        (299, 299, 3),
        (65, 255, 257),
        (256, 256, 256),
    ]:
        for op in reductions(kinds, [(0,), (1,), (2,), (1, 2), (0, 1, 2)]):
            # Over millions of terms, ONNX Runtime's sum of squares is itself off by 1e-3.
            if op.kind == "sum_squares" and len(op.axes) == len(shape):
                continue
            label = "timed " + "x".join(map(str, shape))
            yield op.case(label, partial(make_floats, op.kind, shape), {"onnxruntime": op.onnx()})


def cases() -> list[Case]:
    return [*agreement_cases(), *quantized_cases(), *large_cases(), *timed_cases()]
