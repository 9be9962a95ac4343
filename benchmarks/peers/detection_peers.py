"""The peers of detection_cases.py that take more than one call."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from case import Array, Peer, Run
from engines import tensorflow_peer, torch_peer

WEIGHTS = (10.0, 10.0, 5.0, 5.0)


def torchvision_decode(inputs: Sequence[Array], threads: int) -> Run:
    from torchvision.models.detection._utils import BoxCoder

    coder = BoxCoder(WEIGHTS)
    return torch_peer(lambda boxes, deltas: coder.decode_single(deltas, boxes))(inputs, threads)


def tensorflow_decode(inputs: Sequence[Array], threads: int) -> Run:
    """TensorFlow has no such operator, so this is the formula as one traced graph."""

    def decode(boxes: Any, deltas: Any) -> Any:
        size = boxes[:, None, 2:] - boxes[:, None, :2]
        scaled = tf.reshape(deltas, [len(inputs[0]), -1, 4]) / WEIGHTS
        center = boxes[:, None, :2] + size * (0.5 + scaled[..., :2])
        reach = 0.5 * size * tf.exp(tf.minimum(scaled[..., 2:], math.log(1000 / 16)))
        return tf.reshape(tf.concat([center - reach, center + reach], 2), deltas.shape)

    run = tensorflow_peer(lambda *tensors: traced(*tensors))(inputs, threads)
    import tensorflow as tf

    traced = tf.function(decode)
    return run


def torchvision_proposals(stride: int) -> Peer:
    """The steps of torchvision's region proposal network, on one level."""

    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        import torch
        from torchvision import ops
        from torchvision.models.detection._utils import BoxCoder

        height, width = inputs[0].shape[2:]
        y, x = np.mgrid[:height, :width].reshape(2, -1, 1) * stride
        grid = torch.from_numpy((np.stack([x, y, x, y], 2) + inputs[2]).astype("f4").reshape(-1, 4))
        coder = BoxCoder((1.0, 1.0, 1.0, 1.0))

        def propose(scores: Any, deltas: Any, _anchors: Any) -> Any:
            scores, best = scores.permute(0, 2, 3, 1).flatten().topk(6000)
            boxes = coder.decode_single(deltas.permute(0, 2, 3, 1).reshape(-1, 4)[best], grid[best])
            boxes = ops.clip_boxes_to_image(boxes, (height * stride, width * stride))
            large = ops.remove_small_boxes(boxes, 16)
            kept = large[ops.nms(boxes[large], scores[large], 0.7)[:300]]
            return torch.nn.functional.pad(boxes[kept], (1, 0)), scores[kept]

        return torch_peer(propose)(inputs, threads)

    return prepare


def torchvision_priors(side: int, sizes: Sequence[int], ratios: Sequence[int]) -> Peer:
    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        import torch
        from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
        from torchvision.models.detection.image_list import ImageList

        generate = DefaultBoxGenerator([ratios], scales=[size / side for size in sizes], clip=False)
        images = ImageList(torch.empty(1, 3, side, side), [(side, side)])
        return torch_peer(lambda features: generate(images, [features])[0] / side)(inputs, threads)

    return prepare


def postprocess_model(inputs: Sequence[Array], options: Mapping[str, Any]) -> bytes:
    """A TensorFlow Lite file that holds only the detection post-process."""
    import flatbuffers
    from flatbuffers import flexbuffers
    from tensorflow.lite.python import schema_py_generated as schema

    def table(kind: Any, **fields: Any) -> Any:
        made = kind()
        vars(made).update(fields)
        return made

    ports = {"inputs": [0, 1, 2], "outputs": [3, 4, 5, 6]}
    shapes = [list(array.shape) for array in inputs] + [[]] * 4
    node = table(schema.OperatorT, **ports, customOptions=list(flexbuffers.Dumps(options)))
    tensors = [table(schema.TensorT, shape=shape, name=str(i)) for i, shape in enumerate(shapes)]
    custom = schema.BuiltinOperator.CUSTOM
    code = {"builtinCode": custom, "deprecatedBuiltinCode": custom}
    model = table(
        schema.ModelT,
        version=3,
        operatorCodes=[
            table(schema.OperatorCodeT, **code, customCode="TFLite_Detection_PostProcess")
        ],
        subgraphs=[table(schema.SubGraphT, **ports, tensors=tensors, operators=[node])],
        buffers=[schema.BufferT()],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def tflite_postprocess(attributes: Mapping[str, Any]) -> Peer:
    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        import tensorflow as tf

        options = {
            "max_detections": attributes["limit"],
            "max_classes_per_detection": 1,
            "detections_per_class": attributes["per_class"],
            "use_regular_nms": attributes["regular"],
            "nms_score_threshold": attributes["score"],
            "nms_iou_threshold": attributes["iou"],
            "num_classes": inputs[1].shape[2] - 1,
            **dict(zip(["y_scale", "x_scale", "h_scale", "w_scale"], WEIGHTS, strict=True)),
        }
        model = postprocess_model(inputs, options)
        interpreter = tf.lite.Interpreter(model_content=model, num_threads=threads)
        interpreter.allocate_tensors()
        for index, array in enumerate(inputs):
            interpreter.set_tensor(index, array)

        def run() -> Any:
            interpreter.invoke()
            count = int(interpreter.get_tensor(6)[0])
            return [interpreter.get_tensor(index)[0, :count] for index in (3, 4, 5)]

        return run

    return prepare
