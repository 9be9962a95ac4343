"""Whole models as ONNX files, as their users get them, each with inputs to run it on.

torchvision's have seeded weights, with batch norms calibrated so that the signal reaches the last
layer. The others have their trained weights, from the Hugging Face Hub.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from case import Array, floats

CLASSIFIERS = [
    "alexnet",
    "vgg16",
    "squeezenet1_1",
    "googlenet",
    "resnet18",
    "resnet50",
    "mobilenet_v2",
    "mobilenet_v3_large",
    "efficientnet_b0",
    "shufflenet_v2_x1_0",
]

Feed = dict[str, Array]


@dataclass(frozen=True)
class Export:
    """One ONNX file."""

    name: str
    write: Callable[[Path], None]
    inputs: Callable[[np.random.Generator], Feed]
    # Whether its outputs are boxes, scores and labels, in an order that near ties may change.
    detects: bool = False

    def file_in(self, folder: Path) -> Path:
        """Writes the file, unless it is there. A run that is cut short leaves no part of one."""
        path = folder / f"{self.name}.onnx"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                self.write(Path(scratch) / path.name)
                for part in sorted(Path(scratch).iterdir(), reverse=True):
                    part.rename(folder / part.name)
        return path


def calibrated(network: Any, size: int) -> Any:
    """Gives each batch norm the statistics of four images of noise."""
    import torch

    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.train().momentum = 1.0
    with torch.no_grad():
        network(torch.randn(4, 3, size, size))
    return network.eval()


def seeded(name: str, size: int, **options: Any) -> Any:
    """One of torchvision's, or of timm's if the name starts with "timm."."""
    import torch
    import torchvision

    torch.manual_seed(1)
    build = torchvision.models.get_model
    if name.startswith("timm."):
        import timm

        build = timm.create_model
    network = build(name.removeprefix("timm."), **options).eval()
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(module.weight)
        if hasattr(module, "layer_scale"):  # It starts at 1e-6, which would hide its block.
            torch.nn.init.uniform_(module.layer_scale, 0.1, 0.3)
    return calibrated(network, size)


def deeplab(branch_gain: float | None = None) -> Any:
    """With torchvision's own initial weights.

    Given a `branch_gain`, that scales what each bottleneck adds to its input, and the batch norms
    are calibrated.
    """
    import torch
    import torchvision

    torch.manual_seed(1)
    network = torchvision.models.get_model("deeplabv3_resnet50", weights_backbone=None).eval()
    if branch_gain is None:
        return network
    for module in network.modules():
        if isinstance(module, torchvision.models.resnet.Bottleneck):
            torch.nn.init.constant_(module.bn3.weight, branch_gain)
    return calibrated(network, 224)


def trained(repository: str, head: str, *outputs: str) -> Any:
    import torch
    import transformers

    model = getattr(transformers, head).from_pretrained(repository)

    class ChosenOutputs(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, x: Any) -> Any:
            results = self.model(x)
            return tuple(results[name] for name in outputs)

    return ChosenOutputs().eval()


def from_torch(
    name: str, network: Callable[[], Any], height: int, width: int, dynamo: bool = False
) -> Export:
    def inputs(random: np.random.Generator) -> Feed:
        return {"x": floats(random, 1, 3, height, width)}

    def write(path: Path) -> None:
        import torch

        example = (torch.from_numpy(inputs(np.random.default_rng(0))["x"]),)
        torch.onnx.export(network(), example, path, input_names=["x"], dynamo=dynamo, verbose=False)

    return Export(f"{name}.dynamo" if dynamo else name, write, inputs, name.startswith("ssd"))


def sentence_encoder() -> Export:
    def write(path: Path) -> None:
        from huggingface_hub import hf_hub_download

        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)

    # Two sentences, the second of them padded.
    def inputs(random: np.random.Generator) -> Feed:
        mask = (np.arange(64) < np.array([[64], [41]])).astype(np.int64)
        words = random.integers(1000, 30000, mask.shape) * mask
        return {"input_ids": words, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}

    return Export("all-MiniLM-L6-v2", write, inputs)


def exports() -> Iterator[Export]:
    """A name that ends in ".dynamo" is from PyTorch's newer exporter."""
    resnet = partial(trained, "microsoft/resnet-50", "AutoModelForImageClassification", "logits")
    vit = partial(
        trained, "google/vit-base-patch16-224", "AutoModelForImageClassification", "logits"
    )
    detr = partial(
        trained, "facebook/detr-resnet-50", "AutoModelForObjectDetection", "logits", "pred_boxes"
    )
    for dynamo in (False, True):
        for name in CLASSIFIERS:
            yield from_torch(name, partial(seeded, name, 224), 224, 224, dynamo)
        yield from_torch("resnet-50", resnet, 224, 224, dynamo)
        yield from_torch("vit-base-patch16-224", vit, 224, 224, dynamo)
        yield from_torch("detr-resnet-50", detr, 320, 416, dynamo)
    yield sentence_encoder()
    yield from_torch("deeplabv3_resnet50.initial", deeplab, 224, 224)
    # Calibrated, the untrained layers amplify rounding hundreds of times. At full gain ONNX Runtime
    # is 1.0e-4 from float64, and 1.1e-4 from itself at another level of optimisation.
    yield from_torch("deeplabv3_resnet50.calibrated", partial(deeplab, 0.5), 224, 224)
    ssdlite = partial(seeded, "ssdlite320_mobilenet_v3_large", 320, weights_backbone=None)
    yield from_torch("ssdlite320_mobilenet_v3_large", ssdlite, 320, 320)
