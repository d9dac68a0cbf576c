"""Runs clang-tidy, with the compiler's warnings, on all the C++ source of a build."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These generated files hold no source of ours that another does not.
REPEATS = re.compile(r"suite_(?!checking_float32)|(rtfm|urdmu|bn_wvad|tutorial)_cpu$|_cpu_float64$")
# Most of the time goes on the headers, so the unit tests are checked as one file. CMake joins the programs' itself.
JOINED = ("unit",)


def main(build: Path, jobs: int) -> int:
    files = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    wanted = sorted(file for file in files if file.suffix in (".cpp", ".cxx") and not REPEATS.search(file.stem))
    groups: dict[str, list[Path]] = {}
    for text, file in {file.read_text(): file for file in wanted}.items():  # of identical programs, one is enough
        groups.setdefault(file.parent.name if file.parent.name in JOINED else text, []).append(file)

    def check(group: list[Path]) -> bool:
        extra = ["-Wno-unknown-warning-option"] + [f"-include{file}" for file in group[1:]]
        command = [
            "clang-tidy-16",
            "--quiet",
            "-p",
            str(build),
            *(f"--extra-arg={each}" for each in extra),
            str(group[0]),
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(check, sorted(groups.values(), key=len, reverse=True)))
    print(f"clang-tidy: {clean} of {len(groups)} checks are clean")
    return 0 if clean == len(groups) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
