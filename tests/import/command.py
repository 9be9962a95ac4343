"""What the tests of the weft command share."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/native"
WEFT = BUILD / "graph/command/weft"


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.random = np.random.default_rng(1)

    def floats(self, *shape):
        return self.random.standard_normal(shape, dtype=np.float32)

    def call(self, command, model, inputs=None, *options):
        """`model` is a file's bytes."""
        (self.folder / "model").write_bytes(model)
        arguments = [WEFT, command, self.folder / "model", *options]
        for index, (name, array) in enumerate((inputs or {}).items()):
            np.save(self.folder / f"{index}.npy", array)
            arguments += ["--input", f"{name}={self.folder / f'{index}.npy'}"]
        return subprocess.run(arguments, capture_output=True, text=True, errors="replace")

    def output_of(self, *arguments):
        result = self.call(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def error_of(self, *arguments):
        result = self.call(*arguments)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        return result.stderr

    def run_model(self, model, inputs, *options):
        listing = self.output_of(
            "run", model, inputs, "--output-dir", self.folder / "out", *options
        )
        count = len(listing.splitlines())
        return [np.load(self.folder / "out" / f"output_{index}.npy") for index in range(count)]

    def assert_close(self, found, expected):
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
        difference = np.abs(found.astype(float) - expected).max()
        self.assertLessEqual(difference, 1e-4 * np.abs(expected.astype(float)).max())
