"""Writes ONNX files."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

node = helper.make_node


def port(name, shape=None, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def port_like(name, array, shape=None):
    return port(name, shape or array.shape, helper.np_dtype_to_tensor_dtype(array.dtype))


def onnx_model(nodes, inputs, outputs, constants, opsets=(("", 21),)):
    tensors = [
        value if isinstance(value, TensorProto) else numpy_helper.from_array(np.array(value), name)
        for name, value in constants.items()
    ]
    graph = helper.make_graph(nodes, "test", inputs, outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid(*pair) for pair in opsets])


def onnx_file(nodes, inputs, outputs, **constants):
    return onnx_model(nodes, inputs, outputs, constants).SerializeToString()


def x_to_y(nodes, shape, **constants):
    """The file of a model from float32 "x" to "y"."""
    return onnx_file(nodes, [port("x", shape)], [port("y", shape)], **constants)
