"""What a comparison is made of. Each NAME_cases.py gives `cases()`, built by NAME.cpp."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Runs once, and gives an array or several, in anything that `numpy.asarray` takes.
Run = Callable[[], Any]

# Prepares a peer for these inputs and this many threads. Only the `Run` is timed.
Peer = Callable[[Sequence[Array], int], Run]


def relative_error(found: Sequence[Array], expected: Sequence[Array]) -> float:
    """The largest max|found - expected| / max|expected|; zero only if all are equal."""
    worst = 0.0
    for ours, theirs in zip(found, expected, strict=True):
        if ours.shape != theirs.shape:
            return np.inf
        if not np.array_equal(ours, theirs, equal_nan=True):
            wide = theirs.astype(np.float64)
            error = np.abs(ours - wide).max() / np.abs(wide).max()
            worst = max(worst, float(error) if error > 0 else np.inf)
    return worst


@dataclass(frozen=True)
class Case:
    """One graph on one set of inputs, whose strides are their layout."""

    name: str
    builder: str
    inputs: Callable[[np.random.Generator], Sequence[Array]]
    peers: Mapping[str, Peer]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    constants: Sequence[int] = ()
    # Scale and zero point, by input.
    quantization: Mapping[int, tuple[float, int]] = field(default_factory=dict)
    # Whether Weft writes outputs of three or more axes with axis 1 innermost.
    channels_last: bool = False
    # Whether only a run tells the outputs' shapes.
    sized_by_run: bool = False
    tolerance: float = 1e-4
    error: Callable[[Sequence[Array], Sequence[Array]], float] = relative_error
    timed: bool = True


def channels_last(array: Array) -> Array:
    """The same values with axis 1 innermost in memory."""
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(array, 1, -1)), -1, 1)


def floats(random: np.random.Generator, *shape: int) -> Array:
    """Normally distributed float32."""
    return random.standard_normal(shape, dtype=np.float32)
