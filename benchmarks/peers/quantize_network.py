"""Post-training quantisation of an ONNX network by the peers' own tools, kept for later runs."""

from pathlib import Path
from typing import Any

import numpy as np
from case import Array, floats

CALIBRATION_IMAGES = 8


def calibration_images(like: Array) -> list[Array]:
    random = np.random.default_rng(2)
    return [floats(random, *like.shape) for _ in range(CALIBRATION_IMAGES)]


def quantized_onnx(model: Path, x: Array) -> Path:
    """Quantise and dequantise pairs, with weights per channel. Activations are unsigned, which
    ONNX Runtime and OpenVINO run fastest on x86."""
    from onnxruntime import quantization

    class Images(quantization.CalibrationDataReader):  # type: ignore[misc]
        left = calibration_images(x)

        def get_next(self) -> Any:
            return {"x0": self.left.pop()} if self.left else None

    result = model.with_name(f"{model.stem}_int8.onnx")
    if not result.exists():
        quantization.quant_pre_process(model, result, skip_symbolic_shape=True)
        unsigned = quantization.QuantType.QUInt8
        quantization.quantize_static(
            result, result, Images(), per_channel=True, activation_type=unsigned
        )
    return result


def write_quantized_tflite(model: Path, x: Array, result: Path) -> None:
    """The same network, calibrated on the same images by TensorFlow."""
    if not result.exists():
        from to_tflite import to_tflite

        images = [image.transpose(0, 2, 3, 1) for image in calibration_images(x)]
        result.write_bytes(to_tflite(model, images))
