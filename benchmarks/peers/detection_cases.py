"""The detection operators beside torchvision, PyTorch, TensorFlow, its Lite, and ONNX Runtime."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from case import Array, Case, Run, channels_last, floats, relative_error
from detection_peers import (
    WEIGHTS,
    tensorflow_decode,
    tflite_postprocess,
    torchvision_decode,
    torchvision_priors,
    torchvision_proposals,
)
from engines import onnx_peer, tensorflow_peer, torch_peer

Random = np.random.Generator


def crowded_boxes(random: Random, count: int, crowd: int = 20) -> Array:
    """Corners in an image of 800 pixels, with about `crowd` boxes around each object."""
    objects = max(count // crowd, 1)
    which = random.integers(objects, size=count)
    centers = random.uniform(100, 700, (objects, 2))[which]
    reach = random.uniform(10, 90, (objects, 2))[which]
    corners = np.hstack([centers - reach, centers + reach])
    return np.asarray(corners + np.tile(reach, 2) * random.uniform(-0.4, 0.4, (count, 4)), "f4")


def distinct(random: Random, *shape: int) -> Array:
    """Scores between 0 and 1 with no ties, which PyTorch and TensorFlow break in any order."""
    count = math.prod(shape)
    return np.asarray((random.permutation(count) + 0.5) / count, "f4").reshape(shape)


def transform_case(rows: int, classes: int) -> Case:
    return Case(
        name=f"box_transform {rows}x{classes}",
        builder="transform",
        inputs=lambda random: [crowded_boxes(random, rows), floats(random, rows, 4 * classes)],
        attributes={"weights": WEIGHTS},
        peers={"torchvision": torchvision_decode, "tensorflow": tensorflow_decode},
        tolerance=1e-6,
    )


def top_case(shape: tuple[int, ...], k: int, axis: int = -1, order: str = "random") -> Case:
    largest = order != "smallest"

    def inputs(random: Random) -> list[Array]:
        x = distinct(random, *shape)
        return [{"ascending": np.sort(x, axis), "tied": np.round(x * 3)}.get(order, x)]

    peers = {
        "onnxruntime": onnx_peer("TopK", {"axis": axis, "largest": largest}, [np.array([k])], 2)
    }
    if order != "tied":
        peers["torch"] = torch_peer(lambda x: tuple(x.topk(k, axis, largest)))
    return Case(
        name=f"top_k {k} of {list(shape)} axis {axis} {order}",
        builder="top",
        inputs=inputs,
        attributes={"k": k, "axis": axis, "largest": largest},
        peers=peers,
        tolerance=0,
    )


def suppression_case(rows: int, limit: int, crowd: int = 20) -> Case:
    def torchvision(inputs: Sequence[Array], threads: int) -> Run:
        from torchvision.ops import nms

        return torch_peer(lambda boxes, scores: nms(boxes, scores, 0.5)[:limit])(inputs, threads)

    def tensorflow(boxes: Any, scores: Any) -> Any:
        import tensorflow as tf

        return tf.image.non_max_suppression(boxes, scores, limit, 0.5)

    def onnxruntime(inputs: Sequence[Array], threads: int) -> Run:
        peer = onnx_peer("NonMaxSuppression", {}, [np.array([limit]), np.array([0.5], "f4")])
        run = peer([inputs[0][None], inputs[1][None, None]], threads)
        return lambda: run()[0][:, 2]

    return Case(
        name=f"non_max_suppression {limit} of {rows}, crowds of {crowd}",
        builder="suppression",
        inputs=lambda random: [crowded_boxes(random, rows, crowd), distinct(random, rows)],
        attributes={"iou": 0.5, "limit": limit},
        peers={
            "torchvision": torchvision,
            "tensorflow": tensorflow_peer(tensorflow),
            "onnxruntime": onnxruntime,
        },
        tolerance=0,
    )


def batched_case(rows: int, classes: int) -> Case:
    def torchvision(inputs: Sequence[Array], threads: int) -> Run:
        from torchvision.ops import batched_nms

        return torch_peer(lambda *tensors: batched_nms(*tensors, 0.5))(inputs, threads)

    return Case(
        name=f"non_max_suppression {rows} with {classes} labels",
        builder="suppression",
        inputs=lambda random: [
            crowded_boxes(random, rows, 100),
            distinct(random, rows),
            random.integers(classes, size=rows, dtype=np.int32),
        ],
        attributes={"iou": 0.5, "limit": rows},
        peers={"torchvision": torchvision},
        tolerance=0,
    )


def by_class_case(images: int, rows: int, classes: int, score: float, limit: int) -> Case:
    def onnxruntime(inputs: Sequence[Array], threads: int) -> Run:
        extra = [np.array([limit]), np.array([0.5], "f4"), np.array([score], "f4")]
        peer = onnx_peer("NonMaxSuppression", {}, extra)
        return peer([inputs[0], inputs[1].swapaxes(1, 2)], threads)

    return Case(
        name=f"non_max_suppression by class {images}x{rows}x{classes} above {score}",
        builder="suppression_by_class",
        inputs=lambda random: [
            crowded_boxes(random, images * rows).reshape(images, rows, 4),
            distinct(random, images, classes, rows).swapaxes(1, 2),
        ],
        attributes={"iou": 0.5, "score": score, "limit": limit},
        peers={"onnxruntime": onnxruntime},
        error=lambda ours, theirs: relative_error([np.stack(ours, axis=1)], theirs),
        tolerance=0,
    )


def combined_case(rows: int, classes: int, limit: int) -> Case:
    def tensorflow(boxes: Any, scores: Any) -> Any:
        import tensorflow as tf

        boxes = tf.reshape(boxes, [1, rows, classes, 4])
        found = tf.image.combined_non_max_suppression(
            boxes, scores, limit, limit, 0.5, 0.9, clip_boxes=False
        )
        return [part[0] for part in found[:3]]

    return Case(
        name=f"non_max_suppression {limit} of {rows}x{classes}, a box per class",
        builder="combined_suppression",
        inputs=lambda random: [
            crowded_boxes(random, rows * classes, 2000).reshape(1, rows, -1),
            distinct(random, 1, rows, classes),
        ],
        attributes={"iou": 0.5, "score": 0.9, "limit": limit},
        peers={"tensorflow": tensorflow_peer(tensorflow)},
        tolerance=0,
    )


def proposals_case(anchors: int, height: int, width: int, stride: int) -> Case:
    def inputs(random: Random) -> list[Array]:
        reach = np.round(random.uniform(8, 200, (anchors, 2))).astype("f4")
        return [
            channels_last(distinct(random, 1, anchors, height, width)),
            channels_last(0.2 * floats(random, 1, 4 * anchors, height, width)),
            np.hstack([-reach, reach]),
        ]

    return Case(
        name=f"generate_proposals {anchors}x{height}x{width}",
        builder="proposals",
        inputs=inputs,
        attributes={"image": [height * stride, width * stride], "stride": stride},
        peers={"torchvision": torchvision_proposals(stride)},
        tolerance=1e-6,
    )


def priors_case(side: int) -> Case:
    return Case(
        name=f"prior_boxes {side}x{side}",
        builder="priors",
        inputs=lambda random: [floats(random, 1, 1, side, side)],
        attributes={"image": [300, 300], "min_size": 30, "max_size": 60, "ratios": [2, 3]},
        peers={"torchvision": torchvision_priors(300, [30, 60], [2, 3])},
        tolerance=1e-6,
    )


def ssd_case(anchors: int, classes: int, regular: bool) -> Case:
    attributes = {"limit": 100, "score": 0.8, "iou": 0.6, "regular": regular, "per_class": 3}
    return Case(
        name=f"ssd_postprocess {'regular' if regular else 'fast'} {anchors}x{classes}",
        builder="ssd",
        inputs=lambda random: [
            floats(random, 1, anchors, 4),
            distinct(random, 1, anchors, classes),
            random.uniform(0.1, 0.9, (anchors, 4)).astype("f4"),
        ],
        attributes=attributes,
        peers={"tflite": tflite_postprocess(attributes)},
        tolerance=1e-6,
    )


def cases() -> list[Case]:
    return [
        *(transform_case(*size) for size in [(128, 1), (300, 21), (1000, 91), (201600, 1)]),
        top_case((1, 1000), 5),
        top_case((64, 1000), 5),
        top_case((64, 1000), 1),
        top_case((64, 1000), 5, order="smallest"),
        top_case((64, 1000), 5, order="ascending"),
        top_case((64, 1000), 5, order="tied"),
        top_case((1, 8400), 300),
        top_case((1, 50257), 50),
        top_case((1, 201600), 1000),
        top_case((1, 201600), 1),
        top_case((1, 20011), 20011),
        top_case((4096, 8), 2),
        top_case((4096, 8), 1),
        top_case((4096, 2), 1),
        top_case((1917, 90), 1),
        top_case((512, 131), 1),
        top_case((512, 131), 2),
        top_case((2003, 5, 2), 1, axis=1),
        top_case((64, 301, 3), 1, axis=1),
        top_case((512, 64), 32),
        top_case((1, 21, 65, 65), 3, axis=1),
        top_case((1000, 67), 40, axis=0),
        suppression_case(200, 200),
        suppression_case(200, 200, crowd=200),
        suppression_case(1000, 1000),
        suppression_case(1000, 1000, crowd=1),
        suppression_case(1000, 1000, crowd=500),
        suppression_case(5003, 5003),
        suppression_case(5003, 5003, crowd=5003),
        suppression_case(5003, 100),
        suppression_case(200, 1),
        batched_case(300, 20),
        batched_case(5003, 80),
        by_class_case(1, 8400, 80, 0.995, 100),
        by_class_case(2, 1000, 20, 0.5, 50),
        combined_case(1000, 91, 100),
        proposals_case(15, 38, 50, 16),
        priors_case(38),
        ssd_case(1917, 91, regular=False),
        ssd_case(1917, 91, regular=True),
    ]
