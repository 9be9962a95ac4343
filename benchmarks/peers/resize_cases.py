"""Resize and grid sample beside ONNX Runtime, PyTorch and TensorFlow.

ONNX Runtime always gets NCHW and TensorFlow NHWC, at no cost to them.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from case import Array, Case, channels_last, floats
from engines import onnx_peer, tensorflow_peer, torch_peer

# ONNX's names, in the order of Weft's enumerators.
MODES = ["linear", "nearest", "cubic"]
SAMPLINGS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
]
PADDINGS = ["zeros", "border", "reflection"]
ROUNDINGS = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]


def features(random: np.random.Generator, shape: Sequence[int], nhwc: bool) -> Array:
    return channels_last(floats(random, *shape)) if nhwc else floats(random, *shape)


def sides(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def resize_case(
    shape: Sequence[int],
    size: Sequence[int],
    nhwc: bool,
    mode: str = "linear",
    sampling: str = "half_pixel",
    rounding: str = "floor",
    antialias: bool = False,
) -> Case:
    options = {
        "mode": mode,
        "coordinate_transformation_mode": sampling,
        "nearest_mode": rounding,
        "antialias": antialias,
        "exclude_outside": antialias,
    }
    nothing = np.zeros(0, np.float32)
    sizes = np.array([*shape[:2], *size], np.int64)
    layout = "nhwc" if nhwc else "nchw"
    detail = f" {rounding}" if mode == "nearest" else " antialias" * antialias
    return Case(
        name=f"resize {sides(shape)} {layout} to {sides(size)} {mode} {sampling}{detail}",
        builder="resize",
        inputs=lambda random: [features(random, shape, nhwc)],
        peers={"onnxruntime": onnx_peer("Resize", options, [nothing, nothing, sizes])},
        attributes={
            "size": size,
            "scales": [to / extent for to, extent in zip(size, shape[2:], strict=True)],
            "mode": MODES.index(mode),
            "sampling": SAMPLINGS.index(sampling),
            "rounding": ROUNDINGS.index(rounding),
            "antialias": antialias,
        },
        channels_last=nhwc,
    )


def upsampling_case(shape: Sequence[int], size: Sequence[int], nhwc: bool, mode: str) -> Case:
    """As PyTorch exports `interpolate`."""

    def interpolate(x: Any) -> Any:
        import torch

        return torch.nn.functional.interpolate(x, size, mode=mode.replace("linear", "bilinear"))

    case = resize_case(shape, size, nhwc, mode, "half_pixel" if mode == "linear" else "asymmetric")
    return replace(case, peers={**case.peers, "torch": torch_peer(interpolate)})


def tensorflow_case(mode: str, sampling: str, rounding: str = "floor") -> Case:
    """The forms of TFLite, at sizes where many samples lie exactly between two pixels."""
    size = [82, 46]

    def resize(images: Any) -> Any:
        import tensorflow as tf

        operation = (
            tf.raw_ops.ResizeBilinear if mode == "linear" else tf.raw_ops.ResizeNearestNeighbor
        )
        resized = operation(
            images=images,
            size=size,
            align_corners=sampling == "align_corners",
            half_pixel_centers="half_pixel" in sampling,
        )
        return np.asarray(resized).transpose(0, 3, 1, 2)

    case = resize_case((1, 2, 62, 26), size, True, mode, sampling, rounding)
    return replace(
        case,
        peers={"tensorflow": tensorflow_peer(resize, nhwc=[0])},
        attributes={**case.attributes, "scales": []},
        timed=False,
    )


def grid_case(
    shape: Sequence[int],
    size: Sequence[int],
    nhwc: bool,
    mode: str = "linear",
    padding: str = "zeros",
    align_corners: bool = False,
    jitter: float = 0.02,
) -> Case:
    """The points lie within `jitter` of a regular grid, as those of an optical flow do."""

    def inputs(random: np.random.Generator) -> list[Array]:
        axes = np.meshgrid(*(np.linspace(-1, 1, side) for side in size), indexing="ij")
        grid = np.stack(axes[::-1], -1) + random.uniform(
            -jitter, jitter, (shape[0], *size, len(size))
        )
        return [features(random, shape, nhwc), grid.astype(np.float32)]

    def sample(images: Any, grid: Any) -> Any:
        import torch

        named = mode if mode == "nearest" else "bi" + mode
        return torch.nn.functional.grid_sample(images, grid, named, padding, align_corners)

    options = {"mode": mode, "padding_mode": padding, "align_corners": align_corners}
    layout = "nhwc" if nhwc else "nchw"
    return Case(
        name=f"grid {sides(shape)} {layout} to {sides(size)} {mode} {padding}"
        + " aligned" * align_corners,
        builder="grid_sample",
        inputs=inputs,
        peers={"onnxruntime": onnx_peer("GridSample", options), "torch": torch_peer(sample)},
        attributes={
            "mode": MODES.index(mode),
            "padding": PADDINGS.index(padding),
            "align_corners": align_corners,
        },
        channels_last=nhwc,
        timed=jitter < 1,
    )


def agreement_cases() -> list[Case]:
    filters = [(mode, "floor") for mode in ("linear", "cubic")] + [
        ("nearest", r) for r in ROUNDINGS
    ]
    onnx = [
        replace(resize_case((2, 3, 62, 26), (24, 46), False, mode, sampling, rounding), timed=False)
        for sampling, (mode, rounding) in product(SAMPLINGS, filters)
    ]
    grids = [
        grid_case((2, 3, *extents), (9, 11, 5)[: len(extents)], False, *options, jitter=2.5)
        for extents in ((6, 7), (4, 6, 7))
        for options in product(MODES[: 5 - len(extents)], PADDINGS, (False, True))
    ]
    return [
        *onnx,
        *grids,
        *(tensorflow_case("linear", s) for s in ("half_pixel", "align_corners", "asymmetric")),
        *(tensorflow_case("nearest", s) for s in ("tf_half_pixel_for_nn", "asymmetric")),
        tensorflow_case("nearest", "align_corners", "round_prefer_ceil"),
    ]


def cases_in(nhwc: bool) -> list[Case]:
    upsamplings = [
        ((1, 8, 7, 9), (14, 18)),
        ((1, 128, 13, 13), (26, 26)),
        ((1, 256, 20, 20), (40, 40)),
        ((1, 19, 33, 45), (97, 131)),
        ((1, 96, 50, 76), (100, 152)),
        ((1, 64, 100, 152), (200, 304)),
        ((1, 21, 65, 65), (520, 520)),
        ((2, 64, 256, 256), (512, 512)),
    ]
    return [
        *(upsampling_case(*pair, nhwc, mode) for pair in upsamplings for mode in MODES[:2]),
        resize_case((1, 3, 97, 131), (301, 299), nhwc, "cubic"),
        resize_case((1, 3, 480, 640), (224, 224), nhwc, "linear", antialias=True),
        resize_case((1, 3, 480, 640), (224, 224), nhwc, "cubic", antialias=True),
        resize_case((1, 16, 16, 24, 24), (32, 48, 48), nhwc),
        grid_case((1, 1, 28, 28), (28, 28), nhwc),
        *(grid_case((1, 3, 256, 448), (256, 448), nhwc, mode, "border") for mode in MODES),
        grid_case((8, 32, 40, 40), (300, 4), nhwc),
        grid_case((1, 64, 96, 128), (96, 128), nhwc),
        grid_case((1, 32, 16, 32, 32), (16, 32, 32), nhwc),
    ]


def cases() -> list[Case]:
    return cases_in(False) + cases_in(True) + agreement_cases()
