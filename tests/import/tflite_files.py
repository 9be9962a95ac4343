"""Writes TFLite files, and runs them on LiteRT."""

from dataclasses import dataclass, replace

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

# The tables of options that are not named after their operators.
SHARED_OPTIONS = {
    "Pool2D": ["AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D"],
    "Reducer": ["MEAN", "SUM", *(f"REDUCE_{n}" for n in ["ALL", "ANY", "MAX", "MIN", "PROD"])],
    "Conv3D": ["CONV_3D_TRANSPOSE"],
    "L2Norm": ["L2_NORMALIZATION"],
    "SequenceRNN": ["UNIDIRECTIONAL_SEQUENCE_RNN"],
}


@dataclass
class Operand:
    """A constant unless it is `fed` or a `variable`; as a result, only its type and codes count."""

    array: np.ndarray
    fed: bool = False
    variable: bool = False
    scale: object = None
    zero: int = 0
    axis: int = 0
    stored: tuple = ()  # The name of another type, and the bytes in it.


def operand(x, **changes):
    return replace(x if isinstance(x, Operand) else Operand(np.asarray(x)), **changes)


def fed(x):
    return operand(x, fed=True)


def quantised(x, scale, zero=0, dtype=np.int8, axis=0):
    x = operand(x, scale=scale, zero=zero, axis=axis)
    steps = np.moveaxis(np.moveaxis(np.atleast_1d(x.array), axis, -1) / scale, -1, axis)
    codes = np.clip(np.round(steps) + zero, np.iinfo(dtype).min, np.iinfo(dtype).max)
    return replace(x, array=codes.astype(dtype).reshape(x.array.shape))


def filled(record, **fields):
    assert set(fields) <= set(vars(record)), fields
    vars(record).update(fields)
    return record


def serialised(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def options_of(name):
    table = next((key for key, users in SHARED_OPTIONS.items() if name in users), name)
    wanted = table.replace("_", "").lower() + "options"
    return next(key for key in vars(schema.BuiltinOptions) if key.lower() == wanted)


class Network:
    """A subgraph under construction, whose tensors are plain integers. The first is the model."""

    def __init__(self, parent=None):
        empty = {"buffers": [schema.BufferT()], "operatorCodes": [], "subgraphs": []}
        self.model = parent.model if parent else filled(schema.ModelT(), version=3, **empty)
        self.index = len(self.model.subgraphs)
        self.graph = filled(schema.SubGraphT(), tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)
        self.inputs = {}

    def tensor(self, x, computed=False):
        if x is None or isinstance(x, int):
            return -1 if x is None else x
        x, index = operand(x), len(self.graph.tensors)
        type_name, data = x.stored or (x.array.dtype.name.upper(), x.array.tobytes())
        tensor = filled(schema.TensorT(), name=f"t{index}", shape=x.array.shape)
        filled(tensor, type=getattr(schema.TensorType, type_name), isVariable=x.variable)
        if x.scale is not None:
            scales = np.atleast_1d(x.scale).tolist()
            codes = {"scale": scales, "zeroPoint": [x.zero] * len(scales)}
            tensor.quantization = filled(schema.QuantizationParametersT(), **codes)
            tensor.quantization.quantizedDimension = x.axis
        if x.fed:
            self.graph.inputs.append(index)
            self.inputs[tensor.name] = x.array
        elif not computed and not x.variable:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(filled(schema.BufferT(), data=np.frombuffer(data, "u1")))
        self.graph.tensors.append(tensor)
        return index

    def add(self, name, *operands, out=(np.float32,), custom=None, **options):
        """Gives the results, which are the outputs so far. `out` lists their types or examples."""
        code = getattr(schema.BuiltinOperator, "CUSTOM" if custom else name)
        codes = {"builtinCode": code, "deprecatedBuiltinCode": min(code, 127)}
        codes["version"] = 2 if name == "BROADCAST_TO" else 1
        operator = filled(schema.OperatorT(), opcodeIndex=len(self.model.operatorCodes))
        self.model.operatorCodes.append(filled(schema.OperatorCodeT(), customCode=name, **codes))
        operator.inputs = [self.tensor(x) for x in operands]
        operator.outputs = [self.tensor(y(0) if callable(y) else y, True) for y in out]
        operator.customOptions = custom and list(custom)
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options_of(name))
            operator.builtinOptions = filled(getattr(schema, options_of(name) + "T")(), **options)
        self.graph.operators.append(operator)
        self.graph.outputs = operator.outputs
        return operator.outputs if len(out) > 1 else operator.outputs[0]

    def file(self):
        return serialised(self.model)


def one_operator(name, *operands, **options):
    """The first operand is fed, unless others are."""
    if not any(isinstance(x, Operand) and x.fed for x in operands):
        operands = fed(operands[0]), *operands[1:]
    network = Network()
    network.add(name, *operands, **options)
    return network


def run_litert(file, inputs, reference=False):
    """Gives the interpreter, with every tensor kept."""
    types = OpResolverType
    kernels = types.BUILTIN_REF if reference else types.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    litert = Interpreter(
        model_content=file,
        experimental_op_resolver_type=kernels,
        experimental_preserve_all_tensors=True,
    )
    litert.allocate_tensors()
    for port in litert.get_input_details():
        litert.set_tensor(port["index"], inputs[port["name"]])
    litert.invoke()
    return litert


def litert_outputs(file, inputs, reference=False):
    litert = run_litert(file, inputs, reference)
    return [litert.get_tensor(port["index"]) for port in litert.get_output_details()]
