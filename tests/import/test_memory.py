"""What loading a model costs in memory."""

import os
import re
import subprocess
import time
from itertools import pairwise
from pathlib import Path

from command import WEFT, CommandTest
from onnx_files import node, x_to_y


class MemoryTest(CommandTest):
    def write_products(self, widths):
        """A chain of them. Gives the size of the weights."""
        nodes, constants, last = [], {}, "x"
        for i, (depth, width) in enumerate(pairwise(widths)):
            constants |= {f"w{i}": self.floats(width, depth), f"b{i}": self.floats(width)}
            nodes.append(node("Gemm", [last, f"w{i}", f"b{i}"], [f"v{i}"], transB=1))
            last = f"v{i}"
        nodes.append(node("Identity", [last], ["y"]))
        model = x_to_y(nodes, [1, widths[0]], **constants)
        (self.folder / "model").write_bytes(model)
        return sum(array.nbytes for array in constants.values())

    def peak_bytes(self, target="cpu"):
        """Asked while the command runs: its resource usage would start at this process's peak."""
        arguments = [WEFT, "bench", self.folder / "model", "--target", target, "--threads", "1"]
        peaks = []
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as bench:
            while bench.poll() is None:
                peaks += re.findall(
                    r"VmHWM:\s+(\d+)", Path(f"/proc/{bench.pid}/status").read_text()
                )
                time.sleep(0.05)
        self.assertEqual(bench.returncode, 0)
        return 1024 * int(peaks[-1])

    def test_weights_are_held_once_and_waste_no_huge_page(self):
        self.write_products([256, 64, 64, 64, 256])
        bare = self.peak_bytes()
        weights = self.write_products([256, 1024, 512, 1216, 1024])
        self.assertLess(self.peak_bytes() - bare, 1.2 * weights)

    def test_placement_does_not_load_pocl_to_find_the_cpu(self):
        drivers = [path.name for path in Path("/etc/OpenCL/vendors").glob("*.icd")]
        redirected = any(name.startswith(("OCL_ICD", "OPENCL_VENDOR")) for name in os.environ)
        if drivers != ["pocl.icd"] or redirected or Path("/dev/nvidiactl").exists():
            self.skipTest("there may be a GPU")
        weights = self.write_products([2048, 2048, 2048])
        self.assertLess(self.peak_bytes("auto"), weights + 2**24)
