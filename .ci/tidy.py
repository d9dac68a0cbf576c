"""Runs clang-tidy, with the compiler's warnings, on all the C++ source of a build."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These generated files hold no source of ours that another does not.
REPEATS = re.compile(r"suite_(?!checking_float32)|(rtfm|urdmu|bn_wvad|tutorial)_cpu$|_cpu_float64$")


def main(build: Path, jobs: int) -> int:
    files = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    wanted = sorted(file for file in files if file.suffix in (".cpp", ".cxx") and not REPEATS.search(file.stem))
    distinct = {file.read_text(): file for file in wanted}.values()  # of identical programs, one is enough

    def check(file: Path) -> bool:
        command = ["clang-tidy-16", "--quiet", "-p", str(build), "--extra-arg=-Wno-unknown-warning-option", str(file)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:  # the joined tests, .cxx, take longest, so they start first
        clean = sum(pool.map(check, sorted(distinct, key=lambda file: file.suffix != ".cxx")))
    print(f"clang-tidy: {clean} of {len(distinct)} checks are clean")
    return 0 if clean == len(distinct) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
