"""Compiles and links every C and C++ block of the manual: check_snippets.py BUILD_FOLDER.

A block that has `main` is a program, and is also run. Any other is a fragment, which may use the
names in prelude.hpp. Comments on the lines before a block, which readers do not see, say more:

  <!-- given Value bias; int count; -->   declares what else a fragment uses
  <!-- from examples/zoo.cpp -->          the block quotes that file, which the build compiles
  <!-- printed -->                        the block is the output of the page's latest program
"""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pages import FENCE, all_pages, place_of

COMPILERS = {"c": ["gcc", "-std=c99"], "cpp": ["g++", "-std=c++20"]}
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
PRELUDE = Path(__file__).resolve().with_name("prelude.hpp")
INCLUDE = re.compile(r"^#include.*", re.M)
FUNCTION = re.compile(r"^(?!if|for|while|switch)\w[^=(\n]* \w+\(.*\) \{$", re.M)


@dataclass
class Block:
    place: str
    language: str
    code: str
    notes: dict[str, str]

    def located(self) -> str:
        """The code, such that a compiler's messages name the page."""
        page, line = self.place.split(":")
        return f'#line {int(line) + 1} "{page}"\n{self.code}'


def blocks_of(page: Path) -> Iterator[Block]:
    text = page.read_text()
    for fence in FENCE.finditer(text):
        comments = re.search(r"(^ *<!--.*-->\n)*\Z", text[: fence.start()], re.M)
        notes = dict(re.findall(r"<!-- (\w+) ?(.*?) -->", comments[0] if comments else ""))
        yield Block(place_of(page, fence), fence["language"], textwrap.dedent(fence["code"]), notes)


def as_member(fragment: Block, name: str) -> str:
    """Statements become the body of a function; functions become members themselves."""
    given = fragment.notes.get("given", "")
    code = INCLUDE.sub("", fragment.located())
    if FUNCTION.search(code):
        return f"struct {name} : Reader {{ {given}\n{code}}};\n"
    return f"struct {name} : Reader {{ {given} void body(); }};\nvoid {name}::body() {{\n{code}}}\n"


def as_program(fragments: list[Block]) -> str:
    includes = [line for fragment in fragments for line in INCLUDE.findall(fragment.code)]
    head = [f'#include "{PRELUDE}"', *includes, "using namespace weft;", "int main() {}"]
    head += [
        f'#pragma GCC diagnostic ignored "-Wunused{kind}-variable"' for kind in ("", "-but-set")
    ]
    return "\n".join(head + [as_member(block, f"Block{i}") for i, block in enumerate(fragments)])


def quotes(block: Block) -> bool:
    lines = Path(block.notes["from"]).read_text()
    return any(textwrap.indent(block.code, " " * depth) in lines for depth in range(0, 9, 2))


class Workshop:
    """Builds programs against the library in a build folder, and runs them in a scratch folder."""

    def __init__(self, build: Path, scratch: Path) -> None:
        search = os.environ | {"PKG_CONFIG_PATH": str(build.resolve() / "meson-uninstalled")}
        query = ["pkg-config", "--cflags", "--libs", "weft"]
        self.flags = subprocess.check_output(query, env=search, text=True).split()
        self.scratch = scratch

    def run(self, language: str, source: str) -> str:
        path = self.scratch / f"snippet.{language}"
        path.write_text(source)
        program = path.with_suffix("")
        if subprocess.call([*COMPILERS[language], *WARNINGS, path, *self.flags, "-o", program]):
            sys.exit("a snippet does not build")
        return subprocess.check_output([program], cwd=self.scratch, text=True)


def faults(workshop: Workshop) -> Iterator[str]:
    fragments = []
    # The first network leaves net.onnx for the programs of other pages.
    for page in sorted(all_pages(), key=lambda page: page.name != "first-network.md"):
        printed = ""
        for block in blocks_of(page):
            if "from" in block.notes:
                if not quotes(block):
                    yield f"{block.place}: {block.notes['from']} does not have these lines"
            elif "printed" in block.notes:
                if block.code != printed:
                    yield f"{block.place}: the program prints\n{printed}"
            elif block.language in COMPILERS and " main(" in block.code:
                printed = workshop.run(block.language, block.located())
            elif block.language == "cpp":
                fragments.append(block)
            elif block.language != "sh" and re.search(r"\);( *(//|/\*).*)?$", block.code, re.M):
                yield f"{block.place}: mark C++ as cpp, and make C a whole program"
    workshop.run("cpp", as_program(fragments))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit("\n".join(faults(Workshop(Path(sys.argv[1]), Path(folder)))) or None)
