"""A convolutional ONNX network as a TFLite file, channels last throughout, as LiteRT likes it.

An image [N, channel axes..., H, W] is held as [N, H, W, channel axes...].
"""

import functools
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf


def folded(model: Path) -> Any:
    """The graph without its shape arithmetic."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{folder}/model.onnx"
        onnxruntime.InferenceSession(model, options)
        return onnx.load(options.optimized_model_filepath).graph


def padded(x: Any, size: list[int], options: dict[str, Any]) -> tuple[Any, str]:
    """The input and the padding mode for a square window. Pools follow a ReLU, so zeros will do."""
    stride, before = options["strides"][0], options.get("pads", [0])[0]
    extent = x.shape[1]
    rounding = stride - 1 if options.get("ceil_mode") else 0
    outputs = (extent + 2 * before - size[0] + rounding) // stride + 1
    after = max((outputs - 1) * stride + size[0] - extent - before, 0)
    if before == after == 0:
        return x, "VALID"
    if outputs == -(-extent // stride) and before == (before + after) // 2:
        return x, "SAME"
    return tf.pad(x, [[0, 0], [before, after], [before, after], [0, 0]]), "VALID"


def conv(options: dict[str, Any], x: Any, weights: Any, bias: Any = 0.0) -> Any:
    x, padding = padded(x, weights.shape[2:], options)
    strides = [1, *options["strides"], 1]
    if options["group"] == x.shape[3]:
        return tf.nn.depthwise_conv2d(x, weights.transpose(2, 3, 0, 1), strides, padding) + bias
    return tf.nn.conv2d(x, weights.transpose(2, 3, 1, 0), strides, padding) + bias


def pool(function: Any, options: dict[str, Any], x: Any) -> Any:
    x, padding = padded(x, options["kernel_shape"], options)
    return function(x, options["kernel_shape"], options["strides"], padding)


def gemm(options: dict[str, Any], x: Any, weights: Any, bias: Any) -> Any:
    return tf.matmul(x, weights, transpose_b=bool(options.get("transB"))) + bias


def flatten(options: dict[str, Any], x: Any) -> Any:
    return tf.reshape(x if x.shape[1] == 1 else tf.transpose(x, [0, 3, 1, 2]), [x.shape[0], -1])


def reshape(options: dict[str, Any], x: Any, shape: Any) -> Any:
    if list(shape[-2:]) != list(x.shape[1:3]):
        raise NotImplementedError("a reshape moves pixels")
    return tf.reshape(x, [*x.shape[:3], *shape[1:-2]])


OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": lambda options, a, b: a + b,
    "AveragePool": functools.partial(pool, tf.nn.avg_pool2d),
    "Clip": lambda options, x, low, high: tf.clip_by_value(x, low, high),
    "Concat": lambda options, *parts: tf.concat(parts, 3),
    "Conv": conv,
    "Flatten": flatten,
    "Gemm": gemm,
    "GlobalAveragePool": lambda options, x: tf.reduce_mean(x, [1, 2], keepdims=True),
    "HardSigmoid": lambda options, x: tf.nn.relu6(x + 3) * (1 / 6),
    "HardSwish": lambda options, x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "MaxPool": functools.partial(pool, tf.nn.max_pool2d),
    "Mul": lambda options, a, b: a * b,
    "ReduceMean": lambda options, x, *axes: tf.reduce_mean(x, [1, 2], bool(options["keepdims"])),
    "Relu": lambda options, x: tf.nn.relu(x),
    "Reshape": reshape,
    "Sigmoid": lambda options, x: tf.sigmoid(x),
    "Slice": lambda options, x, starts, ends, *axes: x[..., starts[0] : ends[0]],
    "Transpose": lambda options, x: tf.transpose(x, [0, 1, 2, *np.add(options["perm"][1:-2], 2)]),
}


def to_tflite(model: Path, calibration: Sequence[Any] = ()) -> bytes:
    """Takes the usual forms of the operators for granted; the caller checks the answer. Given
    images for `calibration`, it is int8 between a float input and a float output."""
    graph = folded(model)
    if missing := {node.op_type for node in graph.node} - OPERATORS.keys():
        raise NotImplementedError(f"no conversion of {', '.join(sorted(missing))}")
    batch, channels, *sides = (size.dim_value for size in graph.input[0].type.tensor_type.shape.dim)

    def network(x: Any) -> Any:
        values = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        values[graph.input[0].name] = x
        for node in graph.node:
            options = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
            inputs = [values[name] for name in node.input]
            values[node.output[0]] = OPERATORS[node.op_type](options, *inputs)
        return values[graph.output[0].name]

    function = tf.function(network, autograph=False)
    traced = function.get_concrete_function(tf.TensorSpec([batch, *sides, channels]))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
    if calibration:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([image] for image in calibration)
    return bytes(converter.convert())
