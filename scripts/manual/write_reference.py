"""Writes docs/reference from the public headers' doc comments: write_reference.py [--check].

It relies on clang-format's layout. check_doc_comments.py sees to it that nothing lacks a comment.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pages import anchor_of, publish

FOLDER = Path("docs/reference")
NOTICE = "<!-- Written by scripts/manual/write_reference.py; edit the headers instead. -->"
PAGES = {
    "graph": ("Graphs, models and sessions", "graph/include/weft/*.hpp"),
    "nodes": ("Functions that add nodes", "graph/include/weft/nodes/*.hpp"),
    "descriptors": ("Operators' parameters", "compute/include/weft/operators/*.hpp"),
    "tensors": ("Tensors, files and kernels' interfaces", "compute/include/weft/*.hpp"),
    "targets": ("The CPU and OpenCL targets", "kernels_*/include/weft/*.hpp"),
    "c": ("The C API", "graph/include/*.h"),
}
COMMENTED = re.compile(
    r"^(?P<indent> *)(?:(?P<above>///.*\n(?: *///.*\n)*)|(?P<code>.*?)[,;]? *///< (?P<beside>.*))",
    re.M,
)
# Up to a semicolon, a body, a constructor's initialisers, or the end of an enumerator or a macro.
DECLARATION = re.compile(r" *(#define.*|[A-Z0-9_]+(?=,)|(?s:.*?)(?=;|(?<![=,]) \{|(?<=\))\s+: ))")
NAME = re.compile(
    r"(?:struct|class|enum class|enum|using|define) (\w+)|(operator[^(]+|\w+)(?:\(| =|$)"
)


@dataclass
class Entry:
    scope: str  # What its name needs in front, within namespace weft: "opencl::".
    depth: int  # 0 in a namespace, 1 for a member, and so on.
    declaration: str
    comment: str

    def name(self) -> str:
        found = NAME.search(re.sub(r"^template <.*?> (requires \S+ )?", "", self.declaration))
        assert found, self.declaration
        return self.scope + (found[1] or found[2])


def in_cpp_style(source: str) -> str:
    """A C header with the comments and type names that C++ would have."""
    source = re.sub(r"typedef (\w+) (?:\w+ )?(\{.*?\}) (\w+);", r"\1 \3 \2;", source, flags=re.S)
    source = re.sub(r"^ \*(?!/)", "///", source, flags=re.M)
    return re.sub(r"/\*\*?", "///", source).replace(" */", "")


def entries_of(source: str) -> Iterator[Entry]:
    # Undoes the line break that a long comment beside a member can cause.
    source = re.sub(r"^( +[^/\n]*[\w>&*=])\n +(?=.*///<)", r"\1 ", source, flags=re.M)
    for found in COMMENTED.finditer(source):
        namespaces = re.findall(r"^namespace weft(?:::(\w+))? \{", source[: found.start()], re.M)
        scope = f"{namespaces[-1]}::" if namespaces and namespaces[-1] else ""
        depth = len(found["indent"]) // 2
        if found["beside"]:
            yield Entry(scope, depth, found["code"], found["beside"])
        elif declared := DECLARATION.match(source, found.end()):
            declaration = " ".join(declared[1].split()).replace("( ", "(")
            yield Entry(
                scope, depth, declaration, re.sub(r"^ */// ?", "", found["above"], flags=re.M)
            )


def as_markdown(comment: str, indent: str = "") -> str:
    """Paragraphs, and a list item for each @ tag."""
    text = re.sub(r"(?<!\n)\n(?![\n@])\s*", " ", comment.strip())
    text = re.sub(r"`.*?`|([*<])", lambda found: "\\" + found[1] if found[1] else found[0], text)
    text = re.sub(r"^@param (\w+)", r"- `\1`:", text, flags=re.M)
    text = text.replace("@return", "- Returns").replace("@throws", "- Throws")
    return re.sub(r"\n(?=.)", "\n" + indent, text)


def section_of(header: Path) -> tuple[str, list[str]]:
    """Its text, and the names that have headings in it."""
    source = header.read_text()
    if header.suffix == ".h":
        source = in_cpp_style(re.sub(r"^#ifndef(?s:.*?)\n\n", "\n", source, count=1, flags=re.M))
        source = re.sub(r"\A(///.*\n)+", lambda head: head[0].replace("///", "//"), source)
    remarks = re.findall(r"^//(?!/| clang-format) ?(.*)", source, re.M)
    include = header.as_posix().partition("include/")[2]
    lines = ["", f"## [{include}](../../{header})"]
    if remarks:
        lines += ["", as_markdown("\n".join(remarks))]
    names: list[str] = []
    previous_depth = 0
    for entry in entries_of(source):
        if entry.depth == 0:
            if entry.name() not in names[-1:]:  # Overloads share a heading.
                names.append(entry.name())
                lines += ["", f"### `{entry.name()}`"]
            lines += ["", f"`{entry.declaration}`", "", as_markdown(entry.comment)]
        else:
            indent = "  " * entry.depth
            lines += [""] if previous_depth == 0 else []
            lines += [f"{indent[2:]}- `{entry.declaration}`: {as_markdown(entry.comment, indent)}"]
        previous_depth = entry.depth
    return "\n".join(lines), names


def main() -> None:
    files = {}
    index = [NOTICE, "# API reference", "", "`<weft/weft.hpp>` includes the whole graph API."]
    for page, (title, pattern) in PAGES.items():
        sections = [section_of(header) for header in sorted(Path().glob(pattern))]
        texts = [text for text, _ in sections]
        files[FOLDER / f"{page}.md"] = "\n".join([NOTICE, f"# {title}", *texts, ""])
        names = sorted(
            {name for _, names in sections for name in names}, key=lambda n: (n.lower(), n)
        )
        links = [f"[`{name}`]({page}.md#{anchor_of(name)})" for name in names]
        index += ["", f"## [{title}]({page}.md)", "", ", ".join(links)]
    publish(files | {FOLDER / "README.md": "\n".join([*index, ""])})


if __name__ == "__main__":
    main()
