"""The example that is ported from Compute Library, against NumPy in the original's own layout."""

import subprocess

import numpy as np
from command import BUILD, CommandTest
from numpy.lib.stride_tricks import sliding_window_view

SHAPES = {
    "image": (1, 16, 24, 3),
    "stem_w": (8, 3, 3, 3),
    "stem_b": (8,),
    "mean": (8,),
    "variance": (8,),
    "gamma": (8,),
    "beta": (8,),
    "wide_w": (4, 1, 5, 8),
    "wide_b": (4,),
    "depthwise_w": (8, 3, 3),
    "depthwise_b": (8,),
    "fc_w": (10, 320),
    "fc_b": (10,),
}


def windows(x, width, height, stride_x, stride_y, left, right, top, bottom):
    """[N, H, W, C, height, width] of an NHWC tensor. Arguments are in Compute Library's order."""
    padded = np.pad(x, [(0, 0), (top, bottom), (left, right), (0, 0)])
    return sliding_window_view(padded, (height, width), axis=(1, 2))[:, ::stride_y, ::stride_x]


def original(t):
    x = windows(t["image"].astype(float), 3, 3, 2, 1, 0, 1, 1, 1)
    x = np.einsum("nhwcyx,mcyx->nhwm", x, t["stem_w"]) + t["stem_b"]
    x = (x - t["mean"]) / np.sqrt(t["variance"] + 0.001) * t["gamma"] + t["beta"]
    x = x.clip(0, 6)
    wide = np.einsum("nhwcyx,myxc->nhwm", windows(x, 5, 1, 1, 1, 2, 2, 0, 0), t["wide_w"])
    around = windows(x, 3, 3, 1, 1, 1, 1, 1, 1)
    depthwise = np.einsum("nhwcyx,cyx->nhwc", around, t["depthwise_w"])
    branches = [wide + t["wide_b"], depthwise + t["depthwise_b"], around.mean(axis=(4, 5))]
    # Its axis a is NumPy's -1 - a.
    x = np.concatenate(branches, axis=-1 - 0).mean(axis=-1 - 1, keepdims=True)
    exponentials = np.exp(x.reshape(1, -1) @ t["fc_w"].T + t["fc_b"])
    return (exponentials / exponentials.sum()).astype(np.float32)


class PortTest(CommandTest):
    def test_gives_the_originals_scores(self):
        tensors = {name: self.floats(*shape) for name, shape in SHAPES.items()}
        tensors["variance"] = np.abs(tensors["variance"])
        tensors["fc_w"] /= 200  # Or one class takes all, whatever came before.
        for name, tensor in tensors.items():
            np.save(self.folder / f"{name}.npy", tensor)

        files = [self.folder, self.folder / "image.npy", self.folder / "scores.npy"]
        subprocess.run([BUILD / "examples/compute_library_port", *files], check=True)
        expected = original(tensors)
        self.assertLess(expected.max(), 0.9)
        self.assert_close(np.load(self.folder / "scores.npy"), expected)
