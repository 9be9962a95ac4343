"""The example ResNets with timm's trained weights, beside ONNX Runtime and PyTorch."""

import functools
import io
from collections.abc import Sequence
from typing import Any

from case import Array, Case, floats
from engines import onnx_model_peer, torch_peer


def weights_path(depth: int) -> str:
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors"))


@functools.cache
def torch_resnet(depth: int) -> Any:
    import torchvision
    from safetensors.torch import load_file

    network = torchvision.models.get_model(f"resnet{depth}")
    network.load_state_dict(load_file(weights_path(depth)))
    return network.eval()


def resnet_case(depth: int, batch: int, size: int) -> Case:
    def export(inputs: Sequence[Array]) -> bytes:
        import torch

        file = io.BytesIO()
        example = (torch.from_numpy(inputs[0]),)
        torch.onnx.export(torch_resnet(depth), example, file, input_names=["x0"], dynamo=False)
        return file.getvalue()

    return Case(
        name=f"resnet{depth} {batch}x3x{size}x{size}",
        builder="resnet",
        inputs=lambda random: [floats(random, batch, 3, size, size)],
        attributes={"depth": depth, "weights": weights_path(depth)},
        peers={
            "onnxruntime": onnx_model_peer(export),
            "torch": torch_peer(lambda image: torch_resnet(depth)(image)),
        },
    )


def cases() -> list[Case]:
    return [
        resnet_case(50, 1, 224),
        resnet_case(18, 1, 224),
        resnet_case(50, 1, 97),
        resnet_case(18, 4, 300),
    ]
