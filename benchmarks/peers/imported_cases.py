"""Single ONNX nodes, read from one file by Weft's importer and by ONNX Runtime."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from case import Array, Case, channels_last, floats
from engines import onnx_model_peer
from onnx import ValueInfoProto, helper, numpy_helper

Shape = tuple[int, ...]

# A shape stands for random floats, and None for an input that is left out.
Operand = Shape | Array | None

FOLDER = tempfile.TemporaryDirectory()


def node_case(
    name: str,
    operator: str,
    operands: Sequence[Operand],
    *,
    fed: int = 1,
    outputs: int = 1,
    opset: int = 21,
    nhwc: bool = False,
    **attributes: Any,
) -> Case:
    """The first `fed` operands arrive at run time, and the others are in the file."""
    path = Path(tempfile.mkdtemp(dir=FOLDER.name)) / "model.onnx"

    def inputs(random: np.random.Generator) -> list[Array]:
        arrays = {
            str(i): floats(random, *x) * (1 if i < fed else 0.1) if isinstance(x, tuple) else x
            for i, x in enumerate(operands)
            if x is not None
        }
        sources = [str(i) if str(i) in arrays else "" for i in range(len(operands))]
        results = [f"output{index}" for index in range(outputs)]
        given = {port: arrays.pop(port) for port in sources[:fed]}
        ports = [
            helper.make_tensor_value_info(port, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for port, x in given.items()
        ]
        graph = helper.make_graph(
            [helper.make_node(operator, sources, results, **attributes)],
            "g",
            ports,
            [ValueInfoProto(name=result) for result in results],
            [numpy_helper.from_array(x, port) for port, x in arrays.items()],
        )
        opsets = [helper.make_opsetid("", opset)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        path.write_bytes(model.SerializeToString())
        return [channels_last(x) if nhwc else x for x in given.values()]

    peers = {"onnxruntime": onnx_model_peer(lambda _: path.read_bytes())}
    title = f"{operator} {name}{' nhwc' if nhwc else ''}"
    return Case(title, "model", inputs, peers, {"path": str(path)}, channels_last=nhwc)


def conv_transposes() -> Iterator[Case]:
    for name, x, filters, size, stride, padding, extra, groups in [
        ("generator, first", (1, 100, 1, 1), 512, 4, 1, 0, 0, 1),
        ("generator, early", (1, 256, 8, 8), 128, 4, 2, 1, 0, 1),
        ("generator, last", (1, 64, 32, 32), 3, 4, 2, 1, 0, 1),
        ("U-Net, deep", (1, 512, 28, 28), 256, 2, 2, 0, 0, 1),
        ("U-Net, shallow", (1, 64, 128, 128), 32, 2, 2, 0, 0, 1),
        ("pose head", (1, 256, 32, 24), 256, 4, 2, 1, 0, 1),
        ("style transfer", (1, 128, 64, 64), 64, 3, 2, 1, 1, 1),
        ("segmentation by 8", (1, 21, 32, 32), 21, 16, 8, 4, 0, 1),
        ("depthwise", (1, 64, 64, 64), 1, 4, 2, 1, 0, 64),
        ("small", (1, 8, 7, 7), 8, 3, 2, 1, 1, 1),
        ("vocoder", (1, 256, 512), 128, 16, 8, 4, 0, 1),
        ("volume", (1, 64, 16, 16, 16), 32, 2, 2, 0, 0, 1),
    ]:
        axes = len(x) - 2
        for nhwc in (False, True):
            yield node_case(
                name,
                "ConvTranspose",
                [x, (x[1], filters, *[size] * axes), (filters * groups,)],
                nhwc=nhwc,
                strides=[stride] * axes,
                pads=[padding] * 2 * axes,
                output_padding=[extra] * axes,
                group=groups,
            )


def norms() -> Iterator[Case]:
    for rows in [(1, 384), (128, 384), (197, 768), (3136, 96), (4096, 1024)]:
        yield node_case(f"{rows}", "LayerNormalization", [rows, rows[1:], rows[1:]])
        yield node_case(f"{rows}", "RMSNormalization", [rows, rows[1:]], opset=23)
    for x in [(1, 32, 8, 8), (1, 128, 64, 64), (1, 32, 256, 256)]:
        for nhwc in (False, True):
            operands = [x, x[1:2], x[1:2]]
            yield node_case(f"{x}", "InstanceNormalization", operands, nhwc=nhwc)
            yield node_case(f"{x}", "GroupNormalization", operands, nhwc=nhwc, num_groups=8)
    for vectors in [(64, 512), (10000, 3), (1, 512, 38, 38)]:
        yield node_case(f"{vectors}", "LpNormalization", [vectors], axis=1)


def recurrence(
    operator: str, x: Shape, size: int, more: Sequence[Operand] = (), **attributes: Any
) -> Case:
    rows = {"RNN": 1, "GRU": 3, "LSTM": 4}[operator] * size
    ways = 2 if attributes.get("direction") == "bidirectional" else 1
    return node_case(
        f"{x} to {size} {' '.join(attributes)}",
        operator,
        [x, (ways, rows, x[2]), (ways, rows, size), (ways, 2 * rows), *more],
        outputs=3 if operator == "LSTM" else 2,
        hidden_size=size,
        **attributes,
    )


def sequences() -> Iterator[Case]:
    for x, size in [
        ((16, 1, 32), 32),
        ((100, 1, 128), 128),
        ((50, 1, 256), 512),
        ((32, 16, 256), 256),
    ]:
        yield recurrence("LSTM", x, size)
        yield recurrence("GRU", x, size, linear_before_reset=1)
    for heads in [(1, 4, 16, 32), (1, 12, 197, 64), (1, 8, 850, 32)]:
        yield node_case(f"{heads}", "Attention", [heads] * 3, fed=3, opset=23)
    causal = (1, 12, 256, 64)
    yield node_case(f"{causal} causal", "Attention", [causal] * 3, fed=3, opset=23, is_causal=1)
    step = [(1, 16, 1, 64), (1, 4, 512, 64), (1, 4, 512, 64)]
    yield node_case("one query, 512 shared keys", "Attention", step, fed=3, opset=23)
    for signals in [(100, 64, 1), (100, 400, 1), (100, 512, 1), (1, 65536, 2)]:
        yield node_case(f"{signals}", "DFT", [signals])


def integer_products() -> Iterator[Case]:
    random = np.random.default_rng(1)

    def codes(*shape: int) -> Array:
        return np.asarray(random.integers(0, 256, shape), np.uint8)

    def scales(*shape: int) -> Array:
        return np.asarray(random.uniform(0.01, 0.02, shape), np.float32)

    x, w, out = codes(1, 64, 14, 14), codes(32, 64, 3, 3), [scales() * 500, codes()]
    bias = random.integers(-9999, 9999, 32, np.int32)
    a, b = codes(2, 50, 1000), codes(1000, 64)
    for case in [
        node_case("3x3", "ConvInteger", [x, w, codes(), codes()], pads=[1, 0, 2, 1]),
        node_case("3x3", "QLinearConv", [x, scales(), codes(), w, scales(32), codes(), *out, bias]),
        node_case("deep", "MatMulInteger", [a, b, codes(), codes(64)]),
        node_case("deep", "QLinearMatMul", [a, scales(), codes(), b, scales(64), codes(64), *out]),
    ]:
        yield replace(case, tolerance=0)


def rare_attributes() -> Iterator[Case]:
    x, w = (2, 4, 5, 6), (4, 3, 3, 4)
    for mode in ("VALID", "SAME_UPPER", "SAME_LOWER"):
        yield node_case(mode, "ConvTranspose", [x, w], auto_pad=mode, strides=[2, 3], group=2)
        for pool in ("MaxPool", "AveragePool", "LpPool"):
            window: dict[str, Any] = {"kernel_shape": [2, 3], "strides": [2, 2], "ceil_mode": 1}
            yield node_case(f"{mode}, ceil mode", pool, [x], auto_pad=mode, **window)
    yield node_case("to a shape", "ConvTranspose", [x, w], strides=[2, 2], output_shape=[10, 11])
    yield node_case("dilated", "ConvTranspose", [x, w], strides=[2, 3], dilations=[2, 2])
    for order in (0, 1):
        window = {"kernel_shape": [2, 3, 2], "pads": [1, 0, 1, 0, 2, 1], "storage_order": order}
        yield node_case(
            f"indices, order {order}", "MaxPool", [(2, 3, 4, 5, 6)], outputs=2, **window
        )

    steps, states = (5, 3, 4), (2, 3, 6)
    lengths = np.array([5, 2, 3], np.int32)
    yield recurrence(
        "LSTM", steps, 6, [lengths, states, states, (2, 18)], direction="bidirectional"
    )
    yield recurrence("LSTM", steps, 6, input_forget=1, clip=0.2)
    yield recurrence("GRU", steps, 6, [lengths], direction="reverse", clip=0.3)
    for names in (["HardSigmoid", "Softsign", "ScaledTanh"], ["Affine", "Relu", "LeakyRelu"]):
        parameters: dict[str, Any] = {"activation_alpha": [0.3, 0.6], "activation_beta": [0.4, 1.5]}
        yield recurrence("LSTM", steps, 6, activations=names, **parameters)
    yield recurrence("RNN", steps, 6, activations=["Elu"], activation_alpha=[0.5])

    yield node_case("broadcast scale", "LayerNormalization", [x, (4, 1, 6), (6,)], axis=1)
    yield node_case("per group", "GroupNormalization", [x, (2,), (2,)], opset=18, num_groups=2)
    yield node_case("padded", "DFT", [(2, 7, 3, 1), np.array(12)], opset=17, onesided=1)


def cases() -> Iterator[Case]:
    yield from conv_transposes()
    yield from norms()
    yield from sequences()
    yield from integer_products()
    yield from (replace(case, timed=False) for case in rare_attributes())
