"""Fails on a relative link or an anchor that leads nowhere, and on a page that no link leads to."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import FENCE, all_pages, anchor_of, place_of

LINK = re.compile(r"\]\((?!\w+:)(?P<file>[^)#\s]*)(?:#(?P<anchor>[^)\s]*))?\)")


def prose_of(page: Path) -> str:
    """With blank lines in place of code blocks."""
    return FENCE.sub(lambda block: "\n" * block[0].count("\n"), page.read_text())


def anchors_of(page: Path) -> set[str]:
    return {anchor_of(heading) for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def faults() -> Iterator[str]:
    anchors = {page: anchors_of(page) for page in all_pages()}
    unreached = {page for page in anchors if page.parent != Path()}
    for page in anchors:
        for link in LINK.finditer(re.sub(r"`.*?`", "", prose_of(page))):
            target = Path(os.path.normpath(page.parent / (link["file"] or page.name)))
            if not target.exists():
                yield f"{place_of(page, link)}: there is no {target}"
            elif link["anchor"] and link["anchor"] not in anchors.get(target, ()):
                yield f"{place_of(page, link)}: {target} has no heading #{link['anchor']}"
            if target != page:
                unreached.discard(target)
    yield from (f"{page}: no page links to it" for page in sorted(unreached))


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
