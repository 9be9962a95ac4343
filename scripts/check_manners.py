"""Fails if the library could exit, print or change the process: check_manners.py BUILD_DIR.

It looks at the symbols that each object of libweft.a needs.
"""

import re
import subprocess
import sys
from pathlib import Path

FORBIDDEN = re.compile(
    r"_?_?(abort|[eE]xit|quick_exit|assert_fail|raise|kill|fork|system|popen"
    r"|v?[fd]?printf(_chk)?|puts|putchar|perror|syslog|stdout|stderr|std::w?c(out|err|log)"
    r"|setlocale|uselocale|std::locale::global.*|setenv|putenv|unsetenv|chdir|umask|s?rand"
    r"|signal|sigaction|sigaltstack|sigprocmask|std::set_(terminate|new_handler).*"
    r"|feset(env|round|mode)|feenableexcept)"
)

# By symbol: the objects that may need it.
ALLOWED = {
    # To put back what a driver changes.
    "sigaction|sigaltstack": "runtime_drivers",
    # Assertions in the headers of {fmt}, nlohmann-json, protozero and FlatBuffers. They guard what
    # Weft has checked before, and the fuzzers run with them.
    "stderr|_*fprintf(_chk)?": "compute_message",
    "__assert_fail": "import_|export_encode|json_string|safetensors",
}


def is_allowed(symbol: str, owner: str) -> bool:
    return any(
        re.fullmatch(symbols, symbol) and re.search(owners, owner)
        for symbols, owners in ALLOWED.items()
    )


def main() -> int:
    archive = Path(sys.argv[1], "libweft.a")
    listing = subprocess.check_output(["nm", "--demangle", "-u", "-A", archive], text=True)
    needs = re.findall(r"([^:/\n]+): +U (.*)", listing)
    found = [
        f"{owner} needs {symbol}"
        for owner, symbol in needs
        if FORBIDDEN.fullmatch(symbol) and not is_allowed(symbol, owner)
    ]
    print("\n".join(found) or f"none of the library's {len(needs)} references is forbidden")
    return 1 if found or not needs else 0


if __name__ == "__main__":
    sys.exit(main())
