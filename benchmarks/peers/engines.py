"""The outside implementations as `Peer`s. Each is imported only when a case needs it."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from case import Array, Peer, Run


def numpy_peer(function: Callable[..., Any]) -> Peer:
    return lambda inputs, threads: lambda: function(*inputs)


def torch_peer(function: Callable[..., Any]) -> Peer:
    """`function` takes tensors with the inputs' strides."""

    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        import torch

        torch.set_num_threads(threads)
        torch.set_grad_enabled(False)
        tensors = [torch.from_numpy(array) for array in inputs]
        return lambda: function(*tensors)

    return prepare


def tensorflow_peer(function: Callable[..., Any], nhwc: Sequence[int] = ()) -> Peer:
    """`function` runs eagerly on row-major tensors; the inputs in `nhwc` get axis 1 last."""

    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
        import tensorflow as tf

        # The count can be set only before the first operation.
        with contextlib.suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(threads)
        arrays = [np.moveaxis(x, 1, -1) if i in nhwc else x for i, x in enumerate(inputs)]
        tensors = [tf.constant(array) for array in arrays]
        return lambda: function(*tensors)

    return prepare


def onnx_model_peer(model: Callable[[Sequence[Array]], bytes]) -> Peer:
    """ONNX Runtime with inputs and outputs bound once; `model` serialises one for the inputs."""

    def prepare(inputs: Sequence[Array], threads: int) -> Run:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Or its idle threads would take a core from the engine that is timed next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(model(inputs), options)
        # An input's name is its index, after an "x" where the exporter refuses plain numbers.
        names = [port.name for port in session.get_inputs()]
        feed = {name: np.array(inputs[int(name.removeprefix("x"))], order="C") for name in names}
        outputs = session.run(None, feed)
        binding = session.io_binding()
        for name, array in feed.items():
            binding.bind_cpu_input(name, array)
        for port, array in zip(session.get_outputs(), outputs, strict=True):
            binding.bind_output(port.name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)

        def run(keep_alive: object = feed) -> Any:
            session.run_with_iobinding(binding)
            return outputs

        return run

    return prepare


def onnx_peer(
    operator: str,
    attributes: Mapping[str, Any] | None = None,
    extra_inputs: Sequence[Array] = (),
    outputs: int = 1,
    constants: Sequence[int] = (),
) -> Peer:
    """One ONNX node (opset 21) on the case's inputs, row-major, then constant `extra_inputs`."""

    def model(inputs: Sequence[Array]) -> bytes:
        from onnx import ValueInfoProto, helper, numpy_helper

        fed, fixed = [], []
        for index, array in enumerate([*inputs, *extra_inputs]):
            if index in constants or index >= len(inputs):
                fixed.append(numpy_helper.from_array(array, str(index)))
            else:
                element = helper.np_dtype_to_tensor_dtype(array.dtype)
                fed.append(helper.make_tensor_value_info(str(index), element, array.shape))
        sources = [str(index) for index in range(len(fed) + len(fixed))]
        results = [f"output{index}" for index in range(outputs)]
        node = helper.make_node(operator, sources, results, **(attributes or {}))
        graph = helper.make_graph(
            [node], "g", fed, [ValueInfoProto(name=n) for n in results], fixed
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        made = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        return bytes(made.SerializeToString())

    return onnx_model_peer(model)
