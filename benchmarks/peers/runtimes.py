"""The engines that whole networks are timed against, each held to float32 by default.

Each takes an ONNX file, and keeps any conversion of it in the same folder.
"""

import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

from case import Array, Run
from engines import onnx_model_peer

Runtime = Callable[[Path, Array, int], Run]


def onnxruntime_run(model: Path, x: Array, threads: int) -> Run:
    return onnx_model_peer(lambda inputs: model.read_bytes())([x], threads)


def openvino_run(model: Path, x: Array, threads: int, precision: str = "f32") -> Run:
    import openvino

    settings = {
        "INFERENCE_PRECISION_HINT": precision,
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,  # It would pin the thread that calls the other engines too.
    }
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    request.set_input_tensor(openvino.Tensor(x))
    return lambda: request.infer(share_outputs=True)[0]


def ncnn_run(model: Path, x: Array, threads: int) -> Run:
    import ncnn

    if len(x) > 1:
        raise NotImplementedError("it takes no batch")
    parameters, weights = model.with_suffix(".ncnn.param"), model.with_suffix(".ncnn.bin")
    if not parameters.exists():
        converter = Path(sysconfig.get_path("platlib"), "pnnx", "pnnx")
        files = [f"ncnnparam={parameters}", f"ncnnbin={weights}"]
        subprocess.run([converter, model, "fp16=0", *files], check=True, capture_output=True)
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_storage = False
    if net.load_param(str(parameters)) != 0 or net.load_model(str(weights)) != 0:
        raise NotImplementedError("it cannot load its converter's files")
    image = ncnn.Mat(x[0]).clone()

    def run() -> Any:
        with net.create_extractor() as extractor:
            extractor.input("in0", image)
            return extractor.extract("out0")[1].numpy().reshape(1, -1).copy()

    return run


def litert_run(model: Path, x: Array, threads: int) -> Run:
    """With XNNPACK, its default. The image is given channels last, which is not timed."""
    from ai_edge_litert.interpreter import Interpreter

    converted = model.with_suffix(".tflite")
    if not converted.exists():
        from to_tflite import to_tflite

        converted.write_bytes(to_tflite(model))
    interpreter = Interpreter(model_path=str(converted), num_threads=threads)
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    result = interpreter.get_output_details()[0]["index"]
    image = x.transpose(0, 2, 3, 1).copy()

    def run() -> Any:
        interpreter.set_tensor(source, image)
        interpreter.invoke()
        return interpreter.get_tensor(result)

    return run


RUNTIMES: dict[str, Runtime] = {
    "onnxruntime": onnxruntime_run,
    "openvino": openvino_run,
    "ncnn": ncnn_run,
    "litert": litert_run,
}
