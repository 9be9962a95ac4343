"""Crop-resize, ROI align and ROI pool beside TensorFlow, torchvision and ONNX Runtime.

TensorFlow always gets NHWC and ONNX Runtime NCHW, their only layouts, at no cost to them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from case import Array, Case, Peer, Run, channels_last, floats
from engines import onnx_peer, tensorflow_peer, torch_peer

Shape = tuple[int, int, int, int]

SCALE = 0.25
MEAN = [124.0, 116.0, 104.0]
DEVIATION = [58.0, 57.0, 57.5]


def images(random: np.random.Generator, shape: Shape, nhwc: bool, kind: str = "f4") -> Array:
    if kind[0] == "f":
        array = floats(random, *shape).astype(kind)
    else:
        array = random.integers(0, np.iinfo(kind).max, shape).astype(kind)
    return channels_last(array) if nhwc else array


def title(shape: Shape, nhwc: bool) -> str:
    return "x".join(map(str, shape)) + (" nhwc" if nhwc else " nchw")


def crop_case(
    shape: Shape,
    count: int,
    size: int,
    nhwc: bool,
    kind: str = "f4",
    method: str = "bilinear",
    wild: bool = False,
) -> Case:
    """`wild` boxes are flipped and leave the image."""
    outside = 0.5 if wild else 0.0

    def inputs(random: np.random.Generator) -> list[Array]:
        inside = random.uniform(0, 0.45, (count, 4)) + np.array([0, 0, 0.55, 0.55])
        boxes = random.uniform(-0.3, 1.3, (count, 4)) if wild else inside
        indices = random.integers(0, shape[0], count, np.int32)
        return [images(random, shape, nhwc, kind), boxes.astype(np.float32), indices]

    def tensorflow(arrays: Sequence[Array], threads: int) -> Run:
        def crop(image: Any, boxes: Any, indices: Any) -> Any:
            crops = operation(image, boxes, indices, sizes, method, outside)
            return np.asarray(crops).transpose(0, 3, 1, 2)  # A view.

        run = tensorflow_peer(crop, nhwc=[0])(arrays, threads)
        import tensorflow as tf

        operation, sizes = tf.image.crop_and_resize, tf.constant([size, size])
        return run

    peers: dict[str, Peer] = {"tensorflow": tensorflow}
    if kind == "f4" and not wild:
        options = {"domain": "com.microsoft", "mode": method}
        peers["onnxruntime"] = onnx_peer("CropAndResize", options, [np.full(2, size, np.int32)])
    return Case(
        name=f"crop {kind} {title(shape, nhwc)} {count} to {size} {method}" + " wild" * wild,
        builder="crop_resize",
        inputs=inputs,
        peers=peers,
        attributes={"size": [size, size], "method": method, "outside": outside},
        channels_last=nhwc,
        timed=not wild,
    )


def resize_case(shape: Shape, size: tuple[int, int], nhwc: bool, method: str = "bilinear") -> Case:
    def interpolate(x: Any) -> Any:
        import torch

        mode = "nearest-exact" if method == "nearest" else method
        return torch.nn.functional.interpolate(x, size, mode=mode)

    def onnx(arrays: Sequence[Array], threads: int) -> Run:
        mode = {"mode": "linear"} if method == "bilinear" else {"nearest_mode": "round_prefer_ceil"}
        nothing = np.zeros(0, np.float32)
        sizes = np.array([*shape[:2], *size], np.int64)
        return onnx_peer("Resize", mode, [nothing, nothing, sizes])(arrays, threads)

    return Case(
        name=f"resize {title(shape, nhwc)} to {size[0]}x{size[1]} {method}",
        builder="resize",
        inputs=lambda random: [images(random, shape, nhwc)],
        peers={"torch": torch_peer(interpolate), "onnxruntime": onnx},
        attributes={"size": size, "method": method, "outside": 0},
        channels_last=nhwc,
    )


def letterbox_case(nv12: bool, nhwc: bool) -> Case:
    """A 1080p frame with a row pitch, to 640 x 640."""

    def inputs(random: np.random.Generator) -> list[Array]:
        def plane(least: int, most: int, rows: int, *row: int) -> Array:
            padded = random.integers(least, most, (rows, row[0] + 32, *row[1:]), np.uint8)
            return padded[:, : row[0]]

        # YUV stays within the RGB gamut, where converting and resizing commute.
        yuv = [plane(70, 180, 1080, 1920), plane(100, 156, 540, 960, 2)]
        return yuv if nv12 else [plane(0, 256, 1080, 1920, 3)]

    def prepare(first: Any, chroma: Any = None) -> Any:
        import torch
        from torch.nn import functional

        if chroma is None:
            image = functional.interpolate(
                first.permute(2, 0, 1)[None].float(), (360, 640), mode="bilinear"
            ).flip(1)
        else:
            y = (first.float() - 16) * (255 / 219)
            full = chroma.repeat_interleave(2, 0).repeat_interleave(2, 1)
            u, v = ((full.float() - 128) * (255 / 224)).unbind(2)
            rgb = torch.stack([y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u])
            image = functional.interpolate(rgb[None], (360, 640), mode="bilinear")
        image = functional.pad(image, (0, 0, 140, 140), value=114)
        return (image - torch.tensor(MEAN)[:, None, None]) / torch.tensor(DEVIATION)[:, None, None]

    return Case(
        name=f"letterbox 1080p {'nv12' if nv12 else 'bgr'} to {title((1, 3, 640, 640), nhwc)}",
        builder="letterbox",
        inputs=inputs,
        peers={"torch pipeline": torch_peer(prepare)},
        attributes={
            "size": [640, 640],
            "method": "bilinear",
            "outside": 114,
            "mean": MEAN,
            "deviation": DEVIATION,
        },
        channels_last=nhwc,
    )


def pool_case(
    shape: Shape, count: int, size: int, nhwc: bool, sides: tuple[int, int] = (7, 28)
) -> Case:
    """Regions whose `sides` are in feature pixels; some leave the map."""

    def inputs(random: np.random.Generator) -> list[Array]:
        extent = random.uniform(*sides, (count, 2))
        corner = random.uniform(0, 1, (count, 2)) * [shape[3], shape[2]] - extent / 2
        corners = np.hstack([corner.clip(-2), corner.clip(-2) + extent]) / SCALE
        regions = np.hstack([random.integers(0, shape[0], (count, 1)), corners])
        return [images(random, shape, nhwc), regions.astype(np.float32)]

    def torchvision(features: Any, regions: Any) -> Any:
        from torchvision import ops

        return ops.roi_pool(features, regions, size, SCALE)

    onnx = onnx_peer("MaxRoiPool", {"pooled_shape": [size, size], "spatial_scale": SCALE})
    return Case(
        name=f"roi_pool {title(shape, nhwc)} {count} to {size}",
        builder="roi_pool",
        inputs=inputs,
        peers={"torchvision": torch_peer(torchvision), "onnxruntime": onnx},
        attributes={"size": [size, size], "scale": SCALE},
        channels_last=nhwc,
        tolerance=0,
    )


def align_case(
    shape: Shape,
    count: int,
    size: int,
    nhwc: bool,
    ratio: int,
    aligned: bool,
    sides: tuple[int, int] = (7, 28),
    maximum: bool = False,
) -> Case:
    def torchvision(features: Any, regions: Any) -> Any:
        from torchvision import ops

        return ops.roi_align(features, regions, size, SCALE, ratio, aligned)

    def onnx(arrays: Sequence[Array], threads: int) -> Run:
        options = {
            "mode": "max" if maximum else "avg",
            "output_height": size,
            "output_width": size,
            "spatial_scale": SCALE,
            "sampling_ratio": ratio,
            "coordinate_transformation_mode": "half_pixel" if aligned else "output_half_pixel",
        }
        features, regions = arrays
        split = [features, regions[:, 1:], regions[:, 0].astype(np.int64)]
        return onnx_peer("RoiAlign", options)(split, threads)

    return replace(
        pool_case(shape, count, size, nhwc, sides),
        name=f"roi_align {title(shape, nhwc)} {count} to {size} ratio {ratio}"
        + " aligned" * aligned
        + " max" * maximum,
        builder="roi_align",
        peers={"onnxruntime": onnx} | ({} if maximum else {"torchvision": torch_peer(torchvision)}),
        attributes={
            "size": [size, size],
            "scale": SCALE,
            "sampling_ratio": ratio,
            "aligned": aligned,
            "maximum": maximum,
        },
        tolerance=1e-4,
    )


def cases_in(nhwc: bool) -> list[Case]:
    pyramid_level = (1, 256, 50, 76)
    return [
        crop_case((1, 3, 17, 19), 2, 9, nhwc),
        crop_case((1, 3, 256, 256), 8, 64, nhwc),
        crop_case((2, 3, 481, 643), 16, 113, nhwc),
        crop_case((2, 3, 481, 643), 16, 113, nhwc, method="nearest"),
        crop_case((1, 3, 1080, 1920), 4, 224, nhwc, "u1"),
        crop_case((4, 1, 301, 299), 20, 28, nhwc),
        crop_case((1, 19, 61, 67), 9, 31, nhwc),
        crop_case(pyramid_level, 100, 14, nhwc),
        *(
            crop_case((2, 3, 37, 41), 30, 11, nhwc, k, wild=True)
            for k in ("f4", "f2", "u2", "i2", "i4")
        ),
        crop_case((2, 5, 37, 41), 30, 1, nhwc, method="nearest", wild=True),
        resize_case((1, 3, 480, 640), (224, 224), nhwc),
        resize_case((1, 3, 97, 131), (301, 299), nhwc),
        resize_case((1, 3, 481, 643), (112, 96), nhwc, "nearest"),
        letterbox_case(False, nhwc),
        letterbox_case(True, nhwc),
        align_case((1, 5, 13, 17), 3, 7, nhwc, 2, False, (0, 9)),
        align_case((2, 3, 200, 301), 16, 28, nhwc, 0, True, (20, 150)),
        align_case((1, 67, 31, 33), 20, 7, nhwc, 1, True),
        align_case((1, 67, 31, 33), 20, 7, nhwc, 2, True, maximum=True),
        align_case(pyramid_level, 3, 7, nhwc, 2, False),
        align_case(pyramid_level, 100, 7, nhwc, 2, False),
        align_case(pyramid_level, 100, 7, nhwc, 0, True),
        align_case(pyramid_level, 50, 14, nhwc, 2, True),
        align_case((1, 256, 200, 304), 300, 7, nhwc, 2, True),
        pool_case((1, 5, 13, 17), 3, 7, nhwc, (0, 9)),
        pool_case(pyramid_level, 100, 7, nhwc),
    ]


def cases() -> list[Case]:
    return cases_in(False) + cases_in(True)
