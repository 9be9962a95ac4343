"""Runs clang-tidy on the given C++ files, or on all of them: tidy.py BUILD_DIR [FILE...]."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main() -> int:
    build, *chosen = sys.argv[1:]
    entries = json.loads(Path(build, "compile_commands.json").read_text(encoding="utf-8"))
    # Without the precompiled header, so that a missing include is found.
    entries = [entry for entry in entries if entry["file"].endswith((".cpp", ".cc", ".c"))]
    for entry in entries:
        entry["command"] = re.sub(r" -fpch-preprocess| -include \S+", "", entry["command"])
    # A kernel file is listed once per instruction set; the last one stands for all.
    by_file = {Path(entry["directory"], entry["file"]).resolve(): entry for entry in entries}
    files = [Path(name).resolve() for name in chosen] or list(by_file)

    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(by_file.values())))

        def passes(file: Path) -> bool:
            command = ["clang-tidy-22", "--quiet", "-p", database, str(file)]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            return result.returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failures = list(pool.map(passes, files)).count(False)
    print(f"clang-tidy: {len(files)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
