"""How far ResNet-18's logits lie from float32 in 8 and 16 bits, with Weft and with its peers.

narrow_logits.py WEFT FOLDER exports timm's trained network to FOLDER, and cuts seeded crops from
scikit-image's photos. Some photos calibrate, and the others are judged; --swap exchanges the two
sets. It fails if a peer is closer than Weft's defaults.
"""

import argparse
import functools
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from case import Array
from model_exports import Export
from networks_cases import torch_resnet

CALIBRATION = ["astronaut.png", "coffee.png", "rocket.jpg", "brick.png", "coins.png", "ihc.png"]
EVALUATION = ["chelsea.png", "motorcycle_left.png", "camera.png", "grass.png", "clock_motion.png",
              "hubble_deep_field.jpg", "retina.jpg", "gravel.png"]  # fmt: skip
CROPS_PER_PHOTO = 8
HALF_STEP = 4  # Only every so many crops run in 16 bits, which a CPU without them emulates slowly.

Results = Iterator[tuple[str, Array]]


def crops_of(photos: list[str]) -> Array:
    """Squares of 50 to 100% of the shorter side, every other one mirrored."""
    import skimage.data
    from PIL import Image

    random = np.random.default_rng(1)
    crops = []
    for name in photos:
        photo = Image.open(Path(skimage.data.__file__).parent / name).convert("RGB")
        for index in range(CROPS_PER_PHOTO):
            side = min(photo.size) * random.uniform(0.5, 1)
            x, y = (random.uniform(0, extent - side) for extent in photo.size)
            crop = photo.resize((224, 224), Image.Resampling.BICUBIC, (x, y, x + side, y + side))
            crops.append(np.asarray(crop)[:, :: 1 if index % 2 else -1])
    pixels = (np.stack(crops) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32)


def write_resnet(path: Path) -> None:
    import torch

    ports = {"input_names": ["x"], "output_names": ["logits"]}
    axes = {"x": {0: "batch"}, "logits": {0: "batch"}}
    example = (torch.zeros(1, 3, 224, 224),)
    torch.onnx.export(torch_resnet(18), example, path, dynamo=False, dynamic_axes=axes, **ports)


class Study:
    def __init__(self, weft: Path, folder: Path, swap: bool) -> None:
        self.weft, self.folder = weft, folder
        self.model = Export("trained_resnet18", write_resnet, lambda random: {}).file_in(folder)
        self.calibration, self.images = crops_of(CALIBRATION), crops_of(EVALUATION)
        if swap:
            self.calibration, self.images = self.images, self.calibration
        shutil.rmtree(folder / "samples", ignore_errors=True)
        (folder / "samples").mkdir()
        for index, image in enumerate(self.calibration):
            np.save(folder / "samples" / f"{index:03}.npy", image[None])

    def call(self, *arguments: Any) -> bytes:
        return subprocess.check_output([self.weft, *arguments])

    def weft_logits(self, model: Path, *options: str, step: int = 1) -> Array:
        images = self.folder / "images.npy"
        np.save(images, self.images[::step])
        self.call("run", model, "--input", images, "--output-dir", self.folder, *options)
        return np.asarray(np.load(self.folder / "output_0.npy"))

    def weft_quantize(self, *options: str) -> Path:
        output = self.folder / "weft_int8.onnx"
        self.call("quantize", self.model, "--samples", self.folder / "samples", "--output", output,
                  "--target", "cpu", *options)  # fmt: skip
        return output

    def onnxruntime_logits(self, model: Path) -> Array:
        """Without VNNI, its default integer sums saturate; the setting makes them exact."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.x64quantprecision", "1")
        session = onnxruntime.InferenceSession(model, options)
        return np.concatenate([session.run(None, {"x": x[None]})[0] for x in self.images])

    def onnxruntime_quantize(self, method: str) -> Path:
        from onnxruntime import quantization

        feeds = ({"x": image[None]} for image in self.calibration)
        reader = argparse.Namespace(get_next=lambda: next(feeds, None))
        output = self.folder / "onnxruntime_int8.onnx"
        calibration = quantization.CalibrationMethod[method]
        quantization.quantize_static(
            self.model, output, reader, per_channel=True, calibrate_method=calibration
        )
        return output

    def int8(self) -> Results:
        model = self.weft_quantize()
        yield "Weft", self.weft_logits(model, "--target", "cpu")
        yield "Weft's file, run by ONNX Runtime", self.onnxruntime_logits(model)
        model = self.weft_quantize("--calibration", "min-max")
        yield "Weft, min-max", self.weft_logits(model, "--target", "cpu")
        for method in ["MinMax", "Entropy", "Percentile"]:
            yield (
                f"ONNX Runtime, {method}",
                self.onnxruntime_logits(self.onnxruntime_quantize(method)),
            )

    def half(self, precision: str, targets: list[str]) -> Results:
        """PyTorch gets the network with its batch norms folded, as Weft does."""
        import torch
        from torch.fx.experimental.optimization import fuse

        for target in targets:
            options = ["--target", target, "--precision", precision]
            yield f"Weft, {target}", self.weft_logits(self.model, *options, step=HALF_STEP)
        dtype = {"f16": torch.float16, "bf16": torch.bfloat16}[precision]
        network = fuse(torch_resnet(18)).to(dtype)
        with torch.no_grad():
            logits = network(torch.from_numpy(self.images[::HALF_STEP]).to(dtype))
        yield "PyTorch", logits.float().numpy()


def report(title: str, results: Results, exact: Array) -> dict[str, float]:
    """Prints a table, and gives each row's root mean square error."""
    rows = list(results)  # The peers print as they work.
    print(f"\n| {title} | RMS error | Largest error | Same top class |\n|---|---|---|---|")
    errors = {}
    for name, logits in rows:
        errors[name] = np.sqrt(np.mean((logits - exact) ** 2))
        same = np.sum(logits.argmax(1) == exact.argmax(1))
        largest = np.abs(logits - exact).max()
        print(
            f"| {name} | {errors[name]:.3g} | {largest:.3g} | {same} of {len(exact)} |", flush=True
        )
    return errors


def seconds(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def print_times(study: Study) -> None:
    """From file to file, and from the 8-bit file to a session. Imports are not timed."""
    import onnxruntime.quantization

    times = {"Weft quantises": seconds(study.weft_quantize)}
    for method in ["MinMax", "Percentile"]:
        quantize = functools.partial(study.onnxruntime_quantize, method)
        times[f"ONNX Runtime quantises, {method}"] = seconds(quantize)
    model = study.folder / "weft_int8.onnx"
    bench = study.call("bench", model, "--json", "--target", "cpu")
    times["Weft loads Weft's file"] = json.loads(bench)["load_ms"] / 1000
    times["ONNX Runtime loads it"] = seconds(lambda: onnxruntime.InferenceSession(model))
    print("\n| | Seconds |\n|---|---|")
    for name, taken in times.items():
        print(f"| {name} | {taken:.3g} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["int8", "f16", "bf16", "times"])
    parser.add_argument("--targets", nargs="+", default=["opencl"], help="for 16-bit floats")
    parser.add_argument("--swap", action="store_true")
    options = parser.parse_args()
    study = Study(options.weft, options.folder, options.swap)
    if options.only == "times":
        print_times(study)
        return 0
    exact = study.onnxruntime_logits(study.model)
    print(f"{len(exact)} crops, whose logits have a standard deviation of {exact.std():.3g}")

    passed = True
    if options.only in (None, "int8"):
        errors = report("int8", study.int8(), exact)
        passed &= errors["Weft"] <= min(e for name, e in errors.items() if name.startswith("ONNX"))
    for precision in ["f16", "bf16"]:
        if options.only in (None, precision):
            errors = report(precision, study.half(precision, options.targets), exact[::HALF_STEP])
            passed &= max(errors.values()) <= errors["PyTorch"]
    if options.only is None:
        print_times(study)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
