"""Compares whole TFLite files with LiteRT. Usage: compare_tflite.py TARGET FILE...

A float file is compared at its outputs, as is a dynamic-range file, whose weights LiteRT is given
dequantised. In a quantised file each operator is compared on the tensors that LiteRT's reference
kernels gave it. The status is 1 beyond 1e-4 or one step.
"""

import copy
import sys
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from command import CommandTest
from tflite_files import filled, litert_outputs, run_litert, serialised


def dequantise_weights(model):
    for tensor in (tensor for graph in model.subgraphs for tensor in graph.tensors):
        data, codes = model.buffers[tensor.buffer].data, tensor.quantization
        if tensor.type == schema.TensorType.INT8 and data is not None:
            shape = np.ones_like(tensor.shape)
            shape[codes.quantizedDimension] = -1
            reals = data.view("i1").reshape(tensor.shape) * np.float32(codes.scale).reshape(shape)
            filled(tensor, type=schema.TensorType.FLOAT32, quantization=None)
            tensor.buffer = len(model.buffers)
            model.buffers.append(filled(schema.BufferT(), data=reals.ravel().view("u1")))
    return model


def cut_apart(model, litert):
    """Makes every operator read inputs of the model and write outputs. Gives those inputs."""
    graph, inputs = model.subgraphs[0], {}
    graph.inputs, graph.outputs, model.signatureDefs = [], [], None
    for operator in graph.operators:
        operator.inputs = list(operator.inputs)
        for slot, index in enumerate(operator.inputs):
            tensor = graph.tensors[index]
            is_computed = index >= 0 and model.buffers[tensor.buffer].data is None
            if is_computed and tensor.type != schema.TensorType.INT32 and not tensor.isVariable:
                operator.inputs[slot], name = len(graph.tensors), f"in{len(inputs)}"
                graph.inputs.append(len(graph.tensors))
                graph.tensors.append(filled(copy.copy(tensor), name=name))
                inputs[name] = litert.get_tensor(index)
        graph.outputs += map(int, operator.outputs)
    return inputs


class Comparison(CommandTest):
    def difference(self, path, target):
        """Gives the largest difference, its limit, and a line about them."""
        file, options = path.read_bytes(), ["--target", target, "--strict"]
        graph = schema.ModelT.InitFromPackedBuf(file).subgraphs[0]
        port = graph.tensors[graph.inputs[0]]
        if port.type == schema.TensorType.FLOAT32:
            inputs = {port.name.decode(): self.floats(*port.shape)}
            return self.float_difference(file, inputs, options)
        inputs = {port.name.decode(): self.random.integers(-128, 128, port.shape, np.int8)}
        return self.quantised_difference(file, inputs, options)

    def float_difference(self, file, inputs, options):
        # A saturated softmax hides errors, so the last operator's input is an output too.
        model = schema.ModelT.InitFromPackedBuf(file)
        graph, model.signatureDefs = model.subgraphs[0], None
        graph.outputs = [*map(int, graph.outputs), int(graph.operators[-1].inputs[0])]
        found = self.run_model(serialised(model), inputs, *options)
        expected = litert_outputs(serialised(dequantise_weights(model)), inputs, reference=True)
        error = max(
            np.abs(ours - theirs).max() / np.abs(theirs).max()
            for ours, theirs in zip(found, expected, strict=True)
        )
        return error, 1e-4, f"{error:.1e} relative"

    def quantised_difference(self, file, inputs, options):
        model = schema.ModelT.InitFromPackedBuf(file)
        litert = run_litert(file, inputs, reference=True)
        (whole,) = self.run_model(file, inputs, *options)
        drift = np.abs(whole.astype(int) - litert.get_tensor(model.subgraphs[0].outputs[0])).max()
        inputs = cut_apart(model, litert)
        found = self.run_model(serialised(model), inputs, *options)
        steps = {
            index: np.abs(ours.astype(float) - litert.get_tensor(index)).max()
            for index, ours in zip(model.subgraphs[0].outputs, found, strict=True)
        }
        worst = max(steps.values())
        beyond = [model.subgraphs[0].tensors[i].name.decode() for i in steps if steps[i] > 1]
        line = f"{worst:g} steps at most in {len(steps)} results, {drift} from end to end"
        return worst, 1, ", ".join([line, *beyond])


def main(target, *paths):
    comparison, passed = Comparison(), True
    comparison.setUp()
    for path in map(Path, paths):
        difference, limit, line = comparison.difference(path, target)
        print(f"{path.name}: {line}", flush=True)
        passed &= difference <= limit
    comparison.doCleanups()
    return not passed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
