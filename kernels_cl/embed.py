"""Writes an OpenCL source as a C++ header: `conv.cl` becomes the string `kConvCl`."""

import sys
from pathlib import Path


def main() -> None:
    source, header = map(Path, sys.argv[1:])
    name = "k" + source.stem.title().replace("_", "") + "Cl"
    text = f'#line 1 "{source.name}"\n{source.read_text(encoding="utf-8")}'
    header.write_text(
        "#pragma once\n"
        "#include <string_view>\n"
        f'inline constexpr std::string_view {name} = R"weft_cl({text})weft_cl";\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
