"""Compares a shared library with the public headers: check_exports.py LIBRARY.

It fails if the library exports a name that they do not declare, or lacks a function that they do.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from check_doc_comments import SCOPES, Node, parse_public_headers


def declarations(scope: Node, prefix: str) -> Iterator[tuple[str, Node]]:
    """With their full names. A class that is named but not defined is private."""
    for node in scope.get("inner", []):
        kind = node.get("kind")
        if "name" in node and (kind != "CXXRecordDecl" or node.get("completeDefinition")):
            yield f"{prefix}::{node['name']}", node
            if kind in SCOPES:
                yield from declarations(node, f"{prefix}::{node['name']}")


def needs_symbol(node: Node) -> bool:
    """Whether it is a function whose body is not in the header."""
    is_function = "mangledName" in node and node["kind"] != "VarDecl"
    marks = {"isImplicit", "explicitlyDefaulted", "explicitlyDeleted", "inline", "pure"}
    has_body = any(child.get("kind") == "CompoundStmt" for child in node.get("inner", []))
    return is_function and not has_body and not marks & node.keys()


def demangled(symbols: list[str], *options: str) -> list[str]:
    command = ["c++filt", *options]
    return subprocess.check_output(command, input="\n".join(symbols), text=True).splitlines()


def bare(name: str) -> str:
    """Without "vtable for", template arguments or an ABI tag."""
    return re.sub(r"^[a-z ]+ for |[<\[].*", "", name)


def main() -> int:
    listing = subprocess.check_output(["nm", "-Dj", "--defined-only", sys.argv[1]], text=True)
    exported = listing.split()
    public = [each for top in parse_public_headers() for each in declarations(top, top["name"])]
    c_api = re.findall(r"\b(nnfw_\w+)\(", Path("graph/include/nnfw.h").read_text(encoding="utf-8"))

    names = {bare(name) for name, _ in public} | set(c_api)
    private = {name for name in demangled(exported, "--no-params") if bare(name) not in names}
    needed = [node["mangledName"] for _, node in public if needs_symbol(node)] + c_api
    missing = set(demangled(needed)) - set(demangled(exported))

    faults = [f"{name} is exported, but private" for name in sorted(private)]
    faults += [f"{name} is public, but not exported" for name in sorted(missing)]
    summary = f"{len(exported)} symbols are exported, all public; {len(needed)} functions need one"
    print("\n".join(faults) or summary)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
