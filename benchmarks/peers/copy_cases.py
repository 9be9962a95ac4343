"""Rearrangements, crops and pads, bit for bit beside NumPy, PyTorch, TensorFlow and ONNX Runtime.

Row-major float32 and uint8 cases are timed; the other types and channels last are only checked.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from case import Array, Case, Peer, channels_last
from engines import numpy_peer, onnx_peer, tensorflow_peer, torch_peer

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Subject:
    builder: str
    shape: Shape
    attributes: Mapping[str, Any]
    peers: Mapping[str, Peer]
    inputs: int = 1


def integers(*values: int) -> Array:
    return np.array(values, np.int64)


def numpy_copy(view: Callable[[Array], Array]) -> Peer:
    return numpy_peer(lambda x: np.array(view(x), order="C"))


def tensorflow_nhwc(operator: str, **arguments: Any) -> Peer:
    """One of `tf.raw_ops` on channels last, with its result seen as channels first."""

    def run(x: Any) -> Array:
        import tensorflow as tf

        result = np.asarray(getattr(tf.raw_ops, operator)(input=x, **arguments))
        return result.transpose(0, -1, *range(1, result.ndim - 1))

    return tensorflow_peer(run, nhwc=[0])


def depth(shape: Shape, block: int, order: str) -> Iterator[Subject]:
    spread = {"onnxruntime": onnx_peer("DepthToSpace", {"blocksize": block, "mode": order})}
    if order == "DCR":
        spread["tensorflow"] = tensorflow_nhwc("DepthToSpace", block_size=block)
        gather = {
            "onnxruntime": onnx_peer("SpaceToDepth", {"blocksize": block}),
            "tensorflow": tensorflow_nhwc("SpaceToDepth", block_size=block),
        }
    else:
        import torch

        spread["torch"] = torch_peer(lambda x: torch.pixel_shuffle(x, block))
        gather = {"torch": torch_peer(lambda x: torch.pixel_unshuffle(x, block))}
    n, c, h, w = shape
    attributes = {"block": block, "order": order}
    yield Subject("depth_to_space", shape, attributes, spread)
    yield Subject("space_to_depth", (n, c // block**2, h * block, w * block), attributes, gather)


def batch(shape: Shape, block: Shape, before: Shape, after: Shape) -> Iterator[Subject]:
    pairs = list(zip(before, after, strict=True))
    attributes = {"block": block, "margins": before + after}
    spread = tensorflow_nhwc("BatchToSpaceND", block_shape=block, crops=pairs)
    gather = tensorflow_nhwc("SpaceToBatchND", block_shape=block, paddings=pairs)
    spatial = integers(*shape[2:]) * block - before - after
    image = (shape[0] // int(np.prod(block)), shape[1], *spatial.tolist())
    yield Subject("batch_to_space", shape, attributes, {"tensorflow": spread})
    yield Subject("space_to_batch", image, attributes, {"tensorflow": gather})


def sliced(shape: Shape, start: Shape, stop: Shape, step: Shape) -> Subject:
    axes = range(len(shape) - len(start), len(shape))
    index: Any = (..., *map(slice, start, stop, step))
    extra = [integers(*values) for values in (start, stop, axes, step)]
    peers = {"onnxruntime": onnx_peer("Slice", {}, extra), "numpy": numpy_copy(lambda x: x[index])}
    attributes = {"start": start, "stop": stop, "step": step, "axes": list(axes)}
    return Subject("slice", shape, attributes, peers)


def cropped(shape: Shape, top: int, left: int, size: Shape, flip: Shape = ()) -> Subject:
    bottom, right = top + size[0] - shape[2], left + size[1] - shape[3]

    def in_torch(x: Any) -> Any:
        from torch.nn import functional

        box = functional.pad(x, (-left, right, -top, bottom), value=7)
        return box.flip(flip) if flip else box

    peers = {"torch": torch_peer(in_torch)}
    if not flip:
        peers["onnxruntime"] = lambda inputs, threads: onnx_peer(
            "Pad",
            {},
            [integers(0, 0, -top, -left, 0, 0, bottom, right), np.array(7, inputs[0].dtype)],
        )(inputs, threads)
    return Subject(
        "crop", shape, {"start": (top, left), "size": size, "flip": flip, "fill": 7}, peers
    )


def padded(shape: Shape, before: Shape, after: Shape, mode: Any) -> Subject:
    widths = [(0, 0), (0, 0), *zip(before, after, strict=True)]
    peers = {"numpy": numpy_peer(lambda x: np.pad(x, widths, mode))}
    if mode != "symmetric":
        pads = integers(0, 0, *before, 0, 0, *after)
        peers["onnxruntime"] = onnx_peer("Pad", {"mode": mode}, [pads])
    return Subject("pad", shape, {"before": before, "after": after, "mode": mode}, peers)


def transposed(shape: Shape, order: Shape) -> Subject:
    peers = {
        "onnxruntime": onnx_peer("Transpose", {"perm": order}),
        "numpy": numpy_copy(lambda x: x.transpose(order)),
    }
    return Subject("transpose", shape, {"order": order}, peers)


def joined(shape: Shape, axis: int) -> Subject:
    peers = {
        "onnxruntime": onnx_peer("Concat", {"axis": axis}),
        "numpy": numpy_peer(lambda *parts: np.concatenate(parts, axis)),
    }
    return Subject("concat", shape, {"axis": axis}, peers, inputs=3)


def subjects(height: int, width: int) -> Iterator[Subject]:
    shape = (1, 36, height, width)
    for block, order in [(2, "DCR"), (2, "CRD"), (3, "DCR"), (3, "CRD")]:
        yield from depth(shape, block, order)
    yield from batch((4, 9, height, width), (2, 2), (0, 0), (0, 0))
    yield from batch((6, 6, height, width), (2, 3), (1, 2), (0, 1))
    yield from batch((3, 12, height * width), (3,), (2,), (0,))
    yield from batch((12, 3, 2, height // 2, width), (3, 2, 2), (1, 0, 1), (0, 1, 1))
    yield cropped(shape, 1, 1, (height - 2, width - 2))
    yield cropped(shape, -2, 1, (height, width + 1))
    yield cropped(shape, -2, 1, (height, width + 1), flip=(3,))
    yield sliced(shape, (1, 1), (-1, -1), (1, 1))
    yield sliced(shape, (0, 1), (height, width), (2, 2))
    yield sliced(shape, (-1,), (-width - 1,), (-1,))
    for mode in ("constant", "edge", "reflect", "symmetric", "wrap"):
        yield padded(shape, (1, 2), (2, 1), mode)
    yield from (transposed(shape, order) for order in [(0, 2, 3, 1), (0, 1, 3, 2), (0, 2, 1, 3)])
    yield from (joined((1, 12, height, width), axis) for axis in (1, 3))
    matrix = numpy_copy(lambda x: x.reshape(-1, 4))
    yield Subject("reshape", shape, {"shape": (-1, 4)}, {"numpy": matrix})


def draw(subject: Subject, dtype: str, nhwc: bool, random: np.random.Generator) -> list[Array]:
    arrays = [random.uniform(0, 255, subject.shape).astype(dtype) for _ in range(subject.inputs)]
    return [channels_last(array) if nhwc else array for array in arrays]


def case(subject: Subject, dtype: str, nhwc: bool, timed: bool) -> Case:
    peers = dict(subject.peers)
    # ONNX Runtime moves blocks of few types.
    if "depth" in subject.builder and dtype != "float32":
        peers.pop("onnxruntime", None)
    values = " ".join(str(value).replace(" ", "") for value in subject.attributes.values())
    return Case(
        f"{subject.builder} {values} {dtype}{list(subject.shape)}{' nhwc' if nhwc else ''}",
        subject.builder,
        partial(draw, subject, dtype, nhwc),
        peers,
        subject.attributes,
        channels_last=nhwc,
        tolerance=0,
        timed=timed,
    )


def cases() -> Iterator[Case]:
    # From 6 KiB to 16 MiB of float32.
    for height, width in [(6, 7), (20, 23), (84, 87), (340, 343)]:
        yield from (case(subject, "float32", False, True) for subject in subjects(height, width))
    for subject in subjects(84, 87):
        yield case(subject, "uint8", False, True)
    for subject in subjects(10, 37):
        for dtype in ("uint8", "float16", "float32", "int64"):
            yield from (case(subject, dtype, nhwc, False) for nhwc in (False, True))
