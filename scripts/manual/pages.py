"""What the manual's scripts share. Each is run from the repository's root."""

import re
import sys
from pathlib import Path

FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\S*)\n(?P<code>.*?)^ *```$", re.M | re.S)


def all_pages() -> list[Path]:
    return sorted([*Path().glob("*.md"), *Path("docs").rglob("*.md")])


def place_of(page: Path, match: re.Match[str]) -> str:
    line = match.string.count("\n", 0, match.start()) + 1
    return f"{page}:{line}"


def anchor_of(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def publish(files: dict[Path, str]) -> None:
    """Writes generated files. With `--check` on the command line, fails if any would change."""
    for path, text in files.items():
        if path.exists() and path.read_text() == text:
            continue
        if "--check" in sys.argv:
            sys.exit(f"{path} is out of date; run python3 {sys.argv[0]}")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
