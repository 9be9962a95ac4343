"""Whether the weft command gives ONNX Runtime's results on a model."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from case import Array, relative_error
from model_exports import Feed


@dataclass(frozen=True)
class Trial:
    """One model on one set of inputs, for both engines."""

    weft: Path
    target: str
    threads: int
    model: Path
    feed: Feed
    scratch: Path

    def command(self, verb: str, *extra: str | Path, wrapper: Sequence[str] = ()) -> str:
        """What the weft command prints. No node may fall back from the target."""
        arguments: list[str | Path] = [*wrapper, self.weft, verb, self.model, *extra, "--strict"]
        arguments += ["--target", self.target, "--threads", str(self.threads)]
        for index, (name, array) in enumerate(self.feed.items()):
            np.save(self.scratch / f"input_{index}.npy", array)
            arguments += ["--input", f"{name}={self.scratch}/input_{index}.npy"]
        return subprocess.check_output(arguments, text=True)


def peer_session(model: Path, threads: int) -> Any:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, settings)


def error_as_sets(found: Sequence[Array], expected: Sequence[Array]) -> float:
    """The relative error of boxes and scores, each matched with the nearest of its label."""
    (boxes, scores, labels), (their_boxes, their_scores, their_labels) = found, expected
    if len(boxes) != len(their_boxes) or len(np.unique(their_scores)) < 2:
        return np.inf
    distances = np.maximum(
        np.abs(boxes[:, None] - their_boxes).max(axis=2) / np.abs(their_boxes).max(),
        np.abs(scores[:, None] - their_scores) / their_scores.max(),
    )
    distances[labels[:, None] != their_labels] = np.inf
    return float(max(distances.min(axis=0).max(), distances.min(axis=1).max()))


def error_of(trial: Trial, detects: bool) -> float:
    expected = peer_session(trial.model, trial.threads).run(None, trial.feed)
    trial.command("run", "--output-dir", trial.scratch)
    found = [np.load(trial.scratch / f"output_{index}.npy") for index in range(len(expected))]
    return (error_as_sets if detects else relative_error)(found, expected)
