"""Fails if a public declaration has no doc comment: check_doc_comments.py.

Clang parses the installed headers and attaches each `///` comment to its declaration.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

SCOPES = {"NamespaceDecl", "CXXRecordDecl", "EnumDecl"}
NEED_COMMENTS = SCOPES - {"NamespaceDecl"} | {
    "ClassTemplateDecl",
    "CXXConstructorDecl",
    "CXXConversionDecl",
    "CXXDestructorDecl",
    "CXXMethodDecl",
    "EnumConstantDecl",
    "FieldDecl",
    "FunctionDecl",
    "FunctionTemplateDecl",
    "TypeAliasDecl",
    "VarDecl",
    "VarTemplateDecl",
}


def parse_public_headers() -> list[Node]:
    folders = sorted(Path().glob("*/include"))
    headers = [header for folder in folders for header in sorted(folder.rglob("*.hpp"))]
    source = "".join(f'#include "{header}"\n' for header in headers)
    command = ["clang++-19", "-std=c++20", "-fsyntax-only", *(f"-I{f}" for f in folders)]
    command += ["-Wdocumentation", "-Werror", "-xc++", "-"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=weft"]
    dump = subprocess.check_output(command, input=source, text=True)
    namespaces: list[Node] = json.loads("[" + dump.replace("}\n{", "},{") + "]")
    return namespaces


def has_comment(node: Node) -> bool:
    # A template's comment may hang on the declaration inside it.
    children = node.get("inner", [])
    is_template = node["kind"].endswith("TemplateDecl")
    return any(
        child.get("kind") == "FullComment" or (is_template and has_comment(child))
        for child in children
        if "kind" in child
    )


def undocumented(scope: Node, prefix: str) -> Iterator[str]:
    visible = scope.get("tagUsed") != "class"
    for node in scope.get("inner", []):
        kind = node.get("kind")
        if kind == "AccessSpecDecl":
            visible = node["access"] != "private"
        only_declared = kind == "CXXRecordDecl" and not node.get("completeDefinition")
        if not visible or only_declared or node.get("isImplicit"):
            continue
        name = f"{prefix}::{node.get('name')}"
        if kind in NEED_COMMENTS and not has_comment(node):
            yield name
        if kind in SCOPES:
            yield from undocumented(node, name)


def main() -> int:
    missing = [name for top in parse_public_headers() for name in undocumented(top, top["name"])]
    for name in missing:
        print(f"{name} has no doc comment")
    print(f"{len(missing)} public declarations lack a doc comment")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
